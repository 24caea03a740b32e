"""From games of self-play to the value's targets and loss."""

import numpy as np
import pytest
import torch

from warboard.agents import load_agent
from warboard.agents.anniversary.expert import style
from warboard.agents.anniversary.expert.learning import games, packing, targets
from warboard.agents.anniversary.expert.learning.loss import predict
from warboard.agents.networks import checkpoint, value
from warboard.agents.networks.learning import forward
from warboard.agents.training.settings import shipped_table
from warboard.agents.training.value.recipe import Job, build_recipe
from warboard.agents.training.value.settings import ValueSettings
from warboard.engine import Batch, InputError, load_ruleset
from warboard.engine.core.state import allocate


def shipped_recipe(ruleset, **changes):
    shipped, weights = value.load(value.expert_folder(ruleset), ruleset)
    practice = shipped_table(ruleset, "-value")["practice"] | {"budget": [5, 5]} | changes
    settings = ValueSettings(network=shipped.settings.model_dump(), practice=practice)
    return build_recipe(ruleset, settings), weights


def spied(monkeypatch, name):
    """Copies of the arrays that a function of `targets` is given, for each call."""
    seen, function = [], getattr(targets, name)

    def spy(*given):
        seen.append([np.copy(each) for each in given])
        return function(*given)

    monkeypatch.setattr(targets, name, spy)
    return seen


def test_torch_computes_what_the_compiled_networks_do(monkeypatch):
    ruleset = load_ruleset("aa-1939", max_rounds=3)
    recipe, weights = shipped_recipe(ruleset, short_games=0.0, other_games=["sea"])
    regions, verdicts = spied(monkeypatch, "of_regions"), spied(monkeypatch, "of_verdicts")
    job = Job(weights, None, games=4, seed=4, first_side=0, progress=0.0)
    first = recipe.play(job)
    tensors = {name: torch.tensor(array) for name, array in weights.items()}

    found = np.concatenate([rows["evaluation"] for _, rows, *_ in regions])
    batch = {key: torch.tensor(found[key].copy()) for key in ("inputs", "stakes", "prior_odds")}
    battles, logits = predict(recipe.model.graph, tensors, batch)
    assert len(found) > 300
    assert battles.numpy() == pytest.approx(found["battles"], abs=1e-3)
    assert (2 * logits.sigmoid() - 1).numpy() == pytest.approx(found["ownership"], abs=1e-4)

    notes = np.concatenate([notes[notes["sample"] >= 0] for notes, *_ in verdicts])
    boards = packing.minibatch({key: torch.tensor(rows) for key, rows in first.samples.items()})
    outputs = forward(recipe.model.board.judging, tensors, boards)
    assert first.samples["regions"].min() < 30 < first.samples["regions"].max()
    for name, found in outputs.items():  # the buffer has 16 bits for a number
        assert found[:, 0].numpy() == pytest.approx(notes[name] * notes["sign"], abs=5e-3)

    again = recipe.play(job)
    assert all(np.array_equal(first.samples[key], again.samples[key]) for key in first.samples)


def test_a_regions_target_is_a_round_of_gains_and_the_discounted_rest():
    turns, rows = allocate(games.TURN, 6), allocate(games.ROW, 3)
    turns["round_number"], turns["place"] = [1, 1, 2, 2, 3, 3], [0, 1] * 3
    turns["gains"][:, 7] = [1, 2, 4, 8, 16, 32]
    turns["battles"][:, 7] = [0, 0, 100, 0, 200, 0]
    turns["collected"][::2, 7], turns["ownership"][:, 7] = 1, -1
    rows["region"], rows["turn"], rows["sign"] = 7, [0, 2, 4], [1, -1, 1]
    found = targets.of_regions(turns, rows, discount=0.5, td_lambda=0.75)
    second = 4 + 8 + 0.5 * 200
    assert found["battles"].tolist() == [1 + 2 + 0.5 * (0.25 * 100 + 0.75 * second), -second]
    assert found["ownership"].tolist() == [0.5 + 0.5 * (0.25 * -1 + 0.75 * 0), 0]


