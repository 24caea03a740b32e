"""A game told as a log."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from warboard.engine import Game
from warboard.envs.drawing.pictures import asking
from warboard.envs.replays import Replay

HEADING = re.compile(r"Round \d+: ")


class Step(NamedTuple):
    """A decision and what followed from it."""

    seat: int
    question: str
    answer: str
    lines: list[str]  # events, and a heading wherever a turn begins
    heading: str  # the last of those, if there is one


def opening(game: Game) -> Step:
    """The start of a game, as a step that nobody took."""
    return _step(game, game.seat, "", "", True)


def take(game: Game, action: int) -> Step:
    """Play an action and tell of it."""
    seat, question, answer, turns = game.seat, asking(game), game.describe(action), game.turns
    game.step(action)
    return _step(game, seat, question, answer, game.turns != turns and not game.done)


def _step(game: Game, seat: int, question: str, answer: str, new_turn: bool) -> Step:
    lines = game.events
    if new_turn and not any(map(HEADING.match, lines)):  # the large game writes its own
        lines.append(f"Round {game.round}: {game.position()['turn']}")
    return Step(seat, question, answer, lines, next(filter(HEADING.match, lines[::-1]), ""))


def narrate(replay: Replay) -> Iterator[tuple[Game, Step]]:
    """Each step of a replay, with the one game that they all change."""
    game = Game(replay.ruleset, replay.seed, position=replay.position)
    yield game, opening(game)
    for action in replay.actions:
        yield game, take(game, action)


def result(game: Game) -> str:
    if not game.done:
        return "The game is not over."
    results = game.results
    if results.max() == results.min():
        return "Nobody wins."
    sides = game.ruleset.sides
    best = dict.fromkeys(side for seat, side in enumerate(sides) if results[seat] == results.max())
    return f"Winner: {' and '.join(best)}."
