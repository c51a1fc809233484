"""Loads the demo contest, unless an earlier run has."""

import shutil
import tempfile
from pathlib import Path

import msgspec
from msgspec import Struct, field

from domserver import clock
from domserver.actions.importing import import_contest
from domserver.actions.judgehosts import add_judgehost
from domserver.auth.audience import JURY
from domserver.auth.hashing import new_password
from domserver.formats.contest_package import open_contest_package
from domserver.formats.times import format_instant
from domserver.queries.contests import list_contests

CONTEST_ID = "demo"
PACKAGE = Path(__file__).with_name("contest")


class DemoAccount(Struct):
    username: str
    role: str = field(name="type")
    team_id: str | None = None
    password: str = field(default_factory=new_password)


class Demo(Struct):
    accounts: list[DemoAccount]
    judgehost_token: str


def load_demo(data_folder: Path) -> Demo:
    accounts = _accounts(data_folder / "demo-accounts.json")
    if CONTEST_ID not in (contest.id for contest in list_contests(JURY)):
        with tempfile.TemporaryDirectory() as temporary:
            folder = shutil.copytree(PACKAGE, Path(temporary, CONTEST_ID))
            (folder / "accounts.json").write_bytes(msgspec.json.encode(accounts))
            (folder / "contest.json").write_bytes(msgspec.json.encode(_contest()))
            with open_contest_package(folder) as package:
                import_contest(package)
    return Demo(accounts, add_judgehost("demo", replace_token=True))


def _contest() -> dict[str, str]:
    return {
        "id": CONTEST_ID,
        "name": "Demo contest",
        "start_time": format_instant(clock.now() // clock.MINUTE * clock.MINUTE),
        "duration": "720:00:00",  # so that it still runs for someone who comes back next week
        "scoreboard_freeze_duration": "1:00:00",
    }


def _accounts(file: Path) -> list[DemoAccount]:
    """The passwords stay in a private file, so that every run can print them."""
    if not file.exists():
        teams = msgspec.json.decode((PACKAGE / "teams.json").read_bytes())
        accounts = [DemoAccount("admin", "admin"), DemoAccount("jury", "jury")]
        accounts += [DemoAccount(f"team{team['id']}", "team", team["id"]) for team in teams]
        with tempfile.NamedTemporaryFile(dir=file.parent, delete=False) as draft:
            draft.write(msgspec.json.encode(accounts))
        Path(draft.name).rename(file)
    return msgspec.json.decode(file.read_bytes(), type=list[DemoAccount])
