import yaml
from playwright.sync_api import expect

from domserver import clock
from domserver.formats.times import format_span, parse_instant
from tests.packages import RIGHT_C, WRONG_C, write_contest


def submit(page, source):
    file = {"name": "solution.c", "mimeType": "text/plain", "buffer": source.encode()}
    page.get_by_label("Choose files").set_input_files(file)
    before = page.url
    page.get_by_role("button", name="Submit").click()
    expect(page).not_to_have_url(before)


def stay(page):
    """Marks the document, so that a reload would show."""
    expect(page.locator("body[data-connected]")).to_be_attached()
    page.evaluate("window.stayed = true")
    return page


def freeze_from_now(installation, package):
    contest = yaml.safe_load((package / "contest.yaml").read_text())
    end = parse_instant(contest["start_time"]) + 5 * clock.HOUR
    contest["scoreboard_freeze_duration"] = format_span(end - clock.now())
    (package / "contest.yaml").write_text(yaml.safe_dump(contest))
    installation.run("import", package)


def test_verdicts_arrive_and_the_scoreboard_moves_until_it_freezes(installation, open_page):
    package = write_contest(installation.folder / "c")
    installation.run("import", package)
    installation.serve()
    board = stay(open_page(installation))
    jury = stay(open_page(installation, "jury"))
    team = open_page(installation, "team3")
    leader = board.locator(".ranking tr").first
    expect(leader).to_contain_text("Team 1")

    team.get_by_role("link", name="A: Addition").click()
    expect(team.locator(".statement")).to_contain_text("Print the sum")
    submit(team, WRONG_C)
    submit(team, RIGHT_C)
    expect(stay(team).locator(".verdict")).to_have_text(["Pending", "Pending"])
    expect(board.locator(".ranking .pending")).to_contain_text("0+2 tries")

    installation.add_judgehost()
    expect(team.locator("#notices")).to_contain_text("Problem A, submission 1: Wrong Answer")
    expect(team.locator(".headline")).to_have_text("Accepted")
    for page in (team, jury):
        expect(page.locator(".verdict")).to_have_text(["Accepted", "Wrong Answer"])
    expect(leader).to_contain_text("Team 3")
    expect(leader.locator(".first")).to_contain_text("2 tries")
    assert all(page.evaluate("window.stayed") for page in (team, jury, board))

    freeze_from_now(installation, package)
    expect(board.get_by_text("The scoreboard is frozen")).to_be_visible()
    team.goto("/contests/c/problems/b/")
    submit(team, WRONG_C)
    submit(team, RIGHT_C)
    expect(team.locator(".verdict")).to_have_text(["Accepted", "Wrong Answer"])
    assert board.evaluate("window.stayed")
    for _ in ("as pushed", "as reloaded"):
        expect(leader.locator(".pending")).to_contain_text("0+2 tries")
        expect(leader.locator(".lead-total")).to_have_text("1")
        board.reload()

    jury.get_by_role("link", name="3", exact=True).click()
    expect(jury.locator(".source")).to_contain_text("a-b")
    expect(jury.locator(".tests tbody tr").first).to_contain_text("sample/1")
    expect(jury.get_by_text("1 of 2 run")).to_be_visible()
    jury.get_by_role("link", name="Jury scoreboard").click()
    expect(jury.locator(".ranking .lead-total").first).to_have_text("2")


def test_a_page_catches_up_after_the_server_was_away(installation, open_page):
    package = write_contest(installation.folder / "c", started_ago=-clock.HOUR)
    installation.run("import", package)
    server = installation.serve()
    team = stay(open_page(installation, "team1"))
    expect(team.get_by_text("The problems appear here when the contest starts")).to_be_visible()
    server.terminate()
    assert server.wait(30) == 0
    expect(team.get_by_text("Reconnecting")).to_be_visible()
    installation.run("import", write_contest(package))
    installation.serve()
    expect(team.get_by_role("link", name="A: Addition")).to_be_visible()
    assert team.evaluate("window.stayed")


def test_the_countdown_follows_the_servers_clock_and_not_the_browsers(installation, open_page):
    installation.run("import", write_contest(installation.folder / "c"))
    installation.serve()
    page = open_page(installation)
    page.clock.set_system_time("2001-01-01T00:00:00Z")
    page.goto("/contests/c/problems")
    countdown = page.locator("[data-countdown]")
    expect(countdown).not_to_have_text(countdown.inner_text())
    assert countdown.inner_text().startswith("3:5")
