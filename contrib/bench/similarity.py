"""How well `domserver similarity` finds copies, on data beneath the `--package` folders."""

import csv
import random
import shutil
import subprocess
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np
from click.testing import CliRunner

from contrib.bench import peers
from contrib.bench.session import Session
from domserver.cli.similarity import similarity
from domserver.similarity.fingerprints import fingerprint
from domserver.similarity.outliers import MIN_SHARED, compare
from domserver.similarity.tokens import tokenise
from tests import similarity_disguises as disguises
from tests.packages import write_files

COPYDETECT = "copydetect==0.5.0"
COPYDETECT_RUNS = (15, 25, 40)  # in characters; 25 is its default
FAMILIES = {".c": "C", ".cpp": "C++", ".cc": "C++", ".py": "Python"}

Scores = Mapping[frozenset[str], float]


def found(session: Session, pattern: str) -> list[Path]:
    paths = sorted(it for folder in session.package_folders for it in folder.rglob(pattern))
    if not paths:
        session.report("skipped", f"no {pattern} beneath a --package folder")
    return paths


def copydetect_command(folder: Path, run: int) -> list[str]:
    python = peers.environment(COPYDETECT) / "bin/python"
    driver = Path(__file__).with_name("similarity_copydetect.py")
    return [str(it) for it in (python, "-I", driver, folder, run)]


def _folder(session: Session, files: Mapping[str, bytes]) -> Path:
    shutil.rmtree(session.folder / "files", ignore_errors=True)
    return write_files(session.folder / "files", files)


def _ours(folder: Path) -> Scores:
    """As the command prints them."""
    printed = CliRunner().invoke(similarity, [str(folder), "--csv"], catch_exceptions=False).stdout
    return read_scores(printed.splitlines()[1:], 2)


def read_scores(lines: list[str], column: int) -> Scores:
    rows = csv.reader(lines)
    return defaultdict(float, {frozenset(it[:2]): float(it[column]) for it in rows})


def _flagged(files: Mapping[str, bytes]) -> Scores:
    """1 for each pair that stands out."""
    names = list(files)
    flagged = defaultdict(float)
    for field in compare([fingerprint(it, tokenise({it: files[it]})) for it in names]):
        pairs = field.pairs
        for at in np.flatnonzero((pairs.scores >= field.threshold) & (pairs.shared >= MIN_SHARED)):
            flagged[frozenset((names[pairs.first[at]], names[pairs.second[at]]))] = 1.0
    return flagged


def _quality(said: np.ndarray, truth: np.ndarray) -> tuple[float, float, float]:
    """F1, precision and recall."""
    hits = (said & truth).sum()
    return 2 * hits / (said.sum() + truth.sum()), hits / max(said.sum(), 1), hits / truth.sum()


def _auc(copies: list[float], others: list[float]) -> float:
    return float((np.sign(np.subtract.outer(copies, others)) + 1).mean() / 2)


def conplag_problems(labels: Path) -> tuple[list[dict[str, str]], dict[str, dict[str, bytes]]]:
    """The labelled pairs, and each problem's raw files."""
    rows = list(csv.DictReader(labels.read_text().splitlines()))
    problems: dict[str, dict[str, bytes]] = defaultdict(dict)
    for row in rows:
        row["pair"] = f"{row['sub1']}_{row['sub2']}"
        for path in sorted((labels.parent / "version_1" / row["pair"]).iterdir()):
            problems[row["problem"]][path.name] = path.read_bytes()
    return rows, problems


