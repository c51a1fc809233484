"""Finds what a program uses. A name stands for every definition of it, whatever the scope."""

from collections import defaultdict
from collections.abc import Set

from domserver.similarity.outline import Definition, Outline, vocabulary

ENTRY_POINTS = vocabulary("main Main")
# What a language or its library calls without the program naming it.
_CALLBACKS = vocabulary(
    """run call compare compareTo Compare CompareTo equals hashCode toString constructor cmp
    partial_cmp Len Less Swap Push Pop"""
)
_MIN_SIZE = 6  # with fewer words left, the entry point was not understood


def used_definitions(outline: Outline, without: Set[Definition] = frozenset()) -> set[Definition]:
    """Those that the entry points reach, never passing through `without`."""
    used = _reached(outline, without)
    return used if sum(it.size for it in used) >= _MIN_SIZE else set(outline.definitions) - without


def _reached(outline: Outline, without: Set[Definition]) -> set[Definition]:
    function_names = {it.name for it in outline.definitions if it.role == "function"}
    children = defaultdict(list)
    for definition in outline.definitions:
        children[definition.parent].append(definition)
    pending = [outline.root, *_entry_points(outline)]
    used: set[Definition] = set()
    mentioned = {b""}
    waiting: defaultdict[bytes, list[Definition]] = defaultdict(list)
    while pending:
        definition = pending.pop()
        if definition in used or definition in without:
            continue
        used.add(definition)
        pending.append(definition.parent or definition)
        for name in definition.mentions - mentioned:
            mentioned.add(name)
            pending += waiting.pop(name, ())
        for child in children[definition]:
            if child.name in mentioned or _runs_unnamed(child, definition, function_names):
                pending.append(child)
            else:
                waiting[child.name].append(child)
    return used


def _entry_points(outline: Outline) -> list[Definition]:
    """Without `main`, or a script that calls something, a grader may call any function."""
    functions = [it for it in outline.definitions if it.role == "function"]
    if mains := [it for it in functions if it.name in ENTRY_POINTS]:
        return mains
    runs = any(it.calls for it in outline.definitions if it.function is outline.root)
    return [] if outline.is_script and runs else functions


def _runs_unnamed(child: Definition, parent: Definition, function_names: set[bytes]) -> bool:
    if child.role == "variable":
        return not child.calls.isdisjoint(function_names)
    if child.role == "type" or (parent.role == "program" and child.name in (b"run", b"cmp")):
        return False
    return child.name.startswith(b"__") or child.name == parent.name or child.name in _CALLBACKS
