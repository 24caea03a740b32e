"""The situation's distances: to prizes, the front, harbours and fleets.

The bots' `flow` cannot serve: it follows a state's open ways, and these are an atlas's fixed tolls.
"""

import math

import numpy as np

from warboard.agents.anniversary.policy.atlas import FAR, ROOM, Atlas, Travel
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
from warboard.engine.compile.jit import inlined, jit
from warboard.engine.core.state import Bytes

_EMBARKING = 42  # as a toll


@jit
def draw(a: Atlas, s: Situation, way: Way, travel: Travel, source: int, handicap: int) -> None:
    ways, tolls = s.ways[way], a.tolls[travel, source]
    extra = np.uint8(min(max(handicap, 0), FAR))
    most = np.uint8(FAR - extra)
    for region in range(ROOM):
        ways[region] = min(ways[region], np.uint8(min(tolls[region], most) + extra))


@inlined
def _handicap(worth: float) -> int:
    """A prize draws as much as one of 1 / e its worth that is three steps nearer."""
    return int(23 * math.log(80 / worth))


@jit
def find_ways(a: Atlas, s: Situation, seen: Bytes) -> None:
    air, land, sea = Travel.AIR, Travel.LAND, Travel.SEA
    for region in range(a.regions):
        if at(seen, region, Column.SEA):
            if s.hostile[region]:
                draw(a, s, Way.FLEET, sea, region, wide(0))
            if at(seen, region, Column.OWN + Kind.TRANSPORT):
                draw(a, s, Way.CONVOY, sea, region, wide(0))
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
    for region in range(a.regions):
        way = Way.BEACH if at(seen, region, Column.SEA) else Way.PRIZE
        s.ways[Way.PULL, region] = s.ways[way, region]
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
