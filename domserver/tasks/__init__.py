"""Long work. A task runs in a process of its own, and again from its start if that dies."""

import time
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar, get_type_hints

import msgspec

from domserver.actions.tasks import queue_task
from domserver.auth.guards import audience
from domserver.errors import RefusedError
from domserver.live.hub import current_hub
from domserver.progress import Progress
from domserver.queries.tasks import get_task
from domserver.storage.base import release_connection
from domserver.storage.models.tasks import Task, TaskState

Given = TypeVar("Given")

_WAIT_STEP_S = 0.05


class Download(NamedTuple):
    blob: str  # from `put_temporary`
    filename: str


class Outcome(msgspec.Struct, frozen=True, kw_only=True):
    message: str = ""
    notes: Sequence[str] = ()
    download: Download | None = None
    value: Any = None  # for the code that started the task, as JSON gives it back


def start(
    function: Callable[[Given, Progress], Outcome],
    given: Given,
    title: str,
    files: Sequence[str] = (),
) -> str:
    """Returns the task's token. `files` come from `put_temporary`, and go with the task.

    The function stands at the top of a module. Its first parameter is called `given`, and has a
    type that msgspec knows. What it raises as RefusedError or PackageError is shown.
    """
    assert "given" in get_type_hints(function)
    token = queue_task(
        function=f"{function.__module__}:{function.__name__}",
        arguments=msgspec.json.encode(given).decode(),
        title=title,
        account_id=audience().account_id,
        files=tuple(files),
    )
    current_hub().tasks.wake()
    return token


def outcome_of(task: Task) -> Outcome | None:
    """None while it has not ended. Raises RefusedError if it failed."""
    if task.state is TaskState.FAILED:
        raise RefusedError(task.result or "")
    return msgspec.json.decode(task.result, type=Outcome) if task.result else None


def wait_for(token: str) -> Outcome:
    """For a request that must answer with the result."""
    while not (outcome := outcome_of(get_task(token, audience()))):
        release_connection()
        time.sleep(_WAIT_STEP_S)
    return outcome
