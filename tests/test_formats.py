"""What users have stored still opens. The other formats' fixtures are tested beside their code."""

import json
from pathlib import Path

import pytest

from warboard.agents.datasets import read_games
from warboard.agents.training.settings import changed, shipped_settings
from warboard.configs.files import shipped
from warboard.engine import Game, InputError, load_ruleset
from warboard.envs import Replay

FIXTURES = Path(__file__).parent / "fixtures"


def test_a_config_and_a_position_of_the_small_game():
    config = load_ruleset(FIXTURES / "half/house-rules-1.toml").config
    assert (config["players"], config["max_rounds"], config["tiebreak"]) == (4, 40, "none")
    position = json.loads((FIXTURES / "half/position-1.json").read_text())
    game = Game("wwii-half", position=position)
    assert (game.question, game.position()) == ("move from h5 to where?", position)


@pytest.mark.parametrize("name", shipped("games"))
def test_a_shipped_game_has_the_latest_revision(name):
    assert load_ruleset(name).revision == load_ruleset(name).latest_revision


def test_a_replay_of_1939():
    game = Replay.load(FIXTURES / "replays/aa-1939-1.json").game()
    assert game.question == "China: send how many infantry from Sikang to Yunnan (at most 4)?"
    assert (game.round, game.position()["powers"]["germany"]["cash"]) == (2, 17)


def test_a_data_set():
    dataset = read_games(FIXTURES / "games-1.safetensors")
    assert (dataset.agents, dataset.results.tolist()) == (["greedy", "random"], [[0, 0], [-1, 1]])
    assert sum(len(step.actions) for step in dataset.decisions()) == 23 + 20


def test_training_settings():
    usual = shipped_settings(load_ruleset("aa-1939"))
    settings = changed(usual, FIXTURES / "training-1.toml", None)
    assert (settings.ppo.gamma, settings.imitation.share, settings.max_rounds) == (0.7, 0.25, 8)
    assert settings.opponents == {"greedy": 3, "random": 1}
    with pytest.raises(InputError, match="format"):
        changed(usual, None, {"format": 2})


def test_a_tournaments_description(warboard):
    results = warboard("tournament", FIXTURES / "tournament-1.toml", "--json").json
    assert (results["format"], results["seed"], results["test"]["elo1"]) == ("match", 3, 50)
    assert (results["config"]["players"], results["config"]["max_rounds"]) == (4, 5)
    assert {row["agent"] for row in results["standings"]} == {"shallow", "greedy"}
