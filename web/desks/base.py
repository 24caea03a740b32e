"""A desk puts one family's questions to a person, and turns whole orders into actions."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from itertools import takewhile
from typing import Any, NamedTuple

from warboard.configs.errors import InputError
from warboard.engine import Event, EventKind, Game
from warboard.web import narration


class Wording(NamedTuple):
    """How one legal answer is shown."""

    label: str
    place: str | None = None  # if the answer is a place on the board
    remark: str = ""
    badge: str = ""  # the remark, short enough to stand on the board
    warning: str = ""  # to be confirmed first
    closes: bool = False  # it passes, or ends a phase
    in_form: bool = False  # it needs no button while a form for a whole order is shown


def before_dice(events: Iterable[Event]) -> list[Event]:
    """The events of a trial that may be shown: its copy of the game rolls the real game's dice."""
    return list(takewhile(lambda event: not event.rolls and event.kind != EventKind.TURN, events))


class Desk(ABC):
    long_turns = False  # whether a turn is many orders, which a value judges only together

    def choices(self, game: Game) -> list[dict[str, Any]]:
        listed = []
        for action in game.legal_actions():
            after = game.clone()
            step = narration.take(after, action, quote=False)
            commits = step.rolled or not self.half_entered(after)  # it completes an order
            facts = {"name": step.answer, "irreversible": step.rolled, "commits": commits}
            listed.append({"action": action, **facts, **self.word(game, action, after)._asdict()})
        return listed

    @abstractmethod
    def word(self, game: Game, action: int, after: Game) -> Wording:
        """`after` is a copy that took the action with the real dice, which must stay secret."""

    @abstractmethod
    def prompt(self, game: Game) -> dict[str, Any]:
        """The `power` that is asked, a `title`, the `text`, and any `form` for a whole order."""

    @abstractmethod
    def half_entered(self, game: Game) -> bool: ...

    @abstractmethod
    def odds_after(self, game: Game, actions: Sequence[int], region: str) -> dict[str, Any] | None:
        """The `chance` and the `aim` of the attack that a move to `region` makes, if it is one."""

    def is_out(self, game: Game, seat: int) -> bool:
        """Whether the game goes on without this seat."""
        return game.terminated[seat] and not game.done

    def battles(self, game: Game) -> list[dict[str, Any]]:
        """The odds of the battles under way, or caused by the moves so far."""
        return []

    def fight_on(self, game: Game) -> None:
        """Play the battles under way to their end, without retreating."""
        return None

    def options(self, game: Game, name: str, body: Mapping[str, Any]) -> dict[str, Any]:
        """What a form asks while it is filled in: destinations, ways to get there, a preview."""
        raise InputError(f"{game.ruleset.name} has no whole orders")

    def actions_of(self, game: Game, order: Any) -> list[int]:
        """The answers that a whole order stands for."""
        raise InputError(f"{game.ruleset.name} has no whole orders")
