"""Positions, weights and trees for the tests of `expert`."""

import numpy as np

from warboard.agents.half.expert import network, tree
from warboard.engine import Batch
from warboard.engine.compile.jit import jit


def scrambled(name, size, steps, **options):
    batch = Batch(name, size, **options)
    batch.run("random", steps)
    return batch


def random_weights(seats):
    rng, weights = np.random.default_rng(0), network.first_weights(seats, 0)
    for name, array in weights.items():
        array += rng.normal(0, 1.0 if name == "contacts" else 0.02, array.shape)
    return weights


def searched(game, weights, budget, grudges=0):
    """The nodes of a search."""
    nodes = np.zeros(3 * budget + 7, tree.NODE)
    _search(game.ruleset.tables, game._state, network.compiled(weights), nodes, budget, grudges)
    return nodes


@jit
def _search(tables, states, nets, nodes, budget, grudges):
    tree.search(tables[0], states[0], nets[0], nodes, budget, grudges)
