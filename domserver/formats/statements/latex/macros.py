"""The commands and environments that a statement defines for itself."""

import re
from dataclasses import dataclass

from domserver.formats.statements.folder import Folder
from domserver.formats.statements.latex.reader import CLOSE, Reader
from domserver.formats.statements.limits import Budget

_PARAMETER = re.compile(r"#([1-9#])")


@dataclass(frozen=True)
class _Macro:
    body: str
    parameters: int = 0
    default: str | None = None  # makes the first parameter optional


class Macros:
    def __init__(self, folder: Folder, budget: Budget) -> None:
        self._folder = folder
        self._budget = budget
        self._defined: dict[str, _Macro] = {}

    def __contains__(self, name: str) -> bool:
        return name in self._defined

    def handle(self, name: str, reader: Reader) -> bool:
        """Expands the command or records its definition. False if it is neither kind."""
        if name in self._defined:
            self._expand(self._defined[name], reader)
        elif name in ("newcommand", "renewcommand", "providecommand"):
            defined, macro = _read_name(reader), _read_definition(reader)
            if name != "providecommand" or defined not in self._defined:
                self._defined[defined] = macro
        elif name in ("newenvironment", "renewenvironment"):
            defined = _read_name(reader)
            self._defined[defined] = _read_definition(reader)
            self._defined[f"end{defined}"] = _Macro(reader.argument())
        elif name == "DeclareMathOperator":
            defined = _read_name(reader)
            self._defined[defined] = _Macro(rf"\operatorname{{{reader.argument()}}}")
        elif name in ("def", "gdef"):
            defined, parameters = _read_name(reader), reader.verbatim("{")
            if _PARAMETER.sub("", parameters).strip():
                self._folder.warn(rf"The delimiters in \def\{defined} are not supported.")
            self._defined[defined] = _Macro(reader.until(CLOSE), min(parameters.count("#"), 9))
        else:
            return False
        return True

    def _expand(self, macro: _Macro, reader: Reader) -> None:
        arguments = []
        if macro.default is not None:
            option = reader.option()
            arguments.append(macro.default if option is None else option)
        arguments += [reader.argument() for _ in range(macro.parameters - len(arguments))]
        values = {str(number): text for number, text in enumerate(arguments, 1)} | {"#": "#"}

        def substitute(parameter: re.Match[str]) -> str:
            value = values.get(parameter[1], "")
            self._budget.spend(len(value) + 1)  # before the copies are made
            return value

        reader.push(_PARAMETER.sub(substitute, macro.body))


def _read_name(reader: Reader) -> str:
    reader.star()
    return reader.argument().strip().removeprefix("\\")


def _read_definition(reader: Reader) -> _Macro:
    count = (reader.option() or "").strip()
    default = reader.option()
    return _Macro(reader.argument(), int(count) if re.fullmatch("[0-9]", count) else 0, default)
