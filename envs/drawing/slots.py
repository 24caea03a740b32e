"""Where counters may stand, so that none covers a label or another counter."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from warboard.envs.drawing.geometry import Geometry


class Slot(NamedTuple):
    left: int
    top: int
    width: int
    height: int


# A region uses the largest counters that all fit.
SIZES = (28, 13), (23, 11), (18, 8)
_FEWEST = 4
_TAKEN, _OUTSIDE = 0, -1


def find_slots(
    geometry: Geometry,
    seas: Sequence[str],
    lands: Sequence[str],
    labels: Mapping[str, Slot],
    captions: Iterable[Slot],
) -> dict[str, list[list[Slot]]]:
    """For each region and size of counter, its slots, the nearest to its label first.

    Both lists run from back to front. A small territory's counters may hang over the sea.
    """
    canvas = Image.new("I", (geometry.width, geometry.height), _OUTSIDE)
    numbers = {name: number for number, name in enumerate([*seas, *lands], 1)}
    for name, number in numbers.items():
        for outline in geometry.places[name].outlines:
            ImageDraw.Draw(canvas).polygon(outline, number)
    ground = np.array(canvas).astype(np.int16)
    water = ground <= len(seas)
    for label in (*labels.values(), *captions):
        _area(ground, label)[:] = _TAKEN

    free = ground != _TAKEN
    slots: dict[str, list[list[Slot]]] = {}
    for name in reversed(numbers):
        own, label = ground == numbers[name], labels[name]
        found = _rows(own, free, label, SIZES[0], 0.92)
        if name in lands and len(found) < _FEWEST:
            for least_inside in (0.8, 0.6, 0.3, 0.1):
                wider = _rows(own, free & (own | water), label, SIZES[0], least_inside)
                found = max(found, wider[:_FEWEST], key=len)
        found = found or _rows(own, free, label, SIZES[0], 0.0)[:1]
        for slot in found:
            _area(free, slot)[:] = False
            _area(ground, slot)[:] = numbers[name]
        slots[name] = [found]
    for name, number in numbers.items():
        own = ground == number
        slots[name] += [_rows(own, own, labels[name], size, 1.0) for size in SIZES[1:]]
    return slots


def _area(pixels: NDArray, slot: Slot) -> NDArray:
    return pixels[
        max(slot.top, 0) : slot.top + slot.height, max(slot.left, 0) : slot.left + slot.width
    ]


def _rows(
    own: NDArray[np.bool_],
    free: NDArray[np.bool_],
    label: Slot,
    size: tuple[int, int],
    least_inside: float,
) -> list[Slot]:
    """Slots in rows that line up under the label, each row centred in the room that it has."""
    width, height = size
    middle, under = label.left + label.width // 2, label.top + label.height
    start = max(middle - 110, 0)
    columns = slice(start, middle + 110)
    tops = [under + row * height for row in range(9)]
    tops += [label.top - row * height for row in range(1, 5)]
    slots = []
    for top in tops:
        if not 0 <= top <= len(own) - height:
            continue
        inside = _sums(own[top : top + height, columns], width)
        clear = _sums(free[top : top + height, columns], width)
        fits = (inside >= least_inside * width * height) & (clear == width * height)
        changes = np.flatnonzero(np.diff(fits, prepend=False, append=False)) + start
        right = 0
        for run_start, run_end in changes.reshape(-1, 2).tolist():
            first = max(run_start, right)
            count, spare = divmod(run_end - 1 - first, width)
            for column in range(count + 1):
                slots.append(Slot(first + spare // 2 + column * width, top, width, height))
                right = slots[-1].left + width

    def distance(slot: Slot) -> float:
        above = 30 if slot.top < under else 0
        return float(np.hypot(slot.left + width / 2 - middle, 1.3 * (slot.top - under))) + above

    return sorted(slots, key=distance)


def _sums(strip: NDArray[np.bool_], width: int) -> NDArray[np.int64]:
    """The pixels set in each window of `width` columns."""
    running = np.concatenate(([0], strip.sum(axis=0).cumsum()))
    return running[width:] - running[:-width]
