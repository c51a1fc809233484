"""Turns a Checktestdata grammar into a Python program. The translator runs in a box too."""

from importlib.resources import files

from judgehost.checkers.jury import open_jury_box
from judgehost.context import Context
from judgehost.contract.problem import File, Limits, Program
from judgehost.verify.workbench import Workbench

LANGUAGE = "cpython3"  # PyPy is too old for the translator on most systems

_TRANSLATOR = "checktestdata"
_MAIN = b"from checktestdata.pyctd import main\nmain()\n"


def translate(bench: Workbench, context: Context, grammar: Program, limits: Limits) -> Program:
    """The result accepts with 42. Raises JuryError if the grammar is faulty."""
    modules = sorted(files(_TRANSLATOR).iterdir(), key=lambda it: it.name)
    parts = [
        File(f"{_TRANSLATOR}/{it.name}", bench.store(it.read_bytes()))
        for it in modules
        if it.name.endswith(".py") and it.name != "__main__.py"
    ]
    source = Program(_TRANSLATOR, (File("__main__.py", bench.store(_MAIN)), *parts), LANGUAGE)
    translator = bench.judge.jury_program(context, "translator", source, bench.fetch)
    with open_jury_box(context, translator, limits) as box:
        path = box.porter.show(bench.fetch(grammar.files[0].blob))
        reply = box.run(["--convert", "/feedback/main.py", path])
    if reply.status != 0 or "main.py" not in reply.feedback:
        raise reply.error(f"cannot read {grammar.name}")
    return Program(
        grammar.name, (File("main.py", bench.store(reply.feedback["main.py"])),), LANGUAGE
    )
