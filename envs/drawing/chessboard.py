"""The board of WWII 1/2."""

import math
from collections.abc import Iterator
from functools import lru_cache

from warboard.engine.game import Game
from warboard.engine.half.names import armies_text
from warboard.engine.ruleset import Ruleset
from warboard.envs.drawing import palette
from warboard.envs.drawing.names import display_name
from warboard.envs.drawing.palette import ALARM, FAINT_INK, INK, PAPER, WHITE
from warboard.envs.drawing.scene import (
    Box,
    Frame,
    Layer,
    Line,
    Picture,
    Point,
    Polygon,
    Position,
    Scene,
    Shape,
    Text,
    disc,
    placed,
    rectangle,
    star,
)

SQUARE = 60
MARGIN = 24
SIDE = 8 * SQUARE + 2 * MARGIN
PANEL_HEIGHT = 112
FILES = "abcdefgh"

# The top left corner of each square.
_CORNERS = {
    f"{file}{rank}": (MARGIN + column * SQUARE, MARGIN + (8 - rank) * SQUARE)
    for rank in range(1, 9)
    for column, file in enumerate(FILES)
}
_PLACES = {name: (rectangle(*corner, SQUARE, SQUARE),) for name, corner in _CORNERS.items()}
_DIAMOND = (0.0, -1.2), (1.2, 0.0), (0.0, 1.2), (-1.2, 0.0)
_HEXAGON = (-0.56, -0.96), (0.56, -0.96), (1.1, 0.0), (0.56, 0.96), (-0.56, 0.96), (-1.1, 0.0)


