"""The life of a task: queued, leased to one process at a time, ended and forgotten."""

from typing import Any

from sqlalchemy import delete, func, select

from domserver.actions import action
from domserver.auth.hashing import new_token
from domserver.clock import HOUR, SECOND
from domserver.errors import ConflictError
from domserver.storage.models.log import EventKind
from domserver.storage.models.tasks import Task, TaskState
from domserver.storage.writing import Transaction

LEASE = 30 * SECOND
MAX_TRIES = 3
MAX_WAITING = 1000
KEPT_FOR = HOUR


@action
def queue_task(tx: Transaction, /, **columns: Any) -> str:
    waiting = select(func.count()).where(Task.state == TaskState.WAITING)
    if (tx.session.scalar(waiting) or 0) >= MAX_WAITING:
        raise ConflictError(f"{MAX_WAITING} tasks are waiting already. Try again later.")
    task = Task(
        token=new_token(),
        actor=tx.actor.name,
        address=tx.actor.address,
        state=TaskState.WAITING,
        renewed=tx.now,
        **columns,
    )
    tx.session.add(task)
    return task.token


@action
def take_task(tx: Transaction) -> Task | None:
    """The oldest that waits, or whose process has fallen silent."""
    is_abandoned = (Task.state == TaskState.RUNNING) & (Task.renewed < tx.now - LEASE)
    free = select(Task).where((Task.state == TaskState.WAITING) | is_abandoned)
    for task in tx.session.scalars(free.order_by(Task.id).with_for_update(skip_locked=True)).all():
        if task.tries < MAX_TRIES:
            task.state, task.renewed, task.tries = TaskState.RUNNING, tx.now, task.tries + 1
            return task
        _end(tx, task, TaskState.FAILED, f"Its process died {MAX_TRIES} times.")
    return None


@action
def renew_task(tx: Transaction, taken: Task, step: str, percent: int | None) -> None:
    if task := _if_still_held(tx, taken):
        task.renewed, task.step, task.percent = tx.now, step, percent


@action
def hand_task_back(tx: Transaction, taken: Task) -> None:
    if task := _if_still_held(tx, taken):
        task.state = TaskState.WAITING


@action
def end_task(
    tx: Transaction, taken: Task, state: TaskState, result: str, files: tuple[str, ...] = ()
) -> None:
    if task := _if_still_held(tx, taken):
        task.files += files
        _end(tx, task, state, result)


@action
def forget_old_tasks(tx: Transaction) -> list[str]:
    """Returns their files."""
    ended = Task.state.in_([TaskState.DONE, TaskState.FAILED])
    old = delete(Task).where(ended, Task.renewed < tx.now - KEPT_FOR).returning(Task.files)
    return [name for files in tx.session.scalars(old) for name in files]


def _if_still_held(tx: Transaction, taken: Task) -> Task | None:
    held = select(Task).filter_by(token=taken.token, tries=taken.tries, state=TaskState.RUNNING)
    return tx.session.scalar(held.with_for_update())


def _end(tx: Transaction, task: Task, state: TaskState, result: str) -> None:
    task.state, task.result, task.renewed = state, result, tx.now
    tx.log(EventKind.TASK, str(task.id))
