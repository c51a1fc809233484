from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from domserver.clock import MINUTE, SECOND
from domserver.options import Options
from domserver.schedule import Schedule
from domserver.scoring.attempts import Attempt, Outcome
from domserver.scoring.awards import Named, awards_of
from domserver.scoring.ceremony import Reveal, Settle, reveal
from domserver.scoring.rules import Worth, rules_for
from domserver.scoring.standings import Standings

TEAMS = [3, 1, 2, 4]
OUTCOMES = {
    "AC": Outcome.ACCEPTED,
    "WA": Outcome.REJECTED,
    "CE": Outcome.VOID,
    "?": Outcome.PENDING,
}
WORTH = {0: Worth(Decimal(3)), 1: Worth(Decimal(5)), 2: Worth(subtasks=(Decimal(30), Decimal(70)))}


def attempt(number, team, problem, minute, result):
    """A result is a verdict, or the scores of the subtasks."""
    outcome, subtasks = (
        (OUTCOMES[result], ()) if isinstance(result, str) else (Outcome.REJECTED, result)
    )
    return Attempt(
        round(minute * MINUTE), number, team, problem, outcome, tuple(map(Decimal, subtasks))
    )


def standings_of(*runs, teams=TEAMS, guests=(), worth=WORTH, **options):
    attempts = [attempt(number, *run) for number, run in enumerate(runs)]
    return Standings(rules_for(Options(**options), worth), teams, attempts, guests)


def ranks(standings):
    return [(row.rank, row.team) for row in standings.rows()]


@pytest.mark.parametrize(
    ("runs", "options", "solved", "minutes"),
    [
        ([(0, 10.99, "AC"), (1, 10.99, "AC")], {}, 2, 20),
        ([(0, 10.75, "AC"), (1, 10.75, "AC")], {"time_precision": "seconds"}, 2, 21.5),
        ([(0, 10.75, "AC"), (1, 10.75, "AC")], {"time_precision": "summed_seconds"}, 2, 21),
        ([(0, 1, "WA"), (0, 2, "WA"), (0, 9, "AC")], {}, 1, 49),
        ([(0, 1, "WA"), (0, 9, "AC")], {"penalty_time": 0}, 1, 9),
        ([(0, 1, "CE"), (0, 3, "?"), (0, 9, "AC")], {}, 1, 9),
        ([(0, 5, "AC"), (0, 6, "WA"), (0, 7, "AC")], {}, 1, 5),
        ([(0, 5, "WA"), (1, 6, "AC")], {}, 1, 6),
        ([(0, 9, "AC"), (0, 5, "WA")], {}, 1, 29),
        ([(0, 5, "AC"), (0, 5, "WA")], {}, 1, 5),
        ([(0, 0, "AC")], {}, 1, 0),
    ],
)
def test_icpc_solved_and_penalty(runs, options, solved, minutes):
    total = standings_of(*((1, *run) for run in runs), **options).row_of(1).total
    assert (total.solved, total.penalty / MINUTE) == (solved, minutes)


def test_the_last_solve_breaks_a_tie_unless_that_is_off():
    runs = [(team, problem, 15, "AC") for team in (1, 3) for problem in (0, 1)]
    runs += [(2, 0, 10, "AC"), (2, 1, 20, "AC")]
    assert ranks(standings_of(*runs)) == [(1, 3), (1, 1), (3, 2), (4, 4)]
    assert ranks(standings_of(*runs, last_solve_tiebreak=False)) == [(1, 3), (1, 1), (1, 2), (4, 4)]


def test_points_rank_by_score_then_by_finish_time_with_five_minutes_a_wrong_try():
    standings = standings_of(
        *[(1, 0, 1, "WA"), (1, 0, 2, "AC"), (1, 1, 10.5, "AC"), (1, 2, 11, "WA")],
        *[(2, 0, 14, "AC"), (2, 1, 15, "AC")],
        *[(3, 1, 60, "AC"), (4, 0, 1, "AC")],
        scoring="points",
    )
    totals = [(row.team, row.total.score, row.total.penalty / MINUTE) for row in standings.rows()]
    assert totals == [(2, 8, 15), (1, 8, 15.5), (3, 5, 60), (4, 3, 1)]


@pytest.mark.parametrize(("mode", "score"), [("subtasks", 100), ("best", 70), ("last", 10)])
def test_the_three_ways_to_score_a_task(mode, score):
    results = [(30, 0), (0, 70), (0, 10), "CE", "?"]
    runs = [(1, 2, minute, result) for minute, result in enumerate(results)]
    cell = standings_of(*runs, scoring="ioi", ioi_score=mode).row_of(1).cells[2]
    assert (cell.score, cell.solved) == (score, score == 100)


def test_a_task_without_subtasks_keeps_its_best_and_ioi_ties_stay_tied():
    runs = [(1, 2, 1, (40,)), (1, 2, 2, (70,)), (1, 2, 3, "CE"), (2, 2, 99, (70,))]
    standings = standings_of(*runs, scoring="ioi")
    assert [(row.rank, row.total.score) for row in standings.rows()][:2] == [(1, 70), (1, 70)]


