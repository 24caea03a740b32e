"""What every order has, and carrying orders out on a game."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any

from warboard.configs.errors import InputError, brief
from warboard.configs.names import Names
from warboard.engine.anniversary.data.vocabulary import KIND_NAMES, parse_force, say_force
from warboard.engine.anniversary.orders.dialogue import Dialogue, RefusedOrderError, refuse
from warboard.engine.anniversary.state import MAX_UNITS
from warboard.engine.anniversary.terms import KINDS
from warboard.engine.game import Game

Force = str | Mapping[str, int]
Kinds = Counter[int]


class Order(ABC):
    """Something for a power to do, which is carried out in full or refused."""

    @abstractmethod
    def _enter(self, dialogue: Dialogue) -> Kinds | None:
        """Give the answers. An order for units returns those that it dealt with."""


def rehearse(game: Game, order: Order) -> Dialogue:
    """The order, entered on a copy of `game`."""
    if not isinstance(order, Order):
        raise RefusedOrderError(f"{brief(order)} is not an order, such as Buy('3 infantry')")
    with suppress(InputError):
        return _entered(Dialogue(game, explains=False), order)[0]
    try:
        return _entered(Dialogue(game), order)[0]
    except InputError as error:  # a misspelt name too
        raise RefusedOrderError(f"{order} is refused: {error}") from None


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


def carry_out(game: Game, *orders: Order) -> None:
    """Play orders, each at the question that the last one leaves: all of them, or none."""
    trial, actions = game, []
    for order in orders:
        dialogue = rehearse(trial, order)
        trial = dialogue.game
        actions += dialogue.actions
    for action in actions:
        game.step(action)


def find(names: Names, name: Any) -> int:
    if not isinstance(name, str):
        refuse(f"a {names.kind} is given by its name, not as {brief(name)}")
    return _find(names, name)


_find = lru_cache(maxsize=4096)(Names.find)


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
            refuse(f"only {say_force(named(done))} of it is possible; after that, {refusal}")
        done += part
        left -= part
    return done
