"""What a picture holds, whichever way it is then written."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Protocol

from warboard.engine.game import Game

Point = tuple[float, float]
Outline = tuple[Point, ...]
Position = Mapping[str, Any]


class Polygon(NamedTuple):
    points: Outline
    fill: str | None
    stroke: str | None = None
    stroke_width: float = 1


class Line(NamedTuple):
    points: Outline
    stroke: str
    stroke_width: float = 1


class Box(NamedTuple):
    left: float
    top: float
    width: float
    height: float
    fill: str | None
    stroke: str | None = None
    stroke_width: float = 1
    radius: float = 0


class Text(NamedTuple):
    x: float
    y: float  # of the middle of a capital letter
    words: str
    size: float
    fill: str
    anchor: Literal["start", "middle", "end"] = "middle"
    bold: bool = False
    halo: str | None = None  # a rim of this colour keeps the words clear of what is behind

    @property
    def baseline(self) -> float:
        return self.y + 0.36 * self.size


HALO_WIDTH = 1.5

Shape = Polygon | Line | Box | Text


@dataclass(frozen=True, eq=False)
class Layer:
    """Shapes that change together. A painter reuses the object for as long as they do not."""

    shapes: tuple[Shape, ...]
    place: str = ""  # the square or region that `note` describes
    note: str = ""


@dataclass(frozen=True)
class Picture:
    width: int
    height: int
    background: str
    layers: list[Layer]  # back to front. Their number stays the same throughout a game


@dataclass(frozen=True)
class Scene:
    """The board, and under it a panel of the same width."""

    board: Picture
    panel: Picture
    places: Mapping[str, tuple[Outline, ...]]  # what can be clicked, back to front
    ground_layers: int = 1  # how many of the board's first layers a highlight is drawn over
    views: Mapping[str, tuple[int, int, int, int]] = field(default_factory=dict)


class Frame(NamedTuple):
    """What has changed in a game since the last frame."""

    position: Position  # at least what pictures show of it
    layers: Mapping[int, Layer]  # of the board, by their index
    powers: list[str]  # or players


class Painter(Protocol):
    """Shows the positions of one ruleset."""

    colours: Mapping[str, str]  # of each player or power
    anchors: Mapping[str, list[Point]]  # of each place; two if it lies at both edges of the map

    def scene(self, position: Position) -> Scene: ...

    def lines(self, position: Position) -> list[str]: ...

    def follow(self, game: Game) -> Iterator[Frame]:
        """A frame of the game as it stands, each time that one is asked for. The first has all."""


def disc(x: float, y: float, radius: float, fill: str, stroke: str | None = None) -> Box:
    return Box(x - radius, y - radius, 2 * radius, 2 * radius, fill, stroke, 1, radius)


def rectangle(left: float, top: float, width: float, height: float) -> Outline:
    right, bottom = left + width, top + height
    return (left, top), (right, top), (right, bottom), (left, bottom)


_STAR = (
    *((0.0, -1.0), (0.26, -0.36), (0.95, -0.31), (0.43, 0.14), (0.59, 0.81)),
    *((0.0, 0.45), (-0.59, 0.81), (-0.43, 0.14), (-0.95, -0.31), (-0.26, -0.36)),
)


def placed(outline: Outline, x: float, y: float, scale: float) -> Outline:
    return tuple((x + across * scale, y + down * scale) for across, down in outline)


def star(x: float, y: float, radius: float, fill: str, stroke: str | None = None) -> Polygon:
    return Polygon(placed(_STAR, x, y, radius), fill, stroke)
