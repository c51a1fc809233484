"""Gives each task a process, and sees to those whose process has died."""

import subprocess
import sys
import threading
from importlib import import_module

import msgspec

from domserver import clock
from domserver.actions import tasks
from domserver.config import Settings
from domserver.queries.tasks import oldest_tasks
from domserver.storage.models.tasks import Task, TaskState
from domserver.storage.store import current_store

MAX_PROCESSES = 2  # so that a short task need not wait for a long one
_RUNNER = "domserver.tasks.running"


class TaskLauncher:
    def __init__(self, settings: Settings, in_processes: bool) -> None:
        self.wanted = threading.Event()
        self._settings = settings
        self._in_processes = in_processes
        self._running: dict[subprocess.Popen[bytes], Task] = {}

    def wake(self) -> None:
        if self._in_processes:
            self.wanted.set()
        else:
            while task := tasks.take_task():
                import_module(_RUNNER).run(task)

    def tick(self) -> None:
        for process, task in list(self._running.items()):
            if process.poll() is not None:
                if process.returncode:
                    tasks.hand_task_back(task)
                del self._running[process]
        ages = {state: clock.now() - since for state, since in oldest_tasks().items()}
        if TaskState.WAITING in ages or ages.get(TaskState.RUNNING, 0) > tasks.LEASE:
            while len(self._running) < MAX_PROCESSES and (taken := tasks.take_task()):
                self._launch(taken)
        if max(ages.get(TaskState.DONE, 0), ages.get(TaskState.FAILED, 0)) > tasks.KEPT_FOR:
            for name in tasks.forget_old_tasks():
                current_store().blobs.delete(name)

    def close(self) -> None:
        """Another server, or this one after its restart, runs them again."""
        for process in list(self._running):
            process.kill()

    def _launch(self, task: Task) -> None:
        # The settings may hold a password, which a command line would show to every user.
        process = subprocess.Popen([sys.executable, "-P", "-m", _RUNNER], stdin=subprocess.PIPE)
        self._running[process] = task
        assert process.stdin
        with process.stdin:
            process.stdin.write(msgspec.json.encode((self._settings, task.id)))
