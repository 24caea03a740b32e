"""Positions as plain data. docs/wwii-half.md lists the keys."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field, StrictInt

from warboard.configs.errors import InputError, brief, within
from warboard.configs.names import Names
from warboard.configs.schema import Schema, validate
from warboard.engine.core.state import Records, allocate
from warboard.engine.half.config import Rank
from warboard.engine.half.names import CARD_NAMES, SQUARE_NAMES
from warboard.engine.half.state import (
    LOWEST_RANK,
    MOST_ARMIES,
    NOWHERE,
    OWNER_SHIFT,
    SQUARES,
    STARTING_ARMIES,
    STATE,
    SUITS,
    Question,
    State,
    Tables,
)
from warboard.engine.half.wording import force_on, succeeded

_Armies = Annotated[StrictInt, Field(ge=1, le=MOST_ARMIES)]


class _Move(Schema):
    player: str
    source: str
    target: str
    armies: _Armies
    defender: str | None = None
    defenders: Annotated[StrictInt, Field(ge=0, le=MOST_ARMIES)] = 0
    succeeded: bool | None = None  # follows from `last_card`


class _Position(Schema):
    format: Literal[1] = 1
    forces: dict[str, dict[str, _Armies]]
    capitals: dict[str, str] = Field({})  # follows from the number of players
    round: Annotated[StrictInt, Field(ge=1)] = 1
    turns: Annotated[StrictInt, Field(ge=0, le=2**30)] = 0
    turn: str | None = None
    question: Literal["from", "to", "amount", "send", "raise", "none"] = "from"
    source: str | None = None
    target: str | None = None
    to_send: dict[str, Annotated[StrictInt, Field(ge=1, le=MOST_ARMIES // 2)]] = Field({})
    received: list[str] = Field([])
    unseen: dict[str, Annotated[StrictInt, Field(ge=0, le=SUITS)]] | None = None
    last_move: _Move | None = None
    last_card: Rank | None = None


def export(t: Tables, s: State, seats: Names) -> dict[str, Any]:
    forces: dict[str, dict[str, int]] = {name: {} for name in seats}
    received = []
    for square, name in enumerate(SQUARE_NAMES):
        owner, armies = force_on(s, square)
        if owner is None:
            continue
        forces[seats[owner]][name] = armies
        if s.question == Question.SEND and owner == s.seat and square != s.target:
            is_open = int(s.open_squares) >> int(t.to_frame[owner, square]) & 1
            received += [name] if armies < MOST_ARMIES and not is_open else []
    return {
        "format": 1,
        "forces": forces,
        "capitals": _capitals(t, seats),
        "round": int(s.round_number),
        "turns": int(s.turns),
        "turn": seats[s.turn],
        "question": Question(s.question).name.lower(),
        "source": None if s.source == NOWHERE else SQUARE_NAMES[s.source],
        "target": None if s.target == NOWHERE else SQUARE_NAMES[s.target],
        "to_send": {name: int(n) for name, n in zip(seats, s.to_send, strict=False) if n},
        "received": received,
        "unseen": dict(zip(CARD_NAMES, s.unseen.tolist(), strict=True)),
        "last_move": _last_move(t, s, seats),
        "last_card": CARD_NAMES[s.last_card - LOWEST_RANK] if s.last_card else None,
    }


def _capitals(t: Tables, seats: Names) -> dict[str, str]:
    return {name: SQUARE_NAMES[t.to_board[seat, 0]] for seat, name in enumerate(seats)}


def _last_move(t: Tables, s: State, seats: Names) -> dict[str, Any] | None:
    if not s.move_armies:
        return None
    return {
        "player": seats[s.move_seat],
        "source": SQUARE_NAMES[s.move_source],
        "target": SQUARE_NAMES[s.move_target],
        "armies": int(s.move_armies),
        "defender": seats[s.move_defender] if s.move_defenders else None,
        "defenders": int(s.move_defenders),
        "succeeded": succeeded(t, s) if s.move_defenders else None,
    }


def set_up(tables: Records) -> Records:
    """H-1."""
    t, state = tables.view(np.recarray)[0], allocate(STATE, 1)
    seats = Names("player", map(str, range(t.seats)))
    forces = {seat: {square: STARTING_ARMIES} for seat, square in _capitals(t, seats).items()}
    restore(tables, state, seats, {"forces": forces})
    return state


def restore(tables: Records, state: Records, seats: Names, data: Mapping[str, Any]) -> None:
    t, s = tables.view(np.recarray)[0], state.view(np.recarray)[0]
    with within("position"):
        if not isinstance(data, Mapping):
            raise InputError(f"must be a table of keys, not {brief(data)}")
        position = validate(_Position, dict(data))
        for player, square in position.capitals.items():
            if SQUARE_NAMES.find(square) != t.to_board[seats.find(player), 0]:
                raise InputError(f"capitals: must be {_capitals(t, seats)}")
        if position.round > t.max_rounds:
            raise InputError(f"round: must be at most max_rounds, {t.max_rounds}")
        s.round_number, s.turns = position.round, position.turns
        _set_forces(t, s, seats, position)
        _set_cards(s, position)
        _set_last_move(s, seats, position)
        _set_question(t, s, seats, position)
        s.open_squares = _set_sending(t, s, seats, position)  # as `rules.begin` expects


def _set_forces(t: Tables, s: State, seats: Names, position: _Position) -> None:
    for player, forces in position.forces.items():
        seat = seats.find(player)
        for name, armies in forces.items():
            square = SQUARE_NAMES.find(name)
            if s.boards[0, square]:
                raise InputError(f"forces: {SQUARE_NAMES[square]} is given twice")
            s.armies[seat] += armies
            for frame in range(len(seats)):
                s.boards[frame, t.to_frame[frame, square]] = seat << OWNER_SHIFT | armies


def _set_cards(s: State, position: _Position) -> None:
    unseen = dict.fromkeys(CARD_NAMES, SUITS) if position.unseen is None else position.unseen
    for card, count in unseen.items():
        s.unseen[CARD_NAMES.find(card)] = count
    s.cards_left = int(s.unseen.sum())
    if not s.cards_left:
        raise InputError("unseen: needs a card, as an empty deck is reshuffled at once")
    s.last_card = position.last_card or 0


def _set_last_move(s: State, seats: Names, position: _Position) -> None:
    move = position.last_move
    if move is None:
        return
    if (move.defender is None) != (move.defenders == 0) or (move.defenders and not s.last_card):
        raise InputError("last_move: an invasion needs defender, defenders and last_card")
    s.move_seat, s.move_armies = seats.find(move.player), move.armies
    s.move_source, s.move_target = SQUARE_NAMES.find(move.source), SQUARE_NAMES.find(move.target)
    if move.defender is not None:
        s.move_defender, s.move_defenders = seats.find(move.defender), move.defenders


def _set_question(t: Tables, s: State, seats: Names, position: _Position) -> None:
    question = Question[position.question.upper()]
    living = [seat for seat in range(len(seats)) if s.armies[seat]]
    if len(living) < (1 if question == Question.NONE else 2):
        raise InputError("forces: a game in play needs two players with armies")
    if question == Question.NONE and len(living) > 1 and s.round_number < t.max_rounds:
        raise InputError("question: the game is not over")
    s.question = question
    s.seat = s.turn = living[0] if position.turn is None else seats.find(position.turn)
    if s.turn not in living and question not in (Question.SEND, Question.NONE):
        raise InputError(f"turn: {seats[s.turn]} has no armies")

    has_target = question in (Question.AMOUNT, Question.SEND)
    s.source = _chosen_square("source", position, has_target or question == Question.TO)
    s.target = _chosen_square("target", position, has_target)
    if has_target and not int(t.neighbours[s.source]) >> int(s.target) & 1:
        raise InputError(f"target: {position.target} is not a neighbour of {position.source}")
    if question in (Question.TO, Question.AMOUNT):
        if force_on(s, s.source)[0] != s.turn:
            raise InputError(f"source: {position.source} is not a force of {seats[s.turn]}")
        reach = int(t.neighbours[s.source])
        targets = [s.target] if has_target else [i for i in range(SQUARES) if reach >> i & 1]
        if all(force_on(s, target) == (s.turn, MOST_ARMIES) for target in targets):
            raise InputError(f"source: there is no room for the armies of {position.source}")


def _chosen_square(key: str, position: _Position, needed: bool) -> int:
    name = getattr(position, key)
    if needed != (name is not None):
        rule = "is needed" if needed else "has no place"
        raise InputError(f"{key}: {rule} when the question is {brief(position.question)}")
    return SQUARE_NAMES.find(name) if needed else NOWHERE


def _set_sending(t: Tables, s: State, seats: Names, position: _Position) -> int:
    """Returns the forces that the first to send has already sent to, in that seat's frame."""
    if s.question != Question.SEND:
        if position.to_send or position.received:
            raise InputError("to_send and received: have no place unless the question is 'send'")
        return 0
    if not s.move_defenders or s.move_seat != s.turn or s.move_defender == s.turn:
        raise InputError(f"last_move: must be an invasion by {seats[s.turn]} before a 'send'")
    for player, armies in position.to_send.items():
        if seats.find(player) not in (s.turn, s.move_defender):
            raise InputError(f"to_send: {player} took no part in the invasion")
        s.to_send[seats.find(player)] = armies
    s.seat = s.turn if s.to_send[s.turn] else s.move_defender
    if not s.to_send[s.seat]:
        raise InputError("to_send: is needed when the question is 'send'")
    received = {SQUARE_NAMES.find(name) for name in position.received}
    if any(force_on(s, square)[0] != s.seat for square in received):
        raise InputError(f"received: must be forces of {seats[s.seat]}")
    return sum(1 << int(t.to_frame[s.seat, square]) for square in received)
