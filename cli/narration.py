"""A game told as a log."""

from collections.abc import Iterator
from typing import NamedTuple

from warboard.engine import Game
from warboard.envs.replays import Replay


class Step(NamedTuple):
    """A decision and what followed from it."""

    seat: int
    question: str
    answer: str
    events: list[str]
    heading: str  # of the turn that began, if one did


def heading(game: Game) -> str:
    return f"Round {game.round}, {game.position()['turn']}"


def opening(game: Game) -> Step:
    """The start of a game, as a step that nobody took."""
    return Step(game.seat, "", "", game.events, heading(game))


def take(game: Game, action: int) -> Step:
    """Play an action and tell of it."""
    seat, question, answer, turns = game.seat, game.question, game.describe(action), game.turns
    game.step(action)
    began = heading(game) if game.turns != turns and not game.done else ""
    return Step(seat, question, answer, game.events, began)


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
