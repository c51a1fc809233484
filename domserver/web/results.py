"""After the contest: finalizing, the ceremony, the thaw and the exports."""

import io

import msgspec
from flask import Blueprint, Response, redirect, render_template, request, send_file, url_for
from flask.typing import ResponseReturnValue

from domserver.actions import contests
from domserver.auth.audience import JURY, PUBLIC, Audience
from domserver.auth.guards import Access, allow
from domserver.live.hub import current_hub
from domserver.queries import review, similarity
from domserver.queries.contests import what_blocks_finalizing
from domserver.web.ceremony import ceremony_script
from domserver.web.context import requested_contest
from domserver.web.exports import EXPORTS

blueprint = Blueprint("results", __name__, url_prefix="/contests/<contest_id>")

_FILE = f"results.<any({', '.join(EXPORTS)}):extension>"
_STEPS = {
    "finalize": contests.finalize,
    "unfinalize": contests.undo_finalizing,
    "thaw": contests.thaw,
    "unthaw": contests.undo_thaw,
}


@blueprint.get("/jury/results")
@allow(Access.JURY)
def overview(contest_id: str) -> str:
    contest = requested_contest()
    with current_hub().scoreboards.read(contest, JURY) as board:
        awards = [it for ranking in board.rankings.values() for it in board.awards(ranking)]
    return render_template(
        "results.html",
        contest=contest,
        board=board,
        awards=awards,
        open_cases=similarity.count_open_cases(contest),
        outdated=review.outdated_judgements(contest),
        blockers=what_blocks_finalizing(contest),
    )


@blueprint.post(f"/<any({', '.join(_STEPS)}):step>")
@allow(Access.ADMINS)
def take_step(contest_id: str, step: str) -> ResponseReturnValue:
    _STEPS[step](requested_contest().key)
    return redirect(url_for(".overview", contest_id=contest_id), 303)


@blueprint.get("/jury/ceremony")
@allow(Access.JURY)
def ceremony(contest_id: str) -> str:
    contest = requested_contest()
    script = ceremony_script(contest, request.args.get("ranking", type=int))
    return render_template(
        "ceremony.html",
        contest=contest,
        script=msgspec.json.encode(script).decode(),
        blockers=what_blocks_finalizing(contest),
    )


@blueprint.get(f"/{_FILE}")
@allow(Access.EVERYONE)
def public_export(contest_id: str, extension: str) -> Response:
    return _export(PUBLIC, extension, f"{contest_id}-public")


@blueprint.get(f"/jury/{_FILE}")
@allow(Access.JURY)
def jury_export(contest_id: str, extension: str) -> Response:
    return _export(JURY, extension, f"{contest_id}-results")


def _export(shown_as: Audience, extension: str, stem: str) -> Response:
    with current_hub().scoreboards.read(requested_contest(), shown_as) as board:
        content = board.derived(("export", extension), lambda: EXPORTS[extension](board))
    return send_file(io.BytesIO(content), as_attachment=True, download_name=f"{stem}.{extension}")
