"""What the orders of every game share."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NoReturn, Self, TypeVar

from warboard.configs.errors import InputError, brief
from warboard.engine.checks import IllegalActionError
from warboard.engine.game import Game
from warboard.engine.notation.forms import NAME, Form, Slot, names
from warboard.engine.ruleset import Ruleset


class RefusedOrderError(IllegalActionError):
    """An order that cannot be carried out in full. None of it has been."""


def refuse(reason: str) -> NoReturn:
    raise RefusedOrderError(reason)


class Order(ABC):
    """Something for a player to do, which is carried out in full or refused.

    `str(order)` is the order as text, which reads back.
    """

    _name: ClassVar[str]  # in a dict, under the key "order"
    _forms: ClassVar[Sequence[Form]]  # the first is the one that is printed
    _slots: ClassVar[Mapping[str, Slot]]

    @abstractmethod
    def _enter(self, rehearsal: Any) -> Any:
        """Give the answers, to its game's kind of `Rehearsal`."""

    def _remedies(self, game: Game) -> Iterable[str]:
        """When it is refused: sentences that say what would do."""
        return ()

    def as_dict(self) -> dict[str, Any]:
        """The order as JSON-ready data, which reads back."""
        given = {field: value for field, value in vars(self).items() if value is not None}
        stored = {field: self._slots.get(field, NAME).store(given[field]) for field in given}
        return {"order": self._name} | stored

    def __str__(self) -> str:
        try:
            return self._forms[0].say(vars(self))
        except (InputError, AttributeError, KeyError, TypeError):  # a field holds what no order can
            return repr(self)


class StandingOrder(Order):
    """In a text game, an order that is kept to answer later questions with."""

    @abstractmethod
    def _checked(self, ruleset: Ruleset) -> Self: ...

    def checked(self, ruleset: Ruleset) -> Self:
        """The order with its names spelt as the game spells them."""
        try:
            return self._checked(ruleset)
        except InputError as error:
            refuse(f"{self} is refused: {error}")

    def _enter(self, rehearsal: Any) -> None:
        refuse("a standing order can be given only in a reply to a briefing")


T = TypeVar("T", bound=type[Order])


def written(*templates: str, **slots: Slot) -> Callable[[T], T]:
    """Give an order its forms, and a slot for each field that is not a name."""

    def declare(order: T) -> T:
        order._name = re.sub(r"(?<=.)([A-Z])", r"_\1", order.__name__).lower()
        order._forms, order._slots = [Form(template, slots) for template in templates], slots
        return order

    return declare


def scratch_copy(game: Game) -> Game:
    """A copy with the same dice and without the history, which would make long games slow."""
    with game._guard:
        return Game._from_state(game.ruleset, game._state, game.seed)


class Rehearsal(ABC):
    """An order's answers, given to a copy of a game."""

    game: Game
    actions: list[int]

    @abstractmethod
    def give(self, answers: Sequence[str]) -> None:
        """Give answers by their names."""


@written("answer {answers}", answers=names())
@dataclass(frozen=True)
class Answer(Order):
    """Answer the game's own questions by name. Written without "answer", it is the comma form."""

    answers: Sequence[str]

    def _enter(self, rehearsal: Rehearsal) -> None:
        listed = isinstance(self.answers, list | tuple)
        if not listed or not all(isinstance(answer, str) for answer in self.answers):
            refuse(f"answers are a list of names, not {brief(self.answers)}")
        rehearsal.give(self.answers)
