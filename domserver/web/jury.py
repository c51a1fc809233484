"""What the jury watches: alerts, the queue and the judgehosts."""

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from domserver.actions import alerts, contests
from domserver.auth.audience import JURY
from domserver.auth.guards import Access, allow
from domserver.queries import judging
from domserver.queries.contests import list_contests, list_languages
from domserver.web.context import requested_contest
from domserver.web.submissions import NUMBER

blueprint = Blueprint("jury", __name__)


@blueprint.get("/jury")
@allow(Access.JURY)
def overview() -> str:
    all_contests = list_contests(JURY)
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


@blueprint.post("/contests/<contest_id>/languages/<language>/release")
@allow(Access.ADMINS)
def release_toolchain(contest_id: str, language: str) -> ResponseReturnValue:
    contests.release_toolchain(requested_contest().key, language)
    return _to_overview()


def _to_overview() -> ResponseReturnValue:
    return redirect(url_for(".overview", contest=request.args.get("contest")), 303)
