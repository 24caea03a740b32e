"""Where a board's regions lie: read from a map's TOML file, and checked against the rules."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from itertools import combinations
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from warboard.configs.errors import InputError, within
from warboard.configs.files import locate, read_config
from warboard.configs.names import Names
from warboard.configs.schema import Schema, validate
from warboard.envs.drawing.scene import Outline, Point

Border = frozenset[str]
Edge = tuple[Point, Point]


def _split_points(text: Any) -> Any:
    return [pair.split(",") for pair in text.split()] if isinstance(text, str) else text


_Pixel = Annotated[float, Field(ge=0, le=4096)]
_Point = tuple[_Pixel, _Pixel]
_Length = Annotated[int, Field(ge=100, le=4096)]
_Path = Annotated[tuple[_Point, ...], BeforeValidator(_split_points), Field(min_length=2)]
_Outline = Annotated[tuple[_Point, ...], BeforeValidator(_split_points), Field(min_length=3)]


class Caption(Schema):
    at: _Point
    label: str


class Place(Schema):
    at: _Point  # the middle of the label's first line; units stand under it
    outlines: Annotated[tuple[_Outline, ...], Field(min_length=1)]
    label: str | None = None
    also: Caption | None = None  # a second label, if the region wraps round the map's edge


class _Strait(Schema):
    between: tuple[str, str]
    path: _Path


class _Map(Schema):
    format: Annotated[int, Field(ge=1, le=1)] = 1
    size: tuple[_Length, _Length]
    regions: dict[str, Place]
    without: list[str] = Field([])
    straits: list[_Strait] = Field([])
    views: dict[str, tuple[int, int, _Length, _Length]] = Field({})


@dataclass(frozen=True)
class Geometry:
    width: int
    height: int
    places: dict[str, Place]
    links: dict[Border, Outline]  # borders between regions that do not touch
    walls: dict[Border, list[Edge]] = field(default_factory=dict)  # they touch but are not adjacent
    edges: dict[Border, list[Edge]] = field(default_factory=dict)
    views: dict[str, tuple[int, int, int, int]] = field(default_factory=dict)


def load_geometry(name: str, borders: Mapping[str, Collection[str]]) -> Geometry | None:
    """A shipped map or a map's file, or None if it lacks one of the board's regions."""
    path = locate("maps", name)
    data = read_config(path, "maps")
    with within(name):
        drawn = validate(_Map, data)
        names, listed = Names("region", drawn.regions), list(drawn.regions.values())
        with within("without"):
            without = {names.find(region) for region in drawn.without}
        if any(not names.knows(region) or names.find(region) in without for region in borders):
            return None
        places = {region: listed[names.find(region)] for region in borders}
        with within("straits"):
            straits = {frozenset(map(names.find, s.between)): s.path for s in drawn.straits}
        for region, place in places.items():
            if place.at[0] >= drawn.size[0] or place.at[1] >= drawn.size[1]:
                raise InputError(f"regions.{region}.at: is off the map")

    ruled = {frozenset((region, other)) for region in borders for other in borders[region]}
    edges = _shared_edges(places)
    links = {
        border: straits.get(frozenset(map(names.find, border)))
        or tuple(places[region].at for region in sorted(border))
        for border in sorted(ruled - edges.keys(), key=sorted)
    }
    walls = {border: shared for border, shared in edges.items() if border not in ruled}
    return Geometry(*drawn.size, places, links, walls, edges, drawn.views)


def area(outline: Outline) -> float:
    return abs(sum(x * next_y - next_x * y for (x, y), (next_x, next_y) in _sides(outline))) / 2


def _sides(outline: Outline) -> list[Edge]:
    return list(zip(outline, outline[1:] + outline[:1], strict=True))


def _encloses(outline: Outline, point: Point) -> bool:
    x, y = point
    crossings = sum(
        x < x0 + (y - y0) * (x1 - x0) / (y1 - y0)
        for (x0, y0), (x1, y1) in _sides(outline)
        if (y0 > y) != (y1 > y)
    )
    return crossings % 2 == 1


def _shared_edges(places: Mapping[str, Place]) -> dict[Border, list[Edge]]:
    """The edges that each pair of regions shares. An island's are with the region around it."""
    outlines = [(name, outline) for name, place in places.items() for outline in place.outlines]
    users: dict[frozenset[Point], list[str]] = {}
    for name, outline in outlines:
        for side in _sides(outline):
            users.setdefault(frozenset(side), []).append(name)

    edges: dict[Border, list[Edge]] = {}
    for ends, names in users.items():
        for pair in combinations(sorted(set(names)), 2):
            edges.setdefault(frozenset(pair), []).append((min(ends), max(ends)))
    for name, outline in outlines:
        if all(len(users[frozenset(side)]) == 1 for side in _sides(outline)):
            around = [
                (area(outer), other)
                for other, outer in outlines
                if other != name and _encloses(outer, outline[0])
            ]
            if around:
                edges.setdefault(frozenset((name, min(around)[1])), []).extend(_sides(outline))
    return edges
