import csv
import random
from codecs import BOM_UTF8

import numpy as np
import pytest
from click.testing import CliRunner

from domserver.cli import main
from domserver.similarity import ranking
from domserver.similarity.fingerprints import fingerprint, overlap
from domserver.similarity.macros import expand_macros
from domserver.similarity.outliers import compare
from domserver.similarity.passages import passages
from domserver.similarity.tokens import tokenise
from tests.packages import write_files
from tests.similarity_disguises import disguise
from tests.similarity_programs import function, solution

# Each has the names A and B, and places for an unused function, an unused statement and a comment.
_BODY = "A = 0; B = 7; DEAD while (B > 1) { A += B * B % 5; B = B / 2 + A % 3; } NOTE"
PROGRAMS = {
    "a.cpp": (
        f"UNUSED int main() {{ int A, B; {_BODY}\n return A; }}",
        "struct S { int f(int v) { return v * 3 + 1; } }; S spare; int g(int);",
        "int u = 4, w[9]; u++; if (false) { A = 9; }\n#if 0\nA = 1;\n#endif\n",
    ),
    "a.java": (
        f"class M {{ UNUSED public static void main(String[] s) {{ int A, B; {_BODY}\n"
        "System.out.println(Math.min(A, 3)); } }",
        "static int min(int v, int w) { return v * 3; } class P { P() { int q = 1; f(q); } }",
        "int u = 4; int w = u + 1; w++; if (false) { A = 9; }",
    ),
    "a.cs": (
        f"class M {{ UNUSED static void Main() {{ int A, B; {_BODY}\n Console.Write(A); }} }}",
        "static int F(int v) { return v * 3 + 1; }",
        "int u = 4; u += 2; if (false) { A = 9; }",
    ),
    "a.js": (
        f"UNUSED let A, B; {_BODY}\n console.log(A);",
        "function f(v) { return v * 3 + 1; } const g = (v) => v + 1;",
        "let u = 4; u++; if (false) { A = 9; }",
    ),
    "a.kt": (
        "UNUSED\nfun main() {\nvar A = 0\nvar B = 7\nDEAD\n"
        "while (B > 1) { A += B * B % 5; B = B / 2 + A % 3 } NOTE\nprintln(A)\n}",
        "fun f(v: Int): Int = v * 3 + 1",
        "var u = 4\nu += 2\nif (false) { A = 9 }",
    ),
    "a.rs": (
        "UNUSED fn main() { let mut A = 0; let mut B = 7; DEAD"
        " while B > 1 { A += B * B % 5; B = B / 2 + A % 3; } NOTE\n done(A); }",
        "fn f(v: i32) -> i32 { v * 3 + 1 } const C: i32 = 5;",
        "let mut u = 4; u += 2; if false { A = 9; }",
    ),
    "a.go": (
        "package main\nUNUSED\nfunc main() {\nA := 0\nB := 7\nDEAD\n"
        "for B > 1 { A += B * B % 5; B = B / 2 + A % 3 } NOTE\nfmt.Println(A)\n}",
        "func f(v int) int { return v * 3 + 1 }",
        "var u = 4\nu++\nif false { A = 9 }",
    ),
    "a.py": (
        "UNUSED\nA = 0\nB = 7\nDEAD\nwhile B > 1:\n  A += B * B % 5\n  B = B // 2 + A % 3\n"
        "print(f'{A}')",
        "def f(v):\n  return v * 3 + 1\nclass S:\n  def __init__(self): self.v = 1",
        "u = 4\nu += 2\n'''a note'''\nif False:\n  A = 9 # more",
    ),
    "a.pas": (
        "var A, B: integer; begin A := 0; B := 7; NOTE\n"
        "while B > 1 do begin A := A + B * B mod 5; B := B div 2 end; writeln(A) end.",
        "",
        "",
    ),
}


def program(source, name="a.c", owner=""):
    source = source if isinstance(source, bytes) else source.encode()
    return fingerprint(owner, tokenise({name: source}))


def assert_same(one, other, name="a.c"):
    prints = program(one, name).fingerprints
    assert len(prints) > 8
    assert prints.tolist() == program(other, name).fingerprints.tolist()


def flagged(sources):
    (field,) = compare([program(it, owner=str(n)) for n, it in enumerate(sources)])
    return {it[:2] for it in field.flags}


