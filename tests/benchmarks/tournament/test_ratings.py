"""Ratings and intervals, on simulated players whose strength is known."""

import numpy as np
import pytest

from warboard.benchmarks.tournament.ratings import ELO, Scores, rate, share
from warboard.benchmarks.tournament.results import cycles
from warboard.benchmarks.tournament.schedule import Lineup, meetings


def simulate(random, ratings, advantages, sets, format="round-robin", luck=0.0, copies=1):
    """Games in which each side's noise is, with chance `luck`, the same throughout a set.

    Either way a single game follows the Bradley-Terry model exactly.
    """
    sides, games = len(advantages), sets * len(advantages)
    of_seed = random.gumbel(size=(sets, sides)).repeat(sides, axis=0)
    lineups = []
    for agents in meetings(format, len(ratings), sides, games):
        seatings = np.array(Lineup(0, agents, sides).seatings)
        strengths = np.array(ratings)[seatings[np.arange(games) % len(seatings)]] + advantages
        noise = np.where(
            random.random((games, 1)) < luck, of_seed, random.gumbel(size=(games, sides))
        )
        shares = np.eye(sides, dtype=np.float32)[(strengths / ELO + noise).argmax(1)]
        lineups.append(Scores(seatings, np.tile(shares, (copies, 1)), games))
    return lineups


def pair(first_agent_points, distinct=None):
    points = np.array(first_agent_points, np.float32)
    points[1::2] = 1 - points[1::2]  # it has the second side in odd games
    return Scores(np.array([[0, 1], [1, 0]]), np.c_[points, 1 - points], distinct or len(points))


SITUATIONS = {
    "two equals": {"ratings": [0, 0], "advantages": [0, 0], "sets": 50},
    "forty games": {"ratings": [-50, 50], "advantages": [0, 0], "sets": 20},
    "a ladder": {"ratings": [-400, -100, 100, 400], "advantages": [20, -20], "sets": 50},
    "unequal sides": {"ratings": [-80, 0, 80], "advantages": [150, -150], "sets": 50},
    "seeds matter": {"ratings": [-60, 0, 60], "advantages": [0, 0], "sets": 100, "luck": 0.9},
    "repeated games": {"ratings": [-60, 0, 60], "advantages": [0, 0], "sets": 40, "copies": 10},
    "a gauntlet": {"ratings": [0, -90, 90], "advantages": [0, 0], "sets": 50, "format": "gauntlet"},
    "four sides": {"ratings": [-100, -30, 0, 30, 100], "advantages": [60, 0, -20, -40], "sets": 25},
    "four sides, two agents": {"ratings": [-70, 70], "advantages": [60, 0, -20, -40], "sets": 25},
}


@pytest.mark.parametrize("name", SITUATIONS)
def test_intervals_cover_the_truth_92_to_98_times_in_100(name):
    situation, random = SITUATIONS[name], np.random.default_rng(0)
    truth = np.array(situation["ratings"])
    covered = [], []
    for _ in range(1000):
        *estimates, anchor = rate(simulate(random, **situation), len(truth))
        del estimates[0][anchor]
        truths = np.delete(truth - truth[anchor], anchor), situation["advantages"]
        for hits, estimated, values in zip(covered, estimates, truths, strict=True):
            hits += [e.low <= true <= e.high for e, true in zip(estimated, values, strict=True)]
    print(f"{name}: ratings {np.mean(covered[0]):.1%}, advantages {np.mean(covered[1]):.1%}")
    assert 0.92 <= np.mean(covered[0]) <= 0.98
    assert 0.92 <= np.mean(covered[1]) <= 0.98


@pytest.mark.parametrize("sets", [1, 3, 10])
def test_with_very_few_games_intervals_err_on_the_wide_side(sets):
    random = np.random.default_rng(0)
    firsts = [rate(simulate(random, [100, -100], [0, 0], sets), 2, 1)[0][0] for _ in range(300)]
    assert np.mean([first.low <= 200 <= first.high for first in firsts]) >= 0.95


@pytest.mark.parametrize(("truth", "alike"), [(0.5, 0), (0.7, 0.9), (0.93, 0), (0.93, 0.5)])
def test_score_intervals_cover_the_truth_when_a_sets_games_are_alike(truth, alike):
    random, covered = np.random.default_rng(1), []
    for _ in range(2000):
        first, second = random.random((2, 100)) < truth
        won = first * 1.0 + np.where(random.random(100) < alike, first, second)
        estimate = share(won, np.full(100, 2.0), 1)
        covered.append(estimate.low <= truth <= estimate.high)
    print(f"score {truth}: {np.mean(covered):.1%}")
    assert 0.92 <= np.mean(covered) <= 0.98


def test_three_wins_in_four_are_191_elo():
    (first, second), *_ = rate([pair([1, 1, 1, 0, 1, 1, 0, 1] * 1000)], 2, anchor=1)
    assert first.value == pytest.approx(400 * np.log10(3), abs=0.1)
    assert second == (0, 0, 0)


def test_a_sides_advantage_does_not_hide_a_difference_in_strength():
    games = simulate(np.random.default_rng(2), [100, -100], [200, -200], sets=20_000)
    ratings, advantages, _ = rate(games, 2)
    assert ratings[0].value == pytest.approx(200, abs=10)
    assert advantages[0].value == pytest.approx(200, abs=5)


@pytest.mark.parametrize("games", [2, 100, 100_000])
def test_a_perfect_score_has_a_finite_rating_and_a_wide_interval(games):
    (winner, _), *_ = rate([pair([1] * games)], 2, anchor=1)
    assert winner.value == pytest.approx(400 * np.log10(2 * games + 1), abs=0.1)
    assert 400 < winner.high - winner.value < np.inf


def test_forty_copies_of_two_games_prove_no_more_than_two_games():
    (copied, _), *_ = rate([pair([1] * 80, distinct=2)], 2)
    (played, _), *_ = rate([pair([1] * 80)], 2)
    assert copied.low < 0 < played.low
    assert share(np.full(40, 2.0), np.full(40, 2.0), 2 / 80).low < 0.5


@pytest.mark.parametrize("weak", [[-2000], [-2000, -2050, -2100]])
def test_agents_that_lose_every_game_do_not_hide_a_clear_lead(weak):
    games = simulate(np.random.default_rng(3), [*weak, 0, 150], [0, 0], sets=50)
    (*_, second, first), _, anchor = rate(games, len(weak) + 2)
    assert anchor == len(weak)
    assert second.high < first.low < 150 < first.high < 300


def test_a_gauntlet_is_anchored_on_the_agent_that_met_every_other():
    games = simulate(np.random.default_rng(3), [-300, 0, 300], [0, 0], 50, "gauntlet")
    assert rate(games, 3).anchor == 0


def table(*wins, low=0.6):
    cells = {name: {} for name in sorted(set("".join(wins)))}
    for winner, loser in wins:
        cells[winner][loser] = {"score_interval": [low, 0.9]}
        cells[loser][winner] = {"score_interval": [0.1, 1 - low]}
    return cells


def test_cycles_are_found_only_among_clear_wins():
    assert cycles(table("rs", "sp", "pr", "xr", "xs", "xp")) == [["p", "r", "s"]]
    assert cycles(table("ab", "bc", "cd", "da")) == [["a", "b", "c", "d"]]
    assert cycles(table("ab", "bc", "ac")) == []
    assert cycles(table("rs", "sp", "pr", low=0.49)) == []
