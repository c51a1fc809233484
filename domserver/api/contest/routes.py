"""The Contest API's reads."""

import sys
from collections.abc import Iterator

import msgspec
from flask import Blueprint, Response, request

from domserver.api.contest.collections import LARGE, SMALL, pages_of
from domserver.api.contest.dialects import KINDS, MAIN_GROUP, OLDER, flag, requested_dialect
from domserver.api.responses import json_pages, json_response
from domserver.auth.audience import PUBLIC, Audience
from domserver.auth.guards import Access, allow, audience
from domserver.errors import NotFoundError, RefusedError
from domserver.live import api_objects as objects
from domserver.live.api_objects import Json
from domserver.live.hub import current_hub
from domserver.queries import visibility
from domserver.queries.accounts import contest_accounts
from domserver.queries.contests import ContestView, get_contest, list_contests
from domserver.queries.teams import own_team
from domserver.storage.models.accounts import Role

blueprint = Blueprint("contest_api", __name__)

_COLLECTION = f"/contests/<contest_id>/<any({', '.join(map(repr, (*SMALL, *LARGE)))}):kind>"
_FOR_THE_JURY = {"judgements": ("max_run_time",)}


@blueprint.after_app_request
def allow_other_origins(response: Response) -> Response:
    """Browsers show another origin such an answer only if it was asked without credentials."""
    if request.blueprint in (blueprint.name, "event_feed", "contest_files"):
        response.access_control_allow_origin = "*"
    return response


def spelt(kind: str, item: Json) -> Json:
    return requested_dialect().spell(kind, item) or {}


@blueprint.get("/")
@allow(Access.EVERYONE)
def information() -> Response:
    named = requested_dialect().version
    url = f"https://ccs-specs.icpc.io/{named}/contest_api"
    return json_response({"version": named, "version_url": url, "provider": objects.PROVIDER})


@blueprint.get("/contests")
@allow(Access.EVERYONE)
def contests() -> Response:
    return json_response(
        [spelt("contest", objects.contest(it)) for it in list_contests(audience())]
    )


@blueprint.get("/contests/<contest_id>")
@allow(Access.EVERYONE)
def contest(contest_id: str) -> Response:
    return json_response(spelt("contest", objects.contest(get_contest(contest_id, audience()))))


@blueprint.get("/contests/<contest_id>/state")
@allow(Access.EVERYONE)
def state(contest_id: str) -> Response:
    return json_response(objects.state(get_contest(contest_id, audience())))


@blueprint.get("/contests/<contest_id>/access")
@allow(Access.EVERYONE)
def access(contest_id: str) -> Response:
    contest, dialect = get_contest(contest_id, audience()), requested_dialect()
    withheld = {} if audience().is_jury else _FOR_THE_JURY
    hidden = set() if audience().is_jury else {"runs", "persons"}
    if not audience().account_id:
        hidden.add("accounts")
    if not visibility.sees_standings(contest, audience()):
        hidden |= {"awards", "scoreboard"}
    endpoints = [
        {
            "type": kind,
            "properties": [
                it for it in dialect.properties(kind) if it not in withheld.get(kind, ())
            ],
        }
        for kind in KINDS
        if kind not in hidden
    ]
    return json_response({"capabilities": _capabilities(contest), "endpoints": endpoints})


def _capabilities(contest: ContestView) -> list[str]:
    is_older = requested_dialect().version == OLDER
    if audience().is_admin:
        return ["contest_start", "contest_thaw", "admin_submit", "admin_clar"]
    if audience().role is Role.JURY:
        return [] if is_older else ["post_clar"]
    if audience().role is Role.TEAM and own_team(contest, audience()):
        return ["team_submit", "team_clar" if is_older else "post_clar"]
    return []


@blueprint.get("/contests/<contest_id>/account")
@allow(Access.EVERYONE)
def account(contest_id: str) -> Response:
    contest = get_contest(contest_id, audience())
    for own in contest_accounts(contest, audience(), audience().username):
        return json_response(objects.account(own))
    raise NotFoundError("You have no account in this contest.")


@blueprint.get(_COLLECTION)
@allow(Access.EVERYONE)
def collection(contest_id: str, kind: str) -> Response:
    contest, dialect = get_contest(contest_id, audience()), requested_dialect()
    hints = {name: value or None for name, value in request.args.items() if name.endswith("_id")}
    filters = [(name, value) for name, value in hints.items() if name in dialect.properties(kind)]
    only_public = kind in ("teams", "groups") and flag("public")
    viewer = _viewer() if kind == "awards" else audience()

    def chosen(page: list[Json]) -> list[Json]:
        if only_public:
            page = [it for it in page if not it.get("hidden")]
        for name, value in filters:
            page = [it for it in page if it.get(name) == value]
        return [found for it in page if (found := dialect.spell(kind, it))]

    pages: Iterator[list[Json]] = map(chosen, pages_of(kind, contest, viewer, hints))
    if kind == "runs":
        pages = _some_runs(pages, _number("first_id", 0), _number("limit", sys.maxsize))
    return json_pages(pages)


def _some_runs(pages: Iterator[list[Json]], first_id: int, limit: int) -> Iterator[list[Json]]:
    while limit and (page := next(pages, None)) is not None:
        page = [it for it in page if int(it["id"]) >= first_id][:limit]
        limit -= len(page)
        yield page


def _number(name: str, default: int) -> int:
    written = request.args.get(name, str(default))
    if not (written.isascii() and written.isdecimal() and len(written) < 20):
        raise RefusedError(f"{name} must be a whole number, not {written!r}.")
    return int(written)


@blueprint.get(f"{_COLLECTION}/<item_id>")
@allow(Access.EVERYONE)
def element(contest_id: str, kind: str, item_id: str) -> Response:
    return json_response(find(get_contest(contest_id, audience()), kind, item_id))


def find(contest: ContestView, kind: str, item_id: str) -> Json:
    viewer = _viewer() if kind == "awards" else audience()
    for page in pages_of(kind, contest, viewer, {"id": item_id}):
        for item in page:
            if item["id"] == item_id and (found := spelt(kind, item)):
                return found
    raise NotFoundError(f"There is no {item_id!r} in {kind}.")


@blueprint.get("/contests/<contest_id>/scoreboard")
@allow(Access.EVERYONE)
def scoreboard(contest_id: str) -> Response:
    contest, dialect = get_contest(contest_id, audience()), requested_dialect()
    group = request.args.get("group_id") or request.args.get("category")
    if dialect.has_main_group and group == MAIN_GROUP["id"]:
        group = None
    with current_hub().scoreboards.read(contest, _viewer(), group) as board:
        ranking = board.ranking(request.args.get("sortorder", type=int))
        ranked = (it for it in ranking.standings.rows() if it.rank)
        rows = (dialect.spell_row(objects.scoreboard_row(board, it)) for it in ranked)
        encoded = board.derived(
            (dialect, ranking.number), lambda: b",".join(map(msgspec.json.encode, rows))
        )
    return json_response(objects.scoreboard(contest, msgspec.Raw(b"[%b]" % encoded)))


def _viewer() -> Audience:
    """A program with the jury's account asks so for results that it will show to all."""
    return PUBLIC if flag("public") else audience()
