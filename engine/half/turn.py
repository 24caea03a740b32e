"""A turn as a chain of questions: from, to, amount, send, raise.

Each `ask_` function puts its question, or answers it and moves on if it has only one answer.
"""

from warboard.engine.compile import bits
from warboard.engine.compile.casts import wide
from warboard.engine.compile.program import hot_rule, rule
from warboard.engine.half import board, ending, invasion
from warboard.engine.half.state import (
    MOST_ARMIES,
    NOWHERE,
    ONE_ARMY,
    PASS,
    Event,
    Question,
    State,
    Tables,
)

_MAY_PASS = 1 << (PASS - ONE_ARMY)  # H-4


@hot_rule
def ask_source(s: State) -> None:
    """There are always two answers: to pass, and a force that borders a square not its owner's."""
    s.seat = s.turn
    s.question = Question.FROM
    s.open_squares = board.forces(s, s.turn) & board.around(~board.full_forces(s, s.turn))
    s.open_others = _MAY_PASS


@hot_rule
def ask_target(t: Tables, s: State) -> None:
    targets = t.neighbours[t.to_frame[s.turn, s.source]] & ~board.full_forces(s, s.turn)  # H-5
    if board.without_lowest(targets):
        s.question = Question.TO
        s.open_squares = targets
        s.open_others = 0
    else:
        s.target = t.to_board[s.turn, bits.lowest(targets)]
        ask_amount(t, s)


@hot_rule
def ask_amount(t: Tables, s: State) -> None:
    joined = board.armies_on(s, s.target) * (board.owner_of(s, s.target) == s.turn)
    most = min(board.armies_on(s, s.source), MOST_ARMIES - joined)  # H-5
    if most > 1:
        s.question = Question.AMOUNT
        s.open_squares = board.NO_SQUARES
        s.open_others = (1 << most) - 1
    else:
        move(t, s, most)


@hot_rule
def move(t: Tables, s: State, armies: int) -> None:
    s.events |= Event.MOVED
    s.move_seat, s.move_source, s.move_target = s.turn, s.source, s.target
    s.move_armies, s.move_defenders = armies, 0
    board.add_armies(t, s, s.source, s.turn, -armies)
    if not board.holds_enemy(s, s.target, s.turn):
        board.add_armies(t, s, s.target, s.turn, armies)
        ask_raise(t, s)
        return
    invasion.invade(t, s, armies)
    if s.paid and ending.survivors(s) == 1:  # H-16
        s.turns += 1
        ending.end_game(t, s)
    else:
        ask_sending(t, s)


@rule
def ask_sending(t: Tables, s: State) -> None:
    """H-15: the invader first, then the defender, where there are more forces than armies."""
    for seat in (s.turn, s.move_defender):
        if s.to_send[seat]:
            forces = invasion.other_forces(t, s, seat)
            if bits.count(forces) > s.to_send[seat]:
                s.seat = seat
                s.question = Question.SEND
                s.open_squares = forces
                s.open_others = 0
                return
            invasion.send_to_all(t, s, seat, forces)
    ask_raise(t, s)


@rule
def send(t: Tables, s: State, force: int) -> None:
    s.events |= Event.SENT
    s.last_square = t.to_board[s.seat, force]
    board.add_armies(t, s, s.last_square, s.seat, wide(1))
    s.to_send[s.seat] -= 1
    s.open_squares &= ~board.only(force)  # H-12: at most one to each
    if s.to_send[s.seat] == 0:
        ask_sending(t, s)


@hot_rule
def ask_raise(t: Tables, s: State) -> None:
    s.source = s.target = NOWHERE
    empty = board.empty_squares(s, s.turn)  # H-6
    if s.armies[s.turn] == 0 or not empty:  # H-16
        end_turn(t, s)
    elif board.capital_taken(t, s, s.turn):  # H-7
        s.events |= Event.BLOCKED
        end_turn(t, s)
    else:
        s.seat = s.turn
        s.question = Question.RAISE
        s.open_squares = empty
        s.open_others = _MAY_PASS


@hot_rule
def raise_army(t: Tables, s: State, square: int) -> None:
    s.events |= Event.RAISED
    s.last_square = t.to_board[s.turn, square]
    board.add_armies(t, s, s.last_square, s.turn, wide(1))


@hot_rule
def end_turn(t: Tables, s: State) -> None:
    s.turns += 1
    last_seat = t.seats - 1  # also a mask, as there are 2 or 4 seats
    following = (s.turn + 1) & last_seat
    while s.armies[following] == 0:
        following = (following + 1) & last_seat
    round_number = s.round_number + (following < s.turn)
    if round_number > t.max_rounds:  # H-17
        ending.end_game(t, s)
    else:
        s.round_number = round_number
        s.turn = following
        ask_source(s)


@hot_rule
def step(t: Tables, s: State, action: int) -> None:
    s.events = 0
    s.last_seat = s.seat
    if s.question == Question.FROM:
        if action == PASS:
            s.events |= Event.STAYED
            ask_raise(t, s)
        else:
            s.source = t.to_board[s.turn, action]
            ask_target(t, s)
    elif s.question == Question.TO:
        s.target = t.to_board[s.turn, action]
        ask_amount(t, s)
    elif s.question == Question.RAISE:
        if action == PASS:
            s.events |= Event.DECLINED
        else:
            raise_army(t, s, action)
        end_turn(t, s)
    elif s.question == Question.AMOUNT:
        move(t, s, action - ONE_ARMY + 1)
    else:
        send(t, s, action)
