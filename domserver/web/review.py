"""The jury's list of submissions, a submission's page, and what can be done there."""

from typing import Any

from flask import Blueprint, Response, g, render_template, request, send_file
from flask.typing import ResponseReturnValue

from domserver.actions import adjustments, rejudging, review
from domserver.actions.contests import set_options
from domserver.auth.audience import JURY
from domserver.auth.guards import Access, allow
from domserver.errors import NotFoundError, RefusedError
from domserver.formats.differences import differences
from domserver.formats.standings_text import parse_scores
from domserver.queries import review as queries
from domserver.queries.contests import ContestView
from domserver.queries.judged import source_files
from domserver.queries.problems import list_problems
from domserver.queries.submissions import list_submissions
from domserver.storage.selection import Selection
from domserver.storage.store import current_store
from domserver.web.context import (
    MAX_NUMBER,
    NUMBER,
    done,
    form_field,
    page_start,
    requested_contest,
    required_field,
    show_refusals_on,
)
from domserver.web.selection import filter_choices, requested_selection, written_filter
from judgehost.contract import values

blueprint = Blueprint("review", __name__, url_prefix="/contests/<contest_id>/jury")

PAGE_SIZE = 100


@blueprint.get("/submissions")
@allow(Access.JURY)
def index(contest_id: str) -> ResponseReturnValue:
    contest = requested_contest()
    try:
        selection = requested_selection(contest)
    except RefusedError as error:
        g.refusal = str(error)
        return _listing(contest, None), error.status
    return _listing(contest, selection)


def _listing(contest: ContestView, selection: Selection | None) -> str:
    """Without a selection, only the filter, to be corrected."""
    found = []
    if selection:
        found = list_submissions(
            contest, JURY, selection=selection, before=page_start(), newest=PAGE_SIZE + 1
        )
    return render_template(
        "review/submissions.html",
        contest=contest,
        is_refused=not selection,
        submissions=found[:PAGE_SIZE],
        latest=queries.latest_judgements([it.key for it in found]),
        has_older=len(found) > PAGE_SIZE,
        written=written_filter(),
        choices=lambda: filter_choices(contest),
    )


@blueprint.get(f"/submissions/{NUMBER}")
@allow(Access.JURY)
def submission(contest_id: str, number: int) -> str:
    contest = requested_contest()
    dossier = queries.get_dossier(contest, number, request.args.get("judgement"))
    previous = max((it for it in dossier.tries if it < number), default=None)

    def changes() -> Any:
        [earlier] = list_submissions(contest, JURY, number=previous)
        return differences(source_files(earlier.key), dossier.files)

    return render_template(
        "review/submission.html",
        contest=contest,
        dossier=dossier,
        previous=previous,
        changes=changes,
    )


@blueprint.get(
    f"/submissions/{NUMBER}/judgements/<judgement_id>/"
    f"<int(max={MAX_NUMBER}):place>.<any('in', 'ans'):part>"
)
@allow(Access.JURY)
def test_file(contest_id: str, number: int, judgement_id: str, place: int, part: str) -> Response:
    """As it was when the submission was judged."""
    examined = queries.get_dossier(requested_contest(), number, judgement_id).examined
    if not (examined and examined.problem and 0 < place <= len(examined.problem.tests)):
        raise NotFoundError("The judgement has no such test.")
    test = examined.problem.tests[place - 1]
    path = current_store().blobs.path((test.input if part == "in" else test.answer).sha256)
    name = f"{test.name.replace('/', '-')}.{part}"
    return send_file(path, "text/plain", download_name=name, etag=path.name)


@blueprint.get("/review")
@allow(Access.JURY)
def queue(contest_id: str) -> str:
    contest = requested_contest()
    held = queries.held_judgements(contest, PAGE_SIZE)
    keys = [it.submission_key for it in held]
    return render_template(
        "review/queue.html",
        contest=contest,
        held=held,
        count=queries.count_held(contest),
        submissions={it.key: it for it in list_submissions(contest, JURY, keys=keys)},
        problems=list_problems(contest, JURY),
        switches=queries.problem_switches(contest),
    )


def _page_of_the_form() -> str:
    given = request.view_args or {}
    return submission(**given) if "number" in given else queue(given["contest_id"])


show_refusals_on(blueprint, _page_of_the_form, Access.JURY)


@blueprint.post("/review/hold")
@allow(Access.JURY)
def hold(contest_id: str) -> ResponseReturnValue:
    key, holds = requested_contest().key, required_field("holds", values.boolean)
    if problem := form_field("problem", values.text):
        review.set_holding(key, problem, holds)
    else:
        set_options(key, {"hold_verdicts": holds})
    return done("New verdicts are held." if holds else "That no longer holds verdicts.", ".queue")


@blueprint.post("/review/verify")
@allow(Access.JURY)
def verify_many(contest_id: str) -> ResponseReturnValue:
    chosen = [it for it in request.form.getlist("judgement") if it.isprintable()]
    review.verify(requested_contest().key, chosen)
    return done(f"Verified {len(chosen)}.", ".queue")


@blueprint.post("/review/next")
@allow(Access.JURY)
def claim_next(contest_id: str) -> ResponseReturnValue:
    return _to_next("")


def _to_next(message: str) -> ResponseReturnValue:
    if number := review.claim_next(requested_contest().key):
        return done(message, ".submission", number=number)
    return done(f"{message} No other verdict is free to be verified.".strip(), ".queue")


@blueprint.post(f"/submissions/{NUMBER}/claim")
@allow(Access.JURY)
def claim(contest_id: str, number: int) -> ResponseReturnValue:
    claims = required_field("claims", values.boolean)
    review.claim_verdict(requested_contest().key, _judgement(), claims, "take_over" in request.form)
    return done("", ".submission", number=number)


@blueprint.post(f"/submissions/{NUMBER}/verify")
@allow(Access.JURY)
def verify(contest_id: str, number: int) -> ResponseReturnValue:
    review.verify(requested_contest().key, [_judgement()])
    message = f"The verdict of submission {number} is verified."
    return (
        _to_next(message) if "next" in request.form else done(message, ".submission", number=number)
    )


@blueprint.post(f"/submissions/{NUMBER}/override")
@allow(Access.JURY)
def override(contest_id: str, number: int) -> ResponseReturnValue:
    key = requested_contest().key
    if "undo" in request.form:
        review.undo_override(key, number)
        return done("The override is taken back.", ".submission", number=number)
    verdict, reason = required_field("verdict", values.text), request.form.get("reason", "")
    review.override(key, number, verdict, reason, form_field("scores", parse_scores) or ())
    return done("The verdict is overridden.", ".submission", number=number)


@blueprint.post(f"/submissions/{NUMBER}/ignore")
@allow(Access.JURY)
def ignore(contest_id: str, number: int) -> ResponseReturnValue:
    ignored = required_field("ignored", values.boolean)
    adjustments.set_ignored(requested_contest().key, number, ignored)
    return done(
        "It no longer counts." if ignored else "It counts again.", ".submission", number=number
    )


@blueprint.post(f"/submissions/{NUMBER}/remaining-tests")
@allow(Access.JURY)
def run_remaining(contest_id: str, number: int) -> ResponseReturnValue:
    rejudging.run_remaining_tests(requested_contest().key, number, _judgement())
    return done("", ".submission", number=number, judgement=_judgement())


def _judgement() -> str:
    return required_field("judgement", values.text)
