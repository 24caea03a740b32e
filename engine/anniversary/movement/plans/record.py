"""A landing problem, and the working space in which it is solved."""

from typing import Annotated, Protocol

import numpy as np

from warboard.engine.anniversary.state import (
    MAX_UNITS,
    Numbers,
    RegionSet,
    RegionSets,
    Short,
    record_dtype,
)
from warboard.engine.anniversary.terms import NOWHERE
from warboard.engine.compile.program import rule
from warboard.engine.compile.sets import STORED, Regions

ON_PURPOSE = 4096  # the weight of an aircraft that outweighs all those of weight 1
LARGE = 2  # the places on a large carrier. A small one has one
IDLE = NOWHERE  # stands for a zone, which holds the places that are sent to none
ZONES = IDLE + 1
# Three-dimensional matching is a case of this problem, so no search is quick on every position.
MAX_PLANS = 20_000

_ByUnit = Annotated[Numbers, np.int16, (MAX_UNITS,)]
_ByRegion = Annotated[Numbers, np.int16, (ZONES,)]
_ByNode = Annotated[Numbers, np.int16, (2 * ZONES,)]


class Plan(Protocol):
    """It lies on the stack, so only what has been written may be read."""

    # The aircraft.
    aircraft_count: Short
    reaches: Annotated[RegionSets, STORED, (MAX_UNITS,)]
    weights: _ByUnit
    wanted: RegionSet  # all that they reach
    places: _ByRegion  # in each of those zones, on carriers that have no choice

    # The carriers that have a choice. Those that have been bought come last, by kind.
    carrier_count: Short
    first_bought: Short
    zones: Annotated[RegionSets, STORED, (MAX_UNITS,)]
    rooms: _ByUnit
    homes: _ByUnit  # where each is now
    caps: _ByUnit  # the capacity that a bought one uses

    # The sites that could build those.
    sites: RegionSet
    capacity: _ByRegion
    offshore: Annotated[RegionSets, STORED, (ZONES,)]

    # Kept by `sites`.
    builders: _ByUnit  # each bought carrier's site

    # Kept by `zones`.
    tried: Short
    least: _ByRegion  # bounds on `paired`
    most: _ByRegion
    trouble: _ByRegion  # how often a choice for this zone has led nowhere
    depth: Short
    choices: Annotated[Numbers, np.int16, (MAX_PLANS, 3)]  # a zone, which bound, its old value

    # Kept by `matching`.
    landing: _ByUnit  # each aircraft's zone, or NONE
    stations: Annotated[Numbers, np.int16, (LARGE * MAX_UNITS,)]  # the zone of each place
    spare: _ByRegion  # places without an aircraft
    paired: _ByRegion  # places of large carriers
    full: RegionSet  # zones that are known to lead to no vacancy
    previous: _ByNode
    mover: _ByNode


PLAN = record_dtype(Plan)


@rule
def add_aircraft(plan: Plan, reaches: Regions, weight: int) -> None:
    plan.reaches[plan.aircraft_count], plan.weights[plan.aircraft_count] = reaches, weight
    plan.aircraft_count += 1


@rule
def add_carrier(plan: Plan, zones: Regions, room: int, home: int, cap: int) -> None:
    index = plan.carrier_count
    plan.zones[index], plan.rooms[index] = zones, room
    plan.homes[index], plan.caps[index] = home, cap
    plan.carrier_count += 1
