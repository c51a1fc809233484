"""One step by which a stored feed follows the log: a bounded piece of work, and one write."""

import hashlib
import time
from dataclasses import dataclass, replace
from functools import cached_property

from domserver.api.contest.collections import SMALL, chunk_size
from domserver.api.contest.feed.ledger import Ledger, Shown
from domserver.auth.audience import Audience
from domserver.live import api_objects as objects
from domserver.live.feeds import UNSHOWN_KINDS
from domserver.queries import feeds, visibility
from domserver.queries.contests import ContestView
from domserver.queries.problems import list_problems
from domserver.queries.run_results import RunView, runs_of
from domserver.queries.submissions import SubmissionView, list_submissions
from domserver.storage.models.feeds import FeedState
from domserver.storage.models.log import EventKind

# The parts of a feed that belong to no submission, each of which is compared as a whole.
_BASICS, _ROSTER, _ACCOUNTS, _CLARIFICATIONS, _AWARDS = -1, -2, -3, -4, -5
_KINDS_IN = {
    _BASICS: ("judgement-types", "languages", "problems"),
    _ROSTER: ("groups", "organizations", "teams", "persons"),
    _ACCOUNTS: ("accounts",),
    _CLARIFICATIONS: ("clarifications",),
    _AWARDS: ("awards",),
}
_ROSTER_EVENTS = {EventKind.GROUP, EventKind.ORGANIZATION, EventKind.TEAM, EventKind.PERSON}
_LIVE_EVENTS = {EventKind.SUBMISSION, EventKind.JUDGEMENT, EventKind.CLARIFICATION}


@dataclass(frozen=True)
class Scope:
    """What one stored feed tells."""

    name: str
    audience: Audience
    kinds: frozenset[str]
    is_personal: bool = False  # then of submissions, only the audience's own


def phase_of(contest: ContestView, audience: Audience) -> str:
    """What can change with no event."""
    is_readable = visibility.sees_statements(contest, audience)
    return f"{objects.PROVIDER['version']} {tuple(contest.state)} {is_readable}"


