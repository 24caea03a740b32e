"""A region's label: its value and name, and under them its city."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from warboard.envs.drawing import counters, palette
from warboard.envs.drawing.bitmap import text_width
from warboard.envs.drawing.geometry import Caption, Place
from warboard.envs.drawing.palette import INK, WHITE
from warboard.envs.drawing.scene import Position, Shape, Text, disc, star
from warboard.envs.drawing.slots import Slot

SIZE = 9.5
_HEIGHT = 11
_MARK = 12  # the width of a value, a star or a building


class _Row(NamedTuple):
    words: str
    mark: str = ""  # before the words: "value" or "star"
    buildings: int = 0  # after them

    @property
    def width(self) -> float:
        return text_width(self.words, SIZE) + _MARK * (bool(self.mark) + self.buildings)


def label(name: str, region: Position, place: Place, colour: str, ground: str) -> Iterator[Shape]:
    ink = palette.SEA_INK if region.get("sea") else WHITE if region.get("closed") else INK
    halo = None if region.get("sea") else ground
    parts = [(place.at, _rows(name, region, place))]
    parts += [(place.also.at, _plain(place.also.label))] if place.also else []
    for (x, top), rows in parts:
        for number, row in enumerate(rows):
            left, y = x - row.width / 2, top + number * _HEIGHT
            if row.mark == "value":
                yield disc(left + 5, y, 5.3, colour, INK if colour == WHITE else None)
                size = 8.5 if region["ipc"] < 10 else 7.5
                yield Text(left + 5, y, str(region["ipc"]), size, palette.ink_on(colour))
            elif row.mark == "star":
                yield star(left + 5, y, 5, WHITE, INK)
            left += _MARK * bool(row.mark)
            width = text_width(row.words, SIZE)
            yield Text(left + width / 2, y, row.words, SIZE, ink, halo=halo)
            if row.buildings:
                yield from counters.buildings(region, left + width + 7, y, 0.8)


def extent(name: str, region: Position, place: Place) -> Slot:
    return _around(*place.at, _rows(name, region, place))


def caption_extent(caption: Caption) -> Slot:
    return _around(*caption.at, _plain(caption.label))


def _plain(words: str) -> list[_Row]:
    return [_Row(line) for line in words.split("\n")]


def _rows(name: str, region: Position, place: Place) -> list[_Row]:
    rows = _plain(place.label or (name.removeprefix("SZ ") if region.get("sea") else name))
    if not region.get("sea") and not region.get("closed"):
        rows[0] = rows[0]._replace(mark="value")
    if region.get("city"):
        rows.append(_Row(region["city"], "star"))
        shortest = min(range(len(rows)), key=lambda number: rows[number].width)
        buildings = counters.has_factory(region) + bool(region.get("fortification"))
        rows[shortest] = rows[shortest]._replace(buildings=buildings)
    return rows


def _around(x: float, y: float, rows: list[_Row]) -> Slot:
    width = math.ceil(max(row.width for row in rows))
    return Slot(round(x - width / 2), round(y - _HEIGHT / 2), width, _HEIGHT * len(rows))
