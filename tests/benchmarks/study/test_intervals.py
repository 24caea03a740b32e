"""On simulated arms of known strength. STUDIES=10000 gives the manual's figures."""

import os

import numpy as np
import pytest
from scipy.special import expit, ndtri

from warboard.benchmarks.study import even, intervals

STUDIES = int(os.environ.get("STUDIES", 1500))


def wins(random, strengths, games, shared):
    """`shared` is the part of an arm's luck that its seed gives to every arm."""
    luck = shared**0.5 * random.normal(size=games)
    luck = luck + (1 - shared) ** 0.5 * random.normal(size=(len(strengths), games))
    return (luck < ndtri(np.array(strengths))[:, None]) * 1.0


def hold(estimates, truths):
    return all(e.low <= truth <= e.high for e, truth in zip(estimates, truths, strict=True))


@pytest.mark.parametrize(
    ("strengths", "games", "shared"),
    [
        ([0.5, 0.5], 100, 0),
        ([0.35] * 5, 200, 0.5),
        ([0.5] * 10, 100, 0.3),
        ([0.3, 0.45, 0.6], 50, 0.3),
        ([0.2, 0.3, 0.4, 0.5, 0.6, 0.7], 200, 0.8),
        ([0.85, 0.9, 0.8], 400, 0),
    ],
)
def test_all_the_intervals_hold_together(strengths, games, shared):
    random, held = np.random.default_rng(0), np.zeros(2)
    for _ in range(STUDIES):
        points = wins(random, strengths, games, shared)
        leads = np.array(strengths) - strengths[0]
        held += (
            hold(intervals.scores(points), strengths),
            hold(intervals.differences(points), leads),
        )
    print(f"{strengths}, {games} games: scores and differences {held / STUDIES}")
    # For identical arms, a difference's interval that misses the truth calls them different.
    slack = 2 * (0.05 * 0.95 / STUDIES) ** 0.5 * (STUDIES < 10_000)
    assert (0.94 - slack <= held / STUDIES).all()
    assert (held / STUDIES <= 0.97 + slack).all()


def test_pairing_narrows_a_difference_and_arms_that_never_differ_keep_some_doubt():
    points = wins(np.random.default_rng(0), [0.5, 0.55], 400, 0.99)
    assert intervals.differences(points)[1].low > 0
    assert intervals.scores(points)[1].low < points[0].mean()
    _, low, high = intervals.differences(points[[0, 0, 0]])[2]
    assert -0.01 < low < 0 < high < 0.01


@pytest.mark.parametrize(("truth", "slope", "games"), [(23.4, 0.06, 100), (41, -0.15, 50)])
def test_the_even_value_is_found(truth, slope, games):
    random, held, studies = np.random.default_rng(0), 0, STUDIES // 3
    for _ in range(studies):
        seeds = random.normal(size=games)

        def play(value, seeds=seeds):
            luck = 0.3**0.5 * seeds + 0.7**0.5 * random.normal(size=games)
            return (luck < ndtri(expit(slope * (value - truth)))) * 1.0

        tried = even.search(play, 0, 64, 0.5)
        assert len(tried) <= even.most_tries(0, 64)
        held += hold([even.crossing(tried, 0.5)], [truth])
    print(f"even at {truth}: {held / studies}")
    assert 0.92 < held / studies < 0.98


def test_a_step_is_placed_between_its_two_values_and_no_crossing_is_none():
    tried = even.search(lambda value: np.full(40, float(value > 6)), 0, 20, 0.5)
    value, low, high = even.crossing(tried, 0.5)
    assert 6 <= low <= value <= high <= 7
    tried = even.search(lambda value: np.full(40, 0.3 + value / 200), 0, 20, 0.5)
    assert (list(tried), even.crossing(tried, 0.5)) == ([0, 20], None)
