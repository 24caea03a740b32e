"""What both pages are told about a game's pictures. static/board.js draws from it."""

from pathlib import Path
from typing import Any

from warboard.engine import Game
from warboard.envs.drawing import pictures, vector
from warboard.envs.drawing.palette import FAINT_INK
from warboard.envs.drawing.scene import Layer, Scene

STATIC = Path(__file__).parent / "static"


def layout(game: Game) -> dict[str, Any]:
    """Everything that stays the same from one position to the next."""
    ruleset, scene = game.ruleset, pictures.scene(game)
    colours = pictures.painter_of(ruleset).colours
    return {
        "name": ruleset.name,
        "seats": ruleset.seats,
        "colours": [colours.get(seat, FAINT_INK) for seat in ruleset.seats],  # a side has none
        "series": list(colours.items()),
        "pictures": [
            {
                "width": picture.width,
                "height": picture.height,
                "background": picture.background,
                "layers": len(picture.layers),
            }
            for picture in (scene.board, scene.panel)
        ],
        "places": [
            [name, [vector.points(outline) for outline in outlines]]
            for name, outlines in scene.places.items()
        ],
        "ground_layers": scene.ground_layers,
        "views": list(scene.views.items()),
        "described": [layer.place for layer in layers(scene)],
    }


def layers(scene: Scene) -> list[Layer]:
    return [*scene.board.layers, *scene.panel.layers]


def drawn(layer: Layer) -> tuple[str, str]:
    return vector.markup(layer), layer.note
