import contextlib
import csv
import json
import random
import zipfile

import pytest

from domserver.actions import (
    adjustments,
    awards,
    clarifications,
    contests,
    review,
    scheduling,
    timing,
    versions,
)
from domserver.actions import problem_edits as edits
from domserver.actions.clarifications import Message
from domserver.actions.setup import set_problemset
from domserver.clock import MINUTE
from domserver.errors import RefusedError
from domserver.storage.models.teams import TeamStatus
from domserver.tasks.exporting import write_package
from tests.domserver.setting_up import command, contest_of, model
from tests.domserver.site import START, judged, passing
from tests.packages import SCORED_TESTS, account, scored_problem, write_files, zip_folder

NAMES = ["=1+1", 'Zoë "Z" <b>', "007", "Team 4", "Team 5"]


def files_in(path):
    if path.is_file():
        with zipfile.ZipFile(path) as packed:
            return {name: packed.read(name) for name in packed.namelist()}
    return {str(it.relative_to(path)): it.read_bytes() for it in path.rglob("*") if it.is_file()}


def export(site, path):
    site.call(write_package, contest_of(site).key, path)
    return files_in(path)


def play(site, seed):
    """A contest in which anything may happen that the standings depend on."""
    chance = random.Random(seed)
    scoring = ("icpc", "ioi", "points")[seed % 3]
    teams = [
        {"id": n, "name": name, "group_ids": [chance.choice("gh")], "organization_id": "u"}
        for n, name in enumerate(NAMES, 1)
    ]
    files = {
        "teams.json": json.dumps(teams),
        "groups.json": json.dumps(
            [{"id": it, "name": it, "sortorder": chance.randint(0, 1)} for it in "gh"]
        ),
        "organizations.json": '[{"id": "u", "name": "U", "country": "SWE"}]',
        "persons.json": '[{"id": "p", "name": "P", "role": "coach", "team_ids": ["1"]}]',
        "problems.yaml": "[{id: a, label: A, rgb: '#f00'}, {id: b, label: B, points: 250.5}]",
        "problems/b/b.pdf": "%PDF b",
    }
    package = site.package(files=files | (scored_problem() if scoring == "ioi" else {}), teams=5)
    site.load(package)
    key = contest_of(site).key
    site.call(
        contests.set_options, key, {"scoring": scoring, "compile_error_penalty": seed % 2 == 0}
    )
    note = write_files(site.folder, {"note.md": "Some *text*\n"}) / "note.md"
    numbers = [0]

    def team():
        return str(chance.randint(1, 5))

    def submit():
        problem = chance.choice("ab")
        source = f"// {chance.random()}"
        if (made := site.post_submission(f"team{team()}", problem, source)).status_code == 201:
            numbers.append(int(made.json["id"]))
            outcome = judged(chance.choice(["AC", "AC", "WA", "TLE", "CE"]), "Nö", "a.c: warning")
            if scoring == "ioi" and problem == "a":
                outcome = passing(*chance.sample(SCORED_TESTS, chance.randint(0, 2)))
            site.host.judge(outcome)

    def question():
        asked = clarifications.ask(key, Message(text=f"{site.now}?", from_team=team(), problem="a"))
        if chance.random() < 0.8:
            clarifications.answer(key, asked, "Yes\nand no", to_all=chance.random() < 0.5)

    others = [
        question,
        lambda: adjustments.set_ignored(key, chance.choice(numbers), True),
        lambda: adjustments.set_team_status(key, team(), chance.choice(list(TeamStatus))),
        lambda: adjustments.set_voided(key, "b", chance.random() < 0.5),
        lambda: review.override(key, chance.choice(numbers), "AC", "A reason"),
        lambda: review.set_holding(key, "b", chance.random() < 0.5),
        lambda: scheduling.cut_outage(key, site.now - 9 * MINUTE, site.now - 1),
        lambda: scheduling.set_window(key, team(), {"extra_time": 20 * MINUTE}),
        lambda: scheduling.set_window(key, team(), {"start": site.now, "duration": 90 * MINUTE}),
        lambda: timing.extend(key, 7 * MINUTE),
        lambda: chance.random() < 0.5 and timing.freeze_now(key),
        lambda: contests.set_options(key, {"penalty_time": chance.randint(0, 30)}),
        lambda: edits.put_test(key, "b", "secret/1", (None, note), is_new=False),
        lambda: edits.put_statement(key, model(site), "a", "sv", note, note.name),
        lambda: versions.edit_problem(key, "a", {"time_s": 2.5, "memory_mib": 64}, {}),
        lambda: awards.give_award(key, "style", "Best style", [team()]),
        lambda: set_problemset(key, note, "all.txt"),
    ]
    while site.now < START + 380 * MINUTE:
        site.now += chance.randint(1, 14 * MINUTE)
        if chance.random() < 0.55:
            submit()
        else:
            with contextlib.suppress(RefusedError):
                site.call(chance.choice(others))
    site.go_to(900)
    for ending in (contests.thaw, contests.finalize):
        with contextlib.suppress(RefusedError):
            chance.random() < 0.6 and site.call(ending, key)


