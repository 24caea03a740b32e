"""A game as text, SVG or a bitmap."""

from functools import lru_cache
from pkgutil import resolve_name

import numpy as np
from numpy.typing import NDArray

from warboard.engine.game import Game
from warboard.engine.ruleset import Ruleset
from warboard.envs.drawing import bitmap, vector
from warboard.envs.drawing.names import printable
from warboard.envs.drawing.scene import Painter, Scene
from warboard.families import family_of


@lru_cache(maxsize=8)
def painter_of(ruleset: Ruleset) -> Painter:
    painter: Painter = resolve_name(family_of(ruleset).painter)(ruleset)
    return painter


def scene(game: Game) -> Scene:
    return painter_of(game.ruleset).scene(game.position())


def asking(game: Game) -> str:
    """The open question and whom it is put to."""
    if game.done or game.ruleset.questions_name_the_seat:
        return game.question
    return f"{game.ruleset.seats[game.seat]}: {game.question}"


def text(game: Game) -> str:
    """The position and the open question, for a terminal."""
    lines = painter_of(game.ruleset).lines(game.position())
    return printable("\n".join([*lines, "", asking(game)]))


def svg(game: Game) -> str:
    """The position as an SVG document."""
    return vector.document(scene(game))


def image(game: Game) -> NDArray[np.uint8]:
    """The position as rows of RGB pixels."""
    return np.array(bitmap.paint(scene(game)))
