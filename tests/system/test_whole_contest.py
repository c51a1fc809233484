"""A contest from an empty server to the archive, in browsers, with a real judgehost."""

import re
import zipfile

import pytest
from playwright.sync_api import expect

from tests.packages import RIGHT_C, WRONG_C, write_problem, zip_folder
from tests.system.processes import Installation


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def go(page, name):
    page.get_by_role("link", name=name, exact=True).first.click()


@pytest.mark.full
def test_a_contest_with_a_broken_test_from_an_empty_server_to_the_archive(
    installation, open_page, tmp_path
):
    def logged_in(username, password):
        page = open_page(installation, address="/login")
        page.on("dialog", lambda it: it.accept())
        page.get_by_label("Username").fill(username)
        page.get_by_label("Password").fill(password)
        press(page, "Log in")
        expect(page.get_by_role("button", name="Log out")).to_be_visible()
        return page

    def submit(team, source, verdict):
        team.get_by_label("Language", exact=True).select_option("c")
        team.get_by_label("Code", exact=True).fill(source)
        press(team, "Submit")
        expect(team.locator("#outcome")).to_contain_text(verdict)

    installation.serve()
    admin = logged_in(
        "chief", installation.run("accounts", "add", "chief", "--role", "admin").strip()
    )

    go(admin, "New contest")
    admin.get_by_role("textbox", name="Name", exact=True).fill("Cup")
    press(admin, "Create the contest")
    broken = write_problem(tmp_path / "sum", {"data/secret/1.ans": "50506\n"})
    admin.locator("#packages").set_input_files(zip_folder(broken, tmp_path / "sum.zip"))
    expect(admin.get_by_role("link", name="A: Addition")).to_be_visible()

    (sheet := tmp_path / "teams.csv").write_text(
        "Team,Username,Password\n=Early,early,early-secret\nLate,late,late-secret\n"
    )
    admin.goto("/contests/cup/jury/teams/import")
    admin.get_by_label("One file or several").set_input_files(sheet)
    press(admin, "Preview")
    press(admin, "Apply")
    expect(admin.get_by_role("link", name="=Early")).to_be_visible()

    admin.get_by_role("link", name="Judging").first.click()
    admin.get_by_label("Name of a new judgehost").fill("judge-1")
    press(admin, "Add")
    token = admin.locator("main code").first.inner_text().split()[-1]
    arguments = ("run", "--server", installation.url, "--slots", 1)
    installation.start("judgehost", *arguments, environment={"JUDGEHOST_TOKEN": token})
    go(admin, "Settings")
    press(admin, "Start now")
    go(admin, "Dashboard")

    early, late = logged_in("early", "early-secret"), logged_in("late", "late-secret")
    for team, source in ((early, RIGHT_C), (late, WRONG_C)):
        team.goto("/contests/cup/problems/sum/")
        submit(team, source, "Wrong Answer")
    expect(admin.locator(".submissions .verdict")).to_have_text(["Wrong Answer"] * 2)
    admin.locator(".submissions").get_by_role("link", name="1", exact=True).click()
    expect(admin.locator(".difference mark")).to_have_text(["50505", "50506"])

    go(admin, "edit")
    admin.get_by_label("Answer", exact=True).fill("50505\n")
    press(admin, "Save the test")
    admin.get_by_role("link", name="Rejudge problem A").click()
    press(admin, "Start the preview")
    expect(admin.get_by_text("1 of 2 would change")).to_be_visible()
    expect(admin.locator(".moves")).to_contain_text("=Early")
    assert set(installation.verdicts(2, "cup").values()) == {"WA"}
    press(admin, "Apply")
    expect(early.locator("#outcome")).to_contain_text("Accepted")

    go(admin, "Settings")
    press(admin, "Freeze now")
    expect(admin.get_by_role("button", name="Freeze now")).to_be_hidden()
    go(admin, "Review")
    admin.get_by_role("button", name="Hold").first.click()
    expect(admin.get_by_text("New verdicts are held.")).to_be_visible()
    submit(late, RIGHT_C, "Submission 3")
    press(admin, "Claim the oldest")
    expect(late.locator("#outcome")).not_to_contain_text("Accepted")
    press(admin, "Verify")
    expect(late.locator("#outcome")).to_contain_text("Accepted")
    public = open_page(installation, address="/contests/cup/scoreboard")
    expect(public.locator(".ranking .cell.pending")).to_have_count(1)

    go(admin, "Settings")
    press(admin, "End now")
    go(admin, "Results")
    press(admin, "Finalize")
    press(admin, "Thaw the public scoreboard")
    expect(public.locator(".ranking .cell:is(.first, .solved)")).to_have_count(2)
    press(admin, "Export the contest")
    expect(link := admin.get_by_role("link", name="Download cup.zip")).to_be_visible()
    with admin.expect_download() as download:
        link.click()
    download.value.save_as(exported := tmp_path / "cup.zip")
    go(admin, "Archive")
    press(admin, "Open for practice")
    expect(admin.get_by_role("button", name="Save the tags")).to_be_visible()
    public.goto("/archive")
    expect(public.get_by_role("link", name="Addition")).to_be_visible()
    go(admin, "Audit log")
    expect(admin.locator("main table")).to_contain_text(
        re.compile("Thawed.*Applied rejudging 1", re.S)
    )

    (tmp_path / "other").mkdir()
    with Installation(tmp_path / "other") as other:
        other.run("import", exported)
        other.run("export", "cup", again := tmp_path / "again.zip")
    contents = [
        {name: archive.read(name) for name in archive.namelist()}
        for archive in map(zipfile.ZipFile, (exported, again))
    ]
    assert contents[0] == contents[1]
