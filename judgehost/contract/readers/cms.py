"""CMS tasks in the italy_yaml layout."""

from collections.abc import Iterator
from pathlib import PurePosixPath

from msgspec.structs import replace

from judgehost.contract import values
from judgehost.contract.checks import Checks, JurySolution
from judgehost.contract.faults import Fields
from judgehost.contract.package_files import PackageFiles
from judgehost.contract.problem import (
    File,
    Included,
    Limits,
    Manager,
    Problem,
    Program,
    Scoring,
    Statement,
    TestCase,
)
from judgehost.contract.readers.cms_scoring import read_groups, test_name
from judgehost.contract.readers.shared import (
    HEADER_EXTENSIONS,
    HUMAN_LANGUAGES,
    ample_output_mib,
    data_blob,
    judging_program,
    language_of,
    must_be_accepted,
    runtimes_of,
)
from judgehost.contract.timing import PROVISIONAL_TIME_S

# The extensions of CMS's languages.
_LANGUAGES = {
    ".c": "c",
    ".cpp": "cpp",
    ".cs": "csharp",
    ".go": "go",
    ".hs": "haskell",
    ".java": "java",
    ".pas": "pascal",
    ".php": "php",
    ".py": "python3",
    ".rs": "rust",
}
# What these set belongs to a contest here, or changes only what teams are told.
_CONTEST_KEYS = (
    *("score_mode", "max_submission_number", "min_submission_interval"),
    *("max_user_test_number", "min_user_test_interval"),
)
_HARMLESS_KEYS = ("version", "public_testcases", "risultati", "feedback_level", "difficulty")


def read_cms(
    files: PackageFiles, fallback_name: str, time_limit_s: float | None
) -> tuple[Problem, Checks]:
    config = files.fields("task.yaml")
    name = config.get("name", values.file_name, "nome_breve") or fallback_name
    count, root = read_groups(files, config)
    output_only = config.get("output_only", values.boolean) or False
    tests = tuple(_test(files, number, output_only) for number in range(count))
    manager = None if output_only else _manager(files, config)
    checker = None if manager else _program(files, "check/checker", "cor/correttore")
    included = () if output_only else tuple(_included(files, name, "stub" if manager else "grader"))
    stated_s = config.get("time_limit", values.seconds, "timeout")
    limits = Limits(round(time_limit_s or stated_s or PROVISIONAL_TIME_S, 3))
    memory_mib = config.get("memory_limit", values.mebibytes, "memlimit") or limits.memory_mib
    input_file = _stream(config, "infile", "input.txt")
    output_file = _stream(config, "outfile", "output.txt")
    is_batch = not (output_only or manager)
    inputs = (File(f"input_{number:03}.txt", test.input) for number, test in enumerate(tests))
    problem = Problem(
        name=config.get("title", values.text, "nome") or name,
        limits=replace(limits, memory_mib=memory_mib, output_mib=ample_output_mib(tests)),
        tests=tests,
        time_limit_is_missing=not (time_limit_s or stated_s or output_only),
        languages=tuple(it.language for it in included) or None,
        scoring=Scoring(
            root=root,
            decimals=config.get("score_precision", values.whole_number(0, 12)) or 0,
            validator_scores="bounded" if checker or manager else "none",
        ),
        input_file=input_file if is_batch else None,
        output_file=output_file if is_batch else None,
        included=included,
        output_only=output_only,
        manager=manager,
        validators=(checker,) if checker else (),
        comparison="white-diff",
        statements=tuple(_statements(files, config)),
        attachments=(*files.files_in("att"), *(inputs if output_only else ())),
    )
    _check_other_keys(config)
    return problem, Checks(solutions=() if output_only else tuple(_solutions(files)))


def _check_other_keys(config: Fields) -> None:
    for key in ("output_only_testcases", "output_optional_testcases"):
        if config.get(key, bool):
            config.fault(key, "tasks that mix programs and submitted outputs are not supported")
    for key in _CONTEST_KEYS:
        if config.get(key, bool):
            config.note(key, "is left out: the contest's settings decide this")
    tokens = [key for key in config.unread() if key.startswith("token_")]
    config.refuse_unread((*_HARMLESS_KEYS, *tokens))


