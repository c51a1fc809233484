"""What to mend before a contest."""

from flask import Blueprint, current_app, render_template, url_for

from domserver.auth.guards import Access, access_of, allow, audience
from domserver.live.readiness import check_contest, check_server
from domserver.live.readiness.findings import Fix
from domserver.web.context import requested_contest

blueprint = Blueprint("readiness", __name__)


@blueprint.get("/contests/<contest_id>/jury/readiness")
@allow(Access.JURY)
def show(contest_id: str) -> str:
    def address_of(fix: Fix) -> str | None:
        """None also where the page is not for this reader."""
        access = fix.page in current_app.view_functions and access_of(current_app, fix.page)
        if not (fix.page and access and audience().role in access.value):
            return None
        is_own = current_app.url_map.is_endpoint_expecting(fix.page, "contest_id")
        values = {**fix.values, "contest_id" if is_own else "contest": contest_id}
        return url_for(fix.page, **values)  # type: ignore[arg-type]

    contest = requested_contest()
    checked = [*check_contest(contest), *check_server()]
    return render_template(
        "readiness.html",
        contest=contest,
        checked=checked,
        levels=[finding.level for it in checked for finding in it.findings],
        address_of=address_of,
    )
