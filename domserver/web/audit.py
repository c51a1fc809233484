"""The audit log."""

from flask import Blueprint, render_template, request

from domserver.auth.guards import Access, allow
from domserver.queries.audit import list_audit
from domserver.web.context import origin_contest, page_start

blueprint = Blueprint("audit", __name__)

PAGE_SIZE = 100


@blueprint.get("/jury/audit")
@allow(Access.JURY)
def index() -> str:
    contest = origin_contest()
    only = contest.id if contest and "only" in request.args else None
    found = list_audit(PAGE_SIZE + 1, only, request.args.get("search", "").strip(), page_start())
    return render_template(
        "review/audit.html",
        contest=contest,
        entries=found[:PAGE_SIZE],
        has_older=len(found) > PAGE_SIZE,
    )
