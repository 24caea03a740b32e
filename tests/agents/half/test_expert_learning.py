"""The value in its three forms, and the games that train it."""

from collections import Counter

import numpy as np
import pytest
import torch

from tests.agents.half.expert_support import first_value, random_value, scrambled, searched, usual
from tests.engine.half.reference import SQUARES
from tests.engine.half.support import setup
from warboard.agents import load_agent
from warboard.agents.half.expert import deck, features, loss, network, pooling
from warboard.agents.half.expert.weights import Size, first_weights
from warboard.agents.networks import value
from warboard.agents.training import prepare
from warboard.agents.training.value.recipe import Job
from warboard.benchmarks import run_tournament
from warboard.engine import Batch, Game, InputError
from warboard.engine.half.state import ONE_ARMY, Question

LARGE = Size(2, 512, (32, 16), 64)
NO_PATTERNS = Size(2, 128, (32,), 0)
games = pytest.mark.parametrize("name", ["wwii-half", "wwii-half-4p"])


def at(batch, question):
    return [batch.game(k) for k in np.flatnonzero(batch._states["question"] == question)]


@pytest.mark.parametrize("size", [usual(2), usual(4), LARGE, NO_PATTERNS])
def test_the_searchs_form_of_the_network_agrees_with_its_description(size):
    seats, learned, found = size.seats, random_value(size), []
    batch = scrambled("wwii-half", 60, 400, players=seats)
    tensors = {key: torch.tensor(array) for key, array in learned[1].items()}
    for game in at(batch, Question.RAISE):
        root = searched(game, learned, 0)[0]
        mover, square = game.seat, root["shortlist"]["plans"][0, 0]
        cells = game._state["boards"][0, mover]
        board = (((cells >> 4) - mover) % seats << 4 | cells & 15) * (cells > 0)
        board[square] = 1
        given = {"boards": board, "horizons": root["horizon"], "movers": mover}
        given["decks"] = features.of_decks(game._state)[0]
        rows = {key: torch.tensor(np.array([row])) for key, row in given.items()}
        logits = loss.forward(size, tensors, rows)["logits"]
        expected = np.roll(logits.softmax(1)[0].numpy(), mover)
        assert root["chances"][0, :seats] == pytest.approx(expected, abs=0.01)
        found.append(expected[0])
    assert np.std(found) > 0.1


@pytest.mark.parametrize(("kinds", "lanes"), [(21, 32), (41, 64)])
def test_the_compiled_patterns_have_the_sums_and_gradients_of_plain_torch(kinds, lanes):
    torch.manual_seed(0)
    boards, zones = torch.randint(kinds, (7, 64), dtype=torch.uint8), torch.randint(9, (64,))
    shapes = (kinds, kinds, lanes), (9, kinds, lanes), (7, lanes)
    tables, given = (
        [torch.randn(shape, requires_grad=True) for shape in shapes],
        torch.randn(7, lanes),
    )
    found = []
    for pooled in (pooling.pooled, pooling.plainly_pooled):
        sums = pooled(boards, zones, *tables)
        found.append([sums, *torch.autograd.grad(sums, tables, given)])
    torch.testing.assert_close(*found, atol=1e-3, rtol=1e-4)


def logit(learned, **cells):
    """The first place's log odds, with these cells by square, far from the round limit."""
    board = torch.zeros(1, 64, dtype=torch.uint8)
    board[0, [SQUARES.index(square) for square in cells]] = torch.tensor([*cells.values()]).byte()
    batch = {"boards": board, "horizons": torch.tensor([11]), "movers": torch.tensor([0])}
    tensors = {key: torch.tensor(array) for key, array in learned[1].items()}
    decks = torch.zeros(1, deck.FACTS)
    logits = loss.forward(learned[0], tensors, batch | {"decks": decks})["logits"]
    return float(logits[0, 0] - logits[0, 1])


@pytest.mark.parametrize(("size", "seen"), [(usual(2), True), (NO_PATTERNS, False)])
def test_the_patterns_see_a_force_that_backs_another(size, seen):
    """With the layers above the accumulator silent, all but the patterns is a sum of pairs."""
    learned = random_value(size)
    learned[1]["direct"][:] = learned[1]["last"][:] = 0
    backing = logit(learned, d4=2, c3=5) - logit(learned, d4=2)
    under_attack = logit(learned, d4=2, c3=5, e5=16 | 4) - logit(learned, d4=2, e5=16 | 4)
    assert (abs(under_attack - backing) > 1e-4) == seen


