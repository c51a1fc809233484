"""Importing and editing teams, and their passwords."""

import io
import json
import re

import pypdfium2
import pytest
from click.testing import CliRunner
from flask import g
from sqlalchemy import Engine, event, select

from domserver.actions.importing import roster as importing
from domserver.actions.importing.roster import copy_roster
from domserver.actions.roster import add_team
from domserver.actions.scheduling import set_window
from domserver.actions.team_passwords import plan_passwords, store_passwords
from domserver.auth.audience import JURY, Audience
from domserver.cli import main
from domserver.errors import ConflictError
from domserver.progress import silently
from domserver.queries.contests import get_contest
from domserver.queries.roster import count_waiting, roster_documents
from domserver.storage.base import db
from domserver.storage.models.log import AuditEntry
from domserver.tasks.roster import adopt_waiting, receive
from judgehost.contract.faults import PackageError
from tests.domserver.rosters import (
    TEAMS,
    accounts_of,
    cells_of,
    download,
    follow,
    key_of,
    merge,
    roster_of,
    teams_of,
    text_of,
)
from tests.domserver.test_importing import everything_stored
from tests.packages import account

SHEET = """\
Team,University,Country,Category,Seat,Status,Member 1,Member 2,Coach,Username,Password
=1+1,North,NLD,Students,A1,,Ada,Alan,Grace,sum,a long password
清华队,South,CHN,Students; Guests,A2,guest,,,,,
"""
NO_TEAMS = {"teams.json": "[]", "accounts.yaml": ""}


def upload(browser, content, name="teams.csv", **form):
    file = (io.BytesIO(content.encode()), name)
    return follow(browser, browser.post(f"{TEAMS}/import", files=file, **form))


def audit_of(site):
    return site.call(lambda: list(db.session.scalars(select(AuditEntry.text))))


def test_report_24_accounts_go_by_imported_ids_and_a_repeat_changes_nothing(site):
    site.load(site.package("new", NO_TEAMS))
    row = "\t\t5\tTeam\tNew Institute\tNI\tNLD\n"
    teams = {"teams.tsv": f"teams\t1\n2{row}1{row}"}
    accounts = {"accounts.json": json.dumps([account("one", "team", team_id=1)])}
    merge(site, teams, "new")
    merge(site, accounts, "new")
    assert [it.formal_name for it in roster_of(site, "new").organizations] == ["New Institute"]
    assert site.post_submission("one", contest="new").json["team_id"] == "1"
    before = everything_stored(site)
    assert merge(site, teams | accounts, "new") == []
    assert everything_stored(site) == before


def test_a_preview_stores_nothing_and_applying_it_all(site):
    admin = site.browser("admin")
    before = roster_of(site)
    preview = upload(admin, SHEET + "Team 1,,,,B9,,,,,,\n")
    assert "1 changed team, 2 new teams" in text_of(preview)
    assert "seat: none → B9" in text_of(preview) and "a long password" not in preview.text
    assert roster_of(site) == before
    assert "Imported 2 new groups" in text_of(follow(admin, admin.post(preview.request.path)))
    teams = teams_of(site)
    assert (teams["1"].location, teams["4"].name, teams["5"].status) == ("B9", "=1+1", "guest")
    assert [it.role for it in roster_of(site).persons] == ["contestant", "contestant", "coach"]
    assert [len(site.api("persons", user).json) for user in (None, "team1", "jury")] == [0, 0, 3]
    assert set(site.rows()) == set("1234")
    assert site.browser().log_in("sum", "a long password").status_code == 303
    assert "a long password" not in repr(everything_stored(site))
    assert "1 new account" in audit_of(site)[-1]
    assert "would change nothing" in text_of(upload(admin, SHEET))


def test_one_conflict_refuses_all(one_site):
    before = everything_stored(one_site)
    sheet = SHEET + "Thieves,,,,,,,,,team1,\nTeam 2,,,,,,,,,team2,other\n"
    with pytest.raises(PackageError) as raised:
        merge(one_site, {"a.csv": sheet})
    assert "team1: belongs to the team 'Team 1'" in raised.value.faults[0]
    assert "team2: exists with another password" in raised.value.faults[1]
    assert everything_stored(one_site) == before
    assert "team1: belongs to" in text_of(upload(one_site.browser("admin"), sheet))


def test_an_import_sees_what_changed_while_it_was_planned(one_site, monkeypatch):
    apply = importing._merge

    def after_a_rival(*arguments):
        add_team(arguments[0], None, {"name": "Rival"})
        return apply(*arguments)

    monkeypatch.setattr(importing, "_merge", after_a_rival)
    merge(one_site, {"a.csv": "Team\nMine\n"})
    assert [(it.id, it.name) for it in teams_of(one_site).values()][3:] == [
        ("4", "Rival"),
        ("5", "Mine"),
    ]


