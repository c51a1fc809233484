"""Nothing is lost when things break."""

import pytest

from tests.system.faults import ROUND, run_contest

pytestmark = pytest.mark.full


def test_every_acknowledged_submission_gets_one_right_verdict_whatever_breaks(tmp_path):
    outcome = run_contest(tmp_path, seed=1, count=len(ROUND))
    assert len(outcome.acknowledged) >= 10
    assert outcome.wrongs() == []


def start_host(site, name, **environment):
    token = site.run("judgehosts", "add", name).strip()
    environment |= {"JUDGEHOST_TOKEN": token, "JUDGEHOST_LANGUAGES": "c"}
    return site.start(
        "judgehost", "run", "--server", site.url, "--slots", 1, environment=environment
    )


def judging_page(site):
    return site.run("judgehosts", "list")
