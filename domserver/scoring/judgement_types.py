"""What each verdict means for scoring."""

from collections.abc import Iterable

from msgspec import Struct

from domserver.options import Options
from domserver.scoring.attempts import Outcome
from judgehost.contract.verdicts import Verdict

ICPC_EQUIVALENTS = {Verdict.MLE: Verdict.RTE, Verdict.OLE: Verdict.WA}


class JudgementType(Struct, frozen=True):
    id: str
    name: str
    penalty: bool = False
    solved: bool = False

    @property
    def outcome(self) -> Outcome:
        if self.id == Verdict.JE:
            return Outcome.PENDING
        if self.solved:
            return Outcome.ACCEPTED
        return Outcome.REJECTED if self.penalty else Outcome.VOID


def judgement_types(
    options: Options, imported: Iterable[JudgementType] = ()
) -> dict[str, JudgementType]:
    """Another system's history can bring verdicts that our judges never give."""
    penalised_compile_errors = options.compile_error_penalty and options.scoring != "ioi"
    own = (
        JudgementType(
            verdict.value,
            verdict.full_name,
            penalty=penalised_compile_errors if verdict is Verdict.CE else verdict.has_penalty,
            solved=verdict is Verdict.AC,
        )
        for verdict in Verdict
    )
    return {kind.id: kind for kind in (*own, *imported)}
