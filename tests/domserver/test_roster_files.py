"""Reading rosters, without a server."""

import datetime
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from domserver.formats.roster_columns import meaning_of
from domserver.formats.roster_files import read_roster_files
from domserver.formats.roster_merging import merged
from domserver.formats.roster_records import Roster
from domserver.formats.roster_sheets import sample_sheet
from judgehost.contract.faults import Faults, PackageError
from tests.domserver.rosters import workbook
from tests.packages import write_files

SHEET = """\
Id,Team,Organisation,Group,Seat,Username
1,"Bits, Bytes",Łódź Tech,Students,A1,bits
2,Null,Łódź Tech,Students; Juniors,A2,null
"""
TEAMS_TSV = "teams\t1\n7.0\t501\t10\tSeven\tNorth University\tNorth U\tNLD\tINST-31\n"


def read(folder, files, stored=None):
    write_files(folder, files)
    faults = Faults()
    given = read_roster_files([folder / name for name in files], faults)
    roster = merged(stored or Roster(), given, False, faults)
    faults.raise_any()
    return roster


def test_a_sheet(tmp_path):
    roster = read(tmp_path, {"a.csv": SHEET})
    assert [(it.id, it.name, it.location, it.group_ids) for it in roster.teams] == [
        ("1", "Bits, Bytes", "A1", ("students",)),
        ("2", "Null", "A2", ("juniors", "students")),
    ]
    [organization] = roster.organizations
    assert {team.organization_id for team in roster.teams} == {organization.id}
    assert [(it.username, it.team_id) for it in roster.accounts] == [("bits", "1"), ("null", "2")]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + SHEET.replace("\n", "\r\n"),
        SHEET.replace("\n", "\r"),
        "Spring cup, 2030\n\n" + SHEET + ",,,,,\n\n3,,,,,\n",
        "sep=,\n" + SHEET,
        SHEET.replace("\n1,", "\n1.0,"),
        SHEET.replace(",", "\t").replace('"Bits\t Bytes"', "Bits, Bytes"),
        SHEET.replace("Students; Juniors", '"S|J"')
        .replace(",", ";")
        .replace("Bits; ", "Bits, ")
        .replace("S|J", "Students; Juniors"),
        SHEET.replace(
            "Id,Team,Organisation,Group", "No.,TEAM NAME,Name of your university,Category"
        ),
        SHEET.replace("Id,Team,", "Team,Name,"),
        SHEET.replace("Id,", "").replace("\n1,", "\n").replace("\n2,", "\n"),
        SHEET.replace("\n2,", "\n" + SHEET.split("\n")[0] + "\n2,"),
        SHEET.replace("\n", ",Size\n"),
    ],
)
def test_a_sheet_as_people_save_it(tmp_path, text):
    assert read(tmp_path, {"a.csv": text}) == read(tmp_path, {"a.csv": SHEET})


def test_a_workbook_with_numbers_notes_and_staff(tmp_path):
    content = workbook(
        Notes=[["Ask the caterer"]],
        Teams=[["Our teams"], [], [None, "Nr", "Team", "Room", "Desk"], [None, 7.0, 42, "B", 3]],
        Staff=[["Name", "Login", "Role"], ["Ada", "ada", "Judge"], ["Bo", "bo", "Balloon runner"]],
    )
    roster = read(tmp_path, {"a.xlsx": content})
    assert [(it.id, it.name, it.location) for it in roster.teams] == [("7", "42", "B 3")]
    assert [(it.name, it.role) for it in roster.accounts] == [("Ada", "jury"), ("Bo", "balloons")]


def test_the_sample_sheet_loads(tmp_path):
    roster = read(tmp_path, {"a.xlsx": sample_sheet()})
    assert [len(it) for it in (roster.teams, roster.groups, roster.persons)] == [2, 2, 2]


def test_a_row_for_each_member(tmp_path):
    text = "Team,First name,Surname,E-mail\nRed,A,One,a@x.example\nRed,B,Two,\nBlue,C,Three,\n"
    roster = read(tmp_path, {"a.csv": text})
    assert [team.name for team in roster.teams] == ["Red", "Blue"]
    assert [(it.name, it.team_ids, it.email) for it in roster.persons] == [
        ("A One", ("1",), "a@x.example"),
        ("B Two", ("1",), None),
        ("C Three", ("2",), None),
    ]


def test_teams_without_ids_go_by_name_and_empty_cells_keep(tmp_path):
    stored = read(tmp_path, {"a.csv": SHEET})
    roster = read(tmp_path, {"a.csv": 'Team,Seat\nNew,C1\nNull,B2\n"Bits, Bytes",\n'}, stored)
    assert [(it.id, it.location) for it in roster.teams] == [("1", "A1"), ("2", "B2"), ("3", "C1")]
    assert roster.teams[1].group_ids == ("juniors", "students")


def test_seats_by_id_alone(tmp_path):
    stored = read(tmp_path, {"a.csv": SHEET})
    roster = read(tmp_path, {"a.csv": "Team id,Seat\n2,Z9\n"}, stored)
    assert [(it.name, it.location) for it in roster.teams] == [
        ("Bits, Bytes", "A1"),
        ("Null", "Z9"),
    ]


