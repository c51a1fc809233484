import json

from playwright.sync_api import expect

from tests.packages import RIGHT_C, WRONG_C, write_contest


def test_a_real_judgehost_verifies_derives_the_limit_and_runs_a_trial(installation, open_page):
    files = {
        "problems/a/.timelimit": None,
        "problems/a/submissions/accepted/right.c": RIGHT_C,
        "problems/b/submissions/accepted/misfiled.c": WRONG_C,
    }
    installation.run("import", write_contest(installation.folder / "c", files))
    installation.serve()
    installation.submit("a", "a.c", RIGHT_C)
    admin = open_page(installation, "admin", "/contests/c/jury/prepare")
    badges = admin.locator("#problems .badge")
    expect(badges).to_have_text(["Being verified"] * 2)
    installation.add_judgehost()
    expect(badges).to_contain_text(["Sound", "Has faults"])
    assert installation.verdicts(1) == {"1": "AC"}
    admin.get_by_role("link", name="A: Addition").click()
    expect(admin.get_by_text("time limit 1 s, derived")).to_be_visible()
    expect(admin.locator(".run-times circle").first).to_be_visible()

    installation.run("problems", "set", "c", "a", "--time-limit", "4")
    expect(admin.get_by_text("time limit 4 s")).to_be_visible()
    assert json.loads(installation.run("languages", "trial", "c", "c", "host", "--json")) == []
    assert "No judgehost gone" in installation.run("languages", "use", "c", "c", "gone", status=1)
    [c] = [
        it
        for it in json.loads(installation.run("languages", "list", "c", "--json"))
        if it["id"] == "c"
    ]
    assert c["hosts"] == [f"host: {c['version']}"]