def conplag(session: Session) -> None:
    """ConPlag, raw: thresholds from the training split, figures on the test split."""
    if not (trainings := found(session, "train_pairs.csv")):
        return
    rows, problems = conplag_problems(trainings[0].with_name("labels.csv"))
    pairs = [frozenset((f"{it['sub1']}.java", f"{it['sub2']}.java")) for it in rows]
    truth = np.array([it["verdict"] == "1" for it in rows])
    trains = np.isin([it["pair"] for it in rows], trainings[0].read_text().split())

    def tuned(scores: Scores) -> tuple[float, float]:
        """The best F1 in training, and its threshold."""
        values = np.array([scores[it] for it in pairs])[trains]
        return max((_quality(values >= it, truth[trains])[0], it) for it in values)

    def report(label: str, scores: Scores, target: float = 0) -> None:
        trained, threshold = tuned(scores)
        said = np.array([scores[it] for it in pairs]) >= threshold
        f1, precision, recall = _quality(said[~trains], truth[~trains])
        figure = f"F1 {f1:.3f}, precision {precision:.3f}, recall {recall:.3f}"
        figure += f" at {threshold:.3f} (training F1 {trained:.3f})"
        session.report(label, figure, f"{target:.2f}" if target else "", f1 >= target)

    ours, flags, alone = defaultdict(float), defaultdict(float), defaultdict(float)
    theirs: dict[tuple[int, int], dict[frozenset[str], float]] = defaultdict(dict)
    for files in problems.values():
        folder = _folder(session, files)
        ours |= _ours(folder)
        flags |= _flagged(files)
        for run in COPYDETECT_RUNS:
            lines = subprocess.check_output(copydetect_command(folder, run), text=True).splitlines()
            for column in (2, 3, 4):
                theirs[run, column] |= read_scores(lines, column)
    for row in rows:
        alone |= _ours(trainings[0].parent / "version_1" / row["pair"])
    every_file = {name: it for files in problems.values() for name, it in files.items()}
    report("a folder for each problem", ours, 0.8)
    report("a folder for each pair", alone)
    report("one folder for all problems", _ours(_folder(session, every_file)))
    report("the flags, with no threshold to choose", flags)
    report("copydetect, defaults", theirs[25, 2])
    run, column = max(theirs, key=lambda it: tuned(theirs[it]))
    overlap = ("larger", "mean", "smaller")[column - 2]
    report(f"copydetect, tuned: {run} characters, {overlap}", theirs[run, column])


def ir_plag(session: Session) -> None:
    """IR-Plag: ROC AUC of each level's copies against independent solutions, over all tasks."""
    scored: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for task in (it.parent for it in found(session, "non-plagiarized")):
        paths = sorted(task.rglob("*.java"))
        files = {"_".join(it.relative_to(task).parts): it.read_bytes() for it in paths}
        original = next(it for it in files if it.startswith("original"))
        folder = _folder(session, files)
        lines = subprocess.check_output(copydetect_command(folder, 25), text=True).splitlines()
        for tool, scores in (("ours", _ours(folder)), ("copydetect", read_scores(lines, 3))):
            for name in files.keys() - {original}:
                kind, level, *_ = name.split("_")
                for group in (level, "all") if kind == "plagiarized" else ("independent",):
                    scored[group][tool].append(scores[frozenset((original, name))])
    independent = scored.pop("independent", {})
    for level, tools in sorted(scored.items()):
        figures = (f"{tool} {_auc(it, independent[tool]):.3f}" for tool, it in tools.items())
        session.report(level, ", ".join(figures))


def _jury_solutions(session: Session) -> Iterator[dict[str, bytes]]:
    """Each problem's accepted ones, where a language has two or more."""
    for accepted in found(session, "submissions/accepted"):
        for suffixes in ((".c", ".cc", ".cpp"), (".py",)):
            paths = [it for it in sorted(accepted.iterdir()) if it.suffix in suffixes]
            distinct = {it.read_bytes(): it.name for it in paths if it.is_file()}
            if len(distinct) > 1:
                yield {name: source for source, name in distinct.items()}


def disguised(session: Session) -> None:
    """A disguised copy of each jury solution, in a folder with that problem's other solutions."""
    chance = random.Random(0)
    problems = list(_jury_solutions(session))
    for label, extra in (("disguised", ()), ("with idle code too", (disguises.add_idle_code,))):
        results = defaultdict(list)
        for files in problems:
            for name, source in files.items():
                suffix = Path(name).suffix
                copy = disguises.disguise(source, suffix == ".py", chance, extra)
                copy = disguises.disguise(copy, suffix == ".py", chance)
                scores = _ours(_folder(session, {**files, f"copied{suffix}": copy}))
                others = [scores[frozenset((name, it))] for it in files if it != name]
                results[FAMILIES[suffix]].append(
                    (scores[frozenset((name, f"copied{suffix}"))], others)
                )
        for language, rows in sorted(results.items()):
            firsts = sum(score > max(others) for score, others in rows)
            ties = sum(score == max(others) for score, others in rows)
            copies, others = [it for it, _ in rows], [it for _, others in rows for it in others]
            figure = (
                f"first in {firsts} of {len(rows)}, level in {ties}, "
                f"AUC {_auc(copies, others):.3f}, "
                f"median {np.median(copies):.2f} against {np.median(others):.2f}"
            )
            session.report(f"{language}, {label}", figure)
