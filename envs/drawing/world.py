"""The world map of the Anniversary games."""

import math
from collections.abc import Iterator
from functools import lru_cache

from warboard.configs.names import Names
from warboard.engine.anniversary.data.following import Follower
from warboard.engine.game import Game
from warboard.engine.ruleset import Ruleset
from warboard.envs.drawing import counters, graph, labels, palette, standings
from warboard.envs.drawing.geometry import Edge, area, load_geometry
from warboard.envs.drawing.names import display_name
from warboard.envs.drawing.palette import ALARM, INK, PAPER, WHITE
from warboard.envs.drawing.scene import (
    Frame,
    Layer,
    Line,
    Outline,
    Picture,
    Polygon,
    Position,
    Scene,
    Shape,
    disc,
)
from warboard.envs.drawing.slots import find_slots


class World:
    def __init__(self, ruleset: Ruleset) -> None:
        start, map_name = Game(ruleset).position(), ruleset.config.get("map")
        regions = start["regions"]
        borders = {name: region["borders"] for name, region in regions.items()}
        colours = palette.colours_of(ruleset)
        self.colours = {power: colours[power] for power in start["powers"]}  # in order of play
        names = Names("region", regions)
        self._fortified = {
            names.spelt(name): [names.spelt(other) for other in facing]
            for name, facing in ruleset.config.get("combat", {}).get("fortifications", {}).items()
        }
        self._fills = {**self.colours, "neutral": palette.NEUTRAL}
        geometry = load_geometry(map_name, borders) if map_name else None
        self.geometry = geometry or graph.lay_out(borders)
        places = self.geometry.places

        def depth(name: str) -> tuple[bool, float]:
            return not regions[name].get("sea"), -max(map(area, places[name].outlines))

        self._outlines = {name: places[name].outlines for name in sorted(regions, key=depth)}
        self.labels = {name: labels.extent(name, regions[name], places[name]) for name in regions}
        captions = [labels.caption_extent(place.also) for place in places.values() if place.also]
        seas = [name for name in self._outlines if regions[name].get("sea")]
        lands = [name for name in self._outlines if name not in seas]
        self.slots = find_slots(self.geometry, seas, lands, self.labels, captions)
        self.anchors = {
            name: [place.at, place.also.at] if place.also else [place.at]
            for name, place in places.items()
        }
        self._crossings = Layer(tuple(self._links_and_walls()))
        self._drawn: dict[str, tuple[Position, tuple[Layer, ...]]] = {}
        self._terrains: dict[object, tuple[Layer, ...]] = {}
        self._cards: dict[str, tuple[object, Layer]] = {}

    def scene(self, position: Position) -> Scene:
        regions, geometry = position["regions"], self.geometry
        stacked = [self._region(name, regions[name]) for name in self._outlines]
        grounds, edges, names, forces = zip(*stacked, strict=True)
        layers = [*grounds, *edges, self._crossings, *names, *forces]
        panel = [Layer(tuple(standings.heading(position)))]
        panel += [self._card(position, name) for name in position["powers"]]
        return Scene(
            Picture(geometry.width, geometry.height, palette.LAKE, layers),
            Picture(geometry.width, standings.PANEL_HEIGHT, PAPER, panel),
            self._outlines,
            len(grounds),
            geometry.views,
        )

    def lines(self, position: Position) -> list[str]:
        return standings.lines(position)

    def follow(self, game: Game) -> Iterator[Frame]:
        follower, count = Follower(game), len(self._outlines)
        depths = {name: depth for depth, name in enumerate(self._outlines)}
        starts = 0, count, 2 * count + 1, 3 * count + 1  # of each sort of layer, as in `scene`
        shown: dict[int, Layer] = {}
        changed = {2 * count: self._crossings}
        while True:
            regions, powers = follower.update()
            for name in regions:
                layers = self._region(name, follower.position["regions"][name])
                for start, layer in zip(starts, layers, strict=True):
                    if layer is not shown.get(index := start + depths[name]):
                        shown[index] = changed[index] = layer
            yield Frame(follower.position, changed, powers)
            changed = {}

    def _card(self, position: Position, name: str) -> Layer:
        shown = position["powers"][name], position["turn"] == name
        last = self._cards.get(name)
        if last is None or last[0] != shown:
            note = "\n".join([display_name(name), *standings.holdings(position["powers"][name])])
            shapes = standings.card(position, name, self.geometry.width, self.colours)
            last = self._cards[name] = shown, Layer(tuple(shapes), note=note)
        return last[1]

    def _region(self, name: str, region: Position) -> tuple[Layer, ...]:
        last = self._drawn.get(name)
        if last is None or last[0] != region:
            note = "\n".join(standings.region_lines(name, region))
            forces = Layer(
                tuple(counters.counters(region, self.slots[name], self._fills)), name, note
            )
            layers = (*self._terrain(name, region), forces)
            last = self._drawn[name] = region, layers
        return last[1]

    def _terrain(self, name: str, region: Position) -> tuple[Layer, ...]:
        """A region's ground, edges and label, which seldom change in a game."""
        marks = (bool(region.get(key)) for key in ("fortification", "battle"))
        look = name, region["owner"], counters.has_factory(region), *marks
        if look not in self._terrains:
            colour = self._fills[region["owner"] or "neutral"]
            fill = palette.CLOSED if region.get("closed") else palette.tint(colour, 0.4)
            self._terrains[look] = (
                _ground(self._outlines[name], palette.SEA if region.get("sea") else fill),
                Layer(tuple(self._edges(name, region))),
                Layer(tuple(labels.label(name, region, self.geometry.places[name], colour, fill))),
            )
        return self._terrains[look]

    def _edges(self, name: str, region: Position) -> Iterator[Shape]:
        for neighbour in self._fortified[name] if region.get("fortification") else []:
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


@lru_cache(maxsize=1024)
def _ground(outlines: tuple[Outline, ...], fill: str) -> Layer:
    stroke = palette.SEA_LINE if fill == palette.SEA else INK
    return Layer(tuple(Polygon(outline, fill, stroke) for outline in outlines))


def _hatching(edge: Edge) -> Iterator[Shape]:
    """Crosses along the edge of two regions that touch but are not adjacent."""
    steps = max(round(math.dist(*edge) / 8), 1)
    for step in range(steps):
        x, y = (
            start + (end - start) * (step + 0.5) / steps for start, end in zip(*edge, strict=True)
        )
        yield Line(((x - 2.5, y - 2.5), (x + 2.5, y + 2.5)), ALARM, 1.5)
        yield Line(((x - 2.5, y + 2.5), (x + 2.5, y - 2.5)), ALARM, 1.5)


def build(ruleset: Ruleset) -> World:
    return World(ruleset)
