"""Whether the judgehosts run at the same speed, by their calibration times."""

from collections.abc import Mapping
from statistics import median

from judgehost.contract.messages import Heartbeat

TOLERANCE = 0.10


def speed_concerns(hosts: Mapping[str, Heartbeat]) -> dict[str, str]:
    """Messages, by their cause."""
    timed = {name: host.calibration for name, host in hosts.items() if host.calibration}
    concerns = {}
    for name, own in timed.items():
        fleet = [other.recent_s for other in timed.values() if other.program == own.program]
        # Of two hosts that differ, either may be the odd one, so each is held against the other.
        usual = median(fleet) if len(fleet) != 2 else sum(fleet) - own.recent_s
        for cause, reference, than in (
            ("drift", own.first_s, "when it started"),
            ("fleet", usual, "the other judgehosts"),
        ):
            if abs(change := own.recent_s / reference - 1) > TOLERANCE:
                concerns[f"{cause}/{name}"] = (
                    f"{name} takes {abs(change):.0%} {'more' if change > 0 else 'less'} time than "
                    f"{than}. Run `judgehost check` on it."
                )
    return concerns
