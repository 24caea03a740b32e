"""Rehearsing an order, and the names and forces that orders hold."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any

from warboard.configs.errors import InputError, brief
from warboard.configs.names import Names
from warboard.engine.anniversary.data.vocabulary import KIND_NAMES, parse_force
from warboard.engine.anniversary.orders.dialogue import Dialogue, half_entered
from warboard.engine.anniversary.state import MAX_UNITS
from warboard.engine.anniversary.terms import KINDS
from warboard.engine.anniversary.words.plain import force_name
from warboard.engine.game import Game
from warboard.engine.notation.forms import Slot
from warboard.engine.notation.order import Answer, Order, RefusedOrderError, refuse

Force = str | Mapping[str, int]
Kinds = Counter[int]


def _read_force(text: str) -> dict[str, int] | None:
    if text.lower() in ("all", "all units", "everything"):
        return None
    return {} if text.lower() == "nothing" else parse_force(text)


def _say_force(force: Force | None) -> str:
    return "all" if force is None else force_name(parse_force(force)) or "nothing"


FORCE = Slot(
    {
        "description": 'Text such as "3 infantry, 1 tank", or counts such as {"infantry": 3}',
        "anyOf": [
            {"type": "string"},
            {"type": "object", "additionalProperties": {"type": "integer", "minimum": 0}},
        ],
    },
    _read_force,
    _say_force,
    store=parse_force,
)


def rehearse(
    game: Game, order: Order, after: Order | None = None, confined: bool = True
) -> Dialogue:
    """The order, entered on a copy of `game`. See `Language.rehearse`."""
    if isinstance(order, Answer):
        unfinished = after.answers if isinstance(after, Answer) and half_entered(game) else ()
        try:
            return _entered(Dialogue(game, confined=confined, unfinished=unfinished), order)[0]
        except InputError as error:
            refuse(str(error))
    with suppress(InputError):
        return _entered(Dialogue(game, explains=False), order)[0]
    try:
        return _entered(Dialogue(game), order)[0]
    except InputError as error:  # a misspelt name too
        reason = str(error)
    with suppress(InputError):
        for remedy in order._remedies(game):
            reason += "" if not remedy or remedy in reason else f". {remedy[0].upper()}{remedy[1:]}"
    refuse(f"{order} is refused: {reason}")


def reach(game: Game, order: Order) -> Counter[str]:
    """The units that an order would deal with, which are none if it would be refused."""
    try:
        return _entered(Dialogue(game, explains=False), order)[1]
    except RefusedOrderError:
        return Counter()


def _entered(dialogue: Dialogue, order: Order) -> tuple[Dialogue, Counter[str]]:
    if dialogue.game.done:
        refuse("the game is over")
    return dialogue, named(order._enter(dialogue) or Counter())


def find(names: Names, name: Any) -> int:
    if not isinstance(name, str):
        refuse(f"a {names.kind} is given by its name, not as {brief(name)}")
    return _find(names, name)


_find = lru_cache(maxsize=4096)(Names.find)


def some_of(names: Iterable[str], most: int = 12) -> str:
    listed = list(names)
    return ", ".join(listed[:most]) + f" and {len(listed) - most} more" * (len(listed) > most)


def kinds_of(force: Force) -> Kinds:
    return Counter({KIND_NAMES.find(name): count for name, count in parse_force(force).items()})


def named(kinds: Kinds) -> Counter[str]:
    return Counter({KIND_NAMES[kind]: kinds[kind] for kind in sorted(+kinds)})


def in_parts(
    dialogue: Dialogue,
    force: Force | None,
    attempts: Callable[[Kinds], Iterable[Callable[[], Kinds]]],
) -> Kinds:
    """Deal with `force` a part at a time, or without one with all that can be dealt with.

    `attempts` gives the ways to deal with some of the units that are left.
    """
    left = Counter(dict.fromkeys(range(KINDS), MAX_UNITS)) if force is None else kinds_of(force)
    done: Kinds = Counter()
    while left:
        try:
            part = dialogue.first_of(attempts(left))
        except RefusedOrderError as refusal:
            if not done:
                raise
            if force is None:
                break
            refuse(f"only {force_name(named(done))} of it is possible; after that, {refusal}")
        done += part
        left -= part
    return done
