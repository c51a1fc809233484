"""From a registration sheet to a team that has logged in, with tasks in their own processes."""

import re

import pypdfium2
import pytest
from playwright.sync_api import expect

from tests.packages import write_contest


@pytest.mark.full
def test_a_sheet_becomes_slips_that_log_teams_in(installation, open_page, tmp_path):
    installation.run("import", write_contest(tmp_path / "c"))
    installation.serve()
    (sheet := tmp_path / "teams.csv").write_text("Team name;University;Seat\nOff by One;North;A1\n")
    admin = open_page(installation, "admin", "/contests/c/jury/teams/import")
    admin.get_by_label("One file or several").set_input_files(sheet)
    admin.get_by_role("button", name="Preview").click()
    expect(admin.get_by_text("1 new organisation, 1 new team")).to_be_visible()
    admin.get_by_role("button", name="Apply").click()
    expect(admin.get_by_role("link", name="Off by One")).to_be_visible()
    admin.get_by_role("link", name="Make passwords").click()
    admin.get_by_role("button", name="Make slips to print").click()
    expect(link := admin.get_by_role("link", name="Download")).to_be_visible()
    with admin.expect_download() as download:
        link.click()
    text = pypdfium2.PdfDocument(download.value.path())[0].get_textpage().get_text_range()

    team = open_page(installation, address="/login")
    team.get_by_label("Username").fill("team4")
    team.get_by_label("Password").fill(re.search(r"\w{4}-\w{4}-\w{4}", text)[0])
    team.get_by_role("button", name="Log in").click()
    expect(team.get_by_role("banner")).to_contain_text("Off by One")
