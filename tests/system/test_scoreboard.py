import json

import pytest
from playwright.sync_api import expect

from domserver import clock
from domserver.formats.times import format_instant
from tests.packages import write_contest

TEAMS = 40
RECORD_ANIMATIONS = """
window.slid = new Set();
const animate = Element.prototype.animate;
Element.prototype.animate = function (...given) {
  slid.add(this.dataset.team);
  return animate.apply(this, given);
};
"""


def load(installation, runs, started_ago=6 * clock.HOUR, **settings):
    """Each run is team, problem, minute, and a verdict or a score."""
    start = clock.now() - started_ago
    submissions, judgements = [], []
    for number, (team, problem, minute, result) in enumerate(runs, 1):
        time = format_instant(start + minute * clock.MINUTE)
        made = {"team_id": team, "problem_id": problem, "language_id": "c", "time": time}
        judged = {"judgement_type_id": result}
        if isinstance(result, int):
            judged = {"judgement_type_id": "WA", "score": result}
        submissions.append({"id": number, **made})
        judgements.append({"id": number, "submission_id": number, "start_time": time, **judged})
    files = {"submissions.json": json.dumps(submissions), "judgements.json": json.dumps(judgements)}
    folder = installation.folder / "c"
    write_contest(folder, files, start_time=format_instant(start), **settings)
    installation.run("import", folder)
    installation.serve()


def stage(page):
    """Rank, team and totals of each line, from the top."""
    return page.evaluate(
        """[...document.querySelectorAll("#stage .line")]
        .sort((a, b) => a.style.getPropertyValue("--place") - b.style.getPropertyValue("--place"))
        .map((line) => [line.firstChild.textContent, line.dataset.team,
            ...[...line.querySelectorAll(".total")].map((total) => total.textContent)].join(" "))"""
    )


@pytest.mark.parametrize(
    ("settings", "results", "frozen", "final"),
    [
        (
            {},
            ["AC", "AC", "WA", "AC", "AC", "WA"],
            ["1 1 1 10", "2 2 1 20", "3 3 0 0"],
            ["1 3 2 540", "2 1 1 10", "3 2 1 20"],
        ),
        (
            {"scoring": "ioi"},
            [50, 40, 5, 30, 45, 10],
            ["1 1 50", "2 2 40", "3 3 0"],
            ["1 3 75", "2 1 50", "2 2 50"],
        ),
    ],
    ids=["icpc", "ioi"],
)
def test_a_ceremony_plays_through_and_publishes_nothing(
    installation, open_page, settings, results, frozen, final
):
    places = [
        (1, "a", 10),
        (2, "a", 20),
        (3, "a", 245),
        (3, "a", 250),
        (3, "b", 270),
        (2, "b", 280),
    ]
    load(
        installation,
        [(*at, it) for at, it in zip(places, results, strict=True)],
        bronze_medals=0,
        **settings,
    )
    public = open_page(installation)
    admin = open_page(installation, "admin", "/contests/c/jury/results")
    admin.get_by_role("button", name="Finalize").click()
    admin.get_by_role("link", name="Open the ceremony").click()
    expect(admin.locator("#introduction")).to_be_visible()
    assert stage(admin) == frozen

    def screen():
        return admin.inner_text("#award") if admin.is_visible("#award") else None, stage(admin)

    screens = [screen()]
    while True:
        place = admin.evaluate("location.href")
        admin.keyboard.press("Space")
        if admin.evaluate("location.href") == place:
            break
        screens.append(screen())
        if len(screens) == 5:
            admin.reload()
            expect(admin.locator(".current")).to_be_visible()
            assert screen() == screens[-1]
    awards = [award for award, _ in screens if award]
    assert [award.split("\n")[0] for award in awards] == ["Team 2", "Team 1", "Team 3"]
    assert "Winner" in awards[-1] and "Gold medal" in awards[-1]
    assert screens[-1] == (None, final)
    for earlier in reversed(screens[:-1]):
        admin.keyboard.press("ArrowLeft")
        assert screen() == earlier
    admin.keyboard.press("a")
    expect(admin.locator("#award")).to_contain_text("Team 2")

    public.reload()
    expect(public.locator(".ranking .pending")).to_have_count(3)
    admin.goto("/contests/c/jury/results")
    admin.on("dialog", lambda dialog: dialog.accept())
    admin.get_by_role("button", name="Thaw the public scoreboard").click()
    expect(public.locator(".ranking tr").first).to_contain_text("Team 3")
    expect(public.locator(".ranking .pending")).to_have_count(0)


def test_rows_slide_the_own_team_stays_in_view_and_the_projector_scrolls(installation, open_page):
    runs = [(team, "a", team, "AC") for team in range(1, TEAMS + 1)] + [(TEAMS, "b", 50, "AC")]
    load(installation, runs, started_ago=clock.HOUR, teams=TEAMS)
    projector = open_page(installation, address="/contests/c/scoreboard?projector")
    phone = {"viewport": {"width": 360, "height": 640}}
    page = open_page(installation, "team30", "/contests/c/scoreboard", **phone)
    expect(page.locator(".own")).to_be_in_viewport(ratio=0.9)
    assert page.evaluate("document.documentElement.scrollWidth") == 360

    page.evaluate(f"() => {{{RECORD_ANIMATIONS}}}")
    admin = open_page(installation, "admin", "/contests/c/jury/adjust")
    admin.on("dialog", lambda dialog: dialog.accept())
    admin.locator("#voided select").select_option("b")
    admin.get_by_role("button", name="Void").click()
    expect(page.locator(".ranking tr").first).to_have_attribute("data-team", "1")
    assert {"1", str(TEAMS)} <= set(page.evaluate("[...slid]"))

    page.get_by_label("Find a team").fill("team 17")
    expect(page.locator(".ranking .team")).to_have_text(["Team 17", "Team 30"])
    projector.wait_for_function("() => scrollY > 20", timeout=60_000)
