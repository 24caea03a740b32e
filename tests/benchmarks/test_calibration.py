import numpy as np
import pytest

from warboard.agents import load_agent
from warboard.benchmarks import run_tournament, stored_game
from warboard.benchmarks.calibration import bands, forecasts
from warboard.engine import Game, View


def test_each_round_is_paired_with_the_first_sides_points(tmp_path):
    db = tmp_path / "games.sqlite"
    run_tournament("wwii-half", ["greedy", "random"], games=2, db=db)
    rounds = [stored_game(db, number).replay().round for number in range(2)]
    rows = forecasts(db, "expert")
    assert rows[:, 1].tolist() == [1] * rounds[0] + [0] * rounds[1]
    opening = load_agent("expert", "wwii-half").win_chances(View.of(Game("wwii-half")))[0]
    assert rows[[0, rounds[0]], 0] == pytest.approx(opening)


def test_forecasts_are_pooled_by_fifths():
    rows = np.array([[0.0, 0], [0.1, 1], [0.5, 0.5], [0.8, 1], [1.0, 1]])
    assert np.array(list(bands(rows))) == pytest.approx(
        np.array([[2, 0.05, 0.5], [1, 0.5, 0.5], [2, 0.9, 1]])
    )
