"""The situation's distances: to prizes, the front, harbours and fleets."""

import math

import numpy as np

from warboard.agents.anniversary.policy.atlas import FAR, Atlas, Travel
from warboard.agents.anniversary.policy.forces import (
    all_hits,
    read,
)
from warboard.agents.anniversary.policy.situation import (
    Situation,
    Way,
    at,
    troops,
)
from warboard.engine.anniversary.layout import Column
from warboard.engine.anniversary.terms import OWNERS, Kind
from warboard.engine.compile.casts import wide
from warboard.engine.compile.program import hot_rule, rule
from warboard.engine.core.state import Bytes

_EMBARKING = 42  # as a toll


@hot_rule
def draw(a: Atlas, s: Situation, way: Way, travel: Travel, source: int, handicap: int) -> None:
    """Count `source` as one of a way's places, `handicap` further off than it is."""
    ways, tolls = s.ways[way], a.tolls[travel, source]
    extra = np.uint8(min(max(handicap, 0), FAR))
    most = np.uint8(FAR - extra)
    for region in range(len(tolls)):
        ways[region] = min(ways[region], np.uint8(min(tolls[region], most) + extra))


@hot_rule
def _handicap(worth: float) -> int:
    """A prize draws as much as one of 1 / e its worth that is three steps nearer."""
    return int(23 * math.log(80 / worth))


@rule
def find_prizes(a: Atlas, s: Situation, seen: Bytes) -> None:
    """The ways that depend only on who owns the land, and on the other side's units."""
    air, land, sea = Travel.AIR, Travel.LAND, Travel.SEA
    s.ways[:] = FAR
    for region in range(a.regions):
        if at(seen, region, Column.SEA):
            continue
        ours = at(seen, region, Column.OWN_LAND) or at(seen, region, Column.ALLIED_LAND)
        if s.friendly[region] and not at(seen, region, Column.TAKEN):
            draw(a, s, Way.HOME, air, region, wide(0))
        if s.hostile[region]:
            draw(a, s, Way.FRONT, land, region, wide(0))
        open_now = s.hostile[region] or s.claim[region]
        if open_now or not (ours or at(seen, region, Column.OWNER) == OWNERS):
            handicap = _handicap(s.worth[region] * (1.0 if open_now else 0.5))
            draw(a, s, Way.PRIZE, land, region, handicap)
            if at(seen, region, Column.CITY) or a.goal[region]:
                draw(a, s, Way.CITY, air, region, wide(0))
    for shore in range(a.regions):
        if a.coast[shore] and s.ways[Way.PRIZE, shore] < FAR:
            garrison = all_hits(read(s.foes, shore))
            handicap = int(23 * math.log(1 + garrison / 6)) if garrison else 0
            draw(a, s, Way.BEACH, sea, shore, s.ways[Way.PRIZE, shore] + handicap)


@rule
def find_ways(a: Atlas, s: Situation, seen: Bytes) -> None:
    """The others, but for DANGER, which needs the odds."""
    land, sea = Travel.LAND, Travel.SEA
    for way in (Way.FLEET, Way.CONVOY, Way.TROOPS, Way.DANGER):
        s.ways[wide(way)] = FAR
    for region in range(a.regions):
        at_sea = at(seen, region, Column.SEA)
        s.ways[Way.PULL, region] = s.ways[Way.BEACH if at_sea else Way.PRIZE, region]
        if at_sea and s.hostile[region]:
            draw(a, s, Way.FLEET, sea, region, wide(0))
        if at_sea and at(seen, region, Column.OWN + Kind.TRANSPORT):
            draw(a, s, Way.CONVOY, sea, region, wide(0))
    # A port's troops are nearer to a prize by sea than by land.
    for shore in range(a.regions):
        shipped = s.ways[Way.BEACH, shore] + _EMBARKING
        s.port[shore] = a.coast[shore] and s.friendly[shore] and shipped < s.ways[Way.PRIZE, shore]
        if s.port[shore]:
            harbour = at(seen, shore, Column.FACTORY) and at(seen, shore, Column.OWN_LAND)
            waiting = troops(seen, shore, Column.OWN) + 2 * harbour
            if harbour:
                draw(a, s, Way.PULL, land, shore, shipped)
            if waiting:
                draw(a, s, Way.TROOPS, sea, shore, int(12 * math.log(8 / min(waiting, 8))))
