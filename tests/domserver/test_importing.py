import json
import shutil

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import select

from domserver.formats.contest_package import open_contest_package
from domserver.formats.times import format_instant, format_span, parse_instant, parse_span
from domserver.storage.base import Base, db
from judgehost.contract.faults import PackageError
from tests.packages import account, write_contest, zip_folder

CONTEST = """\
id: c
name: Cup
start_time: 2030-03-17T18:00:00+01:00
duration: 5:00:00
scoreboard_freeze_duration: 1:00:00
penalty_time: 20
"""


def everything_stored(site):
    tables = site.call(
        lambda: {
            it.name: db.session.execute(select(it)).all() for it in Base.metadata.sorted_tables
        }
    )
    return tables, sorted((site.settings.data_folder / "blobs").iterdir())


def faults_of(site, path, **options):
    before = everything_stored(site)
    with pytest.raises(PackageError) as raised:
        site.load(path, **options)
    assert everything_stored(site) == before
    return raised.value.faults


def read_contest(folder, text):
    with open_contest_package(write_contest(folder, {"contest.yaml": text})) as package:
        return package.contest


def test_a_bad_package_lists_every_fault_by_file_and_changes_nothing(site):
    files = {
        "contest.yaml": "name: Cup\nduration: 5h\nstart_time: 2030-01-01 10:00\npenalty_tme: 5",
        "problems.yaml": "[{id: a, label: A}, {id: b, label: A}, {id: gone, label: C}]",
        "problems/a/data/secret/1.ans": None,
        "problems/b/problem.yaml": "validation: custom",
        "teams.json": '[{"id": 1, "name": "A", "group_ids": ["x"]}, {"id": "1"}]',
        "accounts.yaml": "[{username: u, type: team, team_id: 9}, {username: v, type: boss}]",
    }
    expected = [
        "contest.yaml: duration: expected hours:minutes:seconds",
        "contest.yaml: start_time: '2030-01-01 10:00' has no time zone",
        "contest.yaml: penalty_tme: is not a known key. Did you mean penalty_time?",
        "problems/a/data/secret/1.in: has no .ans file",
        "problems.yaml: entry 2: label: 'A' is also",
        "problems/b/problem.yaml: validation: is custom, but output_validators/ holds no validator",
        "problems/gone: is missing",
        "teams.json: entry 2: id: '1' is also that of entry 1",
        "teams.json: entry 1: group_ids: the package has no group 'x'",
        "teams.json: entry 2: name: is missing",
        "accounts.yaml: entry 1: team_id: the package has no team '9'",
        "accounts.yaml: entry 2: type: expected team, judge or admin",
    ]
    faults = faults_of(site, site.package("bad", files))
    assert [fault[: len(start)] for fault, start in zip(faults, expected, strict=True)] == expected


def test_an_unreadable_file_is_the_only_fault_it_causes(one_site):
    [fault] = faults_of(one_site, one_site.package("bad", {"teams.json": '[{"id": 1},]'}))
    assert fault.startswith("teams.json: line 1")


def test_a_repeated_import_changes_nothing(site):
    site.submit("team1", verdict="AC")
    before = everything_stored(site)
    assert site.load().changes == 0
    assert everything_stored(site) == before


def test_accounts_go_by_the_imported_id_and_teams_share_an_organisation(empty_site):
    teams = [{"id": n, "name": f"Team {n}", "organization_id": "u"} for n in ("2", "1")]
    files = {
        "teams.json": json.dumps(teams),
        "organizations.json": '[{"id": "u", "name": "University"}]',
    }
    path = empty_site.package(files=files, teams=1)
    empty_site.load(path)
    assert empty_site.post_submission("team1").json["team_id"] == "1"
    assert [it["id"] for it in empty_site.api("organizations").json] == ["u"]
    assert empty_site.load(path).changes == 0


def test_a_changed_package_updates_the_running_contest(site):
    site.submit("team1", verdict="WA")
    assert len(site.rows()) == 3
    site.submit("team1")
    teams = [{"id": n, "name": f"New {n}"} for n in "124"]
    files = {
        "problems.yaml": "[{id: a, label: X, time_limit: 2.5}]",
        "teams.json": json.dumps(teams),
        "accounts.yaml": "",
    }
    notes = site.load(site.package(files=files)).notes
    assert len(notes) == 3
    assert [(it["label"], it["time_limit"]) for it in site.api("problems").json] == [("X", 2.5)]
    assert list(site.rows()) == ["1", "2", "4"]
    blobs = site.app.extensions["store"].blobs
    assert blobs.problem(site.host.claim().problem.sha256).limits.time_s == 2.5
    assert (
        "limits 1 s"
        in site.browser("jury").get("/contests/c/submissions/1", follow_redirects=True).text
    )


def test_groups_and_organisations_can_go_with_their_teams(empty_site):
    team = {"id": "4", "name": "Four", "group_ids": ["g"], "organization_id": "o"}
    files = {
        "teams.json": json.dumps([team, team | {"id": "1"}]),
        "groups.json": '[{"id": "g", "name": "G"}]',
        "organizations.json": '[{"id": "o", "name": "O"}]',
    }
    empty_site.load(empty_site.package(files=files, teams=1))
    shutil.rmtree(empty_site.folder / "c")
    empty_site.load()
    assert empty_site.api("groups").json == empty_site.api("organizations").json == []


