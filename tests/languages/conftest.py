from tests.judgehost.conftest import judge, sandbox, sandbox_name  # noqa: F401
