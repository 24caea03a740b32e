"""The world map of the Anniversary games."""

import math
from collections.abc import Iterator
from itertools import pairwise

from warboard.engine.game import Game
from warboard.engine.ruleset import Ruleset
from warboard.envs.drawing import counters, graph, palette, standings
from warboard.envs.drawing.bitmap import text_width
from warboard.envs.drawing.geometry import area, load_geometry
from warboard.envs.drawing.palette import ALARM, INK, PAPER, WHITE
from warboard.envs.drawing.scene import (
    Box,
    Layer,
    Line,
    Outline,
    Picture,
    Polygon,
    Position,
    Scene,
    Shape,
    Text,
    disc,
    star,
)
from warboard.envs.drawing.slots import Slot, find_slots

NAME_SIZE = 9.5
LINE = 11  # the height of a line of a label
_BADGE = 12  # the width taken by a territory's value or a city's star
_ICON = 12


class World:
    def __init__(self, map_name: str, start: Position) -> None:
        regions = start["regions"]
        borders = {name: region["borders"] for name, region in regions.items()}
        self.colours = palette.seat_colours(list(start["powers"]))
        self._fills = {**self.colours, "neutral": palette.NEUTRAL}
        geometry = load_geometry(map_name, borders) if map_name else None
        self.geometry = geometry or graph.lay_out(borders)
        places = self.geometry.places

        def depth(name: str) -> tuple[bool, float]:
            return not regions[name].get("sea"), -max(map(area, places[name].outlines))

        self._outlines = {name: places[name].outlines for name in sorted(regions, key=depth)}
        self.labels = {name: self._label_box(name, regions[name]) for name in regions}
        captions = [
            _box_around(*place.also.at, place.also.label.split("\n"))
            for place in places.values()
            if place.also
        ]
        self.slots = find_slots(self.geometry, list(self._outlines), self.labels, captions)
        self._crossings = Layer(tuple(self._links_and_walls()))
        self._grounds: dict[tuple[str, str], Layer] = {}
        self._drawn: dict[str, tuple[Position, tuple[Layer, ...]]] = {}
        self._cards: dict[str, tuple[object, Layer]] = {}

    def scene(self, position: Position) -> Scene:
        regions, geometry = position["regions"], self.geometry
        stacked = [self._region(name, regions[name]) for name in self._outlines]
        grounds, edges, labels, forces = zip(*stacked, strict=True)
        layers = [*grounds, *edges, self._crossings, *labels, *forces]
        panel = [Layer(tuple(standings.heading(position)))]
        panel += [self._card(position, name) for name in position["powers"]]
        return Scene(
            Picture(geometry.width, geometry.height, palette.LAKE, layers),
            Picture(geometry.width, standings.PANEL_HEIGHT, PAPER, panel),
            self._outlines,
            geometry.views,
        )

    def lines(self, position: Position) -> list[str]:
        return standings.lines(position)

    def figures(self, position: Position) -> dict[str, list[int]]:
        powers = position["powers"]
        units = dict.fromkeys(powers, 0)
        for region in position["regions"].values():
            for power in region["units"].keys() & powers.keys():
                held = region["units"][power]
                units[power] += sum(held.values()) - held.get("factory", 0)
        return {
            "Income": [power["income"] for power in powers.values()],
            "Units": list(units.values()),
            "Cities": [power["cities"] for power in powers.values()],
        }

    def _card(self, position: Position, name: str) -> Layer:
        shown = position["powers"][name], position["turn"] == name
        last = self._cards.get(name)
        if last is None or last[0] != shown:
            shapes = standings.card(position, name, self.geometry.width, self.colours)
            last = self._cards[name] = shown, Layer(tuple(shapes))
        return last[1]

    def _region(self, name: str, region: Position) -> tuple[Layer, ...]:
        last = self._drawn.get(name)
        if last is None or last[0] != region:
            note = "\n".join(standings.region_lines(name, region))
            layers = (
                self._ground(name, region),
                Layer(tuple(self._edges(name, region))),
                Layer(tuple(self._label(name, region))),
                Layer(tuple(counters.counters(region, self.slots[name], self._fills)), name, note),
            )
            last = self._drawn[name] = region, layers
        return last[1]

    def _ground(self, name: str, region: Position) -> Layer:
        if region.get("sea"):
            fill, stroke = palette.SEA, palette.SEA_LINE
        elif region.get("closed"):
            fill, stroke = palette.CLOSED, INK
        else:
            fill, stroke = palette.tint(self._fills[region["owner"] or "neutral"], 0.45), INK
        if (name, fill) not in self._grounds:
            shapes = [Polygon(outline, fill, stroke, 0.8) for outline in self._outlines[name]]
            self._grounds[name, fill] = Layer(tuple(shapes))
        return self._grounds[name, fill]

    def _edges(self, name: str, region: Position) -> Iterator[Shape]:
        facing = region.get("fortification")
        for neighbour in facing if isinstance(facing, list) else []:
            for edge in self.geometry.edges.get(frozenset((name, neighbour)), []):
                yield Line(edge, INK, 3.5)
        if region.get("battle"):
            for outline in self._outlines[name]:
                yield Polygon(outline, None, WHITE, 4.5)
                yield Polygon(outline, None, ALARM, 2.5)

    def _links_and_walls(self) -> Iterator[Shape]:
        for path in self.geometry.links.values():
            yield Line(path, INK, 3)
            yield Line(path, palette.SEA_INK, 1.5)
        for path in self.geometry.links.values():
            yield disc(*path[0], 2.5, WHITE, INK)
            yield disc(*path[-1], 2.5, WHITE, INK)
        for edges in self.geometry.walls.values():
            for edge in edges:
                yield from _hatching(edge)

    def _label_lines(self, name: str, region: Position) -> list[str]:
        label = self.geometry.places[name].label
        return (label or (name.removeprefix("SZ ") if region.get("sea") else name)).split("\n")

    def _label_box(self, name: str, region: Position) -> Slot:
        lines = self._label_lines(name, region)
        x, y = self.geometry.places[name].at
        box = _box_around(x, y, lines, _BADGE * _has_badge(region))
        if not region.get("city"):
            return box
        icons = _ICON * _icon_count(region)
        width = max(box.width, _box_around(x, y, [region["city"]], _BADGE + icons).width)
        return Slot(round(x - width / 2), box.top, width, box.height + LINE)

    def _label(self, name: str, region: Position) -> Iterator[Shape]:
        place = self.geometry.places[name]
        x, y = place.at
        ink = palette.SEA_INK if region.get("sea") else WHITE if region.get("closed") else INK
        if place.also:
            for row, words in enumerate(place.also.label.split("\n")):
                yield Text(place.also.at[0], place.also.at[1] + row * LINE, words, NAME_SIZE, ink)
        lines = self._label_lines(name, region)
        if _has_badge(region):
            colour = self._fills[region["owner"] or "neutral"]
            left = x - (max(text_width(words, NAME_SIZE) for words in lines) + _BADGE) / 2
            yield Box(left, y - 5, 10.5, 10, colour, radius=5)
            size = 8.5 if region["ipc"] < 10 else 7.5
            yield Text(left + 5.25, y, str(region["ipc"]), size, palette.ink_on(colour))
        for row, words in enumerate(lines):
            yield Text(x + _BADGE / 2 * _has_badge(region), y + row * LINE, words, NAME_SIZE, ink)
        if region.get("city"):
            y += len(lines) * LINE
            width = text_width(region["city"], NAME_SIZE)
            left = x - (_BADGE + width + _ICON * _icon_count(region)) / 2
            yield star(left + 5, y, 5, WHITE, INK)
            yield Text(left + _BADGE + width / 2, y, region["city"], NAME_SIZE, INK)
            yield from counters.buildings(region, left + _BADGE + width + 7, y, 0.8)


def _has_badge(region: Position) -> bool:
    return not region.get("sea") and not region.get("closed")


def _icon_count(region: Position) -> int:
    return counters.has_factory(region) + bool(region.get("fortification"))


def _box_around(x: float, y: float, lines: list[str], extra: int = 0) -> Slot:
    width = math.ceil(max(text_width(words, NAME_SIZE) for words in lines)) + extra
    return Slot(round(x - width / 2), round(y - LINE / 2), width, LINE * len(lines))


def _hatching(edge: Outline) -> Iterator[Shape]:
    """Crosses along an edge that looks like a border and is none."""
    for start, end in pairwise(edge):
        steps = max(round(math.dist(start, end) / 8), 1)
        for step in range(steps):
            share = (step + 0.5) / steps
            x, y = (a + (b - a) * share for a, b in zip(start, end, strict=True))
            yield Line(((x - 2.5, y - 2.5), (x + 2.5, y + 2.5)), ALARM, 1.5)
            yield Line(((x - 2.5, y + 2.5), (x + 2.5, y - 2.5)), ALARM, 1.5)


def build(ruleset: Ruleset) -> World:
    return World(ruleset.config.get("map") or "", Game(ruleset).position())
