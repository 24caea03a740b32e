"""Games to draw and to replay."""

import random

from warboard.configs.files import shipped
from warboard.engine import Game

GAMES = shipped("games")
LARGE_GAMES = [name for name in GAMES if name.startswith("aa-")]


def played(name, decisions, seed=0, **options):
    """A game after so many random decisions, or at its end."""
    game, chance = Game(name, seed, **options), random.Random(seed)
    while decisions and not game.done:
        game.step(chance.choice(game.legal_actions()))
        decisions -= 1
    return game
