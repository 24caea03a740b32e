"""A second version of the small game's observation: only the board, in the viewer's frame."""

import numpy as np

from warboard.engine.compile.program import hot_rule


def shape(ruleset):
    return (64,)


def high(ruleset):
    return np.full(64, 255, np.uint8)


@hot_rule
def observe(t, s, seat, observation):
    for square in range(64):
        observation[square] = s.boards[seat, square]


@hot_rule
def update(t, s, stale, observation):
    observe(t, s, s.seat, observation)


update_seat = observe
