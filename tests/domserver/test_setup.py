import json
import re

import pytest
from sqlalchemy import func, select

from domserver.actions import timing
from domserver.actions.clarifications import Message, ask
from domserver.clock import HOUR, MINUTE
from domserver.errors import RefusedError
from domserver.formats.times import parse_instant, to_datetime
from domserver.storage.base import Base, db
from tests.domserver.setting_up import audited, command, contest_of, file, problem_zip, send
from tests.domserver.site import START, instant
from tests.packages import zip_folder

SETTINGS = "/contests/c/jury/settings"


def as_shown(browser):
    """The form with the names and times, as a browser without scripts would send it."""
    form = browser.get(SETTINGS).text.partition(f'action="{SETTINGS}"')[2].partition("</form")[0]
    fields = dict(re.findall(r'name="(\w+)"[^>]*? value="(.*?)"', form))
    del fields["csrf_token"]
    return fields


def test_a_contest_is_created_in_the_admins_zone_and_gets_problems_and_languages(site):
    admin = site.browser("admin")
    form = {"name": "Höst Cup", "duration": "2:30", "freeze": "0:30:00", "scoring": "points"}
    form |= {"start": "2031-07-01T10:00", "time_zone": "Europe/Stockholm"}
    assert "No problems yet" in send(admin, "/new-contest", **form)
    made = contest_of(site, "host-cup")
    assert made.schedule.start == parse_instant("2031-07-01T08:00:00Z")
    assert (made.schedule.duration, made.options.scoring) == (150 * MINUTE, "points")
    refused = send(admin, "/new-contest", 409, **form)
    assert "with the id host-cup already" in refused
    assert 'value="2031-07-01T10:00"' in refused
    assert "Europe/Berlin" in send(admin, "/new-contest", 400, **form | {"time_zone": "Mars"})
    twofold = form | {"id": "x", "start": "2031-10-26T02:30"}
    assert "the clocks change" in send(admin, "/new-contest", 400, **twofold)

    send(admin, "/contests/host-cup/jury/settings/languages", languages=["c", "java"])
    send(admin, "/contests/host-cup/jury/settings/options", feedback="test_number", private="true")
    assert [it["id"] for it in site.api("languages", "jury", "host-cup").json] == ["c", "java"]
    assert contest_of(site, "host-cup").options.feedback == "test_number"
    assert site.api("state", contest="host-cup").status_code == 404
    assert "Created the contest host-cup" in audited(site)


def test_a_language_with_submissions_stays(one_site):
    one_site.submit("team1")
    admin = one_site.browser("admin")
    assert "C has submissions" in send(admin, f"{SETTINGS}/languages", 409, languages=["java"])
    assert "at least one" in send(admin, f"{SETTINGS}/languages", 400)


def test_a_copy_has_the_problems_teams_and_options_but_no_start_or_submissions(site):
    site.submit("team1", verdict="AC")
    site.adjust("options", penalty_time="7")
    site.adjust("void", problem="b", voided="true")
    admin = site.browser("admin")
    send(admin, "/new-contest", name="Again", copy="c", with_problems="on", with_teams="on")
    assert site.api("problems", "team1", "again").json == []
    send(admin, "/contests/again/jury/settings/start")
    site.submit("team2", "b", "WA", contest="again")
    site.submit("team2", "b", "AC", contest="again")
    scores = {team: row["score"]["total_time"] for team, row in site.rows(contest="again").items()}
    assert scores == {"2": 7, "1": 0, "3": 0}
    send(admin, "/contests/again/jury/prepare/problems/a/test/remove", test="secret/1")
    assert site.api("problems/a").json["test_data_count"] == 2


def test_deleting_asks_first_and_leaves_nothing_that_a_new_contest_could_inherit(site):
    site.submit("team1", verdict="AC")
    site.call(ask, contest_of(site).key, Message(text="Why?", from_team="1", problem="a"))
    site.api("event-feed?stream=false", "admin")
    site.adjust("rejudge")
    site.submit("team2")
    task = site.host.claim()
    assert len(site.rows()) == 3
    admin = site.browser("admin")
    assert "type its id" in send(admin, f"{SETTINGS}/delete", 400, with_submissions="on")
    assert "destroy 2 submissions" in send(admin, f"{SETTINGS}/delete", 400, confirmation="c")
    assert len(site.api("submissions", "jury").json) == 2

    send(admin, f"{SETTINGS}/delete", confirmation="c", with_submissions="on")
    assert site.api("state", "admin").status_code == 404
    assert site.host.report(task, "AC") != 204
    left = site.call(
        lambda: {
            table.name
            for table in Base.metadata.sorted_tables
            if {"contest_id", "submission_id", "judgement_id"} & set(table.columns.keys())
            and db.session.scalar(select(func.count()).select_from(table))
        }
    )
    assert left == {"events", "audit_entries"}
    assert "Deleted the contest c, with 2 submissions" in audited(site)
    site.load()
    assert not any(row["score"]["num_solved"] for row in site.rows().values())
    assert site.submit("team1", verdict="WA") == "1"


