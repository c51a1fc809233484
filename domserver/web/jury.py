"""What the jury watches: alerts, the queue and the judgehosts."""

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from domserver.actions import alerts
from domserver.auth.guards import Access, allow
from domserver.queries import judging
from domserver.web.context import origin_contest
from domserver.web.submissions import NUMBER

blueprint = Blueprint("jury", __name__)


@blueprint.get("/jury")
@allow(Access.JURY)
def overview() -> str:
    return render_template(
        "judging.html",
        contest=origin_contest(),
        alerts=judging.list_alerts(),
        judgehosts=judging.list_judgehosts(),
        waiting=judging.waiting_work(),
    )


@blueprint.post(f"/jury/alerts/{NUMBER}/dismiss")
@allow(Access.JURY)
def dismiss(number: int) -> ResponseReturnValue:
    alerts.dismiss_alert(number)
    return redirect(url_for(".overview", contest=request.args.get("contest")), 303)
