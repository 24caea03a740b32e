"""The records of WWII 1/2, and the numbering of its squares and actions.

A square is `8 * rank + file`, from a1 = 0 to h8 = 63. Each seat also has its own *frame*: the board
turned until its capital is square 0. Actions and observations are in the seat's frame, so that one
policy plays every seat.
"""

from enum import IntEnum
from typing import Annotated, Protocol

import numpy as np
from numpy.typing import NDArray

from warboard.engine.core.state import Bytes, GameState, record_type

SQUARES = 64
MOST_SEATS = 4
STARTING_ARMIES = 6  # H-1
MOST_ARMIES = 10  # H-5
LOWEST_RANK, RANKS, SUITS = 2, 13, 4  # H-10
NOWHERE = 64

# Actions: 0 to 63 are squares, 64 to 73 are 1 to 10 armies.
ONE_ARMY = 64
PASS = 74
ACTIONS = 75

# A cell of a board is 0 when empty, and otherwise `owner << OWNER_SHIFT | armies`.
OWNER_SHIFT = 4
ARMIES_MASK = 15


class Question(IntEnum):
    FROM = 0
    TO = 1
    AMOUNT = 2
    SEND = 3
    RAISE = 4
    NONE = 5  # the game is over


class Event(IntEnum):
    """The bits of `State.events`."""

    STAYED = 1
    MOVED = 2
    RESHUFFLED = 4
    SENT = 8
    BLOCKED = 16
    RAISED = 32
    DECLINED = 64


class Tables(Protocol):
    neighbours: Annotated[NDArray[np.uint64], np.uint64, (SQUARES,)]  # alike in every frame
    max_rounds: Annotated[int, np.int32]
    seats: Annotated[int, np.uint8]
    tiebreak: Annotated[int, np.uint8]
    to_board: Annotated[Bytes, np.uint8, (MOST_SEATS, SQUARES)]
    to_frame: Annotated[Bytes, np.uint8, (MOST_SEATS, SQUARES + 1)]  # NOWHERE stays NOWHERE
    chart: Annotated[Bytes, np.uint8, (MOST_ARMIES + 1, MOST_ARMIES + 1)]  # [invaders, defenders]


class State(GameState, Protocol):
    """Squares are the board's own unless a comment says otherwise."""

    question: Annotated[int, np.uint8]
    turn: Annotated[int, np.uint8]  # whose turn it is: a defender answers in another's
    source: Annotated[int, np.uint8]
    target: Annotated[int, np.uint8]
    events: Annotated[int, np.uint8]  # what the last step caused
    open_squares: Annotated[np.uint64, np.uint64]  # the legal squares, in the frame of `seat`
    open_others: Annotated[int, np.uint16]  # the other legal actions, from ONE_ARMY up
    armies: Annotated[NDArray[np.int16], np.int16, (MOST_SEATS,)]
    to_send: Annotated[Bytes, np.uint8, (MOST_SEATS,)]
    unseen: Annotated[Bytes, np.uint8, (RANKS,)]  # there is no order to hide: see `draw_card`
    cards_left: Annotated[int, np.uint8]
    last_seat: Annotated[int, np.uint8]  # who answered the last question
    last_square: Annotated[int, np.uint8]  # where they sent or raised an army
    last_card: Annotated[int, np.uint8]  # 0 before the first
    next_card: Annotated[int, np.uint8]  # a card that has been forced, or 0
    # The last move. It has no armies before the first, and no defenders unless it invaded.
    move_seat: Annotated[int, np.uint8]
    move_source: Annotated[int, np.uint8]
    move_target: Annotated[int, np.uint8]
    move_armies: Annotated[int, np.uint8]
    move_defender: Annotated[int, np.uint8]
    move_defenders: Annotated[int, np.uint8]
    move_sent: Annotated[Bytes, np.uint8, (2,)]  # the invaders and defenders that found a force
    padding: Annotated[Bytes, np.uint8, (16,)]  # so that each board is one cache line
    boards: Annotated[Bytes, np.uint8, (MOST_SEATS, SQUARES)]  # one a frame; the first is unturned


TABLES = record_type(Tables)
STATE = record_type(State)
