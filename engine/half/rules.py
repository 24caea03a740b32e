"""WWII 1/2 as `core.stepping.Rules`."""

import math

from warboard.engine.compile.casts import wide
from warboard.engine.compile.jit import jit
from warboard.engine.core import rng
from warboard.engine.core.state import MAX_SEATS, Ending
from warboard.engine.half import board, invasion, turn
from warboard.engine.half.observation import observe, update_observation, write_mask
from warboard.engine.half.state import MOST_SEATS, NOWHERE, SQUARES, STARTING_ARMIES, State, Tables
from warboard.engine.half.turn import step

__all__ = ["observe", "potential", "reset", "step", "update_observation", "write_mask"]

_CAPITAL_IN_ARMIES = 4
_LEAD_SCALE = 20


@jit
def reset(t: Tables, s: State, seed: int) -> None:
    rng.start(s.stream, seed)
    for seat in range(MAX_SEATS):
        s.results[seat] = 0
    for seat in range(MOST_SEATS):
        s.armies[seat] = s.to_send[seat] = 0
        for square in range(SQUARES):
            s.boards[seat, square] = 0
    s.round_number = 1
    s.ending = Ending.NONE
    s.turns = s.paid = s.turn = s.events = 0
    s.source = s.target = NOWHERE
    s.last_seat = s.last_square = s.last_card = 0
    s.move_seat = s.move_source = s.move_target = s.move_armies = 0
    s.move_defender = s.move_defenders = s.move_sent[0] = s.move_sent[1] = 0
    invasion.reshuffle(s)
    for seat in range(t.seats):  # H-1
        board.add_armies(t, s, t.to_board[seat, 0], seat, wide(STARTING_ARMIES))
    turn.ask_source(s)


@jit
def potential(t: Tables, s: State, seat: int) -> float:
    """The lead in armies over the average opponent, a lost capital counting as a few armies."""
    if s.armies[seat] == 0:
        return -1.0
    lead = 0.0
    for other in range(t.seats):
        strength = float(s.armies[other])
        if strength and board.capital_taken(t, s, other):
            strength -= _CAPITAL_IN_ARMIES
        lead += strength if other == seat else -strength / (t.seats - 1)
    return math.tanh(lead / _LEAD_SCALE)
