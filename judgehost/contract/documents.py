"""Reads YAML and JSON files, with every scalar as the text that was written.

YAML 1.1 would read `5:00:00` as 18000, `007` as 7 and `no` as false.
"""

import json
from pathlib import Path
from typing import Any

import yaml

MAX_DOCUMENT_BYTES = 64 << 20
MAX_NESTING = 32
MAX_ALIASED_VALUES = 200_000

_NULLS = ("", "~", "null", "Null", "NULL")


class DocumentError(Exception):
    pass


def read_text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_DOCUMENT_BYTES:
            raise DocumentError(f"is larger than {MAX_DOCUMENT_BYTES >> 20} MiB")
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise DocumentError(f"is not UTF-8 (at byte {error.start}); save it as UTF-8") from None
    except OSError as error:
        raise DocumentError(f"cannot be read: {error.strerror}") from None


def read_document(path: Path) -> Any:
    """Returns dicts, lists, strings and None, and from JSON also booleans."""
    text = read_text(path)
    try:
        if path.suffix.lower() == ".json":
            return json.loads(text, parse_int=str, parse_float=str, object_pairs_hook=_mapping)
        return _build(text)
    except json.JSONDecodeError as error:
        raise DocumentError(f"line {error.lineno}: {error.msg}") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise DocumentError(f"line {line}: {error.problem}") from None
    except yaml.YAMLError as error:
        raise DocumentError(str(error).splitlines()[0]) from None
    except RecursionError:
        raise DocumentError("is nested too deeply") from None


def _build(text: str) -> Any:
    # The C composer recurses without a limit, so the depth is checked on the events first.
    depth = 0
    for event in yaml.parse(text, yaml.CBaseLoader):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_NESTING:
            raise RecursionError
    budget = iter(range(len(text) + MAX_ALIASED_VALUES))

    def value_of(node: yaml.Node) -> Any:
        if next(budget, None) is None:
            raise DocumentError(f"has aliases that add more than {MAX_ALIASED_VALUES:,} values")
        if isinstance(node, yaml.SequenceNode):
            return [value_of(item) for item in node.value]
        if isinstance(node, yaml.MappingNode):
            own = _mapping([(str(value_of(key)), value_of(item)) for key, item in node.value])
            merged = own.pop("<<", [])
            for inherited in merged if isinstance(merged, list) else [merged]:
                if not isinstance(inherited, dict):
                    raise DocumentError(f"line {node.start_mark.line + 1}: << needs a mapping")
                own = inherited | own
            return own
        quoted = getattr(node, "style", None)
        return None if node.value in _NULLS and not quoted else node.value

    root = yaml.compose(text, yaml.CBaseLoader)
    return root and value_of(root)


def _mapping(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping: dict[str, Any] = {}
    for key, value in pairs:
        if mapping.setdefault(key, value) != value:
            raise DocumentError(f"gives the key {key!r} twice, with different values")
    return mapping
