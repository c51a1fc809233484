"""Teams ask, and the jury answers and announces."""

from typing import Any

from flask import Blueprint, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue

from domserver.actions import clarifications as actions
from domserver.auth.guards import Access, allow, audience
from domserver.errors import NotFoundError
from domserver.queries import clarifications as queries
from domserver.queries.contests import ContestView
from domserver.queries.problems import list_problems
from domserver.queries.teams import list_teams, own_team
from domserver.web.context import done, requested_contest, show_refusals_on

blueprint = Blueprint("clarifications", __name__, url_prefix="/contests/<contest_id>")

PAGE_SIZE = 50
_SUGGESTED_TEAMS = 300
_REMEMBERED_CONTESTS = 20


@blueprint.app_template_global()
def unread_clarifications(contest: ContestView) -> int:
    """For the jury, the open questions. A team's browser remembers how many it has shown."""
    if audience().is_jury:
        return queries.count_open_questions(contest)
    shown: int = dict(session.get("shown", ())).get(contest.key, 0)
    return max(0, queries.count_received(contest, audience()) - shown)


@blueprint.get("/clarifications")
@allow(Access.EVERYONE)
def index(contest_id: str) -> str:
    return _page()


@blueprint.post("/clarifications")
@allow(Access.TEAMS)
def ask(contest_id: str) -> ResponseReturnValue:
    contest, topic = requested_contest(), _topic(request.form.get("about", ""))
    team = queries.require_askable(contest, audience(), topic.get("problem"))
    actions.ask(contest.key, actions.Message(text=_text(), from_team=team, **topic))
    return done("The jury has your question. Its answer will appear here.", ".index")


@blueprint.post("/jury/clarifications")
@allow(Access.JURY)
def announce(contest_id: str) -> ResponseReturnValue:
    team = request.form.get("team", "").strip() or None
    message = actions.Message(text=_text(), to_team=team, **_topic(request.form.get("about", "")))
    actions.send(requested_contest().key, message)
    return done(f"Sent to {f'team {team}' if team else 'all teams'}.", ".index")


@blueprint.post("/jury/canned-answers")
@allow(Access.JURY)
def save_canned_answers(contest_id: str) -> ResponseReturnValue:
    lines = request.form.get("answers", "").splitlines()
    actions.set_canned_answers(requested_contest().key, lines)
    return done("Saved the canned answers.", ".index")


@blueprint.get("/jury/clarifications/<question_id>")
@allow(Access.JURY)
def question(contest_id: str, question_id: str) -> str:
    return _page()


@blueprint.post("/jury/clarifications/<question_id>")
@allow(Access.JURY)
def answer(contest_id: str, question_id: str) -> ResponseReturnValue:
    to_all, again = request.form.get("to") == "all", "again" in request.form
    actions.answer(requested_contest().key, question_id, _text(), to_all, again)
    return done("Answered to all teams." if to_all else "Answered.", ".index")


@blueprint.post("/jury/clarifications/<question_id>/claim")
@allow(Access.JURY)
def claim(contest_id: str, question_id: str) -> ResponseReturnValue:
    actions.claim(requested_contest().key, question_id, request.form.get("taken_from") or None)
    return redirect(url_for(".question", contest_id=contest_id, question_id=question_id), 303)


@blueprint.post("/jury/clarifications/<question_id>/release")
@allow(Access.JURY)
def release(contest_id: str, question_id: str) -> ResponseReturnValue:
    actions.release(requested_contest().key, question_id)
    return done("The question is free for others.", ".index")


@blueprint.post("/jury/clarifications/<question_id>/<any(close, reopen):step>")
@allow(Access.JURY)
def set_open(contest_id: str, question_id: str, step: str) -> ResponseReturnValue:
    actions.set_open(requested_contest().key, question_id, step == "reopen")
    return done("Reopened." if step == "reopen" else "Closed without an answer.", ".index")


def _text() -> str:
    return request.form.get("text", "")


def _topic(chosen: str) -> dict[str, Any]:
    kind, _, name = chosen.partition(":")
    return {kind: name} if kind in ("problem", "category") else {}


def _page() -> str:
    contest = requested_contest()
    if question_id := (request.view_args or {}).get("question_id"):
        return _question_page(contest, question_id)
    threads, older = queries.threads(
        contest,
        audience(),
        PAGE_SIZE,
        request.args.get("before"),
        **_topic(request.args.get("only", "")),
    )
    problems = [it for it in list_problems(contest, audience()) if it.is_readable]
    shared = {
        "contest": contest,
        "threads": threads,
        "older": older,
        "topics": [(f"category:{it}", it) for it in actions.CATEGORIES]
        + [(f"problem:{it.id}", f"{it.label}: {it.name}") for it in problems],
    }
    if audience().is_jury:
        return render_template(
            "clarifications_jury.html",
            questions=queries.open_questions(contest, audience(), PAGE_SIZE),
            canned=queries.canned_answers(contest),
            some_teams=list_teams(contest, limit=_SUGGESTED_TEAMS),
            may_act=audience().role in Access.JURY.value,
            **shared,
        )
    return render_template(
        "clarifications.html",
        may_ask=own_team(contest, audience()) and not contest.state.finalized,
        new=_take_unread(contest, threads) if not request.args else (),
        max_length=actions.MAX_QUESTION_LENGTH,
        **shared,
    )


def _take_unread(contest: ContestView, threads: list[queries.Thread]) -> set[str]:
    """A page that refreshes itself may have nobody in front of it, so that reads nothing."""
    received = (it for thread in threads for it in thread if not it.from_team_id)
    count = unread_clarifications(contest) if audience().team_id else 0
    if count and "Juryroom-Refresh" not in request.headers:
        shown = dict(session.get("shown", ())[-_REMEMBERED_CONTESTS:])
        session["shown"] = [*(shown | {contest.key: shown.get(contest.key, 0) + count}).items()]
    return {it.id for it in sorted(received, reverse=True)[:count]}


def _question_page(contest: ContestView, question_id: str) -> str:
    thread = queries.thread_of(contest, audience(), question_id)
    if not thread or not thread[0].from_team_id:
        raise NotFoundError("There is no such question.")
    return render_template(
        "question.html", contest=contest, thread=thread, canned=queries.canned_answers(contest)
    )


show_refusals_on(blueprint, _page, Access.ACCOUNTS)
