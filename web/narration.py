"""A game told as a log."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from warboard.engine import Event, EventKind, Game
from warboard.engine.core.state import Ending
from warboard.envs.drawing.pictures import asking
from warboard.envs.replays import Replay

HEADING = re.compile(r"Round \d+: ")


class Step(NamedTuple):
    """A decision and what followed from it."""

    seat: int
    question: str
    answer: str
    events: list[Event]  # with one of kind TURN wherever a turn begins

    @property
    def lines(self) -> list[str]:
        return [event.text for event in self.events if event.text]

    @property
    def rolled(self) -> bool:
        """Whether a die was rolled or a card turned."""
        return any(event.rolls or event.kind == EventKind.OVERFLOW for event in self.events)


def opening(game: Game) -> Step:
    """The start of a game, as a step that nobody took."""
    return Step(game.seat, "", "", _headed(game, game.log, first=True))


def take(game: Game, action: int, quote: bool = True) -> Step:
    """Play an action and tell of it. To `quote` its question takes as long as all the rest."""
    question = asking(game) if quote else ""
    seat, answer, turns = game.seat, game.describe(action), game.turns
    game.step(action)
    events = game.log
    new_turn = game.turns != turns and not game.done
    return Step(seat, question, answer, _headed(game, events) if new_turn else events)


def _headed(game: Game, events: list[Event], first: bool = False) -> list[Event]:
    """The large game tells of its own turns, unless it starts in the middle of one."""
    if any(event.kind == EventKind.TURN for event in events):
        return events
    mover = game.position()["turn"]
    heading = Event(EventKind.TURN, f"Round {game.round}: {mover}", mover, amount=game.round)
    return [heading, *events] if first else [*events, heading]


def narrate(replay: Replay) -> Iterator[tuple[Game, Step]]:
    """Each step of a replay, with the one game that they all change."""
    game = Game(replay.ruleset, replay.seed, position=replay.position)
    yield game, opening(game)
    for action in replay.actions:
        yield game, take(game, action)


def winners(game: Game) -> list[str]:
    """The sides that came first in a game that is over. There are none if all are level."""
    results = game.results
    if game.ending == Ending.TRUNCATED or results.max() == results.min():
        return []
    sides = enumerate(game.ruleset.sides)
    return list(dict.fromkeys(side for seat, side in sides if results[seat] == results.max()))


def result(game: Game) -> str:
    if not game.done:
        return "The game is not over."
    if best := winners(game):
        return f"Winner: {' and '.join(best)}."
    return "The game has no result." if game.ending == Ending.TRUNCATED else "The game is drawn."