def run(folder, *options, status=0):
    result = CliRunner().invoke(main, ["similarity", str(folder), *map(str, options)])
    assert result.exit_code == status, result.output
    return result


def rows(folder, *options):
    header, *rest = csv.reader(run(folder, "--csv", *options).stdout.splitlines())
    assert header == ["a", "b", "score"]
    return [(a, b, float(score)) for a, b, score in rest]


@pytest.mark.parametrize("name", PROGRAMS)
def test_names_comments_and_dead_code_change_nothing(name):
    template, unused, dead = PROGRAMS[name]

    def written(**parts):
        source = template.replace("UNUSED", "\1").replace("DEAD", "\2").replace("NOTE", "\3")
        return source.translate(str.maketrans(dict(zip("\1\2\3AB", parts.values(), strict=True))))

    plain = written(unused="", dead="", note="", a="A", b="B")
    dead = dead.replace("A", "sum")
    changed = written(unused=unused, dead=dead, note="// x = 1;\n", a="sum", b="k")
    assert_same(plain, changed, name)
    assert overlap(program(plain, name), program(plain.replace("* B", "- A"), name)) < 1


@pytest.mark.parametrize("seed", range(5))
def test_disguises_change_nothing(seed):
    assert_same(solution(seed), disguise(solution(seed), False, random.Random(seed)))


def test_macros_and_the_kind_of_loop_change_nothing():
    plain = "int main() { int s = 1; for (int i = 0; i < 9; i++) s += i * s % 7; return s; }"
    macros = (
        "#define ll long long\n#define rep(v, n) \\\n for (int v = 0; v < n; v++) // a loop\n"
        "#define ALL(...) __VA_ARGS__\nint main() { ALL(ll s = 1, u;) rep(i,\n9) s += i * s % 7;\n"
        "return s; }"
    )
    assert_same(plain, macros)
    assert expand_macros(macros.encode()).count(b"\n") == macros.count("\n")
    loop = "int main() { long s = 1, i = 0; while (i < 9) { s += i * s % 7; i += 1; } return s; }"
    assert_same(plain, loop)


def test_a_teams_own_reader_is_the_librarys():
    main = "public static void main(String[] s) { int n = in.X(); out.println(n * in.X() % 7 + n"
    main += " * n - 3 * (n + 1) / 2); }"
    reader = "static class R { String word() { return tokens.nextToken(); }"
    reader += " int get() { return Integer.parseInt(word()); } }"
    own = f"class M {{ {reader} static R in; {main.replace('X', 'get')} }}"
    assert_same(f"class M {{ {main.replace('X', 'nextInt')} }}", own, "a.java")


@pytest.mark.parametrize(
    "entry",
    [
        "",
        "int main() { long unused = solve(1, 2, 3); }",
        "struct S { S() { solve(1, 2, 3); } } s; int main() {}",
        "#define GO solve\nsigned main() { GO(1, 2, 3); }",
        "void go() { scanf(p); solve(1, 2, 3); } int main() { go(); return 0 + 0 + 0 + 0; }",
        "int main() { if (0) {} else solve(1, 2, 3); return 0 + 0 + 0 + 0; }",
    ],
)
def test_an_unusual_entry_point_hides_nothing(entry):
    solve = function(1, "solve")
    assert overlap(program(solve), program(f"{solve}{entry}")) == 1


@pytest.mark.parametrize("name", [*PROGRAMS, "a", "a.rb"])
def test_no_source_is_too_odd(name):
    chance = random.Random(0)
    whole = PROGRAMS.get(name, PROGRAMS["a.cpp"])
    pieces = " ".join(whole).encode().split(b" ")
    bomb = b"".join(b"#define M%d M%d M%d\n" % (n, n + 1, n + 1) for n in range(35)) + b"M0"
    sources = [b"", b"(" * 3000, b"x=" + b"(" * 3000 + b"1" + b")" * 3000, bomb, b"#define A A\nA"]
    sources += [chance.randbytes(300) for _ in range(5)]
    sources += [b" ".join(chance.choices(pieces, k=60)) for _ in range(30)]
    for source in sources:
        tokens = tokenise({name: source})
        assert np.all(tokens.lines < len(source.splitlines()))
        assert all(it.first == it.second for it in passages(tokens, tokens)[:1])


