"""How far regions lie from others, as rings of sets and as a field that falls with each step."""

from warboard.engine.anniversary.relations import near
from warboard.engine.anniversary.state import Numbers, RegionSets, State, Tables
from warboard.engine.compile.program import rule
from warboard.engine.compile.sets import Regions, each, empty, has, only


@rule
def fill_rings(t: Tables, rings: RegionSets, sources: Regions, sky: Regions) -> None:
    """Make `rings[n]` the regions within n steps of `sources`, by ways that pass only `sky`."""
    found = frontier = sources & t.everywhere
    for distance in range(len(rings)):
        rings[distance] = found
        frontier = near(t, frontier) & ~found
        found |= frontier
        frontier &= sky


@rule
def _lanes(t: Tables, s: State, zone: int) -> Regions:
    lanes = t.sea_lanes[zone] & t.sea
    for index in each(s.open_canals):
        ends = t.canals[index].ends
        if zone == ends[0] or zone == ends[1]:
            lanes |= only(ends[0]) | only(ends[1])
    return lanes


@rule
def flow(
    t: Tables, s: State, field: Numbers, sources: Regions, over: Regions, toll: float, flying: bool
) -> None:
    """Raise each of `over` to the best of its neighbours less `toll`, starting at `sources`."""
    waiting = sources & t.everywhere
    while waiting:
        raised = empty()
        for region in each(waiting):
            onward, sailing = field[region] - toll, has(t.sea, region) and not flying
            for neighbour in each((_lanes(t, s, region) if sailing else t.borders[region]) & over):
                if field[neighbour] < onward - 1e-4:
                    field[neighbour] = onward
                    raised |= only(neighbour)
        waiting = raised
