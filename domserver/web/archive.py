"""The practice archive, and an admin's page for filling it."""

from collections import Counter

from flask import Blueprint, Response, render_template, request
from flask.typing import ResponseReturnValue

from domserver.actions.archive import publish, set_tags, withdraw
from domserver.auth.audience import PUBLIC
from domserver.auth.guards import Access, allow, audience
from domserver.options import choices_of
from domserver.queries.archive import (
    archived_from,
    get_archived,
    is_over,
    list_archive,
    own_marks,
    search,
)
from domserver.queries.places import place_of
from domserver.web import workspace
from domserver.web.context import done, requested_contest

blueprint = Blueprint("archive", __name__)

PAGE_SIZE = 50
_MANAGE = "/contests/<contest_id>/jury/archive"
_MARKS = {"solved": (True,), "tried": (False,), "unsolved": (False, None)}


@blueprint.get("/archive")
@allow(Access.EVERYONE)
def index() -> str:
    problems, marks = list_archive(PUBLIC), own_marks(audience())
    found = search(problems, request.args.get("search", ""), request.args.get("tag"))
    if wanted := _MARKS.get(request.args.get("mark", "")):
        found = [it for it in found if marks.get(it.key) in wanted]
    pages = max(1, -(-len(found) // PAGE_SIZE))
    page = min(max(request.args.get("page", 1, type=int), 1), pages)
    return render_template(
        "archive.html",
        problems=found[(page - 1) * PAGE_SIZE : page * PAGE_SIZE],
        total=len(problems),
        solved=sum(bool(marks.get(it.key)) for it in problems),
        tags=sorted(Counter(tag for it in problems for tag in it.tags).items()),
        marks=marks,
        page=page,
        pages=pages,
    )


@blueprint.get("/archive/<slug>/", strict_slashes=True)
@allow(Access.EVERYONE)
def show(slug: str) -> str:
    return workspace.page(place_of(get_archived(slug)))


@blueprint.post("/archive/<slug>/")
@allow(Access.SUBMITTERS)
def post(slug: str) -> ResponseReturnValue:
    return workspace.post(place_of(get_archived(slug)))


@blueprint.get("/archive/<slug>/<path:path>")
@allow(Access.EVERYONE)
def file(slug: str, path: str) -> Response:
    return workspace.file(place_of(get_archived(slug)), path)


@blueprint.get(_MANAGE)
@allow(Access.JURY)
def manage(contest_id: str) -> str:
    contest = requested_contest()
    return render_template(
        "archive_manage.html",
        contest=contest,
        problems=list(archived_from(contest, audience()).values()),
        is_over=is_over(contest),
        levels=choices_of("feedback"),
    )


@blueprint.post(_MANAGE)
@allow(Access.ADMINS)
def add(contest_id: str) -> ResponseReturnValue:
    count = publish(requested_contest().key, request.form.get("feedback"))
    return done(f"{count} problem{'s are' if count != 1 else ' is'} open for practice.", ".manage")


@blueprint.post(f"{_MANAGE}/remove")
@allow(Access.ADMINS)
def remove(contest_id: str) -> ResponseReturnValue:
    withdraw(requested_contest().key)
    return done("The problems are out of the archive.", ".manage")


@blueprint.post(f"{_MANAGE}/tags")
@allow(Access.JURY)
def tag(contest_id: str) -> ResponseReturnValue:
    slugs = [it.slug for it in archived_from(requested_contest(), audience()).values()]
    set_tags({it: request.form[f"tags_{it}"] for it in slugs if f"tags_{it}" in request.form})
    return done("The tags are saved.", ".manage")
