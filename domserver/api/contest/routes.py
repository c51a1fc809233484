"""The Contest API's reads."""

from importlib.metadata import version

import msgspec
from flask import Blueprint, Response, request

from domserver.api.contest import objects
from domserver.api.contest.collections import COLLECTIONS
from domserver.api.responses import json_response
from domserver.auth.guards import Access, allow, audience
from domserver.errors import NotFoundError
from domserver.formats.sources import zip_sources
from domserver.live.hub import current_hub
from domserver.queries.contests import get_contest, list_contests
from domserver.queries.submission_details import get_details

blueprint = Blueprint("contest_api", __name__)

_COLLECTION = f"/contests/<contest_id>/<any({', '.join(map(repr, COLLECTIONS))}):kind>"
_PROVIDER = {"name": "Juryroom", "version": version("juryroom")}


@blueprint.after_request
def allow_other_origins(response: Response) -> Response:
    """Browsers show another origin such an answer only if it was asked without credentials."""
    response.access_control_allow_origin = "*"
    return response


@blueprint.get("/")
@allow(Access.EVERYONE)
def information() -> Response:
    url = "https://ccs-specs.icpc.io/2023-06/contest_api"
    return json_response({"version": "2023-06", "version_url": url, "provider": _PROVIDER})


@blueprint.get("/contests")
@allow(Access.EVERYONE)
def contests() -> Response:
    return json_response([objects.contest(view) for view in list_contests(audience())])


@blueprint.get("/contests/<contest_id>")
@allow(Access.EVERYONE)
def contest(contest_id: str) -> Response:
    return json_response(objects.contest(get_contest(contest_id, audience())))


@blueprint.get("/contests/<contest_id>/state")
@allow(Access.EVERYONE)
def state(contest_id: str) -> Response:
    return json_response(objects.state(get_contest(contest_id, audience())))


@blueprint.get(_COLLECTION)
@allow(Access.EVERYONE)
def collection(contest_id: str, kind: str) -> Response:
    filters = {name: value or None for name, value in request.args.items() if name.endswith("_id")}
    return json_response(
        [
            item
            for item in COLLECTIONS[kind](get_contest(contest_id, audience()), audience(), None)
            if all(item.get(name, value) == value for name, value in filters.items())
        ]
    )


@blueprint.get(f"{_COLLECTION}/<item_id>")
@allow(Access.EVERYONE)
def element(contest_id: str, kind: str, item_id: str) -> Response:
    for item in COLLECTIONS[kind](get_contest(contest_id, audience()), audience(), item_id):
        if item["id"] == item_id:
            return json_response(item)
    raise NotFoundError(f"There is no {item_id!r} in {kind}.")


@blueprint.get("/contests/<contest_id>/submissions/<item_id>/files")
@allow(Access.ACCOUNTS)
def submission_files(contest_id: str, item_id: str) -> Response:
    details = get_details(get_contest(contest_id, audience()), audience(), submission_id=item_id)
    return Response(zip_sources(details.files), mimetype="application/zip")


@blueprint.get("/contests/<contest_id>/scoreboard")
@allow(Access.EVERYONE)
def scoreboard(contest_id: str) -> Response:
    contest = get_contest(contest_id, audience())
    with current_hub().scoreboards.read(contest, audience(), request.args.get("group_id")) as board:
        ranking = board.ranking(request.args.get("sortorder", type=int))
        rows = (objects.scoreboard_row(board, it) for it in ranking.standings.rows() if it.rank)
        encoded = board.derived(
            ("api", ranking.number), lambda: b",".join(map(msgspec.json.encode, rows))
        )
    return json_response(objects.scoreboard(contest, msgspec.Raw(b"[%b]" % encoded)))
