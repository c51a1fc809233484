"""Outlines a source with tree-sitter."""

import re
from functools import cache
from importlib import import_module

from tree_sitter import Language, Node, Parser

from domserver.similarity import grammars
from domserver.similarity.outline import Definition, Outline, Role, Word, vocabulary
from domserver.similarity.trials import try_first

_LIBRARIES = vocabulary("Math Arrays Collections Integer Long Double System Console math sys fmt")
_NEVER = re.compile(rb"[\s(]*(?:0|false|False)[\s)]*")
_NAME = re.compile(rb"[A-Za-z_\x80-\xff][\w\x80-\xff]*")
_INTERPOLATED = re.compile(rb"\{[^{}]*\}|\$\w+")

Parts = list[tuple[Node, Definition]]  # each with the definition that holds it


@cache
def _parser(grammar: str) -> Parser:
    return Parser(Language(import_module(f"tree_sitter_{grammar}").language()))


def parse(outline: Outline, source: bytes, grammar: str, first_line: int) -> None:
    """Adds one file to the outline."""
    try_first(_parser(grammar).parse, source, seconds_a_mib=1.5)
    stack = [(_parser(grammar).parse(source).root_node, outline.root)]
    words: list[Word] = []
    while stack:
        node, owner = stack.pop()
        kind = node.type if node.is_named else ""
        if kind in grammars.SKIPPED:
            continue
        if kind in grammars.TYPES:
            owner.mentions.update(_NAME.findall(source, node.start_byte, node.end_byte))
        elif kind and node.child_count and kind not in grammars.LEAVES:
            stack += reversed(_parts(outline, node, kind, owner))
        elif text := source[node.start_byte : node.end_byte]:
            line = first_line + node.start_point[0]
            words.append((grammars.LEAVES.get(kind, "syntax"), text, line, owner))
    _add_words(outline, words)


def _add_words(outline: Outline, words: list[Word]) -> None:
    """Notes what each definition mentions and calls."""
    texts = [*(it[1] for it in words), b"", b""]
    libraries = _LIBRARIES - {it.name for it in outline.definitions}
    for at, (kind, text, line, owner) in enumerate(words):
        if kind == "name":
            if text in libraries:
                continue
            # `Math.min` is no use of the author's own `min`.
            is_library = texts[at - 1] == b"." and texts[at - 2] in libraries
            if texts[at + 1] == b"(":
                kind = "library" if is_library else "call"
                owner.calls.add(text)
            if not is_library:
                owner.mentions.add(text)
        elif kind == "text" and (inner := _INTERPOLATED.findall(text)):
            owner.mentions.update(_NAME.findall(b" ".join(inner)))
            text = _INTERPOLATED.sub(b"", text)
        owner.size += kind != "syntax" or text not in b"(){}];,."
        outline.words.append((kind, text, line, owner))


def _parts(outline: Outline, node: Node, kind: str, owner: Definition) -> Parts:
    """The children that can run, in the order in which they do."""
    children = node.children
    if kind in grammars.BRANCHES:
        condition = node.child_by_field_name("condition")
        if condition and _NEVER.fullmatch(condition.text or b""):
            starts = (it.type.startswith(("el", "preproc_el")) for it in children)
            children = next((children[n:] for n, it in enumerate(starts) if it), [])
    elif kind in grammars.FUNCTIONS:
        # Inside a function, C's grammar takes a loop from a header's macro for a definition.
        if not owner.function.parent or children[0].type != "function_declarator":
            return _definition(outline, node, "function", owner)
    elif kind in grammars.CLASSES:
        if node.child_by_field_name("body") or not kind.endswith("_specifier"):
            return _definition(outline, node, "type", owner)
    elif kind == "for_statement":
        children = _as_while(node)
    elif kind in grammars.DECLARATORS:
        return _variable(outline, node, owner)
    elif kind in grammars.C_DECLARATIONS:
        return _c_declaration(outline, node, owner)
    elif kind in grammars.STATEMENT_HOLDERS:
        if kind == "expression_statement" and children[0].type == "string":
            return []
        parts = []
        for it in children:
            is_assignment = it.type in grammars.ASSIGNMENTS
            parts += _variable(outline, it, owner) if is_assignment else [(it, owner)]
        return parts
    return [(it, owner) for it in children]


def _as_while(loop: Node) -> list[Node]:
    """The parts of `for (start; test; step) body` as those of `start; while (test) body step`."""
    children = loop.children
    ends = (n for n, it in enumerate(children) if it.type.endswith((";", "declaration")))
    if not (end := next(ends, 0)):
        return children
    steps = loop.children_by_field_name("update") or loop.children_by_field_name("increment")
    step_ids = {it.id for it in steps}
    rest = (it for it in children[end + 1 :] if it.id not in step_ids)
    return [*children[2 : end + 1], children[0], *rest, *steps]


def _definition(outline: Outline, node: Node, role: Role, owner: Definition) -> Parts:
    name = node.child_by_field_name("name") or node.child_by_field_name("declarator")
    owner = outline.define(role, _name_of(name), owner)
    return [(it, owner) for it in node.children if it != name or it.child_count]


def _c_declaration(outline: Outline, node: Node, owner: Definition) -> Parts:
    declarators = node.children_by_field_name("declarator")
    parts = [part for it in declarators for part in _variable(outline, it, owner)]
    declared_type = node.child_by_field_name("type")
    if declared_type and declared_type.type in grammars.TYPES:
        # Only a variable in use keeps its type in use.
        names = set(_NAME.findall(declared_type.text or b""))
        for variable in outline.definitions[len(outline.definitions) - len(declarators) :]:
            variable.mentions |= names
    elif declared_type:
        parts.insert(0, (declared_type, owner))
    values = node.children_by_field_name("value") + node.children_by_field_name("default_value")
    return parts + [(it, owner) for it in values]


def _variable(outline: Outline, node: Node, owner: Definition) -> Parts:
    """The parts of a declaration or an assignment. A bare declaration has none."""
    named = [it for it in node.named_children if it.type not in grammars.BEFORE_TARGETS]
    starts_with_target = node.type in grammars.DECLARATORS or node.type in grammars.ASSIGNMENTS
    name = _name_of(named[0] if named and starts_with_target else node)
    owner = outline.define("variable", name, owner)
    is_bare = node.type == "variable_declarator" and len(named) == 1
    return [] if is_bare else [(it, owner) for it in node.children]


def _name_of(node: Node | None) -> bytes:
    """The one plain name that a declarator or an assignment's target has, or else nothing."""
    while node and node.type not in grammars.NAMES and node.type != "type_identifier":
        if node.type in grammars.WRAPPERS:
            is_several = node.type == "expression_list" and node.named_child_count > 1
            node = None if is_several else next(iter(node.named_children), None)
        else:
            field = "name" if node.type == "qualified_identifier" else "declarator"
            node = node.child_by_field_name(field)
    return (node and node.text) or b""
