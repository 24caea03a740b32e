"""The compiled entry points of the Anniversary games. `ruleset.Kernels` lists them."""

import numpy as np
from numpy.typing import NDArray

from warboard.engine.anniversary import rules
from warboard.engine.compile.jit import jit
from warboard.engine.core import stepping
from warboard.engine.core.state import Bytes, Indices, Records

_RESET, _RESUME, _STEP = range(3)


@jit
def _play(tables: Records, states: Records, game: int, how: int, number: int) -> None:
    """One entry point for three uses, as each that reaches the rules compiles all of them."""
    t, s = tables[0], states[game]
    if how == _RESET:
        rules.reset(t, s, number)
    elif how == _RESUME:
        rules.resume(t, s, number)
    else:
        rules.step(t, s, number)


def reset(tables: Records, states: Records, game: int, seed: int) -> None:
    _play(tables, states, game, _RESET, seed)


def resume(tables: Records, states: Records, seed: int) -> None:
    """Play on from a position to its first question."""
    _play(tables, states, 0, _RESUME, seed)


def step(tables: Records, states: Records, action: int, mask: Bytes) -> None:
    _play(tables, states, 0, _STEP, action)
    write_mask(tables, states, 0, mask)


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