def test_a_package_with_tsv_files_and_persons(one_site):
    files = {
        "teams.json": None,
        "accounts.yaml": None,
        "teams.tsv": "teams\t1\n007\t1\t10\tBond\tNorth University\tNorth\tGBR\n",
        "groups.tsv": "groups\t1\n10\tAgents\n",
        "accounts.tsv": "accounts\t1\nteam\tBond\tteam-007\tsecret-of-team-007\n",
        "persons.json": '[{"id": "j", "name": "J", "role": "contestant", "team_ids": ["007"]}]',
    }
    path = one_site.package("old", files)
    one_site.load(path)
    assert one_site.post_submission("team-007", contest="old").json["team_id"] == "007"
    assert roster_of(one_site, "old").persons[0].team_ids == ("007",)
    merge(one_site, {"a.csv": "Id,Seat\n007,A1\n"}, "old")
    assert one_site.load(path).changes == 0


def test_files_sent_before_their_contest_wait_without_passwords(one_site):
    files = {
        "groups": [{"id": "g", "name": "G"}],
        "teams": [{"id": "1", "name": "Early", "group_ids": ["g"]}],
        "accounts": [{"username": "e", "password": "secret-of-e", "type": "team", "team_id": "1"}],
    }

    def as_admin(name, function, *args):
        with one_site.app.test_request_context():
            g.audience = Audience(username=name, account_id=1)
            return function(*args)

    for kind, entries in files.items():
        as_admin("admin", receive, kind, "json", io.BytesIO(json.dumps(entries).encode()), None)
    assert teams_of(one_site)["1"].name == "Team 1"
    assert "secret-of-e" not in repr(everything_stored(one_site))
    assert "wait for one" in text_of(one_site.browser("admin").get(TEAMS))
    one_site.load(one_site.package("new", NO_TEAMS))
    as_admin("another", adopt_waiting, key_of(one_site, "new"))
    assert not teams_of(one_site, "new")
    as_admin("admin", adopt_waiting, key_of(one_site, "new"))
    assert one_site.post_submission("e", contest="new").json["team_id"] == "1"
    assert one_site.call(count_waiting) == 0


def test_exports_keep_names_as_text_and_read_back_the_same(one_site):
    merge(one_site, {"a.csv": SHEET + "007,North,,,03,hidden,,,,,\n"})
    one_site.adjust("jury/teams/id/2", name="Two", status="disqualified")
    one_site.call(set_window, key_of(one_site), "1", {"extra_time": 60_000})
    jury = one_site.browser("jury")
    content = download(jury, jury.post(f"{TEAMS}/export"))
    cells = [cell for row in cells_of(content) for cell in row if cell.value]
    assert {cell.data_type for cell in cells} == {"s"}
    assert {"=1+1", "007", "03"} <= {cell.value for cell in cells}
    assert merge(one_site, {"a.xlsx": content}) == []

    documents = one_site.call(lambda: roster_documents(get_contest("c", JURY)))
    files = {f"{kind}.json": json.dumps(entries) for kind, entries in documents.items()}
    one_site.load(one_site.package("again", files | {"accounts.yaml": None}))
    assert roster_of(one_site, "again") == roster_of(one_site)


def test_a_copied_roster_keeps_its_accounts(one_site):
    merge(one_site, {"a.csv": SHEET})
    one_site.load(one_site.package("new", NO_TEAMS))
    keys = key_of(one_site), key_of(one_site, "new")
    one_site.app.extensions["store"].writer.write(lambda tx: copy_roster(tx, *keys))
    assert roster_of(one_site, "new") == roster_of(one_site)
    assert one_site.post_submission("team2", contest="new").json["team_id"] == "2"


def test_single_teams_groups_and_organisations(site):
    site.submit("team1")
    site.adjust("jury/teams/groups", name="Juniors", ranking="1", wins_medals="on")
    form = {"name": "New", "status": "active", "organization": "North", "groups": "juniors"}
    site.adjust("jury/teams/new", **form)
    site.adjust("jury/teams/new", 409, id="4", **form)
    site.adjust(
        "jury/teams/id/1", **form | {"name": "One", "location": "A1", "organization": "north"}
    )
    site.adjust("jury/teams/organizations/north", name="North U", country="NLD")
    teams = teams_of(site)
    assert [(it.organization_id, it.group_ids) for it in (teams["1"], teams["4"])] == [
        ("north", ("juniors",))
    ] * 2
    jury = site.browser("jury")
    for query, found in (
        ("q=north+u", 2),
        ("q=a1", 1),
        ("q=TEAM3", 1),
        ("q=%25", 0),
        ("group=juniors", 2),
    ):
        assert re.search(rf"\b{found} teams?$", text_of(jury.get(f"{TEAMS}?{query}"))), query

    assert "has submissions" in site.adjust("jury/teams/id/1/remove", 409).text
    for address in ("id/2", "groups/juniors", "organizations/north"):
        site.adjust(f"jury/teams/{address}/remove")
    assert {
        it.id: (it.organization_id, it.group_ids) for it in teams_of(site).values()
    } == dict.fromkeys("134", (None, ()))
    assert "team2" not in accounts_of(site)
    assert set(site.rows()) == set("134")
    assert "Removed team 2, Team 2" in audit_of(site)


