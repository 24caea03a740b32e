"""A generator's settings as numbers, which `config` fills, and the layout that it draws."""

from collections.abc import Sequence
from enum import IntEnum
from typing import Annotated, Protocol

from numpy import int8, int16

from warboard.engine.anniversary.state import (
    DRAWN_BOARD,
    MAX_DRAWN_REGIONS,
    Byte,
    DrawnBoard,
    Numbers,
    RegionSet,
    RegionSets,
    Short,
    record_dtype,
)
from warboard.engine.anniversary.terms import KINDS
from warboard.engine.compile.sets import STORED

SIDES = 2  # in the order of play
MAX_FORCES = 8  # of a side

_Range = Annotated[Numbers, int16, (2,)]  # both ends are in it
_ByKind = Annotated[Numbers, int16, (KINDS,)]
_BySide = Annotated[RegionSets, STORED, (SIDES,)]


class Where(IntEnum):
    ANYWHERE = 0
    CITIES = 1
    FRONT = 2
    COAST = 3


class Force(Protocol):
    ipcs: _Range
    shares: _ByKind
    at_sea: Byte
    where: Byte
    places: Byte


class Side(Protocol):
    power: Byte
    capital: Byte
    cities: Byte
    garrison: _ByKind
    force_count: Byte
    forces: Annotated[Sequence[Force], record_dtype(Force), (MAX_FORCES,)]


class Settings(Protocol):
    test: Byte
    regions: _Range
    sea: _Range
    ipc: _Range
    first_share: Byte
    sea_between: Byte
    cities_are_goal: Byte
    sides: Annotated[Sequence[Side], record_dtype(Side), (SIDES,)]

    # From the rest of the config.
    everywhere: RegionSet
    borders: Annotated[RegionSets, STORED, (MAX_DRAWN_REGIONS,)]
    cost: _ByKind
    fighters: _ByKind  # that come with a carrier


class Layout(Protocol):
    """A board with its set-up."""

    board: Annotated[DrawnBoard, DRAWN_BOARD]
    count: Short  # of the regions in play
    lean: Annotated[Numbers, int16, (MAX_DRAWN_REGIONS,)]  # how much nearer to the second home
    ranked: Annotated[Numbers, int8, (SIDES, MAX_DRAWN_REGIONS)]  # those, from a side's home out
    land: _BySide
    waters: _BySide  # where its ships may begin
    units: Annotated[Numbers, int16, (MAX_DRAWN_REGIONS, KINDS)]


SETTINGS, LAYOUT = record_dtype(Settings), record_dtype(Layout)
