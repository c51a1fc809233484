"""One server process's live parts, and the background threads that drive them."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import cast

from flask import Flask, current_app
from sqlalchemy.exc import OperationalError

from domserver.actions.rota import Rota
from domserver.auth.audience import PUBLIC
from domserver.live.feeds import Feeds
from domserver.live.launcher import TaskLauncher
from domserver.live.polls import LongPolls
from domserver.live.progress import ProgressWatch
from domserver.live.pushes import Pushes
from domserver.live.scoreboards import Scoreboards
from domserver.live.timers import Timers
from domserver.queries.contests import list_contests
from domserver.queries.visibility import sees_standings
from domserver.runtime import Runtime
from domserver.storage import events, notifications
from domserver.storage.base import release_connection
from domserver.storage.models.log import EventKind
from domserver.storage.store import current_store
from domserver.storage.writing import PostgresWriter

log = logging.getLogger(__name__)

# How soon the server notices what the command line wrote to SQLite.
LOG_POLL_S = 0.25
TICK_S = 0.5
TASK_POLL_S = 1.0
PROGRESS_S = 1.0
# Lets a woken judgehost have its work before the pushes take the processor.
HEAD_START_S = 0.015
REST_FACTOR = 15
MAX_REST_S = 0.1


class Hub:
    def __init__(self, app: Flask, runtime: Runtime) -> None:
        self._app = app
        self.scoreboards = Scoreboards()
        self.polls = LongPolls()
        self.feeds = Feeds()
        self.rota = Rota()
        self.progress = ProgressWatch()
        self._pushes = Pushes(app, runtime.socket_mode)
        self.progress.listeners.append(self._pushes.statuses.progress)
        self.tasks = TaskLauncher(app.extensions["settings"], runtime.has_event_loop)
        self._stopping = threading.Event()
        self._woken = threading.Event()
        with app.app_context():
            self._writer = current_store().writer
            self._position = events.last_id()

    def start(self) -> None:
        self.feeds.open()
        self._repeat(self._wake_judgehosts, self._writer.log_grew, LOG_POLL_S)
        self._repeat(self._follow_and_rest, self._woken, 2 * LOG_POLL_S)
        threading.Thread(target=self._build_boards, daemon=True).start()
        self._repeat(Timers().tick, threading.Event(), TICK_S)
        self._repeat(self.progress.tick, threading.Event(), PROGRESS_S)
        self._repeat(self.tasks.tick, self.tasks.wanted, TASK_POLL_S)
        if isinstance(self._writer, PostgresWriter):
            arguments = (self._writer, self._stopping)
            threading.Thread(target=notifications.listen, args=arguments, daemon=True).start()

    def stop(self) -> None:
        self._stopping.set()
        self.polls.close()
        self.feeds.close()
        self.tasks.close()

    def _build_boards(self) -> None:
        """Or the first reader of each worker would wait for a running contest's."""
        with self._app.app_context(), suppress(OperationalError):
            for contest in list_contests(PUBLIC):
                state = contest.state
                if state.started and not state.ended and sees_standings(contest, PUBLIC):
                    with self.scoreboards.read(contest, PUBLIC):
                        pass

    def _wake_judgehosts(self) -> None:
        if self.polls.wake_for_waiting_work():
            self._stopping.wait(HEAD_START_S)
        self._woken.set()

    def _follow_and_rest(self) -> None:
        """Under load, events gather meanwhile, and many cost little more than one."""
        began = time.monotonic()
        self.follow_log()
        release_connection()
        self._stopping.wait(min(REST_FACTOR * (time.monotonic() - began), MAX_REST_S))

    def follow_log(self) -> None:
        while batch := events.read_after(self._position):
            self.feeds.note(batch)
            self.polls.wake_hosts({it.subject for _, it in batch if it.kind is EventKind.JUDGEHOST})
            self._pushes.announce([change for _, change in batch])
            self._position = batch[-1][0]

    def _repeat(self, step: Callable[[], None], wake: threading.Event, period_s: float) -> None:
        def loop() -> None:
            while not self._stopping.is_set():
                wake.clear()
                try:
                    with self._app.app_context():
                        step()
                except OperationalError as error:
                    log.warning("Waiting for the database: %s", str(error.orig).partition("\n")[0])
                    self._stopping.wait(1)
                except Exception:
                    log.exception("A background step failed, and will be tried again")
                    self._stopping.wait(1)
                wake.wait(period_s)

        threading.Thread(target=loop, daemon=True).start()


def current_hub() -> Hub:
    return cast(Hub, current_app.extensions["hub"])
