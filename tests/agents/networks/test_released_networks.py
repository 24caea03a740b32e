"""The features that stored weights depend on never change. The fixture is from commit c7fe0e7."""

import json
from pathlib import Path

import numpy as np
import pytest

from tests.test_released_play import LARGE, SMALL, digest, released
from warboard.agents import load_agent
from warboard.agents.anniversary.policy.atlas import Travel
from warboard.agents.anniversary.policy.features import SIGNALS, SLOTS, WIDTH
from warboard.agents.half.policy.features import summary_size
from warboard.agents.networks.inference import samples_of
from warboard.agents.networks.policy import build_network
from warboard.engine import Batch, View

RELEASED = Path(__file__).parents[2] / "fixtures" / "released-networks.json"


def as_released(sample, network):
    """The bytes of a map's sample, in the order in which they were digested."""
    slots, count = np.zeros((SLOTS + 1, WIDTH), np.int8), sample["slot_count"]
    slots[:count] = sample["features"][:count]
    actions = sample["legal"][sample["legal_rows"][:count]]
    slots[SLOTS, :count] = (actions + 1).astype(np.int8)
    slots[SLOTS, SLOTS : SLOTS + count] = (actions + 1) >> 8
    signals = np.zeros((len(network.ruleset.regions), SIGNALS), np.int8)
    borders = network.encoder.constants["steps"][0, Travel.AIR] == 1
    heard = [r for a in actions if a < len(signals) for r in borders[a].nonzero()[0].tolist()]
    signals[heard] = sample["signals"][sample["border_neighbours"][: sample["border_count"]]]
    parts = slots.ravel(), sample["context"], signals.ravel()
    return np.concatenate([np.pad(part, (0, -len(part) % WIDTH)) for part in parts]).view(np.uint8)


def features(game, steps):
    """The bytes that a network is given, in games that `greedy` plays with some random moves."""
    batch = Batch(released(game), 2, seed=7, threads=1)
    network = build_network({"kind": "squares" if game in SMALL else "map"}, batch.ruleset)
    agent = load_agent("greedy", batch.ruleset)
    for step in range(steps):
        view = View(batch)
        masks = view.masks | (game in SMALL)
        samples = samples_of(network, view.observations, masks).view(network.graph.sample)[:, 0]
        if game in SMALL:
            summaries = samples["summary"][:, : summary_size(len(batch.ruleset.seats))]
            yield np.hstack([samples["features"].reshape(2, -1), summaries])
        else:
            yield np.array([as_released(sample, network) for sample in samples])
        batch.step(batch.sample() if step % 7 == 0 else agent.act(view))


@pytest.mark.parametrize("game", [*SMALL, *LARGE])
def test_features_are_as_released(game):
    found = digest(features(game, 500 if game in SMALL else 3000))
    assert found == json.loads(RELEASED.read_text())[f"features {game}"]
