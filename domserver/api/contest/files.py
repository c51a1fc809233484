"""The files that the Contest API's objects refer to."""

from pathlib import Path, PurePosixPath

from flask import Blueprint, Response, send_file

from domserver.api.responses import json_response
from domserver.auth.guards import Access, allow, audience
from domserver.errors import NotFoundError
from domserver.formats.sources import zip_sources
from domserver.queries.contests import get_contest
from domserver.queries.judged import source_files
from domserver.queries.problem_files import get_problemset
from domserver.queries.problems import get_problem
from domserver.queries.statements import problem_file
from domserver.queries.submissions import list_submissions
from judgehost.contract.messages import SourceFile

blueprint = Blueprint("contest_files", __name__)


@blueprint.get("/contests/<contest_id>/submissions/<item_id>/files")
@allow(Access.ACCOUNTS)
def submission_files(contest_id: str, item_id: str) -> Response:
    return Response(zip_sources(_sources(contest_id, item_id)), mimetype="application/zip")


@blueprint.get("/contests/<contest_id>/submissions/<item_id>/source-code")
@allow(Access.ACCOUNTS)
def source_code(contest_id: str, item_id: str) -> Response:
    return json_response(
        [
            {"id": str(place), "submission_id": item_id, "filename": it.name, "source": it.content}
            for place, it in enumerate(_sources(contest_id, item_id), 1)
        ]
    )


@blueprint.get("/contests/<contest_id>/problems/<problem_id>/files/<path:path>")
@allow(Access.EVERYONE)
def of_problem(contest_id: str, problem_id: str, path: str) -> Response:
    problem = get_problem(get_contest(contest_id, audience()), audience(), problem_id)
    return _download(problem_file(problem, path), PurePosixPath(path).name)


@blueprint.get("/contests/<contest_id>/problemset")
@allow(Access.EVERYONE)
def problemset(contest_id: str) -> Response:
    if found := get_problemset(get_contest(contest_id, audience()), audience()):
        return _download(*found)
    raise NotFoundError("There is no problem set, or it is not open to you now.")


def _sources(contest_id: str, item_id: str) -> list[SourceFile]:
    contest = get_contest(contest_id, audience())
    for found in list_submissions(contest, audience(), only_open=True, submission_id=item_id):
        return source_files(found.key)
    raise NotFoundError("You have no such submission to see.")


def _download(blob: Path, name: str) -> Response:
    response = send_file(blob, as_attachment=True, download_name=name, etag=blob.name)
    response.cache_control.private = True
    return response
