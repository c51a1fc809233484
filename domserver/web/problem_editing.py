"""Uploading, arranging and removing problems, and changing their tests and statements."""

import io
from typing import Any

from flask import Blueprint, Response, render_template, request, send_file, url_for
from flask.typing import ResponseReturnValue

from domserver.actions import deleting, problem_edits, setup
from domserver.auth.audience import JURY
from domserver.auth.guards import Access, allow, takes_upload
from domserver.errors import NotFoundError
from domserver.formats.problem_records import parse_points, parse_rgb
from domserver.queries import problem_files
from domserver.queries.problems import ProblemView, get_problem, list_problems
from domserver.queries.verification import problem_statuses
from domserver.tasks import editing, exporting, importing
from domserver.tasks.importing import MAX_UPLOAD_BYTES, ForContest, Upload
from domserver.web import preparation
from domserver.web.context import (
    done,
    form_field,
    requested_contest,
    required_field,
    show_refusals_on,
)
from domserver.web.setup_forms import required_uploads, run_task, uploads_in
from judgehost.contract import values
from judgehost.contract.problem import Blob

blueprint = Blueprint("editing", __name__, url_prefix="/contests/<contest_id>/jury/prepare")

PROBLEM = "/problems/<problem_id>"
TESTS_PER_PAGE = 100
_LISTED = {
    "label": values.text,
    "name": values.text,
    "color": values.text,
    "rgb": parse_rgb,
    "points": parse_points,
    "position": values.whole_number(1, 1000),
}


def _problem() -> ProblemView:
    return get_problem(requested_contest(), JURY, (request.view_args or {})["problem_id"])


