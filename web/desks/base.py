"""What a desk provides, and what the two have in common."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from itertools import takewhile
from typing import Any, NamedTuple

from warboard.configs.errors import InputError
from warboard.engine import Event, EventKind, Game
from warboard.web import narration


class Wording(NamedTuple):
    """Of one answer."""

    label: str
    place: str | None = None  # if it is one on the board
    remark: str = ""
    badge: str = ""  # the remark, short enough to stand on the board
    warning: str = ""  # to be confirmed first
    closes: bool = False  # it passes, or ends a phase
    in_form: bool = False  # a form for a whole order, if there is one, stands for it


def before_dice(events: Iterable[Event]) -> list[Event]:
    """What may be told of a trial on a copy of the game, which has the game's own dice."""
    return list(takewhile(lambda event: not event.rolls and event.kind != EventKind.TURN, events))


class Desk(ABC):
    long_turns = False  # of many orders, and then a step that only hands the position over

    def choices(self, game: Game) -> list[dict[str, Any]]:
        listed = []
        for action in game.legal_actions():
            after = game.clone()
            step = narration.take(after, action, quote=False)
            commits = step.rolled or not self.half_entered(after)  # it completes an order
            facts = {"name": step.answer, "final": step.rolled, "commits": commits}
            listed.append({"action": action, **facts, **self.word(game, action, after)._asdict()})
        return listed

    @abstractmethod
    def word(self, game: Game, action: int, after: Game) -> Wording:
        """`after` has had the game's own dice, so it must tell nothing that they decide."""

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
        """Play the battles under way to their end, in some plain manner."""
        return None

    def options(self, game: Game, name: str, body: Mapping[str, Any]) -> dict[str, Any]:
        """Answer one of a form's enquiries."""
        raise InputError(f"{game.ruleset.name} has no whole orders")

    def actions_of(self, game: Game, order: Any) -> list[int]:
        """The answers that a whole order stands for."""
        raise InputError(f"{game.ruleset.name} has no whole orders")
