"""What is worked out of the whole board for one observation, all from the viewer's side."""

from enum import IntEnum
from typing import Annotated, Protocol

import numpy as np

from warboard.agents.anniversary.policy.atlas import ROOM, Atlas, Travel
from warboard.agents.anniversary.policy.forces import PARTS, Force, Table, read
from warboard.engine.anniversary.layout import PIECES, Column
from warboard.engine.anniversary.terms import Kind, Phase
from warboard.engine.compile import planes
from warboard.engine.compile.casts import wide
from warboard.engine.compile.program import hot_rule, rule
from warboard.engine.core.state import Bytes, record_type

LANDING_PARTY = Force(1.0, 1.5, 4.0, 0.0, 0.0, 0.0, 0.0)  # for each place on a transport
MOST_MOVES = 8192


class Way(IntEnum):
    """Distances, up to 255: the least, over such places, of the tolls to one and its handicap."""

    PULL = 0  # for troops, the better of a prize and a harbour; at sea, a beach
    PRIZE = 1  # land of the other side, by its worth
    FRONT = 2
    HOME = 3
    TROOPS = 4  # that wait for shipping
    FLEET = 5  # of the enemy
    CONVOY = 6
    CITY = 7  # of the other side
    DANGER = 8  # a friendly city that could be lost
    BEACH = 9


class Mover(IntEnum):
    GROUND = 0
    AIR = 1
    SHIPS = 2
    LIFT = 3  # troops on transports


class Odds(IntEnum):
    """Of taking a hostile region, with the profit; of losing any other, with the loss."""

    CHANCE = 0  # as things stand
    STAKE = 1
    BEST_CHANCE = 2  # with the help that is in reach
    BEST_STAKE = 3
    LANDED = 4  # the profit that one more transport's troops would add


_Forces = Annotated[Table, np.float32, (ROOM, PARTS)]
_Flags = Annotated[Table, np.uint8, (ROOM,)]
_Whole = Annotated[int, np.int64]


class Situation(Protocol):
    viewer: _Whole
    ledger: _Whole  # where the viewer's begins in the observation
    facts: _Whole
    phase: _Whole
    moving: _Whole  # it is the viewer's combat or noncombat move
    move_count: _Whole
    moves: Annotated[Table, np.uint8, (MOST_MOVES, 3)]  # a mover, its origin, where it can go
    owned: Annotated[Table, np.int64, (PIECES,)]
    hostile: _Flags
    friendly: _Flags
    claim: _Flags
    port: _Flags  # its troops are better shipped than marched
    present: _Flags  # the viewer has units here
    occupied: _Flags  # the other side or the neutrals have
    worth: Annotated[Table, np.float32, (ROOM,)]  # in IPCs, of taking or losing it
    ways: Annotated[Table, np.uint8, (len(Way), ROOM)]
    odds: Annotated[Table, np.float32, (ROOM, len(Odds))]
    held: _Forces  # the viewer's side, in defence
    foes: _Forces
    sent: _Forces  # the viewer's, in attack
    ready: _Forces  # the viewer's that could still come
    lifted: _Forces  # and those that could come by sea
    threat: _Forces  # what the other side could bring next turn


SITUATION = record_type(Situation)


@hot_rule
def at(seen: Bytes, region: int, column: int) -> int:
    return wide(seen[np.uint64(region * Column.END + column)])


@hot_rule
def nonzero(seen: Bytes, region: int, first: int, count: int) -> int:
    """A bit for each of `count` columns that is not 0. The facts follow the last region's row."""
    start = np.uint64(region * Column.END + first)
    return wide(planes.between(seen[start : start + np.uint64(64)], 1, 255)) & (1 << count) - 1


@hot_rule
def unit(a: Atlas, kind: int, attacking: bool, at_sea: bool) -> Force:
    if at_sea and kind < Kind.FIGHTER:
        return Force(0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0 * a.cost[kind])
    return read(a.attack, kind) if attacking else read(a.defence, kind)


@rule
def troops(seen: Bytes, region: int, block: Column) -> int:
    count = 0
    for kind in range(Kind.AA_GUN):
        count += at(seen, region, block + kind)
    return count


@rule
def can_march(a: Atlas, s: Situation, origin: int, target: int, move: int) -> bool:
    steps = a.steps[Travel.LAND, origin, target]
    if steps != 2 or move < 2:
        return bool(steps == 1)
    for index in range(1, a.within[Travel.LAND, origin, 1]):
        via = a.nearest[Travel.LAND, origin, index]
        blitzed = s.hostile[via] and not s.occupied[via] and s.phase == Phase.COMBAT_MOVE
        if a.steps[Travel.LAND, via, target] == 1 and (s.friendly[via] or blitzed):
            return True
    return False