class Step:
    """Whatever it reads is at least as new as the event `last`, which was read before it."""

    def __init__(self, scope: Scope, contest: ContestView, state: FeedState, last: int) -> None:
        self._scope, self._audience, self._contest = scope, scope.audience, contest
        self._only_of = scope.audience if scope.is_personal else None
        self._last = last
        self._loaded: dict[int, list[Shown]] = {}
        self.state = state
        self.ledger = Ledger(state.head)

    def take(self) -> None:
        """Where the steps end depends on hidden events, so the order of lines must not."""
        was_whole = is_whole(self.state)
        changed = self._follow_setup()
        if "submissions" in self._scope.kinds:
            self._follow_live_events()
        else:
            self.state = self.state._replace(live_event=self._last, swept_to=None)
        if self.state.live_event == self._last and self.state.swept_to is not None:
            self._sweep(self.state.swept_to)
        if is_whole(self.state):
            self._finish(changed if was_whole else set(_KINDS_IN))
        self.state = self.state._replace(head=self.ledger.head)

    def _follow_setup(self) -> set[int]:
        """Returns the parts that may have changed."""
        state, phase = self.state, phase_of(self._contest, self._audience)
        logged = feeds.kinds_logged(self._contest, state.setup_event, self._last) - UNSHOWN_KINDS
        state = state._replace(setup_event=self._last, phase=phase)
        changed = {_CLARIFICATIONS} if EventKind.CLARIFICATION in logged else set()
        if logged - _LIVE_EVENTS or phase != self.state.phase:
            changed |= {_BASICS, _ACCOUNTS, _CLARIFICATIONS}
            basis = self._basis()
            if basis != state.basis or logged & _ROSTER_EVENTS:
                changed.add(_ROSTER)
            if basis != state.basis or EventKind.HISTORY in logged:
                state = state._replace(basis=basis, swept_to=0)
        for part in (_BASICS, _ROSTER, _ACCOUNTS):
            if part in changed:
                self.ledger.tell(part, self._objects_in(part))
        self.state = state
        return changed

    def _follow_live_events(self) -> None:
        events = feeds.live_events(
            self._contest, self.state.live_event, self._last, self._size, self._only_of
        )
        keys = {it.submission_key for it in events if it.submission_key}
        views = list_submissions(self._contest, self._audience, keys=keys) if keys else []
        shown, runs = self._counted(views)
        self.ledger.load(feeds.lines_of(self.state.id, {it.number for it in events if it.number}))
        for event in events:
            if event.kind is EventKind.CLARIFICATION:
                self._follow_clarification(event.subject)
            elif event.number:
                self._follow_submission(event, shown.get(event.number), runs)
        reached = events[-1].id if len(events) == self._size else self._last
        self.state = self.state._replace(live_event=reached)

    def _follow_submission(
        self, event: feeds.LiveEvent, view: SubmissionView | None, runs: dict[int, list[RunView]]
    ) -> None:
        assert event.number
        if event.kind is not EventKind.SUBMISSION:
            if view and view.verdict:
                self._match(event.number, view, runs)
            elif view:  # a hidden verdict must not even bring a change to its submission forward
                self.ledger.keep_only(event.number, [("submissions", view.id)])
        elif (
            view and (view.judging_ended or 0) > event.time and not self.ledger.knows(event.number)
        ):
            # Its judgement has an event of its own, further on.
            self.ledger.tell(event.number, self._objects_of(view, runs)[:1], view.team_id)
        else:
            self._match(event.number, view, runs)

    def _follow_clarification(self, name: str) -> None:
        """A new one goes in its event's place. `_finish` does the rest."""
        for shown in self._objects_in(_CLARIFICATIONS):
            if shown.item["id"] == name and all(
                self.ledger.has_told(_CLARIFICATIONS, it) for it in shown.references()
            ):
                self.ledger.tell(_CLARIFICATIONS, [shown])

    def _sweep(self, after: int) -> None:
        last = feeds.number_ahead(self._contest, after, self._size, self._only_of)
        views = list_submissions(
            self._contest,
            self._audience,
            only_open=self._scope.is_personal,
            after=after,
            before=last and last + 1,
        )
        shown, runs = self._counted(views)
        stored = feeds.lines_between(self.state.id, after, last)
        self.ledger.load(stored)
        for number in sorted({*shown, *(line.part for line in stored)}):
            self._match(number, shown.get(number), runs)
        self.state = self.state._replace(swept_to=last)

    def _finish(self, changed: set[int]) -> None:
        """Setup is deleted last, when nothing refers to it any more."""
        if _CLARIFICATIONS in changed:
            self.ledger.match(_CLARIFICATIONS, self._objects_in(_CLARIFICATIONS))
        self.ledger.match(_AWARDS, self._objects_in(_AWARDS))
        for part in (_ACCOUNTS, _ROSTER, _BASICS):
            if part in changed:
                self.ledger.keep_only(part, {it.name for it in self._objects_in(part)})

    def _objects_in(self, part: int) -> list[Shown]:
        if part not in self._loaded:
            contest, kinds = self._contest, self._scope.kinds.intersection(_KINDS_IN[part])
            self.ledger.load(feeds.lines_of(self.state.id, [part] if kinds else []))
            if part == _ROSTER:
                time.sleep(0)  # it can be large, so other requests get a turn
            found = self._loaded[part] = []
            if part == _BASICS and "contest" in self._scope.kinds:
                found.append(Shown("contest", objects.contest(contest)))
            if part != _AWARDS or visibility.sees_standings(contest, self._audience):
                for kind in (it for it in _KINDS_IN[part] if it in kinds):
                    found += (Shown(kind, it) for it in SMALL[kind](contest, self._audience))
            if part == _BASICS and "state" in self._scope.kinds:
                found.append(Shown("state", objects.state(contest)))
        return self._loaded[part]

    def _counted(
        self, views: list[SubmissionView]
    ) -> tuple[dict[int, SubmissionView], dict[int, list[RunView]]]:
        shown = {view.number: view for view in views if view.in_time}
        return shown, runs_of(self._audience, shown.values()) if self._audience.is_jury else {}

    def _match(
        self, number: int, view: SubmissionView | None, runs: dict[int, list[RunView]]
    ) -> None:
        self.ledger.match(
            number, self._objects_of(view, runs) if view else [], view and view.team_id
        )

    def _objects_of(self, view: SubmissionView, runs: dict[int, list[RunView]]) -> list[Shown]:
        found = [Shown("submissions", objects.submission(self._contest, view))]
        if view.verdict:
            found.append(
                Shown("judgements", objects.judgement(self._contest, self._audience, view))
            )
        if view.key in runs:
            found += (Shown("runs", it) for it in objects.runs(self._contest, view, runs[view.key]))
        return found

    @cached_property
    def _size(self) -> int:
        return chunk_size(self._contest, self._audience, with_runs=True) // 2 + 1

    def _basis(self) -> str:
        contest, audience = self._contest, self._audience
        problems = list_problems(contest, audience)
        basis = (
            objects.PROVIDER["version"],
            contest.id,
            replace(contest.schedule, thaw=None, finalized=None),
            contest.options,
            visibility.sees_problems(contest, audience),
            visibility.hidden_from(contest, audience),
            [(it.key, it.id, it.worth) for it in problems] if contest.is_scored else None,
            list(contest.judgement_types),
            feeds.own_times(contest),
        )
        return hashlib.sha256(repr(basis).encode()).hexdigest()


def is_whole(state: FeedState) -> bool:
    """Until then a feed may hold lines that its audience may no longer see."""
    return state.live_event == state.setup_event and state.swept_to is None
