import math

import numpy as np
import pytest

from warboard.benchmarks.tournament.description import Hypotheses
from warboard.benchmarks.tournament.sequential import SequentialTest

MATCHES = 2000


def decide(random, hypotheses, elo, advantage, draws):
    """One match whose first agent has the expected score that `elo` stands for."""
    score = 1 / (1 + 10 ** (-elo / 400))
    wins = score + np.array([advantage, -advantage]) - draws / 2
    test = SequentialTest(hypotheses)
    while True:
        rolls = random.random((200, 2))
        for mean in (((rolls < wins) * 1.0 + (rolls < wins + draws)) / 2).mean(1).tolist():
            test.add(mean, (2 * test.sets, 2 * test.sets + 1))
            if test.accepted:
                return test.accepted


@pytest.mark.parametrize(
    ("hypotheses", "advantage", "draws"),
    [
        ({"elo1": 50}, 0, 0),
        ({"elo1": 40}, 0, 0.6),
        ({"elo1": 40}, 0.35, 0),
        ({"elo0": -30, "elo1": 30, "alpha": 0.01, "beta": 0.1}, 0, 0),
        ({"elo0": 200, "elo1": 300}, 0, 0),
    ],
    ids=["plain", "draws", "unequal sides", "unequal risks", "a large lead"],
)
def test_the_stated_error_rates_hold(hypotheses, advantage, draws):
    stated, random = Hypotheses(**hypotheses), np.random.default_rng(0)
    for truth, wrong, rate in (
        (stated.elo0, "elo1", stated.alpha),
        (stated.elo1, "elo0", stated.beta),
    ):
        decisions = [decide(random, stated, truth, advantage, draws) for _ in range(MATCHES)]
        errors = decisions.count(wrong) / MATCHES
        print(f"{hypotheses}: {errors:.1%} for a stated {rate:.0%}")
        assert rate / 3 < errors < rate + 2 * math.sqrt(rate * (1 - rate) / MATCHES)


def test_copies_of_one_set_decide_nothing():
    copies, fresh = SequentialTest(Hypotheses()), SequentialTest(Hypotheses())
    for number in range(1000):
        copies.add(1.0, (7, 8))
        fresh.add(1.0, (2 * number, 2 * number + 1))
    assert (copies.accepted, fresh.accepted) == (None, "elo1")