@pytest.mark.parametrize("title", ["Team size", "Team leader name", "University email", "Team 2"])
def test_a_title_is_not_taken_for_a_part_of_it(title):
    assert meaning_of(title) is None


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "1,Red\n2,Blue\n", "has no row of column titles"),
        ("a.csv", "Team\nRed\nRed\n", "row 3: name: 'Red' is also in row 2"),
        ("a.csv", "Id,Team\n1,Red\n1,Blue\n", "row 3: id: '1' is also that of row 2"),
        ("a.csv", "Id,Seat\n9,A1\n", "there is no team '9'"),
        ("a.csv", "Team,Seat\nRed, White,A1\n", "row 2: has more cells"),
        ("a.csv", 'Team,Seat\n"Red,A1\nBlue,A2\n', "Is a quotation mark not closed"),
        ("a.csv", "Team,School,University\nRed,A,B\n", "'School' and 'University' mean the same"),
        ("a.csv", "Team,Seat\nRed,#N/A\n", "row 2: Seat: holds the error #N/A"),
        ("teams.tsv", "teams\t1\n#REF!\t1\t1\tRed\n", "line 2: id: '#REF!' is not an id"),
        ("a.csv", "Team,Password\nRed,x\n", "no column Username"),
        ("a.csv", "Team,Login\nRed,a\nBlue,A\n", "only in case"),
        ("a.csv", "Team,Login,IP\nRed,a,10.0.0\n", "expected an IP address"),
        ("a.csv", "Team\nŽ\n".encode("cp1250"), "save it as UTF-8"),
        ("a.xlsx", "Team\nRed\n", "is not an xlsx file"),
        ("a.xlsx", workbook(T=[["Team", "Seat"], ["Red", datetime.date(2030, 3, 1)]]), "a date"),
        ("a.xls", "", "expected an xlsx"),
        ("a.json", '[{"id": 1, "name": "A"}]', "must say in its name"),
        ("teams.json", '[{"id": 1, "name": "A", "locaton": "B"}]', "Did you mean location"),
        ("teams.tsv", "teams 1\n7 501 10 Seven\n", "expected tabs"),
        ("accounts.tsv", "accounts\t1\nteam\tX\tteam-9\tpw\n", "the contest has no team '9'"),
    ],
    ids=lambda it: it[:30] if isinstance(it, str) else "",
)
def test_an_unclear_file_is_refused_with_its_cause(tmp_path, name, content, cause):
    with pytest.raises(PackageError, match=cause):
        read(tmp_path, {name: content})


@pytest.mark.parametrize("header", ["teams\t1", "Teams\t2", "# ours\n#\nFile_Version\t1\t\t"])
def test_icpc_files(tmp_path, header):
    rows = TEAMS_TSV.partition("\n")[2] + 'null\t502\t10,11\t"A" B\tNorth University\tN\tNLD\n'
    files = {
        "accounts.tsv": "accounts\t1\nteam\tSeven\tteam-007\tpw\t10.0.0.7\nanalyst\tA\ta\tpw\n",
        "teams2.tsv": f"{header}\n{rows}".replace("\n", "\r\n"),
        "groups.tsv": "File_Version\t1\n10\tNorth, East\n",
    }
    roster = read(tmp_path, files)
    assert [(it.id, it.name, it.group_ids, it.organization_id) for it in roster.teams] == [
        ("7", "Seven", ("10",), "31"),
        ("502", '"A" B', ("10", "11"), "31"),
    ]
    assert [group.name for group in roster.groups] == ["North, East", "11"]
    assert [(it.name, it.formal_name) for it in roster.organizations] == [
        ("North U", "North University")
    ]
    assert [(it.team_id, it.address) for it in roster.accounts] == [("7", "10.0.0.7")]


def test_json_with_a_seat_or_only_coordinates(tmp_path):
    teams = [
        {"id": 1, "name": "A", "location": {"description": "B7"}},
        {"id": 2, "name": "B", "location": {"x": 1.5, "y": 2, "rotation": 0}},
    ]
    roster = read(tmp_path, {"teams.json": json.dumps(teams)})
    assert [team.location for team in roster.teams] == ["B7", None]


_CELLS = st.sampled_from(["", "1", "2", "007", "a", "A", "x;y", "judge", "hidden", '"', "?a", "²"])
_TITLES = ["Id", "Team", "Name", "Login", "Role", "Group", "School", "Members", "Status", "Seat"]


@settings(max_examples=150)
@given(
    st.lists(st.sampled_from(_TITLES), min_size=1, max_size=5, unique=True),
    st.lists(st.lists(_CELLS, min_size=5, max_size=5), max_size=3),
)
def test_any_sheet_is_refused_or_bears_repeating(tmp_path_factory, titles, rows):
    lines = [titles, *(row[: len(titles)] for row in rows)]
    files = {"a.csv": "\n".join(map(",".join, lines))}
    folder = tmp_path_factory.getbasetemp() / "sheets"
    try:
        once = read(folder, files)
    except PackageError as error:
        assert all(": " in fault for fault in error.faults)
    else:
        assert all(team.name for team in once.teams)
        assert read(folder, files, once) == once
