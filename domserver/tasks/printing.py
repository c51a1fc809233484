"""Makes a printout's PDF, and hands it to the command in the settings."""

import io
import os
import shlex
import subprocess
import tempfile

from flask import current_app

from domserver.actions.printing import Attempt, begin_printing, end_printing
from domserver.config import ENVIRONMENT_PREFIX
from domserver.formats.times import format_span
from domserver.progress import Progress
from domserver.queries.contests import ContestView, contest_with_key
from domserver.queries.printing import PrintoutView, get_printout, text_of
from domserver.storage.base import db
from domserver.storage.store import current_store
from domserver.tasks import Download, Outcome
from judgehost.contract.text import printable

COMMAND_TIMEOUT_S = 60
_MAX_SHOWN_BYTES = 1000


def make_pdf(given: tuple[int, int], progress: Progress) -> Outcome:
    contest = contest_with_key(given[0])
    content = pdf_of(contest, get_printout(contest, given[1]))
    blob = current_store().blobs.put_temporary(io.BytesIO(content))
    return Outcome(download=Download(blob, f"printout-{given[1]}.pdf"))


def print_by_command(given: Attempt, progress: Progress) -> Outcome:
    """When the task is run again, `begin_printing` refuses. The value is why it failed."""
    tries = begin_printing(given, by_command=True)
    contest = contest_with_key(given.contest_id)
    printout = get_printout(contest, given.key)
    content = pdf_of(contest, printout)
    db.session.close()
    failure = _run_command(content, contest, printout)
    end_printing(given, tries, failure)
    return Outcome(value=failure)


def pdf_of(contest: ContestView, printout: PrintoutView) -> bytes:
    # Late, since a server process needs neither reportlab nor its fonts.
    from domserver.formats.printout_pdf import printout_pdf

    sent = format_span(contest.schedule.contest_time(printout.time), fraction=False)
    details = [f"Printout {printout.key}", f"sent at {sent}", printout.filename]
    if printout.tries > 1:
        details.insert(1, f"REPRINT, try {printout.tries}")
    label = f"Team {printout.team_label}"
    return printout_pdf(
        text_of(printout),
        seat=printout.seat or label,
        team=f"{label}: {printout.team_name}" if printout.seat else printout.team_name,
        details=" · ".join(details),
    )


def _run_command(content: bytes, contest: ContestView, printout: PrintoutView) -> str | None:
    """Nothing that a user wrote is among the arguments."""
    command = current_app.extensions["settings"].print_command
    environment = {
        name: value for name, value in os.environ.items() if not name.startswith(ENVIRONMENT_PREFIX)
    } | {
        "JURYROOM_CONTEST": contest.id,
        "JURYROOM_TEAM": printout.team_id,
        "JURYROOM_SEAT": printout.seat or "",
    }
    # A pipe would be held open by any child that the command leaves behind.
    with tempfile.TemporaryFile() as output:
        try:
            status = subprocess.run(
                shlex.split(command),
                input=content,
                stdout=output,
                stderr=output,
                env=environment,
                timeout=COMMAND_TIMEOUT_S,
            ).returncode
        except subprocess.TimeoutExpired:
            return f"The command did not end in {COMMAND_TIMEOUT_S} s. It may have printed."
        except (OSError, ValueError, IndexError) as error:
            return f"The print_command cannot be run: {error}"
        output.seek(0)
        said = printable(output.read(_MAX_SHOWN_BYTES + 1), _MAX_SHOWN_BYTES)
    return f"The command ended with status {status}. {said}".strip() if status else None
