"""Settings of either program: from a YAML file, the environment and flags, the later winning.

A program declares its settings once, as a struct whose fields carry a description.
"""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar, get_args

import msgspec

from judgehost.contract.documents import DocumentError, read_document

S = TypeVar("S", bound=msgspec.Struct)


class SettingsError(Exception):
    pass


def load_settings(kind: type[S], prefix: str, file: Path | None, flags: Mapping[str, Any]) -> S:
    fields = {field.name: field for field in msgspec.structs.fields(kind)}
    given = {name: (f"{file}: {name}", value) for name, value in _read(file).items() if value}
    for name in fields:
        variable = f"{prefix}_{name.upper()}"
        if os.environ.get(variable):
            given[name] = (variable, os.environ[variable])
        if flags.get(name) is not None:
            given[name] = ("--" + name.replace("_", "-"), flags[name])

    values = {}
    for name, (origin, value) in given.items():
        if name not in fields:
            raise SettingsError(f"{origin}: no such setting. There are: {', '.join(fields)}")
        try:
            values[name] = msgspec.convert(value, fields[name].type, strict=False)
        except msgspec.ValidationError as error:
            raise SettingsError(f"{origin}: {error}") from None
    return kind(**values)


def settings_table(kind: type[msgspec.Struct], prefix: str) -> str:
    """The reference, in Markdown."""
    rows = ["| Key | Variable | Default | Meaning |", "|---|---|---|---|"]
    for field in msgspec.structs.fields(kind):
        default = "" if field.default in (None, "") else f"`{field.default}`"
        meaning = get_args(field.type)[-1].description
        rows.append(f"| `{field.name}` | `{prefix}_{field.name.upper()}` | {default} | {meaning} |")
    return "\n".join(rows) + "\n"


def _read(file: Path | None) -> dict[str, Any]:
    try:
        content = (read_document(file) if file else None) or {}
    except DocumentError as error:
        raise SettingsError(f"{file}: {error}") from None
    if not isinstance(content, dict):
        raise SettingsError(f"{file}: expected lines of the form `key: value`")
    return content
