"""The value in its three forms, and the games that train it."""

from collections import Counter

import numpy as np
import pytest
import torch

from tests.agents.half.expert_support import random_weights, scrambled, searched
from warboard.agents.half.expert import loss, network
from warboard.engine import Game
from warboard.engine.half.state import ONE_ARMY, Question

games = pytest.mark.parametrize("name", ["wwii-half", "wwii-half-4p"])


def at(batch, question):
    return [batch.game(k) for k in np.flatnonzero(batch._states["question"] == question)]


@games
def test_torch_and_compiled_code_agree(name):
    batch = scrambled(name, 60, 400)
    seats = len(batch.ruleset.seats)
    weights = random_weights(seats)
    tensors = {key: torch.tensor(array) for key, array in weights.items()}
    found = []
    for game in at(batch, Question.RAISE):
        root = searched(game, weights, 0)[0]
        mover, square = game.seat, root["shortlist"]["plans"][0, 0]
        cells = game._state["boards"][0, mover]
        board = (((cells >> 4) - mover) % seats << 4 | cells & 15) * (cells > 0)
        board[square] = 1
        given = torch.tensor(board[None]), torch.tensor([root["horizon"]]), torch.tensor([mover])
        expected = np.roll(loss.logits(tensors, *given).softmax(1)[0].numpy(), mover)
        assert root["chances"][0, :seats] == pytest.approx(expected, abs=0.01)
        found.append(expected[0])
    assert np.std(found) > 0.1


def test_the_quick_estimate_is_exact_where_the_value_is_linear():
    """There is no second layer here, and nowhere to raise. Sending is only ever estimated."""
    weights, checked = random_weights(2), Counter()
    weights["last"][:] = 0
    for start in at(scrambled("wwii-half", 400, 300), Question.FROM):
        game = Game("wwii-half", position=start.position(), raise_range=0)
        cells, nodes = game._state["boards"][0, game.seat], searched(game, weights, 0)
        root = nodes[0]
        for edge in range(root["tried"] if cells[0] else 0):
            source, target, amount = root["shortlist"]["plans"][edge]
            invades = root["success"][edge] < 1
            if source == 0 or (invades and (amount > ONE_ARMY or cells[target] & 15 > 1)):
                continue
            shares = root["success"][edge], 1 - root["success"][edge]
            chances = nodes["chances"][root["children"][edge], 0, game.seat]
            expected = np.dot(shares, squashed(np.log(chances / (1 - chances))))
            assert squashed(root["shortlist"]["promise"][edge]) == pytest.approx(expected, abs=2e-3)
            checked[invades] += 1
    assert checked[True] > 3 and checked[False] > 30


def squashed(odds):
    return 0.5 + 0.5 * odds / np.sqrt(4 + odds**2)