def test_the_value_is_told_how_the_deck_differs_from_a_full_one():
    full, low = setup({"a1": 1}, {"h8": 1}), setup({"a1": 1}, {"h8": 1}, unseen={"2": 3, "A": 1})
    facts = features.of_decks(np.concatenate([full._state, low._state]))
    assert facts[:, 0] == pytest.approx([52**-0.5, 4**-0.5])
    assert facts[0, 1:] == pytest.approx(0, abs=1e-6)
    assert facts[1, 1:] == pytest.approx(3 / 4 - np.arange(1, 13) / 13)


@pytest.mark.parametrize("size", [usual(2), usual(4), NO_PATTERNS])
def test_every_tensor_of_a_new_value_has_a_gradient(size, tmp_path):
    trainer = recipe("wwii-half" if size.seats == 2 else "wwii-half-4p", tmp_path)
    samples = trainer.play(Job(trainer.model.first_weights(0), None, 8, 0, 0, 0.0)).samples
    tensors = {k: torch.tensor(w, requires_grad=True) for k, w in first_weights(size, 0).items()}
    batch = {key: torch.tensor(rows) for key, rows in samples.items()}
    loss.losses(size, tensors, batch)["value"].backward()
    assert [name for name, tensor in tensors.items() if not tensor.grad.any()] == []


