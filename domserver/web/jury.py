"""What the jury watches: alerts, the queue and the judgehosts."""

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from domserver.actions import alerts, judgehosts, retrying
from domserver.auth.guards import Access, allow
from domserver.queries import judging
from domserver.storage.models.queue import Lane
from domserver.web.context import NUMBER, done, origin_contest, required_field, show_refusals_on

blueprint = Blueprint("jury", __name__)

_COUNTED = 1000  # of one kind of work, since every verdict refreshes the page


@blueprint.get("/jury")
@allow(Access.JURY)
def overview() -> str:
    return render_template(
        "judging.html",
        contest=origin_contest(),
        alerts=judging.list_alerts(),
        errors=[it.key for it in judging.judging_errors()],
        obstacle=judging.obstacle,
        judgehosts=judging.list_judgehosts(),
        waiting=judging.waiting_work(_COUNTED + 1),
        counted=_COUNTED,
    )


show_refusals_on(blueprint, overview, Access.JURY)


@blueprint.post(f"/jury/alerts/{NUMBER}/dismiss")
@allow(Access.JURY)
def dismiss(number: int) -> ResponseReturnValue:
    alerts.dismiss_alert(number)
    return _done("The alert is dismissed.")


@blueprint.post(f"/jury/alerts/{NUMBER}/retry")
@blueprint.post("/jury/retry")
@allow(Access.JURY)
def retry(number: int | None = None) -> ResponseReturnValue:
    keys = [it.key for it in judging.judging_errors()] if number is None else [number]
    return _done(f"Queued {retrying.retry(keys)} to be judged again.")


@blueprint.post("/jury/judgehosts")
@allow(Access.ADMINS)
def add_host() -> str:
    name = required_field("name", str)
    token = judgehosts.add_judgehost(name)
    return render_template("judgehost_token.html", contest=origin_contest(), name=name, token=token)


@blueprint.get("/jury/judgehosts/<name>")
@allow(Access.JURY)
def host(name: str) -> str:
    found = judging.get_judgehost(name)
    return render_template("judgehost.html", contest=origin_contest(), host=found, lanes=Lane)


@blueprint.post("/jury/judgehosts/<name>/drain")
@allow(Access.JURY)
def drain(name: str) -> ResponseReturnValue:
    judgehosts.drain_judgehost(name)
    return _done(f"{name} finishes its work, and gets no more.")


@blueprint.post("/jury/judgehosts/<name>/enable")
@allow(Access.JURY)
def enable(name: str) -> ResponseReturnValue:
    judgehosts.enable_judgehost(name)
    return _done(f"{name} gets work again.")


@blueprint.post("/jury/judgehosts/<name>/lanes")
@allow(Access.ADMINS)
def keep(name: str) -> ResponseReturnValue:
    judgehosts.keep_for_lanes(name, request.form.getlist("lane"))
    return _done(f"The lanes of {name} are saved.")


@blueprint.post("/jury/judgehosts/<name>/revoke")
@allow(Access.ADMINS)
def revoke(name: str) -> ResponseReturnValue:
    judgehosts.revoke_judgehost(name)
    return _done(f"The token of {name} is revoked.")


def _done(message: str) -> ResponseReturnValue:
    return done(message, ".overview", contest=request.args.get("contest"))