def results(site):
    """As the public and the jury get them. A second contest brings the jury's account."""
    site.load(site.package("other", {"accounts.yaml": json.dumps([account("jury", "judge")])}))
    paths = ["scoreboard", "scoreboard?group_id=h", "awards", "submissions", "judgements", "state"]
    return {
        (user, path): site.api(path, user).json
        for user in (None, "jury")
        for path in (*paths, "runs", "clarifications", "teams", "problems")
    }


def round_trip(first, new_site, tmp_path, seed):
    play(first, seed)
    name = "c.zip" if seed % 2 else "c"
    exported, expected = export(first, tmp_path / "1" / name), results(first)
    second = new_site()
    second.now = first.now
    second.load(tmp_path / "1" / name)
    assert second.load(tmp_path / "1" / name).changes == 0
    assert export(second, tmp_path / "2" / name) == exported
    if seed % 2:
        assert (tmp_path / "2/c.zip").read_bytes() == (tmp_path / "1/c.zip").read_bytes()
    assert results(second) == expected
    assert len(expected["jury", "judgements"]) > 3
    assert [model(second, it) for it in "ab"] == [model(first, it) for it in "ab"]
    assert not any(b"argon2" in it or b"secret-of" in it for it in exported.values())


@pytest.mark.parametrize("seed", range(3))
def test_an_export_imported_elsewhere_gives_the_same_standings_and_export(new_site, tmp_path, seed):
    round_trip(new_site(), new_site, tmp_path, seed)


@pytest.mark.full
@pytest.mark.parametrize("seed", range(3, 12))
def test_so_do_more_contests_from_either_database(empty_site, new_site, tmp_path, seed):
    round_trip(empty_site, new_site, tmp_path, seed)


def test_other_tools_see_only_what_counts_and_problems_as_they_were_uploaded(empty_site, tmp_path):
    site, package = empty_site, empty_site.package()
    uploaded = zip_folder(package / "problems/b", tmp_path / "b.zip").read_bytes()
    site.load(write_files(package, {"problems/b/b.zip": uploaded}))
    key = contest_of(site).key
    site.submit("team1", verdict="WA", source="first")
    site.rejudge("AC")
    site.submit("team2", verdict="AC")
    site.call(adjustments.set_ignored, key, 2, True)
    site.submit("team3", verdict="AC", at=300)
    site.call(edits.put_test, key, "b", "secret/1", (None, package / "contest.yaml"), is_new=False)

    admin = site.browser("admin")
    task = admin.post("/contests/c/jury/export").location.partition("?")[0]
    assert "Keep it secret" in admin.get(task).text
    (tmp_path / "c.zip").write_bytes(admin.get(f"{task}/download").data)
    files = files_in(tmp_path / "c.zip")

    def column(name, key):
        return [it[key] for it in json.loads(files[name])]

    assert column("submissions.json", "id") == ["1"]
    assert column("juryroom/submissions.json", "id") == ["2", "3"]
    assert column("judgements.json", "judgement_type_id") == ["AC"]
    assert column("juryroom/judgements.json", "judgement_type_id") == ["WA", "AC", "AC"]
    assert column("runs.json", "ordinal") == [1, 2]
    assert files["problems/b/b.zip"] == uploaded
    assert b"Contest c" in files["juryroom/problems/b/data/secret/1.ans"]
    assert files_in(write_files(tmp_path, files) / "submissions/1/files.zip") == {"a.c": b"first"}


def test_what_was_waiting_is_judged_on_the_new_server(one_site, new_site, tmp_path):
    one_site.submit("team1", verdict="WA")
    one_site.submit("team1", source="waiting")
    command(one_site, "export", "c", tmp_path / "out")
    assert "exists already" in command(one_site, "export", "c", tmp_path / "out", status=1)
    other = new_site()
    other.load(tmp_path / "out")
    task = other.host.claim()
    assert task.solution.files[0].content == b"waiting"
    other.host.report(task, "AC")
    assert other.verdicts() == {"1": "WA", "2": "AC"}


def test_names_stay_text_whichever_separator_a_spreadsheet_expects(new_site, tmp_path):
    names = ["=1+1", " @SUM(1)", "a;=1+1", "a, +1", "a\t-1", '"=1"', "\uff1d1"]
    teams = [{"id": n, "name": it, "icpc_id": it} for n, it in enumerate(names, 1)]
    site = new_site()
    site.load(site.package(files={"teams.json": json.dumps(teams)}))
    for kind in ("csv", "tsv"):
        command(site, "contests", "results", "c", tmp_path / f"results.{kind}")
        lines = (tmp_path / f"results.{kind}").read_text("utf-8-sig").splitlines()
        assert len(lines) == len(names) + 1
        for separator in ",;\t":
            cells = (cell for row in csv.reader(lines, delimiter=separator) for cell in row)
            assert not [it for it in cells if it.lstrip().startswith(tuple("=+-@\uff1d"))]


def test_a_contest_with_nothing_in_it_yet_comes_back_too(new_site, tmp_path):
    first, second = new_site(), new_site()
    command(first, "contests", "create", "c", "Empty")
    exported = export(first, tmp_path / "1")
    second.load(tmp_path / "1")
    assert export(second, tmp_path / "2") == exported
