"""Playing orders that are written as text."""

from warboard.configs.errors import InputError, brief
from warboard.engine.anniversary.orders.language import language
from warboard.engine.game import Game


def play(game: Game, script: str) -> list[str]:
    """Carry out orders such as "buy 3 tanks; done", all or none, and return what happened."""
    if not isinstance(script, str):
        raise InputError(f"a script is text such as 'buy 3 infantry; done', not {brief(script)}")
    notation, events = language(game.ruleset), []
    for action in notation.actions(game, notation.read(script)):
        game.step(action)
        events += game.events
    return events
