"""What both pages are told about a game once: its pictures' geometry, its powers and its rules."""

from pathlib import Path
from typing import Any

from warboard.engine import Game
from warboard.envs.drawing import pictures, vector
from warboard.envs.drawing.palette import FAINT_INK, ink_on
from warboard.web.guides import guide_of

STATIC = Path(__file__).parent / "static"


def layout(game: Game) -> dict[str, Any]:
    """Everything that stays the same from one position to the next."""
    ruleset, scene, guide = game.ruleset, pictures.scene(game), guide_of(game.ruleset)
    painter = pictures.painter_of(ruleset)
    colours, seats = painter.colours, ruleset.seats
    return {
        "name": ruleset.name,
        "seats": seats,
        "sides": ruleset.sides,
        "names": {name: guide.name(name) for name in (*seats, *ruleset.sides, *colours)}
        | {"neutral": "Neutrals"},
        "colours": [colours.get(seat, FAINT_INK) for seat in seats],  # a side has none
        "series": list(colours.items()),
        "powers": [
            {
                "id": power,
                "colour": colour,
                "ink": ink_on(colour),
                "seat": seats.index(power if power in seats else guide.side_of(power)),
            }
            for power, colour in colours.items()
        ],
        "board": {
            "width": scene.board.width,
            "height": scene.board.height,
            "background": scene.board.background,
            "layers": [
                layer.place for layer in scene.board.layers
            ],  # what each one's note is about
        },
        "places": [
            [name, [vector.points(outline) for outline in outlines]]
            for name, outlines in scene.places.items()
        ],
        "anchors": list(painter.anchors.items()),
        "ground_layers": scene.ground_layers,
        "views": list(scene.views.items()),
        "title": guide.title,
        "rounds": ruleset.config["max_rounds"],
        "goal": guide.goal,
        "goal_places": guide.goal_places,
        "rules": guide.rules,
        "key": guide.key,
        "marks": guide.marks,
        "marks_at": guide.marks_at,
        "units": list(guide.units.items()),
    }
