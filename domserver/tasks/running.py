"""Runs one task. As a program, it reads the settings and the task's key from standard input."""

import gc
import logging
import os
import pkgutil
import sys
import threading
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, get_type_hints

import msgspec
from flask import Flask, current_app
from sqlalchemy.exc import OperationalError

from domserver.actions.tasks import end_task, renew_task
from domserver.auth.actors import act_as
from domserver.config import Settings
from domserver.errors import CannotRunError, RefusedError
from domserver.runtime import call_directly
from domserver.storage.base import db
from domserver.storage.models.tasks import Task, TaskState
from domserver.storage.store import current_store, open_store
from domserver.storage.writing import Actor
from judgehost.contract.faults import PackageError
from judgehost.contract.logs import start_logging

log = logging.getLogger(__name__)

RENEW_S = 1.0
NICENESS = 10  # a running contest goes first


class _Reporter:
    def __init__(self, task: Task) -> None:
        self.ended = threading.Event()
        self._task = task
        self._step = ""
        self._percent: int | None = None

    def progress(self, results: Iterator[Any], total: int, title: str) -> Iterator[Any]:
        self._step, self._percent = title, 0
        for done, result in enumerate(results, 1):
            self._percent = min(100, 100 * done // max(total, 1))
            yield result

    def keep_renewing(self) -> None:
        while not self.ended.wait(RENEW_S):
            with suppress(OperationalError):
                renew_task(self._task, self._step, self._percent)


def run(task: Task) -> None:
    reporter = _Reporter(task)
    renewing = threading.Thread(target=_within, args=(current_app.app_context(), reporter))
    with current_app.app_context():
        act_as(Actor(task.actor, task.address))
        renewing.start()
        try:
            end_task(task, *_attempt(task, reporter))
        finally:
            reporter.ended.set()
            renewing.join()


def _within(context: Any, reporter: _Reporter) -> None:
    with context:
        reporter.keep_renewing()


def _attempt(task: Task, reporter: _Reporter) -> tuple[TaskState, str, tuple[str, ...]]:
    try:
        function = pkgutil.resolve_name(task.function)
        given = msgspec.json.decode(task.arguments, type=get_type_hints(function)["given"])
        outcome = function(given, reporter.progress)
    except OperationalError:
        raise  # it is run again
    except (RefusedError, PackageError, CannotRunError, OSError) as error:
        return TaskState.FAILED, str(error), ()
    except Exception as error:
        log.exception("The task %r failed", task.title)
        return TaskState.FAILED, f"The server failed: {error!r}. Its log has more.", ()
    made = (outcome.download.blob,) if outcome.download else ()
    return TaskState.DONE, msgspec.json.encode(outcome).decode(), made


def main() -> None:
    gc.set_threshold(100_000)  # an import makes millions of objects, and little garbage
    settings, key = msgspec.json.decode(sys.stdin.buffer.read(), type=tuple[Settings, int])
    start_logging("domserver", settings.log_format)
    app = Flask("domserver", template_folder="web/templates")
    open_store(app, settings, call_directly)
    with app.app_context():
        task = db.session.get_one(Task, key)
        db.session.close()
        current_store().writer.keep_priority()
        os.nice(NICENESS)
        run(task)


if __name__ == "__main__":
    main()
