"""From games of self-play to the value's targets and loss."""

import numpy as np
import pytest
import torch

from warboard.agents import load_agent
from warboard.agents.anniversary.expert.learning import games, targets
from warboard.agents.anniversary.expert.learning.loss import predict
from warboard.agents.networks import checkpoint, value
from warboard.agents.training.value.recipe import Job, build_recipe
from warboard.agents.training.value.settings import ValueSettings
from warboard.engine import Batch, InputError, load_ruleset
from warboard.engine.core.state import allocate


def test_torch_computes_what_the_compiled_network_does(monkeypatch):
    ruleset = load_ruleset("aa-1939", max_rounds=3)
    shipped, weights = value.load(value.expert_folder(ruleset), ruleset)
    practice = {"budget": [5, 5], "discount": 0.7, "trust": 0.4, "other_games": []}
    settings = ValueSettings(network=shipped.settings.model_dump(), practice=practice)
    recipe, seen = build_recipe(ruleset, settings), []
    samples = targets.samples
    monkeypatch.setattr(targets, "samples", lambda *given: seen.append(given) or samples(*given))
    job = Job(weights, None, games=1, seed=3, first_side=0, progress=0.0)
    first = recipe.play(job)
    readings = seen[0][1]["reading"]
    batch = {key: torch.tensor(readings[key].copy()) for key in ("inputs", "stakes", "odds")}
    battles, logits = predict({name: torch.tensor(w) for name, w in weights.items()}, batch)
    assert len(readings) > 300
    assert battles.numpy() == pytest.approx(readings["battles"], abs=1e-3)
    assert (2 * logits.sigmoid() - 1).numpy() == pytest.approx(readings["tenure"], abs=1e-4)
    again = recipe.play(job)
    assert all(np.array_equal(first.samples[key], again.samples[key]) for key in first.samples)


def test_a_target_is_a_round_of_gains_and_the_discounted_rest():
    turns, rows = allocate(games.TURN, 6), allocate(games.ROW, 3)
    turns["round_number"], turns["place"] = [1, 1, 2, 2, 3, 3], [0, 1] * 3
    turns["gains"][:, 7] = [1, 2, 4, 8, 16, 32]
    turns["battles"][:, 7] = [0, 0, 100, 0, 200, 0]
    turns["collected"][::2, 7], turns["tenure"][:, 7] = 1, -1
    rows["region"], rows["turn"], rows["sign"] = 7, [0, 2, 4], [1, -1, 1]
    found = targets.samples(turns, rows, 1.0, discount=0.5, trust=0.25)
    second = 4 + 8 + 0.5 * 200
    assert found["battles"].tolist() == [1 + 2 + 0.5 * (0.25 * 100 + 0.75 * second), -second]
    assert found["tenure"].tolist() == [0.5 + 0.5 * (0.25 * -1 + 0.75 * 0), 0]
    assert found["result"].tolist() == [1, 1]


def test_weights_that_would_overflow_are_refused(tmp_path):
    ruleset = load_ruleset("aa-1939")
    model, weights = value.load(value.expert_folder(ruleset), ruleset)
    checkpoint.save(tmp_path, model, weights | {"last": weights["last"] * 1e30}, {})
    with pytest.raises(InputError, match="tensor last has a weight above 1,000,000"):
        load_agent(tmp_path, ruleset)


def test_training_makes_an_agent_for_every_board(warboard, tmp_path):
    tuned = ["practice.budget=[3, 3]", "learning.warm_up=500", "evaluation.games=0"]
    warboard(
        *("train", "aa-1939", "--method", "value", "--steps", 100, "--set", "max_rounds=4"),
        *("--out", tmp_path / "run", *(part for each in tuned for part in ("--tune", each))),
    )
    ruleset = load_ruleset("aa-1942")
    assert value.load(tmp_path / "run", ruleset)[1]["last"].any()
    assert Batch(ruleset).run(load_agent(f"{tmp_path / 'run'}:budget=3", ruleset), 500).turns > 2
