"""Disguises a C, C++ or Python source as somebody who copies it would. It works as before."""

import re

import tree_sitter_cpp
import tree_sitter_python
from tree_sitter import Language, Parser

_PARSERS = {
    False: Parser(Language(tree_sitter_cpp.language())),
    True: Parser(Language(tree_sitter_python.language())),
}
_STATEMENTS = ("expression_statement", "declaration", "if_statement", "for_statement")
_WORDS = ("total", "item", "cur", "aux", "state", "slot", "walk", "piece")


def _nodes(source, is_python):
    stack = [_PARSERS[is_python].parse(source).root_node]
    while stack:
        node = stack.pop()
        yield node
        stack += reversed(node.children)


def _edited(source, edits):
    for start, end, text in sorted(edits, reverse=True):
        source = source[:start] + text + source[end:]
    return source


def _is_field(node, *fields):
    return any(node in node.parent.children_by_field_name(it) for it in fields)


def _statements(source, is_python):
    """With the indentation of each, if it starts its line."""
    for node in _nodes(source, is_python):
        if node.type in _STATEMENTS and node.parent.type in (
            "compound_statement",
            "block",
            "module",
        ):
            indent = source[node.start_byte - node.start_point[1] : node.start_byte]
            if not indent.strip():
                yield node.start_byte, indent


def _inserted(source, is_python, chance, share, statements):
    edits = []
    for number, (at, indent) in enumerate(_statements(source, is_python)):
        if chance.random() < share:
            text = chance.choice(statements).format(f"spare{number}", chance.randrange(2, 99))
            edits.append((at, at, text.encode() + b"\n" + indent))
    return _edited(source, edits)


def rename(source, is_python, chance):
    names = [it for it in _nodes(source, is_python) if it.type == "identifier"]
    if is_python:
        names = [
            it
            for it in names
            if not _is_field(it, "attribute") and it.parent.type != "dotted_name"
            if it.parent.type != "keyword_argument" or _is_field(it, "value")
        ]
        chosen = {
            it.text
            for it in names
            if it.parent.type in ("parameters", "pattern_list")
            or (it.parent.type in ("assignment", "for_statement") and _is_field(it, "left"))
            or (it.parent.type == "function_definition" and it.start_point[1] == 4)
        }
    else:
        chosen = {it.text for it in names if _is_field(it, "declarator")} - {b"main"}
        elsewhere = [*re.findall(rb"#\s*define.*|(?:\.|->|::)\w+", source)]
        elsewhere += [it.text for it in _nodes(source, False) if it.type == "type_identifier"]
        chosen -= set(re.findall(rb"\w+", b" ".join(elsewhere)))
    new = {it: f"{chance.choice(_WORDS)}_{n}".encode() for n, it in enumerate(sorted(chosen))}
    return _edited(source, [(*it.byte_range, new[it.text]) for it in names if it.text in new])


def reformat(source, is_python, chance):
    comment = "# step {1}: for each {0}" if is_python else "/* step {1}: for (each) {0}; */"
    edits = []
    for node in _nodes(source, is_python):
        if node.type in ("=", ",") and node.parent.type != "interpolation":
            edits.append((*node.byte_range, b" " + node.text + b"  "))
    return _inserted(_edited(source, edits), is_python, chance, 0.4, [comment, ""])


def reorder(source, is_python, chance):
    """Reverses the functions. In C, the declarations that this needs come first."""
    root = next(_nodes(source, is_python))
    functions = [it for it in root.children if it.type == "function_definition"]
    if len(functions) < 2:
        return source
    texts = b"\n\n".join(it.text for it in reversed(functions)) + b"\n"
    if is_python:
        edits = [(*it.byte_range, b"") for it in functions[1:]]
        return _edited(source, [(*functions[0].byte_range, texts), *edits])
    edits = [(*it.child_by_field_name("body").byte_range, b";") for it in functions]
    return _edited(source, edits) + b"\n" + texts


def add_dead_code(source, is_python, chance):
    """An unused function, unused variables, and branches that are never taken."""
    if is_python:
        statements = ["{0} = {1}", "{0} = [0] * {1}", "if False: print({1})"]
        unused = "\ndef spare(v):\n" + "".join(
            f"    while v > {n}:\n        v = v * {n} % {n + 7} - abs(v)\n" for n in range(12)
        )
    else:
        statements = ["int {0} = {1};", "int {0} = 0; {0} += {1};", "if (0) {{ int x = {1}; }}"]
        loops = (f"while (v > {n}) v = v * {n} % {n + 7} - v / 2;\n" for n in range(12))
        unused = f"\nint spare(int v) {{\n{''.join(loops)}return v;\n}}\n"
    return _inserted(source, is_python, chance, 0.5, statements) + unused.encode()


def add_idle_code(source, is_python, chance):
    """Statements that run and change nothing, which no pruning sees."""
    statement = "if {1} < 0: exit({1})" if is_python else "if ({1} * 2 < 0) {{ for (;;); }}"
    return _inserted(source, is_python, chance, 0.25, [statement])


def disguise(source, is_python, chance, ways=(rename, reorder, add_dead_code, reformat)):
    for way in ways:
        source = way(source, is_python, chance)
    return source