def test_start_delay_extend_and_freeze(site):
    admin = site.browser("admin")
    site.go_to(-10)
    send(admin, f"{SETTINGS}/delay", delay="15")
    assert contest_of(site).schedule.start == START + 15 * MINUTE
    assert "keeps the times" in site.load(site.folder / "c").notes[0]
    site.go_to(5)
    assert site.api("problems").json == []
    send(admin, f"{SETTINGS}/start")
    send(admin, f"{SETTINGS}/start", 409)
    site.submit("team1", verdict="AC", at=20)
    site.go_to(65)
    send(admin, f"{SETTINGS}/freeze")
    site.submit("team2", verdict="AC")
    send(admin, f"{SETTINGS}/extend", extension="30")
    assert contest_of(site).schedule.end == START + 335 * MINUTE
    assert site.verdicts() == {"1": "AC"}
    assert audited(site)[-1] == "Set the duration to 5:30:00"


@pytest.mark.parametrize(("minute", "shown"), [(100, {"1", "2"}), (250, {"1"})])
def test_ending_early_keeps_every_submission_and_a_freeze_that_has_begun(one_site, minute, shown):
    one_site.submit("team1", verdict="AC", at=90)
    one_site.submit("team2", verdict="AC", at=minute)
    send(one_site.browser("admin"), f"{SETTINGS}/end")
    one_site.now += 1
    one_site.submit("team3", verdict="AC")
    assert contest_of(one_site).state.ended == one_site.now
    assert set(one_site.verdicts("jury")) == {"1", "2"}
    assert set(one_site.verdicts()) == shown
    assert "not running" in command(one_site, "contests", "end", "c", "--yes", status=1)


@pytest.mark.parametrize(
    "change", [{"freeze": ""}, {"freeze": "0:10:00"}, {"duration": "9:00:00"}, {"start": ""}]
)
def test_no_new_time_shows_a_frozen_result(one_site, change):
    one_site.submit("team1", verdict="AC", at=245)
    one_site.go_to(250)
    admin = one_site.browser("admin")
    before = as_shown(admin)
    send(admin, SETTINGS, force="", **before | change)
    assert one_site.verdicts() == {}
    # Nor does a start that is called off and set again.
    later = as_shown(admin)
    send(admin, SETTINGS, force="", **later | {"start": before["start"], "freeze": "0:01:00"})
    assert one_site.verdicts() == {}
    assert one_site.verdicts("jury") == {"1": "AC"}


@pytest.mark.parametrize(
    ("form", "fields"),
    [("", {"duration": "1:00:00"}), ("", {"start": ""}), ("/delay", {"delay": "100"})],
)
def test_no_submission_stops_counting_unless_that_is_confirmed(one_site, form, fields):
    one_site.submit("team1", verdict="AC", at=90)
    admin = one_site.browser("admin")
    asked = send(admin, SETTINGS + form, 409, **as_shown(admin) | fields)
    assert "1 submission would no longer count" in asked
    assert one_site.verdicts() == {"1": "AC"}
    again = dict(re.findall(r'type="hidden" name="(\w+)" value="(.*?)"', asked))
    send(admin, SETTINGS + form, force="", **again)
    assert one_site.verdicts() == {}


def test_an_import_too_asks_before_submissions_stop_counting(one_site):
    one_site.submit("team1", verdict="AC", at=90)
    package = one_site.package(duration="1:00:00")
    assert "no longer count" in command(one_site, "import", package, status=1, answer="n\n")
    assert one_site.verdicts() == {"1": "AC"}
    command(one_site, "import", package, answer="y\n")
    assert one_site.verdicts() == {}


def test_a_page_that_has_long_been_open_undoes_nothing(one_site):
    admin = one_site.browser("admin")
    stale = as_shown(admin)
    send(admin, f"{SETTINGS}/extend", extension="10")
    send(admin, SETTINGS, **stale | {"name": "Renamed"})
    contest = contest_of(one_site)
    assert (contest.name, contest.schedule.duration) == ("Renamed", 310 * MINUTE)


def test_a_slip_neither_shows_the_problems_nor_thaws(one_site):
    admin = one_site.browser("admin")
    one_site.go_to(-60)
    past = as_shown(admin) | {"start": instant(-90)[:19]}
    assert "problems would show" in send(admin, SETTINGS, 409, **past)
    assert "longer than the" in send(admin, SETTINGS, 400, **as_shown(admin) | {"freeze": "6:00"})
    one_site.go_to(310)
    for minute, status in ((290, 403), (305, 409), (330, 200)):
        send(admin, SETTINGS, status, **as_shown(admin) | {"thaw": instant(minute)[:19]})
    send(admin, f"{SETTINGS}/extend", 409, extension="60")
    send(admin, f"{SETTINGS}/extend", extension="60", force="")
    assert contest_of(one_site).schedule.thaw == START + 390 * MINUTE


