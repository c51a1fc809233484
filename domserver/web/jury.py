"""What the jury watches: alerts, the queue and the judgehosts."""

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from domserver.actions import alerts
from domserver.auth.audience import JURY
from domserver.auth.guards import Access, allow
from domserver.queries import judging
from domserver.queries.contests import list_contests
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
    )


@blueprint.post(f"/jury/alerts/{NUMBER}/dismiss")
@allow(Access.JURY)
def dismiss(number: int) -> ResponseReturnValue:
    alerts.dismiss_alert(number)
    return redirect(url_for(".overview", contest=request.args.get("contest")), 303)
