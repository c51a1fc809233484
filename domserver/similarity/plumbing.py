"""Finds a program's own input and output helpers, which teams take from templates."""

from collections import Counter, defaultdict

from domserver.similarity.outline import Definition, Outline, vocabulary
from domserver.similarity.pruning import ENTRY_POINTS

_READ, _WRITE, _NOTHING = b"read", b"write", b""
_READS = vocabulary(
    """next nextInt nextLong nextDouble nextLine nextToken read readLine readline readln ReadLine
    read_line getchar getchar_unlocked fread scanf getline input raw_input Scan Fscan"""
)
_WRITES = vocabulary("print println printf puts putchar write Write WriteLine Println Fprintln")
_LIBRARY_CALLS = {
    **dict.fromkeys(_READS, _READ),
    **dict.fromkeys(_WRITES, _WRITE),
    **dict.fromkeys(vocabulary("flush close printStackTrace"), _NOTHING),
}
# In words. A larger function does work of its own, and so does one that calls a larger.
_MAX_SIZE = {_READ: 90, _WRITE: 25}
_MAX_CALLED_SIZE = 40
_ROUNDS = 5  # of helpers that call helpers


def find_plumbing(
    outline: Outline, used: set[Definition]
) -> tuple[set[Definition], dict[bytes, bytes]]:
    """The small functions that only read or only write, and what a call by each name stands for."""
    sizes: Counter[Definition] = Counter()
    calls: defaultdict[Definition, set[bytes]] = defaultdict(set)
    for definition in used:
        sizes[definition.function] += definition.size
        calls[definition.function] |= definition.calls
    functions = [it for it in outline.definitions if it in used and it.role == "function"]
    largest = max(sizes.values(), default=0)
    helpers: set[Definition] = set()
    meanings = dict(_LIBRARY_CALLS)
    for _ in range(_ROUNDS):
        large = (it for it in functions if sizes[it] > _MAX_CALLED_SIZE or sizes[it] == largest)
        working = {it.name for it in large if it not in helpers}
        found = {}
        for function in functions:
            kinds = {meanings.get(name, _NOTHING) for name in calls[function]} - {_NOTHING}
            calls_work = not working.isdisjoint(calls[function] - {function.name} - _READS)
            if len(kinds) == 1 and function.name not in ENTRY_POINTS and not calls_work:
                (kind,) = kinds
                if sizes[function] <= min(_MAX_SIZE[kind], largest - 1):
                    helpers.add(function)
                    found[function.name] = kind
        meanings = found | meanings
    return helpers, meanings
