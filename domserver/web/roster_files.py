"""Importing and exporting a contest's teams, and making their passwords."""

import io
import re
import secrets
from urllib.parse import urlsplit

import msgspec
from flask import Blueprint, Response, render_template, request, send_file, url_for
from flask.typing import ResponseReturnValue

from domserver import tasks
from domserver.actions.importing.waiting_roster import discard_waiting
from domserver.auth.addresses import is_of_a_computer
from domserver.auth.guards import Access, allow, audience, takes_upload
from domserver.errors import NotFoundError, RefusedError
from domserver.formats.roster_files import EXTENSIONS
from domserver.formats.roster_sheets import sample_sheet
from domserver.queries.roster import count_teams, count_waiting
from domserver.queries.tasks import get_task
from domserver.storage.store import current_store
from domserver.tasks import roster as work
from domserver.tasks.passwords import Passwords, make_passwords
from domserver.web.context import done, requested_contest, required_field, show_refusals_on
from domserver.web.tasks import watch
from judgehost.contract import values
from judgehost.contract.documents import MAX_DOCUMENT_BYTES

blueprint = Blueprint("roster_files", __name__, url_prefix="/contests/<contest_id>/jury/teams")


@blueprint.get("/import")
@allow(Access.ADMINS)
def form(contest_id: str, preview: work.Preview | None = None) -> str:
    return render_template(
        "team_import.html",
        contest=requested_contest(),
        preview=preview,
        extensions=EXTENSIONS,
        waiting=count_waiting(),
    )


@blueprint.get("/passwords")
@allow(Access.ADMINS)
def passwords(contest_id: str) -> str:
    contest = requested_contest()
    return render_template(
        "team_passwords.html",
        contest=contest,
        **count_teams(contest.key)._asdict(),
    )


def _same_page() -> str:
    page = passwords if request.endpoint == "roster_files.make" else form
    return page((request.view_args or {})["contest_id"])


show_refusals_on(blueprint, _same_page, Access.ADMINS)


@blueprint.post("/import")
@allow(Access.ADMINS)
@takes_upload(2 * MAX_DOCUMENT_BYTES)
def upload(contest_id: str) -> ResponseReturnValue:
    contest = requested_contest()
    chosen = [file for file in request.files.getlist("files") if file.filename]
    if not chosen and not ("waiting" in request.form and count_waiting()):
        raise RefusedError("Choose a file first.")
    store = current_store().blobs.put_temporary
    files = tuple((_plain_name(file.filename or ""), store(file.stream)) for file in chosen)
    given = work.RosterImport(contest.key, files, "reset_passwords" in request.form)
    token = tasks.start(work.preview, given, "Reading the files", [blob for _, blob in files])
    return watch(token, url_for(".show_preview", contest_id=contest_id, token=token))


def _plain_name(name: str) -> str:
    return re.sub(r"[^\w .()-]|^\.", "_", name[-60:])


@blueprint.get("/import/<token>")
@allow(Access.ADMINS)
def show_preview(contest_id: str, token: str) -> str:
    return form(contest_id, _preview(token))


@blueprint.post("/import/<token>")
@allow(Access.ADMINS)
def apply(contest_id: str, token: str) -> ResponseReturnValue:
    started = work.start_import(_preview(token).given)
    return watch(started, url_for("roster.teams", contest_id=contest_id))


def _preview(token: str) -> work.Preview:
    outcome = tasks.outcome_of(get_task(token, audience()))
    try:
        preview = msgspec.convert(outcome and outcome.value, work.Preview)
        if preview.given.contest_key == requested_contest().key:
            return preview
    except msgspec.ValidationError:
        pass
    raise NotFoundError("There is no such preview.")


@blueprint.post("/waiting/discard")
@allow(Access.ADMINS)
def discard(contest_id: str) -> ResponseReturnValue:
    discard_waiting()
    return done("Discarded the files that waited.", "roster.teams")


@blueprint.get("/sample.xlsx")
@allow(Access.ADMINS)
def sample(contest_id: str) -> Response:
    return send_file(io.BytesIO(sample_sheet()), as_attachment=True, download_name="teams.xlsx")


@blueprint.post("/export")
@allow(Access.JURY)
def export(contest_id: str) -> ResponseReturnValue:
    token = tasks.start(work.export, requested_contest().key, "Exporting the teams")
    return watch(token, url_for("roster.teams", contest_id=contest_id))


@blueprint.post("/passwords")
@allow(Access.ADMINS)
def make(contest_id: str) -> ResponseReturnValue:
    contest = requested_contest()
    replace = required_field("whom", values.one_of("missing", "all")) == "all"
    extension = required_field("format", values.one_of("pdf", "xlsx"))
    seed = current_store().blobs.put_temporary(io.BytesIO(secrets.token_bytes(32)))
    teams = tuple(request.form.getlist("team"))
    # An admin at the server itself has an address for it that is of no use to a team.
    host = urlsplit(request.url_root).hostname or ""
    address = request.url_root if host != "localhost" and is_of_a_computer(host) else ""
    given = Passwords(contest.key, seed, replace, teams, extension, address)
    token = tasks.start(make_passwords, given, "Making passwords", [seed])
    return watch(token, url_for("roster.teams", contest_id=contest_id))
