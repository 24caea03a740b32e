"""The compiled entry points of WWII 1/2. `ruleset.Kernels` lists them."""

import numpy as np
from numpy.typing import NDArray

from warboard.engine.compile.jit import jit
from warboard.engine.core import stepping
from warboard.engine.core.state import Bytes, Indices, Records
from warboard.engine.half import rules


@jit
def reset(tables: Records, states: Records, game: int, seed: int) -> None:
    rules.reset(tables[0], states[game], seed)


@jit
def step(tables: Records, states: Records, action: int, mask: Bytes) -> None:
    rules.step(tables[0], states[0], action)
    rules.write_mask(tables[0], states[0], mask)


@jit
def write_mask(tables: Records, states: Records, game: int, mask: Bytes) -> None:
    rules.write_mask(tables[0], states[game], mask)


@jit
def step_games(
    tables: Records,
    states: Records,
    slots: Records,
    observations: Bytes,
    masks: Bytes,
    final_states: Records,
    games: Indices,
    actions: Indices,
) -> int:
    return stepping.step_games(
        rules, tables, states, slots, observations, masks, final_states, games, actions
    )


@jit
def observe_games(
    tables: Records, states: Records, games: Indices, seats: Indices, out: Bytes
) -> None:
    stepping.observe_games(rules, tables, states, games, seats, out)


@jit
def potentials(
    tables: Records, states: Records, games: Indices, seats: Indices, out: NDArray[np.float32]
) -> None:
    stepping.potentials(rules, tables, states, games, seats, out)
