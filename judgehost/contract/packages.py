"""Reads a problem package into the problem model."""

from dataclasses import dataclass
from pathlib import Path

from judgehost.contract.faults import Faults
from judgehost.contract.legacy import read_legacy
from judgehost.contract.package_files import PackageFiles
from judgehost.contract.problem import Problem


@dataclass(frozen=True)
class ProblemPackage:
    problem: Problem
    files: PackageFiles

    @property
    def paths(self) -> dict[str, Path]:
        """Where each of the problem's blobs lies, by SHA-256."""
        return self.files.paths


def read_problem(folder: Path, faults: Faults, time_limit_s: float | None = None) -> ProblemPackage:
    """The result is sound only if nothing was added to `faults`."""
    files = PackageFiles(folder, faults)
    return ProblemPackage(read_legacy(files, folder.resolve().name, time_limit_s), files)


def load_problem(folder: Path, time_limit_s: float | None = None) -> ProblemPackage:
    faults = Faults()
    package = read_problem(folder, faults, time_limit_s)
    faults.raise_any()
    return package
