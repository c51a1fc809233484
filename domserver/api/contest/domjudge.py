"""The addresses that DOMjudge adds, as far as its scripts and BAPCtools use them."""

from collections.abc import Callable
from typing import Any

from flask import Blueprint, Response, request
from werkzeug.datastructures import FileStorage

from domserver import tasks
from domserver.api.contest.given import parsed
from domserver.api.responses import json_response
from domserver.auth.guards import Access, allow, audience, takes_upload
from domserver.errors import RefusedError
from domserver.formats.listings import identifier
from domserver.live.api_objects import Json
from domserver.queries.accounts import AccountView, list_accounts
from domserver.queries.contests import get_contest
from domserver.storage.models.accounts import Role
from domserver.tasks import importing, roster
from domserver.tasks.importing import MAX_UPLOAD_BYTES, ForContest, Upload

blueprint = Blueprint("domjudge_api", __name__)

_MAX_LIST_BYTES = 64 << 20
_ROLES = {
    # Without a team, the clients warn that jury solutions go unjudged. Here they need none.
    Role.ADMIN: ["admin", "jury", "team"],
    Role.READER: ["api_reader", "api_source_reader"],
    Role.BALLOONS: ["balloon"],
}


def _user(account: AccountView) -> Json:
    return {
        "id": account.username,
        "username": account.username,
        "roles": _ROLES.get(account.role, [account.role]),
        "team": "Jury" if account.role is Role.ADMIN else account.team,
    }


@blueprint.get("/user")
@allow(Access.ACCOUNTS)
def user() -> Response:
    [own] = (it for it in list_accounts() if it.username == audience().username)
    return json_response(_user(own))


@blueprint.get("/users")
@allow(Access.ADMINS)
def users() -> Response:
    return json_response(list(map(_user, list_accounts())))


@blueprint.post("/users/<any(groups, organizations, teams, accounts):kind>")
@allow(Access.ADMINS)
@takes_upload(_MAX_LIST_BYTES)
def import_roster(kind: str) -> Response:
    named = request.args.get("contest")
    contest_key = get_contest(named, audience()).key if named else None
    extension, file = _file("json", "tsv", "yaml")
    return json_response(roster.receive(kind, extension, file.stream, contest_key))


@blueprint.post("/contests")
@allow(Access.ADMINS)
@takes_upload(_MAX_LIST_BYTES)
def import_contest() -> Response:
    extension, file = _file("yaml", "json")
    upload = Upload.of(file.stream, f"contest.{extension}")
    name = _run(importing.import_settings, upload, upload).value
    roster.adopt_waiting(get_contest(name, audience()).key)
    return json_response(name)


@blueprint.post("/contests/<contest_id>/problems/add-data")
@allow(Access.ADMINS)
@takes_upload(_MAX_LIST_BYTES)
def import_problem_list(contest_id: str) -> Response:
    return json_response(_import(importing.import_problem_list, contest_id, "data").value)


@blueprint.post("/contests/<contest_id>/problems")
@allow(Access.ADMINS)
@takes_upload(MAX_UPLOAD_BYTES)
def import_problem(contest_id: str) -> Response:
    named = request.form.get("problem")
    filename = named and f"{parsed('problem', identifier, named)}.zip"
    done = _import(importing.import_problems, contest_id, "zip", filename)
    messages = {"info": [done.message], "warning": done.notes, "danger": []}
    return json_response({"problem_id": done.value[0], "messages": messages})


@blueprint.post("/contests/<contest_id>/problemset")
@allow(Access.ADMINS)
@takes_upload(MAX_UPLOAD_BYTES)
def import_problemset(contest_id: str) -> Response:
    _import(importing.import_problemset, contest_id, "problemset")
    return Response(status=204)


def _file(*fields: str) -> tuple[str, FileStorage]:
    given = [(field, file) for field in fields for file in request.files.getlist(field)]
    if len(given) != 1:
        raise RefusedError(f"Send a form with one file, in the field {' or '.join(fields)}.")
    return given[0]


def _import(
    task: Callable[..., tasks.Outcome], contest_id: str, field: str, filename: str | None = None
) -> tasks.Outcome:
    contest, (_, file) = get_contest(contest_id, audience()), _file(field)
    upload = Upload.of(file.stream, filename or file.filename)
    return _run(task, ForContest(contest.key, [upload]), upload)


def _run(task: Callable[..., tasks.Outcome], given: Any, upload: Upload) -> tasks.Outcome:
    return tasks.wait_for(tasks.start(task, given, "Importing through the API", [upload.blob]))
