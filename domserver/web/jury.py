"""What the jury watches and does: alerts, judgehosts, retries and the thaw."""

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from domserver.actions import alerts, contests, queue
from domserver.auth.guards import Access, allow
from domserver.queries import judging
from domserver.queries.contests import get_contest, list_contests, list_languages
from domserver.web.submissions import NUMBER

blueprint = Blueprint("jury", __name__)


@blueprint.get("/jury")
@allow(Access.JURY)
def overview() -> str:
    all_contests = list_contests()
    return render_template(
        "judging.html",
        # Keeps the tabs of the contest that the jury came from.
        contest=next((it for it in all_contests if it.id == request.args.get("contest")), None),
        alerts=judging.list_alerts(),
        judgehosts=judging.list_judgehosts(),
        waiting=judging.waiting_work(),
        toolchains=[
            (contest, language)
            for contest in all_contests
            for language in list_languages(contest)
            if language.toolchain
        ],
    )


@blueprint.post(f"/jury/alerts/{NUMBER}/dismiss")
@allow(Access.JURY)
def dismiss(number: int) -> ResponseReturnValue:
    alerts.dismiss_alert(number)
    return _to_overview()


@blueprint.post(f"/contests/<contest_id>/submissions/{NUMBER}/retry")
@allow(Access.JURY)
def retry(contest_id: str, number: int) -> ResponseReturnValue:
    queue.retry(get_contest(contest_id).key, number)
    return redirect(url_for("submissions.show", contest_id=contest_id, number=number), 303)


@blueprint.post("/contests/<contest_id>/languages/<language>/release")
@allow(Access.ADMINS)
def release_toolchain(contest_id: str, language: str) -> ResponseReturnValue:
    contests.release_toolchain(get_contest(contest_id).key, language)
    return _to_overview()


@blueprint.post("/contests/<contest_id>/thaw")
@allow(Access.ADMINS)
def thaw(contest_id: str) -> ResponseReturnValue:
    contests.thaw(get_contest(contest_id).key)
    return redirect(url_for("scoreboard.public", contest_id=contest_id), 303)


def _to_overview() -> ResponseReturnValue:
    return redirect(url_for(".overview", contest=request.args.get("contest")), 303)
