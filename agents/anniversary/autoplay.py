"""A bot's whole spell in one compiled call, where asking it question by question costs more."""

from typing import Any

import numpy as np

from warboard.agents.anniversary.linking import address_of, call
from warboard.agents.anniversary.script import answers
from warboard.engine import threads
from warboard.engine.anniversary import kernels
from warboard.engine.compile.jit import jit
from warboard.engine.core.state import Bytes, Indices, Records
from warboard.engine.view import View


def play_seats(view: View, seats: Indices, weights: Records, minds: Records) -> None:
    """Play each game until it ends, or asks a seat whose bit in `seats` is not set."""
    batch, tables, games = view._batch, view.ruleset.tables, view._games
    buffers = batch._states, batch._slots, batch._observations, batch._masks, batch._final_states
    row = np.zeros(1, np.int64)
    choose = address_of(answers.choose, tables, batch._states, row, weights, row, minds, row)
    step = address_of(kernels.step_games, tables, *buffers, row, row)

    def play(part: slice) -> int:
        return _play(choose, step, tables, *buffers, games[part], seats[part], weights, minds)

    with batch._guard:
        batch.turns += sum(threads.split(play, len(games), view.threads))


@jit
def _play(
    choose: Any,
    step: Any,
    tables: Records,
    states: Records,
    slots: Records,
    observations: Bytes,
    masks: Bytes,
    final_states: Records,
    games: Indices,
    seats: Indices,
    weights: Records,
    minds: Records,
) -> int:
    game, plan, action = np.zeros(1, np.int64), np.zeros(1, np.int64), np.zeros(1, np.int64)
    turns = 0
    for row in range(len(games)):
        game[0] = index = games[row]
        turns -= states[index].turns
        while True:
            call(choose, (tables, states, game, weights, plan, minds, action))
            call(step, (tables, states, slots, observations, masks, final_states, game, action))
            if slots[index].done or not seats[row] >> slots[index].seat & 1:
                break
        turns += final_states[index].turns if slots[index].done else states[index].turns
    return turns
