import msgspec
import pytest

from judgehost.contract.checks import Checks, Timing
from judgehost.contract.expectations import unmet_expectations
from judgehost.contract.faults import PackageError
from judgehost.contract.grading import IncompleteResultsError
from judgehost.contract.messages import Judged
from judgehost.contract.problem import LanguageLimits
from judgehost.contract.timing import derive_time_limit, margins, narrow_margins
from tests.contract.samples import MODERN, cases, judged, load, report, result

NAMES = ("secret/1-easy", "secret/2-hard")
YAML = "submissions/submissions.yaml"


def meets(folder, files, verdicts):
    package = load(folder, cases(*NAMES) | files)
    assert msgspec.json.decode(msgspec.json.encode(package.checks), type=Checks) == package.checks
    results = report(map(result, NAMES, verdicts.split()))
    return not unmet_expectations(package.problem, package.checks.solutions[0], results)


@pytest.mark.parametrize(
    ("config", "folder", "good", "bad"),
    [
        ("", "accepted", "AC AC", "AC WA"),
        ("", "wrong_answer", "AC OLE", "WA TLE"),
        ("", "time_limit_exceeded", "WA TLE", "RTE TLE"),
        (MODERN, "time_limit_exceeded", "AC TLE", "WA TLE"),
        ("", "runtime_error", "WA MLE", "WA TLE"),
        (MODERN, "run_time_error", "AC RTE", "WA RTE"),
        (MODERN, "rejected", "WA TLE", "AC AC"),
        (MODERN, "brute_force", "AC RTE", "WA TLE"),
        ("", "slow_accepted", "AC TLE", "AC WA"),
        (MODERN + "type: scoring", "partial", "AC TLE", "AC AC"),
    ],
)
def test_folders(tmp_path, config, folder, good, bad):
    files = {"problem.yaml": config, f"submissions/{folder}/a.py": ""}
    assert (meets(tmp_path, files, good), meets(tmp_path, files, bad)) == (True, False)


@pytest.mark.parametrize(
    ("rules", "good", "bad"),
    [
        ("time_limit_exceeded: {permitted: [WA, TLE]}", "WA TLE", "WA WA"),
        ("time_limit_exceeded/*: {permitted: [WA, TLE]}", "TLE TLE", "WA TLE"),
        ("'*/a.{c,py}': {secret/*-easy: {permitted: [AC]}}", "AC TLE", "TLE TLE"),
        ("'*': {score: [40, 60]}", "AC TLE", "TLE TLE"),
        ("'*': {secret: {score: 0}}", "TLE TLE", "AC TLE"),
    ],
)
def test_submissions_yaml(tmp_path, rules, good, bad):
    files = {"problem.yaml": MODERN + "type: scoring", YAML: rules}
    files["submissions/time_limit_exceeded/a.py"] = ""
    assert (meets(tmp_path, files, good), meets(tmp_path, files, bad)) == (True, False)


@pytest.mark.parametrize(
    ("rules", "cause"),
    [
        ("'**': {}", r"no \*\*"),
        ("'{a': {}", "not closed"),
        ("a: {permited: [AC]}", "Did you mean permitted"),
        ("a: {required: [OK]}", "not 'OK'"),
        ("a: {score: 3}", "needs a scoring problem"),
    ],
)
def test_faults_in_submissions_yaml(tmp_path, rules, cause):
    with pytest.raises(PackageError, match=cause):
        load(tmp_path, cases(*NAMES) | {YAML: rules})


def test_a_tag_replaces_the_folder_and_speaks_of_the_verdict(tmp_path):
    files = {"submissions/accepted/a.c": "/* @EXPECTED_RESULTS@: TIMELIMIT, compiler-error */"}
    assert (meets(tmp_path, files, "TLE WA"), meets(tmp_path, files, "AC AC")) == (True, False)
    package = load(tmp_path, files)
    problem, (solution,) = package.problem, package.checks.solutions
    assert unmet_expectations(problem, solution, Judged(toolchain="", compiled=False)) == []
    with pytest.raises(IncompleteResultsError):
        unmet_expectations(problem, solution, report([result(NAMES[0])]))


def test_a_solution_in_an_unknown_language_keeps_its_files(tmp_path):
    files = cases(*NAMES) | {"submissions/accepted/a.xyz": "", "submissions/accepted/README.md": ""}
    (solution,) = load(tmp_path, files).checks.solutions
    assert (solution.language, solution.files[0].name) == (None, "a.xyz")


def test_the_time_limit_and_its_margins(tmp_path):
    seconds = {"accepted/a.c": 0.05, "accepted/b.c": 0.1, "time_limit_exceeded/c.c": 0.4}
    config = "limits: {time_resolution: 0.1, time_multipliers: {ac_to_time_limit: 3}}"
    files = {f"submissions/{name}": "" for name in seconds} | {"problem.yaml": MODERN + config}
    package = load(tmp_path, cases(*NAMES) | files)
    timing = package.checks.timing
    found = margins(
        (it, judged(package.problem, result(NAMES[1], cpu_s=seconds[it.name])).tests)
        for it in package.checks.solutions
    )
    assert derive_time_limit(timing, found) == 0.3
    assert derive_time_limit(Timing(), found) == 1
    (line,) = narrow_margins(timing, found, 0.3)
    assert line.startswith("time_limit_exceeded/c.c takes 0.400 s on secret/2-hard")
    assert [it[:12] for it in narrow_margins(timing, found, 0.2)] == ["accepted/b.c"]
    cut_short = msgspec.structs.replace(result("a", "TLE"), was_stopped=True)
    stopped = margins([(package.checks.solutions[0], [cut_short])])
    assert derive_time_limit(timing, stopped) is None


def test_limits_by_language(tmp_path):
    problem = load(tmp_path, cases(*NAMES) | {".timelimit": "2"}).problem
    own = LanguageLimits(language="java", time_factor=1.5), LanguageLimits(language="c", time_s=1)
    problem = msgspec.structs.replace(problem, language_limits=own)
    assert [problem.limits_for(it).time_s for it in ("java", "c", "cpp")] == [3, 1, 2]


def test_a_reference_speed_turns_the_time_limit_into_instructions(tmp_path):
    files = cases(*NAMES) | {"problem.yaml": "limits: {instructions_per_second: 2e9}"}
    with pytest.raises(PackageError, match="needs a stated time limit"):
        load(tmp_path, files)
    assert load(tmp_path, {".timelimit": "1.5"}).problem.limits.instructions == 3 * 10**9
