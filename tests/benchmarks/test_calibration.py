import shutil
from pathlib import Path

import numpy as np
import pytest

from warboard.agents import load_agent
from warboard.agents.networks import checkpoint, value
from warboard.agents.networks.calibration import read
from warboard.benchmarks import calibration, run_tournament, stored_game
from warboard.benchmarks.calibration import FORECAST, bands, fault, forecasts, main
from warboard.engine import Game, View, load_ruleset

FIXTURES = Path(__file__).parents[1] / "fixtures"


def invented(games, *bands):
    """So many games for each pair of a chance and a score."""
    rows = [
        (games * band + game, chance, game < score * games)
        for band, (chance, score) in enumerate(bands)
        for game in range(games)
    ]
    return np.array(rows, FORECAST)


TRUE, FALSE = invented(100, (0.1, 0.15), (0.9, 0.9)), invented(100, (0.1, 0.1), (0.99, 0.71))


def test_each_round_is_paired_with_the_first_sides_points(tmp_path):
    db = tmp_path / "games.sqlite"
    run_tournament("wwii-half", ["greedy", "random"], games=2, db=db)
    rounds = [stored_game(db, number).replay().round for number in range(2)]
    rows = forecasts(db, "expert")
    assert rows["points"].tolist() == [1] * rounds[0] + [0] * rounds[1]
    opening = load_agent("expert", "wwii-half").win_chances(View.of(Game("wwii-half")))[0]
    assert rows["chance"][[0, rounds[0]]] == pytest.approx(opening)


def test_forecasts_are_pooled_by_fifths():
    rows = np.array([(0, 0.0, 0), (0, 0.1, 1), (0, 0.5, 0.5), (1, 0.8, 1), (2, 1.0, 1)], FORECAST)
    found = [tuple(band.model_dump().values()) for band in bands(rows)]
    assert found == [(1, 2, 0.05, 0.5), (1, 1, 0.5, 0.5), (2, 2, 0.9, 1)]


def test_chances_count_as_calibrated_if_enough_of_them_come_true_and_say_something():
    assert fault(TRUE) is None
    assert fault(FALSE) == "it gives 99% where the score is 71%"
    assert "fewer than 100 games" in fault(invented(50, (0.1, 0.1), (0.9, 0.9)))
    assert "the mean" in fault(invented(100, (0.35, 0.35), (0.5, 0.5)))


def test_a_record_corrects_the_chances_for_its_weights_rules_and_start_alone(tmp_path, monkeypatch):
    def recorded(*halves):
        rows = np.concatenate(halves)
        rows["game"] = range(len(rows))
        monkeypatch.setattr(calibration, "forecasts", lambda *_: rows)
        main([str(db), str(folder), "--record"])
        return load_agent(folder, game)

    folder = shutil.copytree(FIXTURES / "value-anniversary-v1", tmp_path / "run")
    game, db = load_ruleset("aa-1941", max_rounds=1), tmp_path / "games.sqlite"
    run_tournament(game, ["greedy", "random"], games=2, db=db)
    view, timid = View.of(Game(game)), invented(100, (0.25, 0.1), (0.75, 0.9))
    raw = load_agent(folder, game).win_chances(view)
    agent = recorded(timid, timid)
    assert agent.win_chances(view) == pytest.approx(raw**2 / (raw**2 + (1 - raw) ** 2))
    assert agent.calibrated_for(game)
    assert agent.calibrated_for(load_ruleset(game, seats="sides"))
    assert not agent.calibrated_for(load_ruleset(game, max_rounds=2))
    assert not agent.calibrated_for(game, {"empty": True})
    biased = invented(100, (0.05, 0.125), (0.79, 0.91))  # the odds are e times too low
    assert fault(biased)
    odds = np.e * raw / (1 - raw)
    assert recorded(biased, biased).win_chances(view) == pytest.approx(odds / (1 + odds), abs=0.01)
    assert not recorded(timid, FALSE).calibrated_for(game)
    agent = recorded(TRUE, TRUE)
    assert agent.calibrated_for(game)
    assert agent.win_chances(view) == pytest.approx(raw)
    model, weights = value.load(folder, game)
    checkpoint.save(folder, model, {name: tensor / 2 for name, tensor in weights.items()}, {})
    assert not load_agent(folder, game).calibrated_for(game)


FULL = ["aa-1939", "aa-1939-even", "aa-1941", "aa-1942"]
PASSED = ["wwii-half", *FULL, "fall-of-france", "war-in-china", "land", "skirmish"]


@pytest.mark.parametrize("name", [*PASSED, "wwii-half-4p"])
def test_the_shipped_experts_are_calibrated_only_where_that_was_measured(name):
    assert load_agent("expert", name).calibrated_for(load_ruleset(name)) == (name in PASSED)


def test_after_a_record_of_too_few_games_the_store_takes_more(tmp_path):
    folder = shutil.copytree(FIXTURES / "value-anniversary-v1", tmp_path / "run")
    game, db = load_ruleset("aa-1941", max_rounds=1), tmp_path / "games.sqlite"
    agents = [f"{folder}:budget=1", "random"]
    run_tournament(game, agents, games=2, db=db)
    main([str(db), str(folder), "--record"])
    assert run_tournament(game, agents, games=4, db=db)["standings"][0]["games"] == 4


def test_a_version_1_record_still_opens():
    (found,) = read(FIXTURES / "calibration-v1", "weights-32f12b57155ea09f.safetensors")
    assert found.is_of(load_ruleset("wwii-half"))
    assert len(found.bands) == 5


def test_the_command_gives_its_verdict_or_names_a_fault(tmp_path, capsys):
    db = str(tmp_path / "games.sqlite")
    run_tournament("wwii-half", ["greedy", "random"], games=2, db=db)
    main([db, "expert"])
    assert "Not calibrated: too many positions" in capsys.readouterr().out
    with pytest.raises(SystemExit, match="2"):
        main([db, "greedy"])
    assert "no method win_chances" in capsys.readouterr().err