def test_a_team_of_two_contests_keeps_its_account(one_site):
    one_site.load(one_site.package("other"))
    one_site.adjust("jury/teams/id/2/remove")
    assert one_site.post_submission("team2", contest="other").status_code == 201


def test_lists_take_no_more_queries_with_more_rows(one_site):
    admin = one_site.browser("admin")
    pages = [TEAMS, f"{TEAMS}/groups", f"{TEAMS}/organizations", "/accounts"]

    def queries():
        seen = []
        admin.get(TEAMS)  # which reads what is then remembered
        event.listen(Engine, "before_cursor_execute", note := lambda *args: seen.append(args[2]))
        assert {admin.get(page).status_code for page in pages} == {200}
        event.remove(Engine, "before_cursor_execute", note)
        return len(seen)

    few = queries()
    rows = "".join(f"T{n},O{n},G{n},u{n}\n" for n in range(250))
    merge(one_site, {"a.csv": f"Team,School,Group,Login\n{rows}"})
    assert queries() == few
    assert "253 teams, page 3 of 3" in text_of(admin.get(f"{TEAMS}?page=9"))


def test_slips_hold_working_passwords_and_replace_none(site):
    names = ["Žluťoučký", "清华队", "فريق القاهرة", "😀\u202e" + "long " * 50]
    merge(site, {"a.csv": "Team,Seat\n" + "".join(f"{name},S\n" for name in names)})
    admin = site.browser("admin")
    content = download(admin, admin.post(f"{TEAMS}/passwords", whom="missing", format="pdf"))
    text = pypdfium2.PdfDocument(content)[0].get_textpage().get_text_range()
    assert "Žluťoučký" in text and "清华队" in text and "localhost" not in text
    logins = re.findall(r"(team\d+)\s+(\w{4}-\w{4}-\w{4})", text)
    assert [username for username, _ in logins] == ["team4", "team5", "team6", "team7"]
    assert site.browser().log_in(*logins[1]).status_code == 303
    assert logins[1][1] not in repr(everything_stored(site))
    again = admin.post(f"{TEAMS}/passwords", whom="missing", format="pdf")
    assert "Every team has a password" in text_of(follow(admin, again))

    team = site.browser("team1")
    form = {"whom": "all", "format": "xlsx", "team": "1"}
    [_, row] = cells_of(download(admin, admin.post(f"{TEAMS}/passwords", **form)))
    assert team.get("/contests/c/submissions").status_code == 302
    assert site.browser().log_in(row[4].value, row[5].value).status_code == 303
    site.browser("team2")


def test_making_passwords_bears_repeating_but_no_rival(one_site):
    merge(one_site, {"a.csv": "Team\nFour\n"})
    key = key_of(one_site)
    first, rival = (one_site.call(plan_passwords, key, seed, False) for seed in (b"a", b"b"))
    one_site.call(store_passwords, key, first, silently)
    assert one_site.call(plan_passwords, key, b"a", False)[0].slip == first[0].slip
    with pytest.raises(ConflictError, match="has just changed"):
        one_site.call(store_passwords, key, rival, silently)


def test_the_commands(one_site, tmp_path):
    def run(line, *more, status=0, **options):
        arguments = ["--data", one_site.settings.data, *line.split(), *map(str, more)]
        result = CliRunner().invoke(main, arguments, **options)
        assert result.exit_code == status, result.output
        return result.output

    (sheet := tmp_path / "a.csv").write_text(SHEET)
    assert "Would import 2 new groups" in run("teams import c --preview", sheet)
    run("teams import c", sheet)
    sheet.write_text("Id,Team\n1,Renamed\n")
    assert "Team 1 → Renamed" in run("teams import c", sheet, status=1, input="n\n")
    assert teams_of(one_site)["1"].name == "Team 1"
    assert run("groups add c Late --ranking 2 --no-medals") == "late\n"
    assert run("teams add c Six --seat B1 --groups Late --organization North") == "6\n"
    run("teams edit c 6 --label VI --seat", "")
    run("organizations edit c north --country BEL")
    run("teams remove c 5 --yes")
    run("teams passwords c", slips := tmp_path / "slips.pdf")
    assert slips.stat().st_mode & 0o077 == 0
    run("teams passwords c --replace --yes", slips, status=2)
    one_site.browser("team1")
    run("accounts edit team6 --address ::ffff:10.0.0.6")
    assert accounts_of(one_site)["team6"].address == "10.0.0.6"
    six = json.loads(run("teams list c --json"))[-1]
    assert (six["seat"], six["groups"], six["usernames"]) == (None, ["late"], ["team6"])
    password = run("accounts add runner --role balloons").strip()
    assert one_site.browser().log_in("runner", password).status_code == 303
    assert "last admin" in run("accounts remove admin --yes", status=1)