def _test(files: PackageFiles, number: int, output_only: bool) -> TestCase:
    return TestCase(
        name=test_name(number),
        input=data_blob(files, f"input/input{number}.txt"),
        answer=data_blob(files, f"output/output{number}.txt"),
        output_name=f"output_{number:03}.txt" if output_only else None,
    )


def _stream(config: Fields, key: str, default: str) -> str | None:
    """An absent key means a file, and an empty one the standard stream."""
    is_written = key in config.unread()
    return config.get(key, values.file_name) if is_written else default


def _program(files: PackageFiles, *paths: str) -> Program | None:
    """Its source if that is there, since the binary that CMS runs may not suit a judgehost."""
    for path in paths:
        folder, _, stem = path.partition("/")
        beside = files.names_in(folder)
        for name in (it for it in beside if it.rpartition(".")[0] == stem):
            if language_of(files, [source := files.file(name, folder)]):
                headers = (
                    files.file(it, folder) for it in beside if it.endswith(HEADER_EXTENSIONS)
                )
                return judging_program(files, path, (source, *headers), "cms")
        if path in files:
            return Program(stem, (File("run", files.file(path).blob, True),), None, "cms")
        if any(name.rpartition(".")[0] == stem for name in beside):
            files.faults.add(path, "is missing, and its source is in no known language")
    return None


def _manager(files: PackageFiles, config: Fields) -> Manager | None:
    program = _program(files, "check/manager", "cor/manager")
    if program is None:
        return None
    has_stub = any(f"sol/stub{extension}" in files for extension in _LANGUAGES)
    user_io = config.get("user_io", values.one_of("std_io", "fifo_io"))
    return Manager(
        program=program,
        processes=config.get("num_processes", values.whole_number(1, 64)) or 1,
        fifo_arguments=user_io == "fifo_io" if user_io else has_stub,
    )


def _included(files: PackageFiles, task: str, stem: str) -> Iterator[Included]:
    headers = [
        files.file(it, "sol") for it in files.names_in("sol") if it.endswith(HEADER_EXTENSIONS)
    ]
    for extension, language in _LANGUAGES.items():
        if f"sol/{stem}{extension}" in files:
            main = files.file(stem + extension, "sol")
            own = [it for it in headers if it.name.endswith(".pas") == (extension == ".pas")]
            for runtime in runtimes_of(language):
                yield Included(runtime, (main, *own), main.name, task)


def _statements(files: PackageFiles, config: Fields) -> Iterator[Statement]:
    primary = config.get("primary_language", values.text) or "it"
    for folder in ("statement", "testo"):
        translated = {code: f"{name}.pdf" for name, code in HUMAN_LANGUAGES.items()}
        present = {code: name for code, name in translated.items() if f"{folder}/{name}" in files}
        if f"{folder}/{folder}.pdf" in files:
            present.setdefault(primary, f"{folder}.pdf")
        for code in sorted(present, key=lambda code: code != primary):
            yield Statement(code, "pdf", files.file(present[code], folder))


def _solutions(files: PackageFiles) -> Iterator[JurySolution]:
    for name in files.children_of("sol"):
        path = PurePosixPath("sol", name)
        is_library = path.stem in ("grader", "stub") or name.endswith(HEADER_EXTENSIONS)
        if path.suffix in _LANGUAGES and not is_library and not name.startswith("template"):
            is_model = path.stem in ("solution", "soluzione")
            yield JurySolution(
                name=name,
                files=files.files_at(str(path)),
                # CMS's usual Python is CPython, and solutions come to rely on it.
                language="cpython3" if path.suffix == ".py" else _LANGUAGES[path.suffix],
                expectations=(must_be_accepted("its name"),) if is_model else (),
            )
