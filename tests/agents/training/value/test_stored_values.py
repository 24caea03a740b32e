"""Stored values give the chances that they gave when they were trained, and resume."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch

from warboard.agents import load_agent
from warboard.agents.half.expert import deck, loss
from warboard.agents.networks import checkpoint, value
from warboard.agents.training import prepare
from warboard.engine import Game, View

FIXTURES = Path(__file__).parents[3] / "fixtures"
RECORDED = json.loads((FIXTURES / "value-v1-outputs.json").read_text())
# A value with the board's network, in the same game.
RECORDED["value-anniversary-board-v1"] = RECORDED["value-anniversary-v1"] | {
    "chances": json.loads((FIXTURES / "value-board-v1-chances.json").read_text())
}
HALF_LOGITS = json.loads((FIXTURES / "value-half-v1-logits.json").read_text())
# A value with patterns and the deck, in the same game and on the same boards.
PATTERNS = json.loads((FIXTURES / "value-half-patterns-v1-outputs.json").read_text())
RECORDED["value-half-patterns-v1"] = RECORDED["value-half-v1"] | {"chances": PATTERNS["chances"]}
HALF_LOGITS["value-half-patterns-v1"] = HALF_LOGITS["value-half-v1"] | {
    "logits": PATTERNS["logits"]
}


def chances(folder, recorded):
    game, found = Game(recorded["game"], recorded["seed"]), []
    agent = load_agent(f"{folder}:budget=1", game.ruleset)
    for number, action in enumerate(recorded["actions"]):
        if number % recorded["every"] == 0:
            found.append(agent.win_chances(View.of(game))[0])
        game.step(action)
    return found


@pytest.mark.parametrize("name", RECORDED)
def test_it_gives_the_same_chances(name):
    """In WWII 1/2 they pass through a search, which is free to change. The next test is exact."""
    recorded, slack = RECORDED[name], 0.02 if name in HALF_LOGITS else 1e-5
    assert chances(FIXTURES / name, recorded) == pytest.approx(recorded["chances"], abs=slack)


@pytest.mark.parametrize("name", HALF_LOGITS)
def test_it_gives_the_same_logits(name):
    model, weights = value.load(FIXTURES / name, Game(RECORDED[name]["game"]).ruleset)
    batch = {key: torch.tensor(rows) for key, rows in HALF_LOGITS[name].items()}
    batch |= {"boards": batch["boards"].byte(), "decks": torch.ones(12, deck.FACTS)}
    tensors = {key: torch.tensor(array) for key, array in weights.items()}
    found = loss.forward(model.size, tensors, batch)["logits"]
    torch.testing.assert_close(found, batch["logits"], atol=1e-4, rtol=0)


@pytest.mark.parametrize("name", RECORDED)
def test_it_resumes_with_its_optimiser(name, tmp_path):
    def updates():
        saved = checkpoint.read_optimizer(folder, checkpoint.read_manifest(folder))
        return min(count for key, count in saved.items() if key.endswith(".step"))

    folder, recorded = shutil.copytree(FIXTURES / name, tmp_path / "run"), RECORDED[name]
    before, slowly = updates(), {"learning": {"learning_rate": [1e-6, 1e-6]}}
    steps = 10 if recorded["game"] == "aa-1941" else 200
    prepare(recorded["game"], folder, resume=True, steps=steps, changes=slowly, threads=1).learn()
    assert before < updates() < 3 * before
    change = np.abs(np.subtract(chances(folder, recorded), recorded["chances"]))
    assert 0 < np.median(change) < 0.05


@pytest.mark.parametrize(
    ("game", "table", "former", "present", "expected"),
    [
        ("wwii-half", "practice", "trace", "td_lambda", 0.25),
        ("wwii-half", "practice", "Grudges", "ganging_up", 0.25),
        ("aa-1941", "practice", "trust", "td_lambda", 0.75),
        ("aa-1941", "network", "satiety", "saturation", 0.25),
    ],
)
def test_a_users_file_may_have_a_former_key(tmp_path, game, table, former, present, expected):
    def setting(changes):
        run = prepare(game, tmp_path / "run", method="value", config=config, changes=changes)
        return getattr(run.state.settings, table)[present]

    config = tmp_path / "mine.toml"
    config.write_text(f"{table}.{former} = 0.25")
    assert (setting({}), setting({table: {present: 0.5}})) == (expected, 0.5)