def slope(penalty, seats, key, bias):
    """Of a penalty, by the bias of a layer's first unit."""
    boards = torch.zeros(2, 64, dtype=torch.uint8)
    boards[:, :seats] = torch.arange(seats) << 4 | 1
    zeros, targets = torch.zeros(2, dtype=torch.int64), torch.full((2, seats), 1 / seats)
    batch = {"boards": boards, "horizons": zeros, "movers": zeros, "targets": targets}
    batch["decks"] = torch.zeros(2, deck.FACTS)
    size, weights = first_value(seats)
    weights[key][..., :: weights[key].shape[-1] // seats] = bias
    tensors = {name: torch.tensor(array, requires_grad=True) for name, array in weights.items()}
    loss.losses(size, tensors, batch)[penalty].backward()
    return tensors[key].grad.flatten()[0]


@pytest.mark.parametrize("seats", [2, 4])
def test_a_lane_is_pulled_back_before_its_sum_can_wrap_round(seats):
    limit = 2**15 / network.UNIT
    assert slope("range", seats, "bias", -0.25 * limit) == 0
    assert slope("range", seats, "bias", -0.75 * limit) < 0


@pytest.mark.parametrize("seats", [2, 4])
def test_a_unit_that_is_off_on_every_board_is_revived(seats):
    assert slope("dead", seats, "bias", -5) < 0
    assert slope("dead", seats, "middle_bias", -5) < 0
    assert slope("dead", seats, "middle_bias", 5) == 0


@pytest.mark.parametrize("size", [usual(2), LARGE])
def test_the_quick_estimate_is_exact_where_the_value_is_linear(size):
    """Every hidden unit is always on here, and both capitals are taken.

    Sending is left out, and so is the deck, which the estimate does not follow.
    """
    (_, weights), checked = random_value(size), Counter()
    for name in size.layers():
        weights[f"{name}_bias"] += 30
    weights["last"] -= weights["last"].mean(0)
    weights["deck"][:] = 0
    slack = 2e-4 * (size.width / 128) ** 0.5  # each lane of the gradient is rounded
    for seed in range(150):
        game = crowd(np.random.default_rng(seed))
        cells, nodes = game._state["boards"][0, game.seat], searched(game, (size, weights), 0)
        root = nodes[0]
        for edge in range(root["tried"]):
            _, target, amount = root["shortlist"]["plans"][edge]
            invades = root["success"][edge] < 1
            if invades and (amount > ONE_ARMY or cells[target] & 15 > 1):
                continue
            shares = root["success"][edge], 1 - root["success"][edge]
            chances = nodes["chances"][root["children"][edge], 0, game.seat]
            expected = np.dot(shares, squashed(np.log(chances / (1 - chances))))
            found = squashed(root["shortlist"]["estimate"][edge])
            assert found == pytest.approx(expected, abs=slack)
            checked[invades] += 1
    assert min(checked[True], checked[False]) > 10


def crowd(rng):
    """The force to move is already chosen, so that invasions reach the shortlist."""
    forces = {"player_0": {"h8": 6}, "player_1": {"a1": 6}}
    for square in rng.choice(SQUARES[16:48], 18, replace=False).tolist():
        forces[f"player_{rng.integers(2)}"][square] = int(rng.choice([1, 1, 1, 1, 2, 5]))
    turn = f"player_{rng.integers(2)}"
    position = {"forces": forces, "turn": turn, "question": "to", "source": [*forces[turn]][-1]}
    return Game("wwii-half", position=position)


def squashed(odds):
    return 0.5 + 0.5 * odds / np.sqrt(4 + odds**2)


def recipe(game, folder, **practice):
    return prepare(game, folder, method="value", changes={"practice": practice})._recipe


@games
def test_a_job_gives_the_same_sound_samples_each_time(name, tmp_path):
    trainer = recipe(name, tmp_path)
    weights, rival = trainer.model.first_weights(0), trainer.model.first_weights(1)
    starts = trainer.play(Job(weights, None, 8, 0, 0, 0.0)).states[:4]
    first, again, other = (
        trainer.play(Job(weights, rival, 40, seed, 0, 0.0, starts)) for seed in (100, 100, 200)
    )
    assert all(np.array_equal(first.samples[key], again.samples[key]) for key in first.samples)
    assert first.results.tolist() != other.results.tolist()
    boards, targets = first.samples["boards"], first.samples["targets"]
    places = range(len(trainer.ruleset.seats))
    living = np.stack([((boards >> 4 == k) & (boards > 0)).any(1) for k in places], axis=1)
    assert np.array_equal(targets > 0, living)
    assert targets.sum(1) == pytest.approx(1)
    armies = (boards & 15).sum(1)
    assert armies.min() < 40 < 150 < armies.max()


def test_lambda_falls_over_a_run(tmp_path):
    def targets(progress, **practice):
        trainer = recipe("wwii-half", tmp_path, **practice)
        job = Job(trainer.model.first_weights(0), None, 4, 0, 0, progress)
        return trainer.play(job).samples["targets"]

    halfway = targets(0.5, td_lambda=0.8, td_lambda_fall=1)
    assert halfway == pytest.approx(targets(0.9, td_lambda=0.4, td_lambda_fall=0))
    assert halfway != pytest.approx(targets(0.0, td_lambda=0.8, td_lambda_fall=1))


def test_a_target_has_the_chances_of_the_last_card_and_not_its_luck(tmp_path):
    # Neither can raise. The first cannot withdraw both forces, and the second ties on a 2.
    first, second = {"h8": 1, "d4": 1, "d6": 1}, {"a1": 1, "d5": 1}
    game = setup(first, second, round=200, unseen={"2": 1, "A": 3})
    trainer = recipe(
        game.ruleset, tmp_path, redated=0, random_turns=0, judged=0, noise=0, budget=80
    )
    starts = np.repeat(game._state, 40)
    _, weights = value.load(value.expert_folder(game.ruleset), game.ruleset)
    experience = trainer.play(Job(weights, None, 40, 0, 0, 0.0, starts))
    assert len(set(experience.results.tolist())) > 1
    assert experience.samples["targets"][:, 0] == pytest.approx(np.full(40, 7 / 8))


def test_a_job_takes_room_for_no_more_turns_than_its_games_can_have(tmp_path):
    changes = {"self_play": {"games_per_job": 65_536}, "practice": {"turns": 10_000}}
    with pytest.raises(InputError, match="games_per_job: 65,536 is past the limit"):
        prepare("wwii-half", tmp_path, method="value", changes=changes)
    trainer = recipe(Game("wwii-half", max_rounds=3).ruleset, tmp_path, turns=10_000, decided=1)
    job = Job(trainer.model.first_weights(0), None, 50, 0, 0, 0.0)
    assert trainer.game_bytes() < 10_000
    assert 50 < trainer.play(job).steps <= 50 * 6


def test_a_wider_and_deeper_value_trains_and_plays(warboard, tmp_path):
    tuned = ["network.width=512", "network.hidden=[32, 16]", "network.patterns=64"]
    tuned += ["evaluation.games=0"]
    tuned += ["learning.warm_up=64", "learning.batch_size=64", "self_play.games_per_job=8"]
    command = ["train", "wwii-half", "--method", "value", "--steps", 500, "--out", tmp_path]
    assert warboard(*command, *(part for each in tuned for part in ("--tune", each))).status == 0
    model, weights = value.load(tmp_path, Game("wwii-half").ruleset)
    assert (weights["middle"].shape, weights["middle2"].shape) == ((32, 512), (16, 32))
    assert all((weights[name] != first).any() for name, first in model.first_weights(0).items())
    batch = Batch("wwii-half", 10, max_rounds=8)
    batch.run([str(tmp_path), "random"], 1000, restart=False)
    assert (batch._states["armies"].argmax(1) == 0).sum() >= 8


def test_a_short_run_beats_the_weights_that_it_began_with(tmp_path):
    game = Game("wwii-half", max_rounds=40).ruleset
    changes = {"evaluation": {"games": 0}}
    prepare(game, tmp_path, method="value", steps=300_000, changes=changes, threads=1).learn()
    folders = {"last": tmp_path, "first": min((tmp_path / "snapshots").iterdir())}
    agents = {name: load_agent(f"{folder}:budget=12", game) for name, folder in folders.items()}
    best = run_tournament(game, agents, games=100, threads=1)["standings"][0]
    assert best["agent"] == "last"
    assert best["score"] > 0.75