def _files_page() -> str:
    if "problem_id" not in (request.view_args or {}):
        return preparation.overview_page()
    contest, problem = requested_contest(), _problem()
    model = problem_files.model_of(problem)
    first = (max(1, request.args.get("page", 1, int)) - 1) * TESTS_PER_PAGE
    return render_template(
        "problem_files.html",
        contest=contest,
        problem=problem,
        model=model,
        tests=list(enumerate(model.tests, 1))[first : first + TESTS_PER_PAGE],
        pages=range(1, (len(model.tests) - 1) // TESTS_PER_PAGE + 2),
        package=problem_files.get_package(problem),
        verification=problem_statuses(contest)[problem.key],
        outdated=problem_files.count_outdated(problem),
    )


show_refusals_on(blueprint, _files_page, Access.JURY)


def _here(endpoint: str) -> str:
    return url_for(endpoint, **(request.view_args or {}))


@blueprint.post("/upload")
@allow(Access.ADMINS)
@takes_upload(MAX_UPLOAD_BYTES)
def upload(contest_id: str) -> ResponseReturnValue:
    key, uploads = requested_contest().key, required_uploads("packages")
    given = ForContest(key, sorted(uploads, key=lambda it: it.filename))
    then = _here("preparation.overview")
    return run_task(importing.import_problems, given, "Upload problems", then, uploads)


@blueprint.post("/arrange")
@allow(Access.ADMINS)
def arrange(contest_id: str) -> ResponseReturnValue:
    contest = requested_contest()
    changes: dict[str, dict[str, Any]] = {}
    for problem in list_problems(contest, JURY):
        changes[problem.id] = own = {}
        for name, parse in _LISTED.items():
            field = f"{name}_of_{problem.id}"
            if request.form.get(field) != request.form.get(f"was_{field}"):
                read = required_field if name in ("label", "name", "position") else form_field
                own[name] = read(field, parse)
    positions = {name: own.pop("position") for name, own in changes.items() if "position" in own}
    problem_edits.arrange_problems(contest.key, changes, positions, "relabel" in request.form)
    return done("The list of problems is saved.", "preparation.overview")


@blueprint.post("/problemset")
@allow(Access.ADMINS)
@takes_upload(MAX_UPLOAD_BYTES)
def problemset(contest_id: str) -> ResponseReturnValue:
    key = requested_contest().key
    if "remove" in request.form:
        setup.set_problemset(key, None)
        return done("The problem set is removed.", "preparation.overview")
    given, then = ForContest(key, required_uploads("document")), _here("preparation.overview")
    return run_task(importing.import_problemset, given, "Save the problem set", then, given.uploads)


@blueprint.get(f"{PROBLEM}/files")
@allow(Access.JURY)
def files(contest_id: str, problem_id: str) -> str:
    return _files_page()


@blueprint.post(f"{PROBLEM}/package")
@allow(Access.ADMINS)
@takes_upload(MAX_UPLOAD_BYTES)
def replace_package(contest_id: str, problem_id: str) -> ResponseReturnValue:
    problem, uploads = _problem(), required_uploads("package")
    given = ForContest(requested_contest().key, [uploads[0]._replace(filename=f"{problem.id}.zip")])
    title = f"Upload problem {problem.label}"
    return run_task(importing.import_problems, given, title, _here(".files"), uploads)


@blueprint.post(f"{PROBLEM}/download")
@allow(Access.JURY)
def download(contest_id: str, problem_id: str) -> ResponseReturnValue:
    problem = _problem()
    if zipped := problem_files.get_package(problem).zip:
        return _send(zipped.blob, f"{problem.id}.zip")
    given, title = (requested_contest().key, problem.id), f"Pack problem {problem.label}"
    return run_task(exporting.export_problem, given, title, _here(".files"))


@blueprint.post(f"{PROBLEM}/remove")
@allow(Access.ADMINS)
def remove(contest_id: str, problem_id: str) -> ResponseReturnValue:
    deleting.remove_problem(requested_contest().key, problem_id)
    return done(f"Problem {problem_id} is removed.", "preparation.overview")


@blueprint.get(f"{PROBLEM}/test")
@allow(Access.JURY)
def test(contest_id: str, problem_id: str) -> ResponseReturnValue:
    problem = _problem()
    found = problem_files.get_test(problem, request.args.get("test", ""))
    blobs = {"in": found.input, "ans": found.answer}
    if (kind := request.args.get("download")) in blobs:
        return _send(blobs[kind], f"{found.name.rpartition('/')[2]}.{kind}")
    return render_template(
        "test_case.html",
        contest=requested_contest(),
        problem=problem,
        test=found,
        excerpts={kind: problem_files.excerpt_of(blob) for kind, blob in blobs.items()},
    )


@blueprint.post(f"{PROBLEM}/test")
@allow(Access.JURY)
@takes_upload(MAX_UPLOAD_BYTES)
def put_test(contest_id: str, problem_id: str) -> ResponseReturnValue:
    problem, name = _problem(), required_field("test", values.text)
    uploads = (_file_or_text("in"), _file_or_text("ans"))
    given = editing.NewTest(
        requested_contest().key, problem.id, name, uploads, "new" in request.form
    )
    return run_task(editing.put_test, given, f"Save the test {name}", _here(".files"), uploads)


def _file_or_text(kind: str) -> Upload | None:
    """None if there is no file, and the text is as the form showed it."""
    if uploads := uploads_in(kind):
        return uploads[0]
    if (text := request.form.get(f"{kind}_text")) is None:
        return None
    content = text.replace("\r\n", "\n").encode()
    content += b"\n" * (content[-1:] not in b"\n")
    is_unchanged = Blob.of_bytes(content).sha256 == request.form.get(f"{kind}_was")
    is_missing = not content and f"{kind}_was" not in request.form
    return None if is_unchanged or is_missing else Upload.of(io.BytesIO(content), kind)


@blueprint.post(f"{PROBLEM}/test/<any(remove, restore):verb>")
@allow(Access.JURY)
def change_test(contest_id: str, problem_id: str, verb: str) -> ResponseReturnValue:
    name = required_field("test", values.text)
    change = problem_edits.remove_test if verb == "remove" else problem_edits.restore_test
    change(requested_contest().key, problem_id, name)
    said = "removed" if verb == "remove" else "as the package has it"
    return done(f"The test {name} is {said}.", ".files", problem_id=problem_id)


@blueprint.post(f"{PROBLEM}/statement")
@allow(Access.JURY)
@takes_upload(MAX_UPLOAD_BYTES)
def statement(contest_id: str, problem_id: str) -> ResponseReturnValue:
    key, problem = requested_contest().key, _problem()
    language = required_field("language", values.text)
    if "restore" in request.form:
        problem_edits.set_statement(key, problem.id, language, None)
        return done("The statement is as the package has it.", ".files", problem_id=problem_id)
    uploads = required_uploads("statement")
    given = editing.NewStatement(key, problem.id, problem.manifest, language, uploads[0])
    return run_task(editing.put_statement, given, "Save the statement", _here(".files"), uploads)


@blueprint.get(f"{PROBLEM}/statement/<int:place>")
@allow(Access.JURY)
def statement_source(contest_id: str, problem_id: str, place: int) -> Response:
    for it in problem_files.model_of(_problem()).statements[place : place + 1]:
        return _send(it.file.blob, it.file.name.rpartition("/")[2])
    raise NotFoundError("The problem has no such statement.")


def _send(blob: Blob, name: str) -> Response:
    path = problem_files.path_of(blob)
    return send_file(path, "application/octet-stream", True, name, etag=False)
