"""Other people's programs, installed from PyPI by name, each in an environment of its own.

DMOJ is under the AGPL. It is only ever run beside Juryroom, and is no part of it.
"""

import shutil
import subprocess
from pathlib import Path

import click

DMOJ = "dmoj==4.1.0"
PROBLEMTOOLS = "problemtools==1.20260907"
_ENVIRONMENTS = Path("~/.cache/juryroom-bench").expanduser()


def dmoj_driver(*arguments: object) -> list[str]:
    python = environment(DMOJ) / "bin/python"
    return [
        str(it) for it in (python, "-I", Path(__file__).with_name("dmoj_driver.py"), *arguments)
    ]


def kattis_validator() -> Path:
    return next(environment(PROBLEMTOOLS).rglob("support/default_validator"))


def verifyproblem() -> Path:
    return environment(PROBLEMTOOLS) / "bin/verifyproblem"


def environment(requirement: str) -> Path:
    folder = _ENVIRONMENTS / requirement.partition("=")[0]
    installed = folder / requirement
    if not installed.exists():
        python = shutil.which("python3.11")  # DMOJ builds on no later one
        if not python:
            raise click.ClickException("The peers need python3.11 on PATH.")
        subprocess.run([python, "-m", "venv", folder], check=True)
        pip = [str(folder / "bin/pip"), "install", "--quiet", "--disable-pip-version-check"]
        subprocess.run([*pip, requirement], check=True)
        installed.touch()
    return folder
