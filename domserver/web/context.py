"""What most requests start from."""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from flask import Blueprint, flash, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from domserver.auth.guards import Access, audience
from domserver.errors import RefusedError
from domserver.queries.contests import ContestView, get_contest, list_contests

T = TypeVar("T")

MAX_NUMBER = 2**31 - 1
NUMBER = f"<int(max={MAX_NUMBER}):number>"


def requested_contest() -> ContestView:
    return get_contest((request.view_args or {})["contest_id"], audience())


def page_start() -> int:
    """For a list with the newest first: the number before which this page begins."""
    return min(max(request.args.get("before", MAX_NUMBER, type=int), 0), MAX_NUMBER)


def origin_contest() -> ContestView | None:
    """For a page of no contest, which keeps the tabs of the one that the reader came from."""
    came_from = request.args.get("contest")
    return next((it for it in list_contests(audience()) if it.id == came_from), None)


def local_address() -> str:
    """The parameter `next`, unless it leads to another site."""
    wanted = request.args.get("next", "")
    is_local = re.fullmatch(r"/(?!/)[\w./?=&%+-]*", wanted, re.ASCII)
    return wanted if is_local else url_for("accounts.home")


def done(message: str, endpoint: str, **values: Any) -> ResponseReturnValue:
    """After a form. The contest of the request need not be given."""
    if message:
        flash(message)
    if contest_id := (request.view_args or {}).get("contest_id"):
        values.setdefault("contest_id", contest_id)
    return redirect(url_for(endpoint, **values), 303)


def show_refusals_on(blueprint: Blueprint, page: Callable[[], str], access: Access) -> None:
    """A refused form comes back on its page, which can refill it from `request.form`."""

    @blueprint.errorhandler(RefusedError)
    def refused(error: RefusedError) -> ResponseReturnValue:
        if request.method == "POST" and audience().role in access.value:
            g.refusal = str(error)
            with suppress(RefusedError):
                return page(), error.status, error.headers
        g.refusal = None
        shown = render_template("error.html", status=error.status, message=error)
        return shown, error.status, error.headers


def form_field(name: str, parse: Callable[[str], T]) -> T | None:
    written = request.form.get(name, "").strip()
    try:
        return parse(written) if written else None
    except ValueError as error:
        raise RefusedError(f"{name.replace('_', ' ').capitalize()}: {error}.") from None


def required_field(name: str, parse: Callable[[str], T]) -> T:
    if (value := form_field(name, parse)) is None:
        raise RefusedError(f"The {name} is missing.")
    return value
