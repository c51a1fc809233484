import json
import random

import pytest
from playwright.sync_api import expect

from tests.packages import password_of, write_contest
from tests.similarity_disguises import disguise
from tests.similarity_programs import solution


def plant(installation):
    installation.run("import", write_contest(installation.folder / "c", teams=4))
    installation.serve()
    sources = [
        solution(1),
        solution(2),
        solution(3),
        disguise(solution(2), False, random.Random(0)),
    ]
    for number, source in enumerate(sources, 1):
        installation.submit(
            "a", "a.c", source, auth=(f"team{number}", password_of(f"team{number}"))
        )


def ranked(installation):
    rows = installation.http.get("/api/contests/c/scoreboard").json()["rows"]
    return {it["team_id"] for it in rows}


def test_a_planted_copy_goes_from_flag_to_disqualification_and_back(installation, open_page):
    plant(installation)
    page = open_page(installation, "admin", "/contests/c/scoreboard")
    page.on("dialog", lambda it: it.accept())
    page.get_by_role("link", name="Similarity").click()
    page.get_by_role("button", name="Check for copies").click()
    expect(page.locator(".cluster")).to_have_count(1)
    expect(page.locator(".cluster svg circle")).to_have_count(1)
    page.get_by_role("link", name="Team 2 and Team 4").click()
    expect(page.locator("#evidence")).to_contain_text("Team 4 had not tried the problem")
    page.locator("#a1").click()
    expect(page.locator("#b1.chosen")).to_be_in_viewport()
    expect(page.get_by_role("button", name="Disqualify Team 4")).to_have_count(0)

    page.get_by_label("Note").fill("Only the names differ.")
    page.get_by_role("button", name="Confirm").click()
    page.get_by_role("button", name="Disqualify Team 4").click()
    expect(page.get_by_role("button", name="Reinstate Team 4")).to_be_visible()
    assert ranked(installation) == {"1", "2", "3"}
    with page.expect_download() as download:
        page.get_by_role("link", name="Export").click()
    assert "Team 4 was disqualified for this." in download.value.path().read_text()

    page.get_by_role("button", name="Reinstate Team 4").click()
    page.get_by_label("Note").fill("They shared a textbook.")
    page.get_by_role("button", name="Dismiss").click()
    expect(page.get_by_text("No case is open.")).to_be_visible()
    assert ranked(installation) == {"1", "2", "3", "4"}


@pytest.mark.full
def test_the_commands_do_the_same(installation):
    plant(installation)
    run, folder = installation.run, installation.folder
    (folder / "leak.c").write_bytes(solution(1))
    run("copies", "add-source", "c", "leak.c", "--problem", "a")
    assert json.loads(run("copies", "sources", "c", "--json"))[0]["problem"] == "a"
    assert "2 cases are open" in run("copies", "check", "c")
    run("copies", "remove-source", "c", 1)
    (found,) = json.loads(run("copies", "list", "c", "--json"))
    case = ("c", found["case"])
    assert "must be confirmed" in run("copies", "ignore", *case, 4, status=1)
    run("copies", "decide", *case, "confirm", "--note", "Only the names differ.")
    run("copies", "ignore", *case, 4)
    run("copies", "disqualify", *case, found["second_team"], "--yes")
    assert ranked(installation) == {"1", "2", "3"}
    run("copies", "export", *case, "case.html")
    assert "Submission 4 of Team 4 was ignored" in (folder / "case.html").read_text()
    run("copies", "disqualify", *case, "4", "--undo")
    assert ranked(installation) == {"1", "2", "3", "4"}
