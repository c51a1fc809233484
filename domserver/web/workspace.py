"""A problem's page, with its statement beside the editor: in a contest or in the archive."""

import io
import zlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import PurePosixPath
from typing import Any

from flask import Response, redirect, render_template, request, send_file, url_for
from flask.typing import ResponseReturnValue

from domserver.actions.sending import send
from domserver.actions.submitting import Receipt, Upload
from domserver.auth.guards import Access, audience, received_at
from domserver.errors import NotFoundError, RefusedError
from domserver.formats.sources import MAX_BYTES
from domserver.queries.archive import archived_from
from domserver.queries.judged import source_files
from domserver.queries.places import Place
from domserver.queries.problems import ProblemView, list_problems
from domserver.queries.sent import Sent, full_id, get_sent, history
from domserver.queries.statements import get_statement, problem_file, samples_zip
from domserver.queries.statuses import status_of
from domserver.queries.submissions import own_cells
from domserver.queries.teams import own_team
from domserver.queries.toolchains import list_toolchains
from domserver.storage.models.submissions import Mode
from domserver.web.formatting import is_refresh
from judgehost.contract.messages import SourceFile

HISTORY_SIZE = 50
SAMPLES_ZIP = "samples.zip"
_SHOWN_TYPES = {".pdf", ".png", ".jpg", ".jpeg", ".gif", ".webp", ".svg"}


def address_of(place: Place, **query: Any) -> str:
    if place.archived:
        return url_for("archive.show", slug=place.archived.slug, **query)
    contest, problem = place.contest, place.problem
    return url_for("problems.show", contest_id=contest.id, problem_id=problem.id, **query)


def page(place: Place, refusal: str | None = None) -> str:
    if place.archived:
        may_send, details = audience().role in Access.SUBMITTERS.value, {}
    else:
        may_send = bool(own_team(place.contest, audience()))
        details = {
            "contest": place.contest,
            "problems": list_problems(place.contest, audience()),
            "cells": own_cells(place.contest, audience()),
            "for_practice": archived_from(place.contest, audience()).get(place.problem.key),
        }
    own = history(place, audience(), HISTORY_SIZE) if may_send else []
    shown = (_asked_for(place) or next(iter(own), None)) if may_send else None
    source = shown and editable_source(shown)
    code = source.content.decode("utf-8-sig").replace("\r\n", "\n") if source else ""
    return render_template(
        "problem.html",
        place=place,
        problem=place.problem,
        statement=get_statement(place.problem),
        toolchains=[] if is_refresh() else list_toolchains(place.contest, place.problem),
        may_send=may_send,
        own=own,
        shown=shown,
        status=shown and status_of(shown),
        source=source,
        code=code,
        code_checksum=_checksum(code),
        max_bytes=MAX_BYTES,
        refusal=refusal,
        **details,
    )


def post(place: Place) -> ResponseReturnValue:
    """The page's script gets only the address that shows the outcome, or an error page."""
    try:
        address = send_form(place)
    except RefusedError as error:
        if is_refresh():
            raise
        return page(place, str(error)), error.status, error.headers
    return lead_to(address)


def lead_to(address: str) -> ResponseReturnValue:
    return ("", 201, {"Location": address}) if is_refresh() else redirect(address, 303)


def send_form(place: Place) -> str:
    mode = Mode.RUN if request.form.get("mode") == Mode.RUN else Mode.SUBMIT
    own_input = None
    if mode is Mode.RUN and request.form.get("own_input"):
        text = _typed("custom_input")
        own_input = (text and text.removesuffix("\n") + "\n").encode()
    upload = Upload(
        problem=place.problem.id,
        language=request.form.get("language"),
        files=_files(),
        time=received_at(),
        entry_point=request.form.get("entry_point", "").strip(),
        address=request.remote_addr,
        client_token=request.form.get("client_token"),
    )
    in_archive = bool(place.archived)
    made = send(place.contest.key, audience(), upload, mode, own_input, in_archive=in_archive)
    own_id = made.id if isinstance(made, Receipt) else made
    return address_of(place, shown=full_id(place, mode, own_id))


def editable_source(sent: Sent) -> SourceFile | None:
    """Its one file, if the editor can hold it unharmed."""
    if not sent.place.model.output_only and len(files := source_files(sent.key)) == 1:
        with suppress(UnicodeDecodeError):
            files[0].content.decode()
            return files[0]
    return None


def file(place: Place, path: str) -> Response:
    if path == SAMPLES_ZIP:
        return samples([place.problem], place.problem.id)
    blob = problem_file(place.problem, path)
    named = PurePosixPath(path)
    is_shown = named.parts[0] == "statement" and named.suffix.lower() in _SHOWN_TYPES
    response = send_file(blob, as_attachment=not is_shown, download_name=named.name, etag=blob.name)
    if named.suffix.lower() != ".pdf":  # browsers' PDF viewers do not start in a sandbox
        response.headers["Content-Security-Policy"] = (
            "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:"
        )
    response.cache_control.private = True
    return response


def samples(problems: Iterable[ProblemView], name: str) -> Response:
    return download(samples_zip(problems), f"{name}-{SAMPLES_ZIP}", "application/zip")


def download(content: bytes, name: str, kind: str) -> Response:
    return send_file(io.BytesIO(content), kind, as_attachment=True, download_name=name)


def _asked_for(place: Place) -> Sent | None:
    with suppress(NotFoundError):
        if wanted := request.args.get("shown"):
            sent = get_sent(audience(), wanted)
            return sent if sent.place.problem.key == place.problem.key else None
    return None


def _files() -> list[SourceFile]:
    files = [
        SourceFile(it.filename, it.read()) for it in request.files.getlist("files") if it.filename
    ]
    code = _typed("code")
    if not files:
        return [SourceFile("", code.encode())]
    # Without scripts the editor is sent along, with the earlier code that the page put in it.
    if code.strip() and _checksum(code) != request.form.get("code_checksum"):
        raise RefusedError("You gave both files and code in the editor. Give only one of them.")
    return files


def _typed(field: str) -> str:
    return request.form.get(field, "").replace("\r\n", "\n")


def _checksum(code: str) -> str:
    return str(zlib.crc32(code.encode()))
