"""Storing what event feeds tell. None of it is a change, so none of it is logged."""

import secrets
from collections.abc import Sequence

from sqlalchemy import bindparam, delete, insert, update

from domserver.actions import action
from domserver.storage.models.accounts import Secret
from domserver.storage.models.feeds import SECRET_NAME, Feed, FeedLine, FeedState, Line
from domserver.storage.writing import Transaction


@action
def begin_feed(tx: Transaction, contest_id: int, audience: str) -> None:
    tx.insert_if_new(Feed, contest_id=contest_id, audience=audience, salt=secrets.token_urlsafe(9))


@action
def make_feed_secret(tx: Transaction) -> str:
    tx.insert_if_new(Secret, name=SECRET_NAME, value=secrets.token_urlsafe(9))
    return tx.session.get_one(Secret, SECRET_NAME).value


@action
def extend_feed(
    tx: Transaction, head: int, state: FeedState, lines: Sequence[Line], outdated: Sequence[Line]
) -> bool:
    """False, with nothing done, if another process has moved the feed on from `head`."""
    connection = tx.session.connection()
    moved = update(Feed).filter_by(id=state.id, head=head).values(state._asdict())
    if not connection.execute(moved).rowcount:
        return False
    if outdated:
        connection.execute(
            delete(FeedLine).filter_by(
                feed_id=state.id, is_setup=bindparam("setup"), position=bindparam("at")
            ),
            [{"setup": it.is_setup, "at": it.position} for it in outdated],
        )
    connection.execute(insert(FeedLine), [{"feed_id": state.id, **it._asdict()} for it in lines])
    return True