def test_the_contest_apis_start_and_thaw(one_site):
    def refusal(action, *arguments):
        with pytest.raises(RefusedError) as raised:
            one_site.call(action, 1, *arguments)
        return raised.value.status

    one_site.go_to(-5)
    assert refusal(timing.set_start, START, MINUTE) == 400
    assert refusal(timing.set_start, one_site.now + 29_000, None) == 403
    one_site.call(timing.set_start, 1, None, 5 * MINUTE)
    assert contest_of(one_site).countdown_pause == 5 * MINUTE
    one_site.call(timing.set_start, 1, START, None)
    assert contest_of(one_site).countdown_pause is None
    one_site.go_to(400)
    assert refusal(timing.set_start, START + 9 * HOUR, None) == 403
    assert refusal(timing.set_thaw, START + HOUR) == 403
    assert one_site.call(timing.set_thaw, 1, START + 6 * HOUR) == one_site.now
    assert refusal(timing.set_thaw, START + 9 * HOUR) == 403


def test_a_whole_package_is_imported_in_the_browser(one_site, tmp_path):
    admin = one_site.browser("admin")

    def upload(files):
        packed = zip_folder(one_site.package("d", files), tmp_path / "d.zip").read_bytes()
        return send(admin, "/new-contest/import", package=file("d (1).zip", packed))

    assert "teams.json: line 1" in upload({"teams.json": "[,"})
    assert "Imported d: 2 problems, 3 teams" in upload({})
    assert "is not an event" in send(admin, "/new-contest/import", package=file("a.txt", "Hi\n"))
    assert "Choose a file" in send(admin, "/new-contest/import", 400)


def test_the_problem_set_is_secret_until_the_start(one_site):
    one_site.go_to(-1)
    admin, form = one_site.browser("admin"), "/contests/c/jury/prepare/problemset"
    assert "ends in .pdf" in send(admin, form, document=file("all.docx", "PK"))
    send(admin, form, document=file("All.PDF", "%PDF all"))
    assert one_site.browser("team1").get("/contests/c/all-problems").status_code == 404
    one_site.go_to(0)
    assert one_site.browser().get("/contests/c/all-problems").text == "%PDF all"
    send(admin, form, remove="")
    assert admin.get("/contests/c/all-problems").status_code == 404


def test_commands_take_a_contest_from_nothing_to_its_deletion(one_site, tmp_path):
    def run(line, **options):
        return command(one_site, *line.format(tmp=tmp_path).split(), **options)

    (tmp_path / "sum.zip").write_bytes(problem_zip("")[0].getvalue())
    (tmp_path / "x.md").write_text("7 8\n")
    run("contests create n New --start 2031-01-01T10:00Z --duration 3:00:00 --freeze 0:30:00")
    run("contests languages n c cpp")
    assert run("problems upload n {tmp}/sum.zip") == "Added sum.\n"
    run("problems upload n {tmp}/sum.zip --id other")
    run("problems order n other --relabel")
    run("problems describe n sum --name Sum --rgb 0f0")
    run("problems statement n sum {tmp}/x.md")
    run("tests add n sum 2 {tmp}/x.md {tmp}/x.md")
    run("tests replace n sum sample/1 --answer {tmp}/x.md")
    run("tests remove n sum secret/1")
    changes = {it["name"]: it["change"] for it in json.loads(run("tests list n sum --json"))}
    assert changes == {"sample/1": "replaced", "secret/2": "added", "secret/1": "removed"}
    assert run("tests show n sum sample/1 --answer") == "7 8\n"
    run("problems download n sum {tmp}/back.zip")
    assert (tmp_path / "back.zip").read_bytes() == (tmp_path / "sum.zip").read_bytes()
    run("contests delay n 0:10:00")
    run("contests copy n m More --no-teams")
    run("problems remove m other --yes")
    run("contests set n --name Newer --freeze none")
    for line in ("start n --yes", "extend n 1:00:00", "freeze n"):
        run(f"contests {line}")
    listed = {it["id"]: it for it in json.loads(run("contests list --json"))}
    assert (listed["n"]["name"], listed["n"]["duration"]) == ("Newer", "4:00:00")
    assert (listed["n"]["phase"], listed["m"]["phase"]) == ("frozen", "waiting")
    problems = one_site.api("problems", contest="n").json
    assert [(it["label"], it["name"]) for it in problems] == [("A", "Addition"), ("B", "Sum")]

    one_site.submit("team1")
    run("contests delete m", status=1, answer="n\n")
    assert "--with-submissions" in run("contests delete c --yes", status=1)
    run("contests delete c --yes --with-submissions")
    assert [it["id"] for it in json.loads(run("contests list --json"))] == ["m", "n"]


def test_an_outage_without_a_zone_is_in_this_machines_like_a_start(one_site):
    outage = (START + 10 * MINUTE, START + 20 * MINUTE)
    one_site.go_to(30)
    written = [to_datetime(it).astimezone().strftime("%Y-%m-%d %H:%M:%S.%f") for it in outage]
    command(one_site, "contests", "outage", "c", *written)
    assert contest_of(one_site).schedule.outages == (outage,)
