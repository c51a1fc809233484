"""Real problems with their juries' solutions, to which nothing here was tuned."""

from collections.abc import Iterator
from pathlib import Path
from statistics import median

from contrib.bench import workloads
from contrib.bench.contenders import (
    Contender,
    NotAcceptedError,
    dmoj,
    juryroom,
    seconds_for,
)
from contrib.bench.latency import WARM_UPS
from contrib.bench.session import Session
from contrib.bench.workloads import Source, Workload
from judgehost.contract.faults import PackageError
from judgehost.contract.languages import guess_language
from judgehost.contract.packages import load_problem

_AMPLE_S = 10
_WARMED_WITH = (workloads.RISING_CPP, workloads.RISING_CPP_IOSTREAM_FIRST, workloads.RISING_JAVA)

Cases = list[tuple[Workload, Source]]


def real_packages(session: Session) -> None:
    """Each problem's first accepted solution in each language, once, on one slot."""
    folders = [it.parent for top in session.package_folders for it in top.rglob("problem.yaml")]
    cases = [case for it in sorted(folders)[: session.repeats(len(folders))] for case in _cases(it)]
    if not cases:
        session.report("skipped", "name a folder of packages with --package")
        return
    small = workloads.sums(session.folder, 1)
    rising = workloads.rising(session.folder)
    rising = rising._replace(tests=rising.tests[:1])
    problems = [small, rising, *{workload.id: workload for workload, _ in cases}.values()]
    with dmoj(session.folder, problems, 1) as peer:
        seconds_for(peer, small, workloads.SUM_C)
        theirs = _times(session, "DMOJ", peer, cases)
    for sandbox in session.sandboxes:
        with juryroom(session.folder, problems, sandbox, 1) as contender:
            for source in _WARMED_WITH:
                seconds_for(contender, rising, source, WARM_UPS)
            ours = _times(session, sandbox, contender, cases)
        for language in sorted({source.language for _, source in cases}):
            both = [it for it in ours.keys() & theirs.keys() if cases[it][1].language == language]
            if ratios := [theirs[it] / ours[it] for it in both]:
                totals = [sum(times[it] for it in both) for times in (ours, theirs)]
                figure = (
                    f"{totals[0]:.1f} s against DMOJ's {totals[1]:.1f}; {median(ratios):.2f} times "
                    f"as fast in the median ({min(ratios):.2f} to {max(ratios):.2f})"
                )
                session.report(f"{sandbox}: {len(both)} in {language}", figure)


def _times(session: Session, name: str, contender: Contender, cases: Cases) -> dict[int, float]:
    times = {}
    for index, (workload, source) in enumerate(cases):
        try:
            times[index] = seconds_for(contender, workload, source)
        except NotAcceptedError as error:
            session.report(f"{name}: {workload.id}/{source.name}", f"left out: {error!s:.60}")
    return times


def _cases(folder: Path) -> Iterator[tuple[Workload, Source]]:
    """DMOJ cannot be given a package's own validator as it is, so such problems are left out."""
    try:
        package = load_problem(folder, _AMPLE_S)
    except PackageError:
        print(f"  {folder.name} is not a complete package")
        return
    problem, paths = package.problem, package.paths
    if problem.validators or problem.interactor:
        return
    # Juryroom runs identical tests once, which is not what is measured here.
    tests = dict.fromkeys((paths[it.input.sha256], paths[it.answer.sha256]) for it in problem.tests)
    workload = Workload(folder.name, list(tests), _AMPLE_S, problem.tests[0].validator_args)
    seen = set()
    for path in sorted(folder.glob("submissions/accepted/*.*")):
        language = guess_language([path.name])
        if language and language.id in {"c", "cpp", "java", "python3"} - seen:
            seen.add(language.id)
            yield workload, Source(language.id, path.name, path.read_text(errors="replace"))
