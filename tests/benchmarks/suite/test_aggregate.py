"""The interquartile mean and its interval."""

import numpy as np
import pytest
from scipy.stats import trim_mean

from tests.benchmarks.suite import coverage
from warboard.benchmarks.suite.aggregate import Stratum, interquartile_mean


def by_task(*tasks, error=0.0):
    return [
        Stratum(np.array(runs, float).reshape(1, -1, 1), np.full((1, 1), error)) for runs in tasks
    ]


def width(measure):
    _, low, high = measure.estimate()
    return high - low


@pytest.mark.parametrize(("runs", "tasks"), [(1, 1), (1, 6), (3, 1), (3, 6), (5, 6), (4, 5)])
def test_it_is_the_usual_trimmed_mean(runs, tasks):
    scores = np.random.default_rng(runs).normal(size=(tasks, runs))
    assert interquartile_mean(by_task(*scores)).value == pytest.approx(
        trim_mean(scores, 0.25, axis=None)
    )


def test_a_task_with_more_runs_weighs_no_more():
    assert interquartile_mean(by_task([0] * 9, [1] * 3)).value == pytest.approx(0.5)


def test_the_interval_of_one_task_with_three_runs_is_students():
    _, low, high = interquartile_mean(by_task([0.2, 0.5, 0.8])).estimate()
    margin = 4.303 * 0.3 / 3**0.5
    assert (low, high) == pytest.approx((0.5 - margin, 0.5 + margin), abs=0.03)


def test_a_lone_run_goes_by_the_luck_of_its_games():
    assert width(interquartile_mean(by_task([0.5], error=0.1))) == pytest.approx(0.392, rel=0.05)


def test_runs_that_tie_are_not_certain():
    assert width(interquartile_mean(by_task([0, 0, 0], error=0.1))) > 0.2


def test_runs_that_play_every_task_are_resampled_whole():
    scores = np.repeat(np.linspace(0, 1, 5)[:, None], 6, axis=1)
    together = interquartile_mean([Stratum(scores[None], np.zeros((1, 6)))])
    assert width(together) > 2 * width(interquartile_mean(by_task(*scores.T)))


def test_a_gap_pairs_each_run_with_itself():
    test = np.linspace(0, 1, 5)[:, None]
    gap = interquartile_mean([Stratum(np.stack([test, test + 0.1]), np.zeros((2, 1)))], (-1, 1))
    assert gap.estimate() == pytest.approx((0.1, 0.1, 0.1))


def test_a_lead_has_the_variance_of_both():
    one, other = (interquartile_mean(by_task([score], error=0.1)) for score in (0.7, 0.4))
    lead = one.less(other)
    assert (lead.value, width(lead)) == pytest.approx((0.3, 2**0.5 * width(one)))


@pytest.mark.parametrize("method", [coverage.unlike, coverage.shared])
def test_the_interval_holds_the_truth_about_95_times_in_100(method):
    assert 0.92 <= coverage.coverage(method, 5, trials=500, resamples=200) <= 0.98
