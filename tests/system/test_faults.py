"""Nothing is lost when things break."""

import json
import re
import shutil
from pathlib import Path

import httpx
import pytest

from judgehost.contract.languages import SITE_VARIABLE
from tests.packages import RIGHT_C, password_of, write_contest
from tests.system.faults import ROUND, run_contest
from tests.system.processes import wait_for

pytestmark = pytest.mark.full

JURY = ("jury", password_of("jury"))


def test_every_acknowledged_submission_gets_one_right_verdict_whatever_breaks(tmp_path):
    outcome = run_contest(tmp_path, seed=1, count=len(ROUND))
    assert len(outcome.acknowledged) >= 10
    assert outcome.wrongs() == []


@pytest.fixture
def site(installation):
    installation.run("import", write_contest(installation.folder / "c"))
    installation.serve()
    installation.environment["JUDGEHOST_LANGUAGES"] = "c"
    return installation


def hosts(site):
    return {it["name"]: it for it in json.loads(site.run("judgehosts", "list", "--json"))}


def alerts(site):
    with httpx.Client(base_url=site.url, trust_env=False, follow_redirects=True) as jury:
        token = re.search(r'name="csrf_token" value="(.*?)"', jury.get("/login").text)[1]
        login = {"username": "jury", "password": password_of("jury"), "csrf_token": token}
        jury.post("/login", data=login)
        return jury.get("/jury").text


def test_report_10_a_killed_hosts_work_is_finished_by_another(site):
    killed = site.add_judgehost("killed")
    slow = "#include <unistd.h>\n" + RIGHT_C.replace("printf", "sleep(2);printf")
    number = site.submit("a", "a.c", slow)
    wait_for(
        lambda: 'jobs_running{lane="contest"} 1' in site.http.get("/api/metrics", auth=JURY).text
    )
    killed.kill()
    site.add_judgehost("other")
    assert site.verdicts(1) == {number: "AC"}


def test_report_12_a_host_with_a_broken_compiler_withdraws_and_another_judges(site, monkeypatch):
    broken = site.folder / "languages.yaml"
    broken.write_text("- {id: c, compile: [gcc, --no-such-option, '{sources}']}\n")
    with monkeypatch.context() as patch:
        patch.setitem(site.environment, SITE_VARIABLE, str(broken))
        site.add_judgehost("broken")
    number = site.submit("a", "a.c", RIGHT_C)
    wait_for(lambda: hosts(site)["broken"]["withdrawn"])
    assert "broken has stopped judging c: C fails its known-good program" in alerts(site)
    site.add_judgehost("sound")
    assert site.verdicts(1) == {number: "AC"}


def test_report_17_a_host_with_a_full_disk_withdraws_until_it_has_room(site):
    (volume := site.folder / "small").mkdir()
    environment = {
        "JUDGEHOST_TOKEN": site.run("judgehosts", "add", "full").strip(),
        "JUDGEHOST_DIR": str(volume),
    }
    # The volume exists only for this judgehost, and goes with it.
    script = 'mount -t tmpfs -o size=32m small "$JUDGEHOST_DIR" && exec "$@"'
    command = (site.programs / "judgehost", "run", "--server", site.url, "--slots", 1)
    unshare = shutil.which("unshare")
    host = site.start(
        unshare, "--mount", "sh", "-c", script, "-", *command, environment=environment
    )
    wait_for(lambda: hosts(site)["full"]["languages"])
    filler = Path(f"/proc/{host.pid}/root{volume}/filler")
    with pytest.raises(OSError, match="No space left"):
        filler.write_bytes(bytes(33 << 20))

    number = site.submit("a", "a.c", RIGHT_C)
    wait_for(lambda: hosts(site)["full"]["withdrawn"])
    assert re.search("full has stopped judging c: .*No space left", alerts(site))
    site.add_judgehost("sound")
    assert site.verdicts(1) == {number: "AC"}
    filler.unlink()
    wait_for(lambda: "c" in hosts(site)["full"]["languages"])