def test_a_verdict_learns_from_those_that_follow_and_from_the_result():
    notes = allocate(games.NOTE, 2)
    notes["sign"], notes["lead"] = [-1, 1], [np.nan, 0.4]
    notes["result"], notes["margin"] = [0.9, 0.2], [0.9, 0.1]
    td_lambda = 0.5**4  # for a turn, and so a half for each note
    won = targets.of_verdicts(notes, 1.0, 0.3, 0.75, td_lambda)
    assert won == pytest.approx(np.array([[-0.6, -(0.75 * 0.3 + 0.25 * 0.4)], [1, 0.5]]))
    resigned = targets.of_verdicts(notes, np.nan, 0.3, 0.75, td_lambda)
    assert resigned[:, 0] == pytest.approx([-0.2, 0.2])


def test_a_run_plays_only_its_own_game_unless_it_is_given_others():
    ruleset = load_ruleset("land")
    recipe, weights = shipped_recipe(ruleset)
    played = recipe.play(Job(weights, None, games=3, seed=0, first_side=0, progress=0.0))
    assert 12 <= played.samples["regions"].min() < played.samples["regions"].max() <= 22
    with pytest.raises(InputError, match="practice: other_games"):
        shipped_recipe(ruleset, other_games=["wwii-half"])


def test_contests_move_the_style_towards_the_winners(monkeypatch):
    recipe, weights = shipped_recipe(load_ruleset("land"), contests=1.0, style_rate=[0.01, 0.01])
    play_game = recipe._play_game

    def richer_wins(ruleset, sides, *rest):
        axis, allies, judge = sides["style"]["income"]
        assert axis * allies == pytest.approx(judge**2)
        return play_game(ruleset, sides, *rest)._replace(surprise=np.sign(axis - allies))

    monkeypatch.setattr(recipe, "_play_game", richer_wins)
    job = Job(weights, None, games=12, seed=0, first_side=0, progress=0.0)
    nudge = recipe.play(job).nudges[style.TENSOR]
    assert nudge[style.LEARNED.index("income")] > 1.5 * np.sort(abs(nudge))[-2]
    assert not shipped_recipe(recipe.ruleset, contests=0.0)[0].play(job).nudges


@pytest.mark.parametrize("game", ["aa-1941", "sea"])
def test_a_game_of_one_round_gives_a_finite_loss(game):
    recipe, weights = shipped_recipe(load_ruleset(game, max_rounds=1))
    samples = recipe.play(Job(weights, None, games=1, seed=0, first_side=0, progress=0.0)).samples
    tensors = [{key: torch.tensor(each) for key, each in d.items()} for d in (weights, samples)]
    assert all(loss.isfinite() for loss in recipe.loss(*tensors).values())


def test_weights_that_would_overflow_are_refused(tmp_path):
    ruleset = load_ruleset("aa-1939")
    model, weights = value.load(value.expert_folder(ruleset), ruleset)
    checkpoint.save(tmp_path, model, weights | {"last": weights["last"] * 1e30}, {})
    with pytest.raises(InputError, match="tensor last has a weight above 1,000,000"):
        load_agent(tmp_path, ruleset)


@pytest.mark.parametrize(
    ("hidden", "width", "layers"), [([64, 32], 32, 3), ([256, 128, 50], 70, 5), ([20, 20], 0, 0)]
)
def test_training_makes_an_agent_of_any_size_for_every_board(
    warboard, tmp_path, hidden, width, layers
):
    tuned = ["practice.budget=[3, 3]", "learning.warm_up=50", "learning.batch_size=16"]
    tuned += [
        "learning.reuse=0.5",
        "practice.contests=1",
        "evaluation.games=0",
        f"network.hidden={hidden}",
    ]
    tuned += [f"network.width={width}", f"network.layers={layers}"]
    warboard(
        *("train", "aa-1939", "--method", "value", "--steps", 100, "--set", "max_rounds=4"),
        *("--out", tmp_path / "run", *(part for each in tuned for part in ("--tune", each))),
    )
    ruleset = load_ruleset("aa-1942")
    weights = value.load(tmp_path / "run", ruleset)[1]
    assert (weights["second"].shape, weights["last"].shape[0]) == (tuple(hidden[:2]), hidden[-1])
    assert weights["last"].any()
    updates = [tensor for name, tensor in weights.items() if "update" in name and "weight" in name]
    assert [tensor.shape for tensor in updates] == [(width, width)] * layers
    assert not width or weights["board_result_weight"].any()
    assert not width or weights[style.TENSOR].any()
    assert Batch(ruleset).run(load_agent(f"{tmp_path / 'run'}:budget=3", ruleset), 500).turns > 2
