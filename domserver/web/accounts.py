"""The front page, and logging in and out."""

from flask import Blueprint, Response, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from domserver.auth.guards import Access, allow, audience
from domserver.auth.sessions import log_in, log_out
from domserver.auth.throttle import ThrottledError
from domserver.queries.contests import list_contests
from domserver.queries.teams import own_team
from domserver.web.context import local_address

blueprint = Blueprint("accounts", __name__)


@blueprint.get("/")
@allow(Access.EVERYONE)
def home() -> ResponseReturnValue:
    """Goes straight to the contest, where only one can be meant."""
    contests = list_contests(audience())
    meant = [it for it in contests if own_team(it, audience())] or contests
    if len(meant) == 1:
        return redirect(url_for("scoreboard.contest_home", contest_id=meant[0].id))
    return render_template("contests.html", contests=contests)


@blueprint.get("/contests")
@allow(Access.EVERYONE)
def contests() -> str:
    return render_template("contests.html", contests=list_contests(audience()))


@blueprint.route("/login", methods=["GET", "POST"])
@allow(Access.EVERYONE)
def login() -> ResponseReturnValue:
    if request.method != "POST":
        return render_template("login.html")
    response = Response(status=303, headers={"Location": local_address()})
    try:
        if log_in(request.form.get("username", ""), request.form.get("password", ""), response):
            return response
    except ThrottledError as error:
        return render_template("login.html", error=error), error.status, {"Retry-After": "1"}
    return render_template("login.html", error="Wrong username or password."), 403


@blueprint.post("/logout")
@allow(Access.EVERYONE)
def logout() -> ResponseReturnValue:
    log_out()
    return redirect(url_for("accounts.home"), 303)
