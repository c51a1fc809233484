"""The files in etc/, each checked by its own tool, and completion in a real shell."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.system.cluster import ETC, nginx_command, program, replaced
from tests.system.processes import free_port

PROGRAMS = Path(sys.executable).parent


@pytest.mark.full
@pytest.mark.parametrize("name", ["domserver", "judgehost"])
def test_systemd_accepts_the_unit_and_the_command_its_arguments(name, tmp_path):
    text = replaced(
        (ETC / f"{name}.service").read_text(), {"/srv/juryroom/.venv/bin": str(PROGRAMS)}
    )
    (unit := tmp_path / f"{name}.service").write_text(text)
    verified = subprocess.run(
        [program("systemd-analyze"), "verify", unit], capture_output=True, text=True
    )
    # An unknown key is only a warning.
    assert verified.returncode == 0 and unit.name not in verified.stderr, verified.stderr
    command = re.search("ExecStart=(.*)", text)[1].split()
    assert subprocess.run([*command, "--help"], capture_output=True).returncode == 0


@pytest.mark.full
def test_nginx_accepts_its_configuration(tmp_path):
    command = nginx_command(tmp_path, free_port(), ["127.0.0.1:8080"])
    tested = subprocess.run([*command, "-t"], capture_output=True, text=True)
    assert tested.returncode == 0, tested.stderr


@pytest.mark.parametrize(
    ("typed", "completed"),
    [("domserver clarifications ann", "announce"), ("judgehost ver", "verify")],
)
def test_bash_completes_with_the_documented_lines(typed, completed):
    name, *words = typed.split()
    page = (ETC.parent / "docs/deployment.md").read_text()
    source = re.search(rf"(?m)^_\w+_COMPLETE=bash_source {name}", page)[0]
    script = f"""eval "$({source})"; COMP_WORDS=({typed}); COMP_CWORD={len(words)}
    _{name}_completion {name}; echo "${{COMPREPLY[@]}}" """
    path = {"PATH": f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}"}
    said = subprocess.check_output(["bash", "-c", script], env=os.environ | path, text=True)
    assert said.split() == [completed]