def test_subtasks_of_different_versions_are_not_mixed():
    standings = standings_of((1, 2, 1, (0, 70)), (1, 2, 2, (60, 0, 0)), scoring="ioi")
    assert standings.row_of(1).total.score == 70


def test_three_thirds_are_a_full_score():
    thirds = (Decimal(100) / 3,) * 3
    standings = standings_of((1, 0, 1, thirds), worth={0: Worth(subtasks=thirds)}, scoring="ioi")
    cell = standings.row_of(1).cells[0]
    assert cell.solved
    assert cell.score == standings.rules.maximum(0) == Decimal("99.99")


def test_scores_are_exact():
    runs = [(1, 2, 1, ("0.1", "0.2")), (2, 2, 1, ("0.3", "0"))]
    assert ranks(standings_of(*runs, scoring="ioi"))[:2] == [(1, 1), (1, 2)]


def test_guests_are_listed_but_take_no_rank_and_block_no_first_solve():
    standings = standings_of(
        (1, 0, 1, "AC"), (1, 1, 1, "?"), (2, 0, 5, "AC"), (2, 1, 5, "AC"), guests={1}
    )
    assert ranks(standings) == [(1, 2), (None, 1), (2, 3), (2, 4)]
    assert [first.team for first in standings.first_to_solve().values()] == [2, 2]


def test_ties_share_a_medal_the_ineligible_are_skipped_and_nothing_earns_none():
    minutes = {1: 1, 2: 2, 3: 2, 4: 3, 5: 4, 6: 5}
    standings = standings_of(
        *((team, 0, minute, "AC") for team, minute in minutes.items()),
        teams=range(1, 9),
        gold_medals=1,
        silver_medals=2,
        bronze_medals=9,
    )
    groups = {Named("a", "A"): [5, 4], Named("b", "B"): [7]}
    awards = awards_of(standings, {0: Named("x", "X")}, groups, without_medals={1})
    assert {award.id: award.teams for award in awards} == {
        "winner": [1],
        "gold-medal": [2, 3],
        "silver-medal": [4],
        "bronze-medal": [5, 6],
        "first-to-solve-x": [1],
        "group-winner-a": [4],
        "group-winner-b": [],
    }


OPTIONS = st.sampled_from(
    [
        *({"time_precision": it} for it in ("minutes", "seconds", "summed_seconds")),
        *({"scoring": "ioi", "ioi_score": it} for it in ("subtasks", "best", "last")),
        {"scoring": "points"},
    ]
)
RESULTS = st.sampled_from([*OUTCOMES, (30, 0), (0, 70), (30, 70), (0, 0), (10, 35)])
PLACES = st.tuples(
    st.sampled_from(TEAMS), st.integers(0, 2), st.integers(0, 200).map(lambda it: it / 60)
)


def whole(standings):
    return list(standings.rows()), standings.first_to_solve(), standings.statistics


@given(OPTIONS, st.lists(PLACES, min_size=1, max_size=25), st.data())
def test_live_standings_equal_a_rebuild(options, submissions, data):
    live, truth = standings_of(guests={4}, **options), {}
    news = st.tuples(st.integers(0, len(submissions) - 1), RESULTS)
    for number, result in data.draw(st.lists(news, min_size=10, max_size=60)):
        truth[number] = attempt(number, *submissions[number], result)
        live.record(truth[number])
    assert whole(live) == whole(Standings(live.rules, TEAMS, truth.values(), {4}))


@given(OPTIONS, st.lists(st.tuples(PLACES, RESULTS), max_size=30), st.integers(0, 200))
def test_the_ceremony_ends_on_the_final_standings(options, runs, freeze_s):
    final = [attempt(number, *place, result) for number, (place, result) in enumerate(runs)]
    frozen = [
        it._replace(outcome=Outcome.PENDING, subtasks=()) if it.time >= freeze_s * SECOND else it
        for it in final
    ]
    rules = rules_for(Options(**options), WORTH)
    shown = {row.team: row for row in Standings(rules, TEAMS, frozen).rows()}
    order, settled = list(shown), []
    for step in reveal(Standings(rules, TEAMS, frozen), final, list(WORTH)):
        if isinstance(step, Reveal):
            assert step.row.team not in settled
            order.remove(step.row.team)
            order.insert(step.place, step.row.team)
            shown[step.row.team] = step.row
        else:
            assert isinstance(step, Settle)
            settled.append(step.team)
    expected = list(Standings(rules, TEAMS, final).rows())
    assert [shown[team][1:] for team in order] == [row[1:] for row in expected]
    assert sorted(settled) == sorted(TEAMS)
    if options.get("ioi_score") != "last":
        assert settled == order[::-1]


@given(st.lists(st.integers(0, 400), unique=True, max_size=8).map(sorted), st.integers(0, 100))
def test_contest_time_stands_still_in_outages_and_the_end_comes_at_the_duration(edges, start):
    outages = tuple(zip(edges[::2], edges[1::2], strict=False))
    schedule = Schedule(start + 1, duration=200, outages=outages)
    running = [at for at in range(start + 1, 700) if not any(a <= at < b for a, b in outages)]
    assert [schedule.contest_time(at) for at in running] == list(range(len(running)))
    assert schedule.end == running[199] + 1