def test_what_has_submissions_cannot_be_dropped(site):
    site.submit("team3", "b")
    files = {"problems.yaml": "[{id: a, label: A}]", "languages.json": '[{"id": "cpp"}]'}
    assert faults_of(site, site.package(files=files, teams=2)) == [
        "languages: c is missing, but has submissions. Keep it",
        "problems: b is missing, but has submissions. Keep it",
        "teams: 3 is missing, but has submissions. Keep it",
    ]


@pytest.mark.parametrize(
    ("accounts", "cause"),
    [
        ([account("team1", "team", team_id="2")], "team1: belongs to the team 'Team 1'"),
        ([account("TEAM1", "admin")], "TEAM1: exists with the role team"),
        ([account("jury", "judge", password="other")], "jury: exists with another password"),
    ],
)
@pytest.mark.parametrize("contest", ["c", "new"])
def test_an_import_never_takes_over_an_account(site, accounts, cause, contest):
    files = {"accounts.yaml": yaml.safe_dump(accounts), "problems/a/data/secret/1.ans": "new\n"}
    [fault] = faults_of(site, site.package(contest, files))
    assert fault.startswith(f"accounts.yaml: {cause}")


def test_passwords_change_only_on_request(site):
    accounts = yaml.safe_dump([account("jury", "judge", password="007")]).replace("'", "")
    site.load(site.package(files={"accounts.yaml": accounts}), reset_passwords=True)
    assert site.browser().log_in("jury", "007").status_code == 303


@pytest.mark.parametrize("top", ["", "c/"])
def test_zips_and_each_place_for_a_problem(new_site, tmp_path, top):
    site = new_site()
    folder = site.package(files={"problems/a/a.pdf": "%PDF"})
    zip_folder((folder / "problems/b").rename(folder / "b"), tmp_path / "a.zip", top)
    shutil.move(tmp_path / "a.zip", folder / "problems/a")
    site.load(zip_folder(folder, tmp_path / "c.zip", top))
    assert [it["test_data_count"] for it in site.api("problems").json] == [2, 2]
    assert site.browser().get("/contests/c/problems/a/statement/a.pdf").text == "%PDF"


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CONTEST.replace("\n", "\r\n"),
        CONTEST.replace("start_time", "Start-Time").replace("duration: 5", "length: 05"),
        CONTEST.replace("scoreboard_freeze_duration: 1", "scoreboard-freeze: 4"),
        CONTEST.replace("T18:00:00+01:00", " 18:00 +01"),
        CONTEST.replace("T18:00:00+01:00", "t17:00:00.000z"),
        CONTEST.replace("T18:00:00+01:00", " 18:00:00 Europe/Berlin"),
        CONTEST.replace("T18:00:00+01:00", " 17:00:00 UTC"),
        CONTEST.replace("time: 20\n", "time: 0:20:00\n") + "another_tools_key: [1, 2]\n",
    ],
)
def test_contest_yaml_as_people_write_it(tmp_path, text):
    assert read_contest(tmp_path / "a", text) == read_contest(tmp_path / "b", CONTEST)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("scoreboard_freeze_duration", "freeze", "Did you mean scoreboard_freeze_duration"),
        ("duration: 1:00:00", "duration: 6:00:00", "must start within the contest"),
        ("duration: 5:00:00", "duration: 5:00", "expected hours:minutes:seconds"),
        ("2030-03-17T", "03/04/2030 ", "expected a time such as"),
        ("03-17T18:00:00+01:00", "10-27 02:30 Europe/Berlin", "the clocks change"),
        ("name: Cup", "name: Cup\nname: Other", "'name' twice"),
        ("name: Cup", "name: [Cup", "line 3"),
        ("penalty_time", "penalty", "Did you mean penalty_time"),
        ("id: c", "id: c/d", "is not an id"),
    ],
)
def test_an_unclear_contest_yaml_is_refused(tmp_path, old, new, cause):
    with pytest.raises(PackageError, match=cause):
        read_contest(tmp_path / "c", CONTEST.replace(old, new))


@given(st.integers(10**11, 10**13), st.integers(0, 10**11))
def test_times_survive_being_written_and_read(instant, span):
    assert parse_instant(format_instant(instant)) == instant
    assert parse_span(format_span(span)) == span


_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=8) | st.just("1:00:00"),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(
            st.sampled_from(["id", "name", "label", "type", "duration", "group_ids", "username"]),
            inner,
        )
    ),
    max_leaves=8,
)


@given(st.sampled_from(["contest", "problems", "teams", "accounts", "languages"]), _VALUES)
def test_any_json_is_read_or_gets_a_fault(tmp_path_factory, kind, content):
    files = {f"{kind}.yaml": None, f"{kind}.json": json.dumps(content)}
    folder = write_contest(tmp_path_factory.mktemp("any"), files)
    try:
        with open_contest_package(folder) as package:
            assert package.contest.schedule.duration > 0
    except PackageError as error:
        assert all(": " in fault for fault in error.faults)
