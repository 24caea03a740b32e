"""How far ships and aircraft get, from the mover's view of the board."""

from warboard.engine.anniversary.relations import has_tech, near
from warboard.engine.anniversary.state import State, Tables, Unit
from warboard.engine.anniversary.terms import Tech
from warboard.engine.compile.program import rule
from warboard.engine.compile.sets import Regions, each, empty, has, only


@rule
def range_of(t: Tables, s: State, unit: Unit) -> int:
    """B-AIR-1, B-TECH-15: the movement that a unit has left."""
    long_range = has_tech(s, unit.owner, Tech.LONG_RANGE_AIRCRAFT)
    return t.move[unit.kind] + long_range * t.extra_range[unit.kind] - unit.spent


@rule
def sail_once(t: Tables, s: State, zones: Regions) -> Regions:
    """B-MAP-5: the zones that ships reach in one step from `zones`."""
    found = empty()
    for zone in each(zones):
        found |= t.sea_lanes[zone]
    for index in each(s.open_canals if zones & t.canal_ends else 0):
        ends = t.canals[index].ends
        if has(zones, ends[0]):
            found |= only(ends[1])
        if has(zones, ends[1]):
            found |= only(ends[0])
    return found & s.open_sea


@rule
def sail(t: Tables, s: State, origin: int, steps: int, stops: Regions) -> Regions:
    """The zones entered within `steps` by a ship that must stop on entering one of `stops`."""
    found, frontier = empty(), only(origin)
    for _ in range(steps):
        frontier = sail_once(t, s, frontier) & ~found
        found |= frontier
        frontier &= ~stops
    return found


@rule
def fly(t: Tables, origin: int, steps: int, sky: Regions) -> Regions:
    """The regions within `steps` of `origin` that can be approached over `sky`, and `origin`."""
    found = frontier = only(origin)
    for _ in range(steps):
        frontier = near(t, frontier) & ~found
        found |= frontier
        frontier &= sky
    return found


@rule
def flight_distance(t: Tables, origin: int, destination: int, sky: Regions) -> int:
    """The shortest flight over `sky`, for a destination known to be in range."""
    found = frontier = only(origin)
    distance = 0
    while frontier and not has(found, destination):
        frontier = near(t, frontier) & ~found
        found |= frontier
        frontier &= sky
        distance += 1
    return distance
