"""The counters of a region: one for each power's stack of each unit."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from operator import attrgetter
from typing import NamedTuple

from warboard.envs.drawing import palette
from warboard.envs.drawing.bitmap import text_width
from warboard.envs.drawing.palette import ALARM, INK
from warboard.envs.drawing.scene import Box, Polygon, Position, Shape, Text, placed
from warboard.envs.drawing.slots import Slot

CODES = {
    "infantry": "Inf",
    "paratrooper": "Par",
    "mechanized": "Mec",
    "artillery": "Art",
    "tank": "Tk",
    "tank_destroyer": "TD",
    "aa_gun": "AA",
    "fighter": "Ftr",
    "tactical_bomber": "Tac",
    "bomber": "Bm",
    "transport_plane": "TP",
    "v1_rocket": "V1",
    "transport": "Trn",
    "submarine": "Sub",
    "destroyer": "DD",
    "cruiser": "CA",
    "battleship": "BB",
    "escort_carrier": "CE",
    "carrier": "CV",
}

# Both are drawn about their centres, 10 high.
FACTORY = (
    *((-6, 5), (-6, -5), (-3.6, -5), (-3.6, 0), (-0.4, -2.6)),
    *((-0.4, 0), (2.8, -2.6), (2.8, 0), (6, -2.6), (6, 5)),
)
FORT = (
    *((-5, 5), (-5, -5), (-2.6, -5), (-2.6, -2.4), (-1.2, -2.4), (-1.2, -5), (1.2, -5)),
    *((1.2, -2.4), (2.6, -2.4), (2.6, -5), (5, -5), (5, 5), (1.5, 5), (1.5, 1), (-1.5, 1)),
    (-1.5, 5),
)


class Stack(NamedTuple):
    power: str
    code: str  # empty on the one counter that stands for all the stacks that did not fit
    units: int


@lru_cache(maxsize=64)
def code(unit: str) -> str:
    whole = unit.removesuffix("_damaged")
    return CODES.get(whole, whole[:3].title()) + ("" if whole == unit else "*")


def has_factory(region: Position) -> bool:
    return any(units.get("factory") for units in region["units"].values())


def counters(
    region: Position, slots: Sequence[Sequence[Slot]], colours: Mapping[str, str]
) -> Iterator[Shape]:
    stacks = [
        Stack(power, code(unit), count)
        for power, units in region["units"].items()
        for unit, count in units.items()
        if unit != "factory" and count
    ]
    # A city's factory and fortification stand beside its name.
    works = not region.get("city") and bool(has_factory(region) or region.get("fortification"))
    damage = region.get("damage", 0)
    others = works + bool(damage)
    roomy = [size for size in slots if len(size) >= len(stacks) + others]
    room = roomy[0] if roomy else max(slots, key=len)
    stacks = _folded(stacks, len(room) - others)
    in_rows = sorted(room[: len(stacks) + others], key=attrgetter("top", "left"))
    at_sea = bool(region.get("sea"))
    for (power, letters, count), slot in zip(stacks, in_rows, strict=False):
        words = f"{count} {letters}" if letters else f"+{count}"
        yield from _counter(slot, words, colours[power], at_sea)
    spare = in_rows[len(stacks) :]
    if works and spare:
        left, top, width, height = spare.pop()
        yield from buildings(region, left + width / 2, top + height / 2, height / 13, centred=True)
    if damage and spare:
        yield from _counter(spare.pop(), f"-{damage}", ALARM, True)


def buildings(
    region: Position, x: float, y: float, scale: float, centred: bool = False
) -> Iterator[Shape]:
    icons = [FACTORY] * has_factory(region) + [FORT] * bool(region.get("fortification"))
    first = x - 7 * scale * (len(icons) - 1) if centred else x
    for index, icon in enumerate(icons):
        yield Polygon(placed(icon, first + 14 * scale * index, y, scale), INK)


def _folded(stacks: list[Stack], room: int) -> list[Stack]:
    """Merges the two smallest stacks of whichever power has most, until all have a slot."""
    stacks = list(stacks)
    while len(stacks) > max(room, 1):
        powers = [stack.power for stack in stacks]
        power = max(powers, key=powers.count)
        own = [stack for stack in stacks if stack.power == power]
        if len(own) == 1:
            break
        merged = sorted(own, key=lambda stack: (bool(stack.code), stack.units))[:2]
        last = max(index for index, name in enumerate(powers) if name == power)
        stacks.insert(last + 1, Stack(power, "", merged[0].units + merged[1].units))
        for stack in merged:
            stacks.remove(stack)
    return stacks


@lru_cache(maxsize=2**14)
def _counter(slot: Slot, words: str, colour: str, round_ends: bool) -> tuple[Box, Text]:
    width, height = slot.width - 1.5, slot.height - 1.5
    ink = palette.ink_on(colour)
    radius = height / 2.4 if round_ends else 1
    box = Box(slot.left + 0.75, slot.top + 0.75, width, height, colour, ink, 0.6, radius)
    size = min(0.74 * slot.height, (width - 2.5) / text_width(words, 1))
    middle = slot.left + slot.width / 2, slot.top + slot.height / 2
    return box, Text(*middle, words, round(size, 1), ink)
