"""Positions, weights and trees for the tests of `expert`."""

import numpy as np

from warboard.agents.half.expert import network, tree, weights
from warboard.agents.half.expert.shortlists import Workspace
from warboard.engine import Batch
from warboard.engine.compile.jit import jit
from warboard.engine.core.state import allocate

SPREADS = {"contacts": 1.0, "worths": 0.3, "deck": 0.3}


def scrambled(name, size, steps, **options):
    batch = Batch(name, size, **options)
    batch.run("random", steps)
    return batch


def usual(seats):
    return weights.Size(seats, 128, (32,), 32)


def first_value(seats):
    return usual(seats), weights.first_weights(usual(seats), 0)


def random_value(size):
    rng, tensors = np.random.default_rng(0), weights.first_weights(size, 0)
    for name, array in tensors.items():
        array += rng.normal(0, SPREADS.get(name, 0.02), array.shape)
    return size, tensors


def workspace_for(value, victims=0):
    workspace = allocate(network.sized(Workspace, value[0]), 1)
    workspace["victims"] = victims
    return workspace


def searched(game, value, budget, workspace=None):
    """The nodes of a search with a size and its weights."""
    nodes = np.zeros(3 * budget + 7, tree.NODE)
    workspace = workspace_for(value) if workspace is None else workspace
    _search(game.ruleset.tables, game._state, network.compiled(*value), workspace, nodes, budget)
    return nodes


@jit
def _search(tables, states, nets, workspaces, nodes, budget):
    tree.search(tables[0], states[0], nets[0], workspaces[0], nodes, budget)
