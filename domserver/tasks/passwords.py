"""Makes teams' passwords and the one file that holds them."""

import io

from msgspec import Struct

from domserver.actions.team_passwords import plan_passwords, store_passwords
from domserver.formats.slips import slips_file
from domserver.progress import Progress
from domserver.queries.contests import contest_with_key
from domserver.storage.store import current_store
from domserver.tasks import Download, Outcome


class Passwords(Struct, frozen=True):
    contest_key: int
    seed: str  # a temporary file
    replace: bool
    teams: tuple[str, ...]  # none: all
    extension: str
    address: str


def make_passwords(given: Passwords, progress: Progress) -> Outcome:
    contest, blobs = contest_with_key(given.contest_key), current_store().blobs
    grants = plan_passwords(contest.key, blobs.read(given.seed), given.replace, given.teams)
    slips = [grant.slip for grant in grants]
    content = slips_file(given.extension, contest.formal_name, given.address, slips)
    store_passwords(contest.key, grants, progress)
    made = f"{len(slips):,} password{'s' * (len(slips) > 1)}"
    return Outcome(
        message=f"Made {made}. Save the file now: it is the only copy, and goes in an hour.",
        download=Download(
            blobs.put_temporary(io.BytesIO(content)), f"{contest.id}-passwords.{given.extension}"
        ),
    )
