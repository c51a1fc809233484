"""Creating a contest, and its settings."""

from functools import cache
from zoneinfo import available_timezones

from flask import Blueprint, Response, render_template, request, send_file, url_for
from flask.typing import ResponseReturnValue

from domserver.actions import deleting, setup, timing
from domserver.actions.contests import set_options
from domserver.auth.audience import JURY
from domserver.auth.guards import Access, allow, audience, takes_upload
from domserver.clock import MINUTE
from domserver.errors import NotFoundError, RefusedError
from domserver.formats.contest_settings import id_from
from domserver.formats.listings import identifier
from domserver.options import choices_of, description_of
from domserver.queries.contests import count_submitted, get_contest, list_contests, list_languages
from domserver.queries.problem_files import get_problemset
from domserver.tasks import editing, exporting, importing
from domserver.web.context import (
    done,
    form_field,
    requested_contest,
    required_field,
    show_refusals_on,
)
from domserver.web.setup_forms import (
    ask_when_unconfirmed,
    changed_times,
    given_options,
    is_forced,
    required_uploads,
    run_task,
    time_field,
)
from judgehost.contract import values
from judgehost.contract.languages import all_languages

blueprint = Blueprint("setup", __name__)
blueprint.add_app_template_global(time_field)

SETTINGS = "/contests/<contest_id>/jury/settings"
_OPTIONS = ("scoring", "feedback", "hold_verdicts", "test_runs", "printing")
_OPTIONS_OF_ACCESS = ("private", "self_registration")
_minutes = values.whole_number(1, 100_000, " of minutes")


@cache
def _zones() -> list[str]:
    return sorted(name for name in available_timezones() if "/" in name or name == "UTC")


def _page() -> str:
    if not request.view_args:
        contests = list_contests(JURY)
        original = next((it for it in contests if it.id == request.values.get("copy")), None)
        return render_template(
            "new_contest.html", contests=contests, original=original, zones=_zones()
        )
    contest = requested_contest()
    if request.endpoint in ("setup.ask_to_delete", "setup.delete"):
        return render_template(
            "delete_contest.html", contest=contest, count=count_submitted(contest)
        )
    return render_template(
        "settings.html",
        contest=contest,
        zones=_zones(),
        options=[
            (it, choices_of(it), description_of(it)) for it in (*_OPTIONS, *_OPTIONS_OF_ACCESS)
        ],
        languages=all_languages(),
        chosen={it.id for it in list_languages(contest)},
    )


show_refusals_on(blueprint, _page, Access.ADMINS)
ask_when_unconfirmed(blueprint)


@blueprint.get("/new-contest")
@allow(Access.ADMINS)
def create() -> str:
    return _page()


@blueprint.post("/new-contest")
@allow(Access.ADMINS)
def add() -> ResponseReturnValue:
    name = required_field("name", values.text)
    contest_id = form_field("id", identifier) or id_from(name).lower()
    original = None
    if copied := form_field("copy", values.text):
        parts = ("with_problems" in request.form, "with_teams" in request.form)
        original = setup.Original(get_contest(copied, JURY).key, *parts)
    setup.create_contest(contest_id, name, changed_times(), given_options(), original, is_forced())
    return done(f"{name} is created.", "preparation.overview", contest_id=contest_id)


@blueprint.post("/new-contest/import")
@allow(Access.ADMINS)
@takes_upload(importing.MAX_UPLOAD_BYTES)
def import_package() -> ResponseReturnValue:
    uploads = required_uploads("package")
    given = importing.WholeContest(uploads[0], "reset_passwords" in request.form, is_forced())
    then = url_for("accounts.contests")
    return run_task(importing.import_package, given, "Import a contest", then, uploads)


@blueprint.get(SETTINGS)
@allow(Access.JURY)
def edit(contest_id: str) -> str:
    return _page()


@blueprint.post(SETTINGS)
@allow(Access.ADMINS)
def save(contest_id: str) -> ResponseReturnValue:
    name = required_field("name", values.text)
    names = {"name": name, "formal_name": form_field("formal_name", values.text) or name}
    setup.edit_contest(requested_contest().key, names, changed_times(), is_forced())
    return done("The names and times are saved.", ".edit")


@blueprint.post(f"{SETTINGS}/start")
@allow(Access.ADMINS)
def start(contest_id: str) -> ResponseReturnValue:
    timing.start_now(requested_contest().key)
    return done("The contest has started.", ".edit")


@blueprint.post(f"{SETTINGS}/delay")
@allow(Access.ADMINS)
def delay(contest_id: str) -> ResponseReturnValue:
    minutes = required_field("delay", _minutes)
    timing.delay_start(requested_contest().key, minutes * MINUTE, is_forced())
    return done(f"The contest starts {minutes} min later.", ".edit")


@blueprint.post(f"{SETTINGS}/extend")
@allow(Access.ADMINS)
def extend(contest_id: str) -> ResponseReturnValue:
    minutes = required_field("extension", _minutes)
    timing.extend(requested_contest().key, minutes * MINUTE, is_forced())
    return done(f"The contest ends {minutes} min later.", ".edit")


@blueprint.post(f"{SETTINGS}/freeze")
@allow(Access.ADMINS)
def freeze(contest_id: str) -> ResponseReturnValue:
    timing.freeze_now(requested_contest().key)
    return done("The scoreboard is frozen.", ".edit")


@blueprint.post(f"{SETTINGS}/end")
@allow(Access.ADMINS)
def end(contest_id: str) -> ResponseReturnValue:
    timing.end_now(requested_contest().key, is_forced())
    return done("The contest has ended.", ".edit")


@blueprint.post(f"{SETTINGS}/options")
@allow(Access.ADMINS)
def options(contest_id: str) -> ResponseReturnValue:
    set_options(requested_contest().key, given_options())
    return done("The options are saved.", ".edit")


@blueprint.post(f"{SETTINGS}/languages")
@allow(Access.ADMINS)
def languages(contest_id: str) -> ResponseReturnValue:
    setup.choose_languages(requested_contest().key, request.form.getlist("languages"))
    return done("The languages are saved.", ".edit")


@blueprint.get(f"{SETTINGS}/delete")
@allow(Access.ADMINS)
def ask_to_delete(contest_id: str) -> str:
    return _page()


@blueprint.post(f"{SETTINGS}/delete")
@allow(Access.ADMINS)
def delete(contest_id: str) -> ResponseReturnValue:
    contest = requested_contest()
    if request.form.get("confirmation", "").strip() != contest.id:
        raise RefusedError(f"To delete the contest, type its id: {contest.id}")
    try:
        deleting.withdraw_contest(contest.key, "with_submissions" in request.form)
    except timing.UnconfirmedError as error:
        raise RefusedError(f"{error} Tick the box if that is meant.") from None
    then = url_for("accounts.contests")
    return run_task(editing.erase_contest, contest.key, f"Delete {contest.name}", then)


@blueprint.post("/contests/<contest_id>/jury/export")
@allow(Access.ADMINS)
def export(contest_id: str) -> ResponseReturnValue:
    contest, then = requested_contest(), url_for(".edit", contest_id=contest_id)
    return run_task(exporting.export_package, contest.key, f"Export {contest.name}", then)


@blueprint.get("/contests/<contest_id>/all-problems")
@allow(Access.EVERYONE)
def problemset(contest_id: str) -> Response:
    if not (found := get_problemset(requested_contest(), audience())):
        raise NotFoundError("There is no problem set, or it is not open to you now.")
    return send_file(found[0], as_attachment=True, download_name=found[1], etag=False)
