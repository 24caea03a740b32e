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
    practice = {"budget": [5, 5], "discount": 0.7, "td_lambda": 0.6, "other_games": []}
    settings = ValueSettings(network=shipped.settings.model_dump(), practice=practice)
    recipe, seen = build_recipe(ruleset, settings), []
    samples = targets.samples
    monkeypatch.setattr(targets, "samples", lambda *given: seen.append(given) or samples(*given))
    job = Job(weights, None, games=1, seed=3, first_side=0, progress=0.0)
    first = recipe.play(job)
    found = seen[0][1]["evaluation"]
    batch = {key: torch.tensor(found[key].copy()) for key in ("inputs", "stakes", "prior_odds")}
    tensors = {name: torch.tensor(array) for name, array in weights.items()}
    battles, logits = predict(shipped.graph, tensors, batch)
    assert len(found) > 300
    assert battles.numpy() == pytest.approx(found["battles"], abs=1e-3)
    assert (2 * logits.sigmoid() - 1).numpy() == pytest.approx(found["ownership"], abs=1e-4)
    again = recipe.play(job)
    assert all(np.array_equal(first.samples[key], again.samples[key]) for key in first.samples)


def test_a_target_is_a_round_of_gains_and_the_discounted_rest():
    turns, rows = allocate(games.TURN, 6), allocate(games.ROW, 3)
    turns["round_number"], turns["place"] = [1, 1, 2, 2, 3, 3], [0, 1] * 3
    turns["gains"][:, 7] = [1, 2, 4, 8, 16, 32]
    turns["battles"][:, 7] = [0, 0, 100, 0, 200, 0]
    turns["collected"][::2, 7], turns["ownership"][:, 7] = 1, -1
    rows["region"], rows["turn"], rows["sign"] = 7, [0, 2, 4], [1, -1, 1]
    found = targets.samples(turns, rows, 1.0, discount=0.5, td_lambda=0.75)
    second = 4 + 8 + 0.5 * 200
    assert found["battles"].tolist() == [1 + 2 + 0.5 * (0.25 * 100 + 0.75 * second), -second]
    assert found["ownership"].tolist() == [0.5 + 0.5 * (0.25 * -1 + 0.75 * 0), 0]
    assert found["result"].tolist() == [1, 1]


def test_weights_that_would_overflow_are_refused(tmp_path):
    ruleset = load_ruleset("aa-1939")
    model, weights = value.load(value.expert_folder(ruleset), ruleset)
    checkpoint.save(tmp_path, model, weights | {"last": weights["last"] * 1e30}, {})
    with pytest.raises(InputError, match="tensor last has a weight above 1,000,000"):
        load_agent(tmp_path, ruleset)


@pytest.mark.parametrize("hidden", [[64, 32], [256, 128, 50]])
def test_training_makes_an_agent_of_any_size_for_every_board(warboard, tmp_path, hidden):
    tuned = ["practice.budget=[3, 3]", "learning.warm_up=500", "evaluation.games=0"]
    tuned.append(f"network.hidden={hidden}")
    warboard(
        *("train", "aa-1939", "--method", "value", "--steps", 100, "--set", "max_rounds=4"),
        *("--out", tmp_path / "run", *(part for each in tuned for part in ("--tune", each))),
    )
    ruleset = load_ruleset("aa-1942")
    weights = value.load(tmp_path / "run", ruleset)[1]
    assert (weights["second"].shape, weights["last"].shape[0]) == (tuple(hidden[:2]), hidden[-1])
    assert weights["last"].any()
    assert Batch(ruleset).run(load_agent(f"{tmp_path / 'run'}:budget=3", ruleset), 500).turns > 2
