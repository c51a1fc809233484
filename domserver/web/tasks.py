"""The page on which a person waits for a task."""

from flask import Blueprint, Response, flash, redirect, render_template, request, send_file, url_for
from flask.typing import ResponseReturnValue

from domserver.auth.guards import Access, allow, audience
from domserver.errors import NotFoundError, RefusedError
from domserver.queries.tasks import get_task
from domserver.storage.store import current_store
from domserver.tasks import outcome_of
from domserver.web.context import local_address, origin_contest

blueprint = Blueprint("tasks", __name__, url_prefix="/tasks/<token>")


def watch(token: str, then: str) -> ResponseReturnValue:
    """The answer to a form that has started a task. `then` is the address to go on to."""
    contest = (request.view_args or {}).get("contest_id")
    return redirect(url_for("tasks.show", token=token, contest=contest, next=then), 303)


@blueprint.get("")
@allow(Access.ACCOUNTS)
def show(token: str) -> ResponseReturnValue:
    task = get_task(token, audience())
    outcome = failure = None
    try:
        outcome = outcome_of(task)
    except RefusedError as error:
        failure = str(error)
    if outcome and not (outcome.notes or outcome.download):
        if outcome.message and "Juryroom-Refresh" not in request.headers:
            flash(outcome.message)
        return redirect(local_address(), 303)
    return render_template(
        "task.html",
        contest=origin_contest(),
        task=task,
        outcome=outcome,
        failure=failure,
        then=local_address(),
    )


@blueprint.get("/download")
@allow(Access.ACCOUNTS)
def download(token: str) -> Response:
    outcome = outcome_of(get_task(token, audience()))
    if not (outcome and outcome.download):
        raise NotFoundError("The task has made no file.")
    path = current_store().blobs.path(outcome.download.blob)
    return send_file(path, as_attachment=True, download_name=outcome.download.filename, etag=False)
