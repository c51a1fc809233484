"""Reads a problem package into the problem model."""

from dataclasses import dataclass
from pathlib import Path

from judgehost.contract.checks import Checks
from judgehost.contract.faults import Faults
from judgehost.contract.package_files import PackageFiles
from judgehost.contract.problem import Problem
from judgehost.contract.readers.cms import read_cms
from judgehost.contract.readers.icpc import read_icpc
from judgehost.contract.readers.polygon import read_polygon


@dataclass(frozen=True)
class ProblemPackage:
    problem: Problem
    files: PackageFiles
    checks: Checks

    @property
    def paths(self) -> dict[str, Path]:
        """Where each blob of the problem and its checks lies, by SHA-256."""
        return self.files.paths


def read_problem(folder: Path, faults: Faults, time_limit_s: float | None = None) -> ProblemPackage:
    """The result is sound only if nothing was added to `faults`."""
    files = PackageFiles(folder, faults)
    # A package that was converted to the ICPC format may keep its old description.
    readers = {"problem.yaml": read_icpc, "problem.xml": read_polygon, "task.yaml": read_cms}
    read = next((reader for name, reader in readers.items() if name in files), read_icpc)
    problem, checks = read(files, folder.resolve().name, time_limit_s)
    if not problem.statements:
        faults.note(".", "holds no statement; teams will see only the samples")
    return ProblemPackage(problem, files, checks)


def load_problem(folder: Path, time_limit_s: float | None = None) -> ProblemPackage:
    faults = Faults()
    package = read_problem(folder, faults, time_limit_s)
    faults.raise_any()
    return package
