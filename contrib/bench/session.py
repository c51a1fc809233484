"""What a benchmark is given, and how it reports."""

from dataclasses import dataclass
from pathlib import Path


@dataclass
class Session:
    folder: Path  # empty, and removed afterwards
    sandboxes: tuple[str, ...]
    scale: float
    package_folders: tuple[Path, ...]
    missed: bool = False

    def repeats(self, usual: int) -> int:
        return max(round(usual * self.scale), 1)

    def report(self, label: str, figure: str, target: str = "", met: bool = True) -> None:
        outcome = f"  [{'meets' if met else 'MISSES'} {target}]" if target else ""
        print(f"  {label:<44}{figure}{outcome}", flush=True)
        self.missed |= not met
