"""The JSON API's routes."""

import re
from typing import cast

import msgspec
from flask import Response, request, url_for

from domserver import clock
from domserver.actions.sending import send
from domserver.actions.submitting import Receipt, Upload
from domserver.api.responses import json_body, json_response
from domserver.api.team import messages
from domserver.api.team.openapi import operation
from domserver.auth.audience import PUBLIC
from domserver.auth.guards import Access, audience, received_at
from domserver.errors import NotFoundError, RefusedError
from domserver.live.boards import Board
from domserver.live.hub import current_hub
from domserver.queries.archive import get_archived, list_archive, search
from domserver.queries.contests import get_contest, list_contests
from domserver.queries.places import Place, meant_place, place_of
from domserver.queries.sent import Sent, full_id, get_sent
from domserver.queries.statements import get_statement
from domserver.queries.statuses import Status, status_of
from domserver.queries.teams import own_team
from domserver.queries.toolchains import list_toolchains
from domserver.schedule import Window
from domserver.scoring.attempts import Cell
from domserver.storage.models.submissions import Mode
from judgehost.contract.messages import SourceFile

PAGE_SIZE = 50
NEIGHBOURS = 5  # on each side
_TEXT = {"type": "string"}


@operation("/me", Access.ACCOUNTS, messages.Me)
def me() -> Response:
    """The account, and its team's contests."""
    contests = [
        messages.OwnContest(it.id, it.name, bool(state.started and not state.ended))
        for it in list_contests(audience())
        if (team := own_team(it, audience()))
        for state in [it.schedule.for_window(team.window or Window()).state(clock.now())]
    ]
    return json_response(messages.Me(audience().username, contests))


@operation("/problems", Access.EVERYONE, list[messages.ListedProblem], search=_TEXT, tag=_TEXT)
def problems() -> Response:
    """The archive's problems."""
    found = search(list_archive(PUBLIC), request.args.get("search", ""), request.args.get("tag"))
    return json_response(
        [messages.ListedProblem(slug=it.slug, title=it.name, tags=it.tags) for it in found]
    )


@operation("/problems/<slug>", Access.EVERYONE, messages.Problem, contest_id=_TEXT)
def problem(slug: str) -> Response:
    """A problem of the archive or, with `contest_id`, of that contest."""
    place = _place(request.args.get("contest_id"), slug, [])
    view, statement = place.problem, get_statement(place.problem)
    if place.archived:
        page = url_for("archive.show", slug=slug, _external=True)
    else:
        page = url_for(
            "problems.show", contest_id=place.contest.id, problem_id=view.id, _external=True
        )
    languages = [
        messages.Language(
            it.language.id,
            it.language.name,
            it.versions,
            view.time_limit_s and limits.time_s,
            limits.memory_mib,
            *it.commands(limits.memory_mib),
        )
        for it in list_toolchains(place.contest, view)
        for limits in [view.limits_by_language.get(it.language.id, view.limits)]
    ]
    samples = [
        messages.Sample(texts.get("Sample input"), texts.get("Sample output"), it.interaction)
        for it in statement.samples
        for texts in [{part.title: part.text for part in it.parts}]
    ]
    return json_response(
        messages.Problem(
            slug=slug if place.archived else view.id,
            title=place.title,
            tags=place.archived.tags if place.archived else (),
            contest_id=None if place.archived else place.contest.id,
            url=page,
            statement_html=next(iter(statement.html.values()), None),
            statement_pdf=next((page + it for it in statement.pdf_files.values()), None),
            samples=samples,
            time_limit_s=view.time_limit_s,
            memory_limit_mib=view.limits.memory_mib,
            languages=languages,
        )
    )


