"""Writes small problem and contest packages."""

import json
import stat
import zipfile

import yaml

from domserver import clock
from domserver.formats.times import format_instant

RIGHT_C = '#include <stdio.h>\nint main(){long a,b;scanf("%ld %ld",&a,&b);printf("%ld\\n",a+b);}\n'
WRONG_C = RIGHT_C.replace("a+b", "a-b")

PROBLEM = {
    "problem.yaml": "name: Addition\n",
    ".timelimit": "1\n",
    "problem_statement/problem.en.tex": "\\problemname{Addition}\nPrint the sum $a+b$.\n",
    "data/sample/1.in": "1 2\n",
    "data/sample/1.ans": "3\n",
    "data/secret/1.in": "20202 30303\n",
    "data/secret/1.ans": "50505\n",
}
TEST_NAMES = ["sample/1", "secret/1"]
SCORED_TESTS = ["secret/large/1", "secret/small/1"]


def scored_problem(large=60, small=40):
    """Files for `write_contest` that give problem a two subtasks."""
    files = {
        "problem.yaml": "name: Addition\ntype: scoring\n",
        "data/testdata.yaml": "on_reject: continue\ngrader_flags: ignore_sample\n",
        "data/secret/testdata.yaml": "grader_flags: always_accept\n",
        "data/secret/1.in": None,
        "data/secret/1.ans": None,
    }
    for group, points, numbers in (("large", large, (20202, 30303)), ("small", small, (2, 2))):
        files |= {
            f"data/secret/{group}/testdata.yaml": f"accept_score: {points}\ngrader_flags: min\n",
            f"data/secret/{group}/1.in": "{} {}\n".format(*numbers),
            f"data/secret/{group}/1.ans": f"{sum(numbers)}\n",
        }
    return {f"problems/a/{name}": content for name, content in files.items()}


def write_files(folder, files):
    """A content of None leaves the file out."""
    for name, content in files.items():
        if content is not None:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def write_problem(folder, files=None):
    return write_files(folder, PROBLEM | (files or {}))


def password_of(username):
    return f"secret-of-{username}"


def account(username, kind, **more):
    return {"username": username, "password": password_of(username), "type": kind, **more}


def write_contest(folder, files=None, *, started_ago=clock.HOUR, teams=3, **settings):
    """Five hours with the last one frozen, the problems a and b, and the accounts team1 on."""
    contest = {
        "id": folder.name,
        "name": f"Contest {folder.name}",
        "start_time": format_instant(clock.now() - started_ago),
        "duration": "5:00:00",
        "scoreboard_freeze_duration": "1:00:00",
    } | settings
    numbers = [str(number) for number in range(1, teams + 1)]
    accounts = [account("admin", "admin"), account("jury", "judge")]
    accounts += [account(f"team{number}", "team", team_id=number) for number in numbers]
    standard = {
        "contest.yaml": yaml.safe_dump(contest),
        "problems.yaml": "- {id: a, label: A, rgb: '#f00'}\n- {id: b, label: B}\n",
        "teams.json": json.dumps([{"id": number, "name": f"Team {number}"} for number in numbers]),
        "accounts.yaml": yaml.safe_dump(accounts),
    }
    for problem in "ab":
        standard |= {f"problems/{problem}/{name}": content for name, content in PROBLEM.items()}
    return write_files(folder, standard | (files or {}))


def zip_folder(folder, target, top=""):
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive:
        for path in sorted(folder.rglob("*")):
            name = f"{top}{path.relative_to(folder)}"
            if path.is_symlink():
                entry = zipfile.ZipInfo(name)
                entry.external_attr = (stat.S_IFLNK | 0o777) << 16
                archive.writestr(entry, str(path.readlink()))
            else:
                archive.write(path, name)
    return target
