"""The results of single tests."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from sqlalchemy import select

from domserver.auth.audience import Audience
from domserver.queries.submissions import SubmissionView
from domserver.queries.visibility import sees_test_results
from domserver.storage.base import db
from domserver.storage.models.submissions import Judgement, Run


class RunView(NamedTuple):
    ordinal: int
    verdict: str
    cpu_s: float


def runs_of(audience: Audience, views: Iterable[SubmissionView]) -> dict[int, list[RunView]]:
    """Those of the judgements that the views show, by the submission's key."""
    shown = {view.key: view.judgement_id for view in views if view.verdict}
    query = (
        select(Judgement.submission_id, Judgement.external_id, Run.ordinal, Run.verdict, Run.cpu_s)
        .join(Run, Run.judgement_id == Judgement.id)
        .where(Judgement.submission_id.in_(shown), sees_test_results(audience))
        .order_by(Run.judgement_id, Run.ordinal)
    )
    found = defaultdict(list)
    for key, judgement_id, *run in db.session.connection().execute(query) if shown else ():
        if judgement_id == shown[key]:
            found[key].append(RunView._make(run))
    return found