@operation("/submissions", Access.SUBMITTERS, Status, messages.NewSubmission)
def submit() -> Response:
    """Submit a solution, or run it. The answer comes once it is on disk."""
    given: messages.NewSubmission = json_body(messages.NewSubmission)
    if (given.code is None) == (not given.files):
        raise RefusedError("Give either `code` or `files`.")
    if given.custom_input is not None and given.mode is not Mode.RUN:
        raise RefusedError("`custom_input` is only for the mode `run`.")
    files = [SourceFile(it.name, it.content) for it in given.files]
    place = _place(given.contest_id, given.problem, [it.name for it in files])
    upload = Upload(
        problem=place.problem.id,
        language=given.language,
        files=files or [SourceFile("", (given.code or "").encode())],
        time=received_at(),
        entry_point=given.entry_point,
        address=request.remote_addr,
        client_token=given.client_token,
    )
    own_input = None if given.custom_input is None else given.custom_input.encode()
    mode, in_archive = given.mode, bool(place.archived)
    made = send(place.contest.key, audience(), upload, mode, own_input, in_archive=in_archive)
    if isinstance(made, Receipt):
        sent_id = full_id(place, mode, made.id)
        sent = Sent(
            made.key, sent_id, place, mode, made.language, upload.time, in_time=made.in_time
        )
    else:
        sent = get_sent(audience(), full_id(place, mode, made))
    response = json_response(status_of(sent, is_new=isinstance(made, Receipt)), 202)
    response.location = url_for(".status", id=sent.id)
    return response


@operation("/submissions/<id>", Access.ACCOUNTS, Status)
def status(id: str) -> Response:
    """The status of one's own submission or test run, and in the end its result."""
    return json_response(status_of(get_sent(audience(), id)))


@operation(
    "/contests/<contest_id>/ranking",
    Access.EVERYONE,
    messages.Ranking,
    page={"type": "integer", "minimum": 1, "maximum": 999_999_999, "default": 1},
    around=_TEXT,
)
def ranking(contest_id: str) -> Response:
    """The main ranking, 50 teams to a page, or the rows `around` a team in its own ranking."""
    if not re.fullmatch(r"[1-9][0-9]{0,8}", written := request.args.get("page") or "1"):
        raise RefusedError("`page` must be a whole number, from 1.")
    page, contest = int(written), get_contest(contest_id, audience())
    with current_hub().scoreboards.read(contest, audience()) as board:
        standings = board.ranking().standings
        start, stop = (page - 1) * PAGE_SIZE, page * PAGE_SIZE
        if around := request.args.get("around"):
            keys = board.fixed("keys by id", lambda: {it.id: it.key for it in board.teams.values()})
            if around not in keys:
                raise NotFoundError(f"The ranking has no team {around!r}.")
            standings = board.standings_of(keys[around])
            place = standings.place_of(keys[around])
            page = place // PAGE_SIZE + 1
            start, stop = max(0, place - NEIGHBOURS), place + NEIGHBOURS + 1
        teams = len(standings)
        rows = board.rendered(standings.ranks(start, stop), _row_after_its_rank)
    joined = b",".join(b'{"rank":%b%b' % (msgspec.json.encode(rank), rest) for rank, rest in rows)
    ranked = cast(list[messages.RankedTeam], msgspec.Raw(b"[%b]" % joined))
    pages = max(1, -(-teams // PAGE_SIZE))
    return json_response(messages.Ranking(contest.id, board.is_frozen, page, pages, teams, ranked))


def _place(contest_id: str | None, problem: str | None, names: list[str]) -> Place:
    if contest_id:
        return meant_place(get_contest(contest_id, audience()), audience(), problem, names)
    if not problem:
        raise RefusedError("Give `problem`, and for a contest `contest_id`.")
    return place_of(get_archived(problem))


def _row_after_its_rank(board: Board, key: int) -> bytes:
    row = board.standings_of(key).row_of(key)
    team, is_scored = board.teams[row.team], board.contest.is_scored
    cells = [
        messages.RankedProblem(
            it.label,
            cell.solved,
            cell.judged,
            cell.pending,
            float(cell.score) if is_scored else None,
        )
        for it in board.problems
        for cell in [row.cells.get(it.key) or Cell()]
    ]
    score = float(row.total.score) if is_scored else None
    penalty_s = row.total.penalty // clock.SECOND
    whole = messages.RankedTeam(
        None, team.id, team.shown_name, row.total.solved, score, penalty_s, cells
    )
    return msgspec.json.encode(whole).removeprefix(b'{"rank":null')
