"""Clarifications, balloons, printing and backups, through the real programs."""

import json
import shlex

import pytest
from playwright.sync_api import expect

from tests.domserver.desk import hall
from tests.packages import RIGHT_C, write_contest
from tests.system.processes import Installation, wait_for


@pytest.mark.full
def test_a_hall_asks_gets_balloons_and_prints_and_moves_to_postgresql(
    installation, open_page, postgres, tmp_path
):
    def listed(noun, *more, on=installation):
        return json.loads(on.run(noun, "list", "c", "--json", *more))

    paper = tmp_path / "paper.pdf"
    installation.environment["DOMSERVER_PRINT_COMMAND"] = shlex.join(["tee", str(paper)])
    installation.environment["JUDGEHOST_LANGUAGES"] = "c"
    installation.run("import", write_contest(tmp_path / "c", hall(), printing=True))
    installation.serve()
    installation.add_judgehost()
    installation.submit("a", "a.c", RIGHT_C)

    jury = open_page(installation, "jury", "/contests/c/clarifications")
    jury.get_by_label("Message").fill("Half a sentence")
    team = open_page(installation, "team1", "/contests/c/clarifications")
    team.get_by_label("Question").fill("May n be zero?")
    team.get_by_role("button", name="Send").click()
    expect(jury.locator("#open")).to_contain_text("May n be zero?")
    expect(jury.get_by_label("Message")).to_have_value("Half a sentence")
    jury.get_by_role("button", name="No.", exact=True).click()
    expect(team.locator("#messages")).to_contain_text("No.")
    installation.run("clarifications", "announce", "c", "Lunch is here.")
    expect(team.locator("#messages")).to_contain_text("Lunch is here.")

    team.goto("/contests/c/print")
    team.get_by_label("Or paste code").fill(RIGHT_C)
    team.get_by_role("button", name="Print").click()
    runner = open_page(installation, "runner", "/contests/c/balloons")
    runner.get_by_role("button", name="Take").click()
    runner.get_by_role("button", name="Done").click()
    expect(runner.get_by_role("button", name="Undo")).to_be_visible()
    wait_for(lambda: listed("printouts") == [])
    assert paper.read_bytes().startswith(b"%PDF")

    assert "1 contest, 1 submission" in installation.run("backup", tmp_path)
    (tmp_path / "other").mkdir()
    with Installation(tmp_path / "other", postgres.new_database()) as other:
        other.run("restore", *tmp_path.glob("juryroom-*.zip"))
        texts = [it["text"] for it in listed("clarifications", on=other)]
    assert texts == ["May n be zero?", "No.", "Lunch is here."]
