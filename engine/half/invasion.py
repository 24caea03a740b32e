"""Invasions: the card, who holds the square, and who is sent away."""

import numpy as np

from warboard.engine.compile import bits
from warboard.engine.compile.casts import wide
from warboard.engine.compile.program import rule
from warboard.engine.core import rng
from warboard.engine.half import board, ending
from warboard.engine.half.state import LOWEST_RANK, RANKS, SUITS, Event, State, Tables


@rule
def reshuffle(s: State) -> None:
    for rank in range(RANKS):
        s.unseen[rank] = SUITS
    s.cards_left = RANKS * SUITS


@rule
def draw_card(s: State) -> int:
    """H-10: any unseen card is as likely as another, just as the top of a shuffled deck is."""
    skip = rng.below(s.stream, wide(s.cards_left))
    drawn = 0
    for rank in range(RANKS):
        skip -= wide(s.unseen[rank])
        drawn += skip >= 0
    if s.next_card:
        drawn, s.next_card = s.next_card - LOWEST_RANK, 0
    s.unseen[drawn] -= 1
    s.cards_left -= 1
    if s.cards_left == 0:
        reshuffle(s)
        s.events |= Event.RESHUFFLED
    return LOWEST_RANK + drawn


@rule
def other_forces(t: Tables, s: State, seat: int) -> np.uint64:
    """H-14: the forces below 10, other than the contested one."""
    contested = board.only(t.to_frame[seat, s.target])
    return board.forces_below_ten(s, seat, seat) & ~contested


@rule
def invade(t: Tables, s: State, invaders: int) -> None:
    """Fight for the target with armies that have left their square, and set `to_send`."""
    invader, defender = wide(s.turn), board.owner_of(s, s.target)
    defenders = board.armies_on(s, s.target)  # H-8
    s.move_defender, s.move_defenders = defender, defenders
    s.last_card = draw_card(s)
    succeeds = s.last_card < t.chart[invaders, defenders]  # H-9
    victor, holders = (invader, invaders) if succeeds else (defender, defenders)

    # H-13
    board.add_armies(t, s, s.target, defender, -defenders)
    board.add_armies(t, s, s.target, victor, holders)
    if s.armies[invader] == 0 or s.armies[defender] == 0:
        ending.pay_eliminated(t, s)
        if ending.survivors(s) == 1:  # H-16: nobody is sent away
            s.move_sent[0] = s.move_sent[1] = 0
            return

    # H-12
    board.add_armies(t, s, s.target, victor, -(holders // 2))
    s.to_send[invader] = min(invaders // 2, bits.count(other_forces(t, s, invader)))
    s.to_send[defender] = min(defenders // 2, bits.count(other_forces(t, s, defender)))
    s.move_sent[0], s.move_sent[1] = s.to_send[invader], s.to_send[defender]


@rule
def send_to_all(t: Tables, s: State, seat: int, forces: np.uint64) -> None:
    while forces:
        board.add_armies(t, s, t.to_board[seat, bits.lowest(forces)], seat, wide(1))
        forces = board.without_lowest(forces)
    s.to_send[seat] = 0
