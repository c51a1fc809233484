"""Pushes the status of a submission or a test run to whoever sent it."""

from collections.abc import Collection
from contextlib import suppress

import msgspec

from domserver.auth.audience import Audience
from domserver.errors import NotFoundError
from domserver.live.rooms import Rooms, status_room
from domserver.queries.contests import ContestView
from domserver.queries.progress import Progress
from domserver.queries.sent import get_sent, in_contest
from domserver.queries.statuses import Stage, senders_of, status_of, visible_stages
from domserver.queries.submissions import SubmissionView


class StatusPushes:
    def __init__(self, rooms: Rooms) -> None:
        self._rooms = rooms

    def of_team(self, contest: ContestView, team: Audience, views: list[SubmissionView]) -> None:
        if self._rooms.is_heard(to := status_room(team_id=team.team_id)):
            for sent in in_contest(contest, team, views):
                self._send(to, status_of(sent))

    def outside_contests(self, submission_keys: Collection[int]) -> None:
        for sender, sent_id in senders_of(submission_keys):
            if self._rooms.is_heard(to := status_room(account_id=sender.account_id)):
                with suppress(NotFoundError):  # its problem has been closed since
                    self._send(to, status_of(get_sent(sender, sent_id)))

    def progress(self, changed: list[Progress]) -> None:
        heard = [it for it in changed if self._rooms.is_heard(_room_of(it))]
        for progress, stage in visible_stages(heard):
            self._send(_room_of(progress), stage)

    def _send(self, to: str, stage: Stage) -> None:
        self._rooms.emit("status", to, msgspec.to_builtins(stage))


def _room_of(progress: Progress) -> str:
    return status_room(team_id=progress.team_id, account_id=progress.account_id)