class Chessboard:
    def __init__(self, ruleset: Ruleset) -> None:
        self._seats = ruleset.seats
        self.colours = palette.colours_of(ruleset)
        self.anchors = {square: [_centre(square)] for square in _CORNERS}

    def scene(self, position: Position) -> Scene:
        layers = self._board(position)
        panel = Layer(tuple(self._panel(position)))
        return Scene(
            Picture(SIDE, SIDE, PAPER, layers), Picture(SIDE, PANEL_HEIGHT, PAPER, [panel]), _PLACES
        )

    def lines(self, position: Position) -> list[str]:
        holders, capitals = self._holders(position), position["capitals"].values()

        def cell(square: str) -> str:
            if square in holders:
                seat, armies = holders[square]
                return f"{'ABCD'[seat]}{armies}"
            return "*" if square in capitals else "."

        lines = [f"round {position['round']}"]
        for rank in "87654321":
            lines.append(rank + "".join(f"{cell(file + rank):>4}" for file in FILES))
        lines.append(" " + "".join(f"{file:>4}" for file in FILES))
        for letter, player in zip("ABCD", self._seats, strict=False):
            capital = position["capitals"][player]
            lines.append(f"{letter} {player}: {_standing(position, player)}, capital {capital}")
        if move := position["last_move"]:
            lines.append(f"last move: {_move_words(move, move['player'])}")
        if position["last_card"]:
            lines.append(f"last card: {position['last_card']}")
        return lines

    def follow(self, game: Game) -> Iterator[Frame]:
        shown: dict[int, Layer] = {}
        while True:
            position = game.position()
            layers = enumerate(self._board(position))
            changed = {index: layer for index, layer in layers if layer is not shown.get(index)}
            shown |= changed
            yield Frame(position, changed, list(self._seats))

    def _board(self, position: Position) -> list[Layer]:
        holders = self._holders(position)
        capitals = tuple((square, self.colours[p]) for p, square in position["capitals"].items())
        layers = [_ground(capitals), Layer(tuple(_chosen(position)))]
        for square in _CORNERS:
            seat, armies = holders.get(square, (0, 0))
            player = self._seats[seat]
            layers.append(_force(square, seat, player, self.colours[player], armies))
        return [*layers, Layer(tuple(_arrow(position["last_move"])))]

    def _holders(self, position: Position) -> dict[str, tuple[int, int]]:
        return {
            square: (seat, armies)
            for seat, player in enumerate(self._seats)
            for square, armies in position["forces"][player].items()
        }

    def _panel(self, position: Position) -> Iterator[Shape]:
        yield Text(MARGIN, 10, f"Round {position['round']}", 15, INK, "start", bold=True)
        for seat, player in enumerate(self._seats):
            left, middle = MARGIN + 206 * (seat % 2), 40 + 28 * (seat // 2)
            moving = player == position["turn"] and position["question"] != "none"
            if moving:
                yield Box(left, middle - 13, 196, 26, WHITE, INK, radius=5)
            yield _piece(seat, left + 15, middle, 8, self.colours[player])
            words = f"{display_name(player)}: {_standing(position, player)}"
            yield Text(left + 32, middle, words, 14, INK, "start", bold=moving)
        if move := position["last_move"]:
            words = _move_words(move, display_name(move["player"]))
            yield Text(MARGIN, 97, words, 13, FAINT_INK, "start")
        left = SIDE - MARGIN - 52
        yield Box(left, 6, 52, 72, WHITE if position["last_card"] else None, FAINT_INK, radius=6)
        yield Text(left + 26, 42, position["last_card"] or "", 30, INK, bold=True)
        yield Text(left + 26, 90, "last card", 12, FAINT_INK)


def _standing(position: Position, player: str) -> str:
    armies = sum(position["forces"][player].values())
    return armies_text(armies) if armies else "out"


def _move_words(move: Position, player: str) -> str:
    route = f"from {move['source']} to {move['target']}"
    if not move["defenders"]:
        return f"{player} moved {move['armies']} {route}"
    outcome = "won" if move["succeeded"] else "lost"
    return f"{player} invaded {route}, {move['armies']} v {move['defenders']}, and {outcome}"


def _centre(square: str) -> Point:
    left, top = _CORNERS[square]
    return left + SQUARE / 2, top + SQUARE / 2


@lru_cache(maxsize=4)
def _ground(capitals: tuple[tuple[str, str], ...]) -> Layer:
    shapes: list[Shape] = []
    for left, top in _CORNERS.values():
        dark = (left + top - 2 * MARGIN) // SQUARE % 2
        shapes.append(Box(left, top, SQUARE, SQUARE, "#d3c8b0" if dark else "#ece5d3"))
    for square, colour in capitals:
        left, top = _CORNERS[square]
        shapes.append(Box(left, top, SQUARE, SQUARE, palette.tint(colour, 0.4)))
        shapes.append(star(left + 9, top + 9, 7, colour, INK))
    shapes.append(Box(MARGIN, MARGIN, 8 * SQUARE, 8 * SQUARE, None, FAINT_INK))
    for index, file in enumerate(FILES):
        along = MARGIN + (index + 0.5) * SQUARE
        shapes.append(Text(along, SIDE - MARGIN / 2, file, 12, FAINT_INK))
        shapes.append(Text(MARGIN / 2, along, str(8 - index), 12, FAINT_INK))
    return Layer(tuple(shapes))


def _piece(seat: int, x: float, y: float, radius: float, colour: str) -> Shape:
    """Each seat has a shape as well as a colour."""
    if seat == 0:
        return disc(x, y, radius, colour, INK)
    if seat == 1:
        half = 0.9 * radius
        return Box(x - half, y - half, 2 * half, 2 * half, colour, INK, radius=radius / 5)
    return Polygon(placed(_DIAMOND if seat == 2 else _HEXAGON, x, y, radius), colour, INK)


@lru_cache(maxsize=4096)
def _force(square: str, seat: int, player: str, colour: str, armies: int) -> Layer:
    if not armies:
        return Layer((), square, square)
    x, y = _centre(square)
    count = Text(x, y, str(armies), 16 + 0.4 * armies, palette.ink_on(colour), bold=True)
    piece = _piece(seat, x, y, 13.5 + 0.75 * armies, colour)
    return Layer((piece, count), square, f"{square}\n{display_name(player)}: {armies}")


def _chosen(position: Position) -> Iterator[Shape]:
    for square in (position["source"], position["target"]):
        if square:
            left, top = _CORNERS[square]
            yield Box(left + 2, top + 2, SQUARE - 4, SQUARE - 4, WHITE, INK, 2.5)


def _arrow(move: Position | None) -> Iterator[Shape]:
    if move is None:
        return
    (x, y), (end_x, end_y) = _centre(move["source"]), _centre(move["target"])
    length = math.dist((x, y), (end_x, end_y)) or 1
    across, down = (end_x - x) / length, (end_y - y) / length

    def point(back: float, aside: float) -> Point:
        return end_x - across * back - down * aside, end_y - down * back + across * aside

    colour = ALARM if move["defenders"] else INK
    shaft = point(length - 13, 0), point(26, 0)
    yield Line(shaft, WHITE, 6.5)
    yield Polygon((point(14, 0), point(29, 8), point(29, -8)), colour, WHITE)
    yield Line(shaft, colour, 4)


def build(ruleset: Ruleset) -> Chessboard:
    return Chessboard(ruleset)
