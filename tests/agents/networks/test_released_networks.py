"""The features that trained weights depend on, and the shipped networks' moves, never change.

The fixture holds what commit c7fe0e7 gave. `python -m tests.agents.networks.test_released_networks`
prints it, and uses nothing that the release lacks.
"""

import json
from pathlib import Path

import numpy as np
import pytest

from tests.test_released_play import LARGE, SMALL, digest
from warboard.agents import load_agent
from warboard.agents.networks.network import build_network
from warboard.engine import Batch, View

RELEASED = Path(__file__).parents[2] / "fixtures" / "released-networks.json"


def features(game, steps):
    """The bytes that a network is given, in games that `greedy` plays with some random moves."""
    batch = Batch(game, 2, seed=7, threads=1)
    network = build_network({"kind": "squares" if game in SMALL else "map"}, batch.ruleset)
    agent = load_agent("greedy", batch.ruleset)
    for step in range(steps):
        view = View(batch)
        yield network.encode(view.observations.reshape(len(view), -1), view.masks)
        batch.step(batch.sample() if step % 7 == 0 else agent.act(view))


def moves(game, steps):
    """`trained` reckons in double precision, where rounding is too small to change a choice."""
    batch = Batch(game, 2, seed=7, threads=1)
    agent = load_agent("trained", batch.ruleset)
    for _ in range(steps):
        actions = np.asarray(agent.act(View(batch)), np.int64)
        yield actions
        batch.step(actions)


CASES = {f"features {game}": (features, game, 500) for game in SMALL}
CASES |= {f"features {game}": (features, game, 3000) for game in LARGE}
CASES |= {f"moves {game}": (moves, game, 500) for game in SMALL}
CASES["moves aa-1939"] = moves, "aa-1939", 1500


def play(name):
    produce, *arguments = CASES[name]
    return digest(produce(*arguments))


@pytest.mark.parametrize("name", CASES)
def test_networks_are_as_released(name):
    assert play(name) == json.loads(RELEASED.read_text())[name]


if __name__ == "__main__":
    print(json.dumps({name: play(name) for name in CASES}, indent=1))
