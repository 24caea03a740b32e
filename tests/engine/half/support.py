"""Setting up positions of WWII 1/2."""

from warboard.engine import Game

WINS, LOSES = "2", "A"  # for the invader, under the shipped chart


def setup(*forces, card=None, max_rounds=200, tiebreak="armies", **position):
    """A game with each player's forces as {square: armies}. `card` is the next to be turned."""
    position["forces"] = {f"player_{seat}": dict(owned) for seat, owned in enumerate(forces)}
    if card:
        position["unseen"] = {card: 4}
    name = "wwii-half" if len(forces) == 2 else "wwii-half-4p"
    return Game(name, position=position, max_rounds=max_rounds, tiebreak=tiebreak)


def play(game, *answers):
    for answer in answers:
        game.step(answer)
    return game


def answers(game):
    return {game.describe(action) for action in game.legal_actions()}


def forces(game):
    return list(game.position()["forces"].values())


def asked(game):
    return game.seat, game.position()["question"]
