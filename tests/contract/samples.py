"""Small packages in each format, and results to grade."""

from decimal import Decimal

from judgehost.contract import messages
from judgehost.contract.faults import Faults
from judgehost.contract.packages import load_problem, read_problem
from judgehost.contract.verdicts import Verdict
from tests.packages import write_files

MODERN = "problem_format_version: 2025-09\nname: P\n"

CMS = {
    "task.yaml": "name: add\ntitle: Addition\ntime_limit: 1.5\nmemory_limit: 64\nn_input: 3\n",
    "statement/statement.pdf": "%PDF",
    **{f"{kind}/{kind}{n}.txt": f"{n}\n" for kind in ("input", "output") for n in range(3)},
}

POLYGON_XML = """<?xml version="1.0" encoding="utf-8"?>
<problem>
  <names><name language="russian" value="Summa"/><name language="english" value="Sum"/></names>
  <statements><statement language="english"/></statements>
  <judging input-file="" output-file="sum.out">
    <testset name="tests">
      <time-limit>1500</time-limit><memory-limit>268435456</memory-limit>
      <test-count>3</test-count>
      <input-path-pattern>tests/%02d</input-path-pattern>
      <answer-path-pattern>tests/%02d.a</answer-path-pattern>
      <tests><test sample="true"/><test n="2"/><test n="3"/></tests>
      <groups/>
    </testset>
  </judging>
  <files><resources><file path="files/testlib.h"/></resources></files>
  <assets>
    <checker type="testlib"><source path="files/check.cpp"/></checker>
    <validators><validator><source path="files/valid.cpp"/></validator></validators>
    <solutions>
      <solution tag="time-limit-exceeded"><source path="solutions/slow.cpp"/></solution>
    </solutions>
  </assets>
</problem>"""
POLYGON = {
    "problem.xml": POLYGON_XML,
    **{f"files/{name}": name for name in ("testlib.h", "check.cpp", "valid.cpp")},
    **{f"tests/0{n}{extension}": f"{n}\n" for n in (1, 2, 3) for extension in ("", ".a")},
    "solutions/slow.cpp": "",
    "statement-sections/english/legend.tex": r"Add. \includegraphics[width=1cm]{a.png}",
    "statement-sections/english/tutorial.tex": "A secret",
    "statement-sections/english/a.png": "",
    "statements/.pdf/english/problem.pdf": "%PDF",
}


def cases(*names):
    return {f"data/{name}{extension}": name for name in names for extension in (".in", ".ans")}


def load(folder, files):
    return load_problem(write_files(folder, files))


def load_with_notes(folder, files):
    faults = Faults()
    package = read_problem(write_files(folder, files), faults)
    faults.raise_any()
    return package, "\n".join(faults.notes)


def content(package, blob):
    return blob and package.paths[blob.sha256].read_text()


def result(name, verdict="AC", cpu_s=0.0, message="", **scores):
    return messages.TestResult(
        name=name,
        verdict=Verdict(verdict),
        cpu_s=cpu_s,
        wall_s=cpu_s,
        memory_kib=0,
        message=message,
        **{key: Decimal(value) for key, value in scores.items()},
    )


def report(results, groups=()):
    return messages.Judged(toolchain="", compiled=True, tests=tuple(results), groups=groups)


def judged(problem, *exceptions):
    """Every test is accepted, but for the results given."""
    given = {it.name: it for it in exceptions}
    return report(given.get(test.name) or result(test.name) for test in problem.tests)