def test_passages_name_the_lines_on_both_sides():
    one = function(1, "f") + function(2, "g")
    other = "\n\n" + function(2, "g") + function(1, "f")
    found = passages(*(tokenise({"a.c": it.encode()}) for it in (one, other)))
    assert [it[:2] for it in found] == [((0, 11), (15, 26)), ((13, 24), (2, 13))]


@pytest.mark.parametrize("count", [2, 5, 60])
def test_only_the_copy_is_flagged(count):
    sources = [solution(it) for it in range(count - 1)]
    assert flagged([*sources, disguise(sources[0], False, random.Random(0))]) == {(0, count - 1)}


@pytest.mark.parametrize("count", [2, 8, 40])
def test_an_easy_problem_flags_nobody(count):
    natural = 'int main() { int n, s = 0; scanf("%d", &n); for (int i = 1; i <= n; i++) s += X;'
    natural += ' printf("%d", s); }'
    assert not flagged(
        [natural.replace("X", ("i * i", "i*i", "(i * i)")[it % 3]) for it in range(count)]
    )


def test_what_most_share_does_not_count():
    sources = [solution(it, library="known") for it in range(30)]
    assert not flagged(sources)
    assert flagged([*sources, sources[3]]) == {(3, 30)}
    assert flagged(sources[:2])


def test_the_threshold_follows_the_problem():
    def threshold(sources):
        return next(compare([program(it, owner=str(n)) for n, it in enumerate(sources)])).threshold

    schools = [solution(it, library=f"school{it % 6}") for it in range(36)]
    assert threshold([solution(it) for it in range(36)]) < 0.4 < 0.5 < threshold(schools)


def test_a_large_field_keeps_its_scores_and_a_ring_its_members(monkeypatch):
    programs = [program(solution(min(it, 60)), owner=str(it)) for it in range(80)]
    (exact,) = compare(programs)
    monkeypatch.setattr(ranking, "ALL_PAIRS_UP_TO", 10)
    monkeypatch.setattr(ranking, "CANDIDATES", 5)
    (quick,) = compare(programs)
    scores = [
        dict(zip(zip(it.first, it.second, strict=True), it.scores, strict=True))
        for it in (exact.pairs, quick.pairs)
    ]
    assert len(scores[1]) <= 5 * 80 < len(scores[0])
    assert all(scores[0][pair] == pytest.approx(score) for pair, score in scores[1].items())
    assert {member for it in quick.flags for member in it[:2]} == set(range(60, 80))


def test_the_command_ranks_a_folder(tmp_path):
    files = {f"{it}.c": solution(it) for it in range(4)}
    files["=copy, saved.CPP"] = BOM_UTF8 + solution(2).replace(b"\n", b"\r\n\xc2\xa0")
    files |= {"a.py": "print(1)", "empty.c": "", "wide.c": solution(2).decode().encode("utf-16")}
    write_files(tmp_path, files | {".hidden.c": solution(2), "inner/1.c": solution(1)})
    first, *rest = rows(tmp_path)
    assert first == ("2.c", "./=copy, saved.CPP", 1)
    assert len(rest) == 9
    assert [it[2] for it in rest] == sorted((it[2] for it in rest), reverse=True)
    assert 0 < rest[-1][2] <= rest[0][2] < 0.3
    report = run(tmp_path)
    assert "Group 1: 2.c, =copy, saved.CPP\n  1.00  2.c  =copy" in report.stdout
    assert "lines 3-14 ~ 3-14" in report.stdout
    assert "inner is not a file" in report.stderr and "wide.c is binary or UTF-16" in report.stderr


def test_the_command_discounts_given_code_and_refuses_an_empty_folder(tmp_path):
    write_files(tmp_path, {f"in/{it}.c": solution(it, library="given") for it in range(2)})
    write_files(
        tmp_path, {"given.c": function("given", "helper", 40) + "int main() { f(1,2,3,4,5); }"}
    )
    assert rows(tmp_path / "in")[0][2] > 0.6
    assert rows(tmp_path / "in", "--given", tmp_path / "given.c")[0][2] < 0.3
    (tmp_path / "empty").mkdir()
    assert "has no source files" in run(tmp_path / "empty", status=1).stderr


def test_a_long_source_is_read_whole():
    functions = [function(it, f"f{it}") for it in range(40)]
    assert overlap(program(functions[-1]), program("".join(functions))) == 1
