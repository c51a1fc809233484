import pytest
from hypothesis import given
from hypothesis import strategies as st

from domserver.clock import MINUTE, SECOND
from domserver.scoring.icpc import Attempt, IcpcRules
from domserver.scoring.standings import Standings
from judgehost.contract.verdicts import Verdict

TEAMS = [3, 1, 2, 4]


def standings_of(*runs):
    """Each run is team, problem, minute and verdict."""
    attempts = [
        Attempt(round(minute * MINUTE), number, team, problem, verdict and Verdict(verdict))
        for number, (team, problem, minute, verdict) in enumerate(runs)
    ]
    return Standings(IcpcRules(), TEAMS, attempts)


@pytest.mark.parametrize(
    ("runs", "solved", "penalty"),
    [
        ([(0, 10.99, "AC"), (1, 10.99, "AC")], 2, 20),
        ([(0, 1, "WA"), (0, 2, "TLE"), (0, 3, "RTE"), (0, 4, "MLE"), (0, 9, "AC")], 1, 89),
        ([(0, 1, "CE"), (0, 2, "JE"), (0, 3, None), (0, 9, "AC")], 1, 9),
        ([(0, 5, "AC"), (0, 6, "WA"), (0, 7, "AC")], 1, 5),
        ([(0, 5, "WA"), (1, 6, "AC")], 1, 6),
        ([(0, 9, "AC"), (0, 5, "WA")], 1, 29),
        ([(0, 5, "AC"), (0, 5, "WA")], 1, 5),
        ([(0, 0, "AC")], 1, 0),
    ],
)
def test_solved_and_penalty(runs, solved, penalty):
    total = standings_of(*((1, *run) for run in runs)).row_of(1).total
    assert (total.solved, total.penalty) == (solved, penalty)


def test_the_last_solve_breaks_a_tie_and_true_ties_share_a_rank():
    standings = standings_of(
        *((team, problem, 15, "AC") for team in (1, 3) for problem in (0, 1)),
        (2, 0, 10, "AC"),
        (2, 1, 20, "AC"),
    )
    assert [(row.rank, row.team) for row in standings.rows()] == [(1, 3), (1, 1), (3, 2), (4, 4)]


def test_first_to_solve_waits_for_earlier_submissions_and_ignores_outsiders():
    standings = standings_of((1, 0, 5, None), (2, 0, 6, "AC"), (99, 0, 1, "AC"))
    assert standings.first_to_solve() == {}
    standings.record(Attempt(5 * MINUTE, 0, 1, 0, Verdict.TLE))
    assert standings.first_to_solve() == {0: 2}
    standings.record(Attempt(5 * MINUTE, 0, 1, 0, Verdict.AC))
    assert standings.first_to_solve() == {0: 1}


@given(st.data())
def test_live_standings_equal_a_rebuild(data):
    places = st.tuples(st.integers(0, 200), st.sampled_from(TEAMS), st.integers(0, 2))
    submissions = data.draw(st.lists(places, min_size=1, max_size=25))
    news = st.tuples(st.integers(0, len(submissions) - 1), st.sampled_from([None, *Verdict]))
    live, truth = standings_of(), {}
    for number, verdict in data.draw(st.lists(news, min_size=10, max_size=60)):
        second, team, problem = submissions[number]
        truth[number] = Attempt(second * SECOND, number, team, problem, verdict)
        live.record(truth[number])
    rebuilt = Standings(IcpcRules(), TEAMS, truth.values())
    assert list(live.rows()) == list(rebuilt.rows())
    assert live.first_to_solve() == rebuilt.first_to_solve()
    assert +live.solve_counts == +rebuilt.solve_counts
