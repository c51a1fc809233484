"""Programs to look for copies among."""

import random

_STATEMENTS = (
    "{a} = ({b} {op} {c}) % {n};",
    "if ({a} % {n} > {b}) {c} = {c} {op} {m};",
    "for (int i = 0; i < {n}; i++) {a} = {a} {op} table[i];",
    "table[{a} % {n}] = {b} {op} {c} {op} {m};",
    "while ({a} > {n}) {a} = {a} / {m};",
)


def function(seed, name, statements=10):
    chance = random.Random(f"{seed}")
    lines = []
    for _ in range(statements):
        a, b, c = chance.sample("xyz", 3)
        numbers = {"n": chance.randrange(2, 60), "m": chance.randrange(2, 60)}
        line = chance.choice(_STATEMENTS).format(a=a, b=b, c=c, op=chance.choice("+-*^"), **numbers)
        lines.append(f"    {line}\n")
    return f"long {name}(long x, long y, long z) {{\n{''.join(lines)}    return x + y + z;\n}}\n"


def solution(seed, library=None):
    """In C. Those of two seeds share only idioms, and the large function that `library` seeds."""
    helper = function(library, "helper", 40) if library else function((seed, 0), "helper")
    return f"""#include <stdio.h>
long table[100];
{helper}{function((seed, 1), "solve")}int main() {{
    long a, b;
    scanf("%ld %ld", &a, &b);
    printf("%ld\\n", solve(a, b, helper(a, b, 1)));
}}
""".encode()
