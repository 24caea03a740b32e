"""Where counters may stand, so that none covers a label or another counter."""

import math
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
_ABOVE, _BELOW, _REACH = 4, 9, 110  # rows round a label, and pixels to either side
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
        label, near = labels[name], _near(labels[name])
        own = ground[near] == numbers[name]
        found = _rows(own, free[near], label, SIZES[0], 0.92)
        if name in lands and len(found) < _FEWEST:
            for least_inside in (0.8, 0.6, 0.3, 0.1):
                wider = _rows(own, free[near] & (own | water[near]), label, SIZES[0], least_inside)
                found = max(found, wider[:_FEWEST], key=len)
        found = found or _rows(own, free[near], label, SIZES[0], 0.0)[:1]
        for slot in found:
            _area(free, slot)[:] = False
            _area(ground, slot)[:] = numbers[name]
        slots[name] = [found]
    for name, number in numbers.items():
        own = ground[_near(labels[name])] == number
        slots[name] += [_rows(own, own, labels[name], size, 1.0) for size in SIZES[1:]]
    return slots


def _near(label: Slot) -> tuple[slice, slice]:
    """The pixels in which a label's counters may stand."""
    middle, tallest = label.left + label.width // 2, SIZES[0][1]
    top, bottom = label.top - _ABOVE * tallest, label.top + label.height + _BELOW * tallest
    return slice(max(top, 0), bottom), slice(max(middle - _REACH, 0), middle + _REACH)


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
    """Slots in rows that line up under the label, each row centred in the room that it has.

    `own` and `free` are of the pixels near the label.
    """
    width, height = size
    middle, under = label.left + label.width // 2, label.top + label.height
    upper, start = (edge.start for edge in _near(label))
    tops = [under + row * height for row in range(_BELOW)]
    tops += [label.top - row * height for row in range(1, _ABOVE + 1)]
    tops = [top for top in tops if 0 <= top - upper <= len(own) - height]
    strips = np.add.outer(np.array(tops, int) - upper, np.arange(height))
    inside, clear = _sums(own[strips], width), _sums(free[strips], width)
    fits = np.zeros((len(tops), inside.shape[1] + 2), bool)
    fits[:, 1:-1] = (inside >= least_inside * width * height) & (clear == width * height)
    slots, right = [], dict.fromkeys(tops, 0)
    changes = np.argwhere(fits[:, 1:] != fits[:, :-1])
    for row, run_start, _, run_end in changes.reshape(-1, 4).tolist():
        top = tops[row]
        first = max(start + run_start, right[top])
        count, spare = divmod(start + run_end - 1 - first, width)
        for column in range(count + 1):
            slots.append(Slot(first + spare // 2 + column * width, top, width, height))
            right[top] = slots[-1].left + width

    def distance(slot: Slot) -> float:
        above = 30 if slot.top < under else 0
        return math.hypot(slot.left + width / 2 - middle, 1.3 * (slot.top - under)) + above

    return sorted(slots, key=distance)


def _sums(strips: NDArray[np.bool_], width: int) -> NDArray[np.int16]:
    """For each strip, the pixels set in each window of `width` columns."""
    running = np.zeros((len(strips), strips.shape[2] + 1), np.int16)
    strips.view(np.uint8).sum(axis=1, dtype=np.uint8).cumsum(axis=1, out=running[:, 1:])
    return running[:, width:] - running[:, :-width]
