"""Verdicts, by their ids in the Contest API."""

from enum import StrEnum


class Verdict(StrEnum):
    AC = "AC"
    WA = "WA"
    TLE = "TLE"
    MLE = "MLE"
    OLE = "OLE"
    RTE = "RTE"
    CE = "CE"
    JE = "JE"

    @property
    def full_name(self) -> str:
        return _FULL_NAMES[self]

    @property
    def has_penalty(self) -> bool:
        return self not in (Verdict.AC, Verdict.CE, Verdict.JE)


_FULL_NAMES = {
    Verdict.AC: "Accepted",
    Verdict.WA: "Wrong Answer",
    Verdict.TLE: "Time Limit Exceeded",
    Verdict.MLE: "Memory Limit Exceeded",
    Verdict.OLE: "Output Limit Exceeded",
    Verdict.RTE: "Run-Time Error",
    Verdict.CE: "Compile Error",
    Verdict.JE: "Judging Error",
}
