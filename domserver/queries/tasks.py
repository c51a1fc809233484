"""Tasks, each for whoever started it."""

from sqlalchemy import func, select

from domserver.auth.audience import Audience
from domserver.errors import NotFoundError
from domserver.storage.base import db
from domserver.storage.models.tasks import Task, TaskState


def get_task(token: str, audience: Audience) -> Task:
    query = select(Task).filter_by(token=token, account_id=audience.account_id)
    if task := db.session.scalar(query.execution_options(populate_existing=True)):
        return task
    raise NotFoundError("There is no such task. One that has ended is kept for an hour.")


def oldest_tasks() -> dict[TaskState, int]:
    """For each state that a task is in, the earliest sign of life."""
    return dict(
        db.session.execute(select(Task.state, func.min(Task.renewed)).group_by(Task.state)).all()
    )
