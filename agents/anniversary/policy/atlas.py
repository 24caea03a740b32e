"""What the features need of a game's config: distances, and what each kind of unit can do."""

from enum import IntEnum
from typing import Annotated, Protocol

import numpy as np
from numpy.typing import NDArray

from warboard.agents.anniversary.assessment import forces
from warboard.agents.anniversary.policy.forces import PARTS, Force, Table, add
from warboard.engine.anniversary.data.records import settled
from warboard.engine.anniversary.layout import PIECES
from warboard.engine.anniversary.ruleset import AnniversaryRuleset
from warboard.engine.anniversary.state import MAX_RANGE
from warboard.engine.anniversary.terms import (
    AIRCRAFT,
    ATTACKER,
    CARRIERS,
    DEFENDER,
    FOOT,
    KINDS,
    LAND_UNITS,
    NONE,
    SHIPS,
    Kind,
)
from warboard.engine.compile.jit import jit
from warboard.engine.compile.records import temporary
from warboard.engine.compile.sets import each, has
from warboard.engine.core.state import Records, allocate, record_type

ROOM = 256  # for regions
FAR = 255
_SUPPORT = 0.8  # of a pip: artillery nearly always has infantry to support


class Travel(IntEnum):
    AIR = 0
    LAND = 1
    SEA = 2  # a voyage may begin and end on a shore


# How much less a place draws for each step to it.
TOLLS = {Travel.AIR: 8, Travel.LAND: 8, Travel.SEA: 5}


class Arm(IntEnum):
    FOOT = 0
    HEAVY = 1
    GUNS = 2  # that do not attack
    AIR = 3
    WARSHIP = 4
    CARRIER = 5
    TRANSPORT = 6


ARMS = len(Arm)
_ARMS = (
    (Arm.FOOT, FOOT),
    (Arm.GUNS, 1 << Kind.AA_GUN | 1 << Kind.V1_ROCKET),
    (Arm.HEAVY, LAND_UNITS),
    (Arm.AIR, AIRCRAFT),
    (Arm.CARRIER, CARRIERS),
    (Arm.TRANSPORT, 1 << Kind.TRANSPORT),
    (Arm.WARSHIP, SHIPS),
)

_ByKind = Annotated[Table, np.int64, (KINDS,)]
_ByRegion = Annotated[Table, np.uint8, (ROOM,)]
_ByPair = Annotated[Table, np.uint8, (len(Travel), ROOM, ROOM)]


class Atlas(Protocol):
    regions: Annotated[int, np.int64]
    neutral_attackers: Annotated[int, np.int64]
    arm: _ByKind
    cost: _ByKind
    move: _ByKind
    cap: _ByKind
    decks: _ByKind
    attack: Annotated[Table, np.float32, (KINDS, PARTS)]  # one unit of each kind, as a force
    defence: Annotated[Table, np.float32, (KINDS, PARTS)]
    goal: _ByRegion
    one_round: _ByRegion
    coast: _ByRegion
    steps: _ByPair
    tolls: _ByPair
    nearest: _ByPair  # all regions, by their steps from the first
    within: Annotated[Table, np.int64, (len(Travel), ROOM, MAX_RANGE + 1)]  # how many, by steps


ATLAS = record_type(Atlas)


def make_atlas(ruleset: AnniversaryRuleset) -> Records:
    t, count = settled(ruleset.tables), len(ruleset.regions)
    atlas = allocate(ATLAS, 1)
    atlas["regions"], atlas["neutral_attackers"] = count, t.neutral_attackers
    for name, table in (("cost", t.cost), ("move", t.move), ("cap", t.cap), ("decks", t.aircraft)):
        atlas[name] = table
    for kind in range(PIECES):
        atlas["arm"][0, kind] = next(arm for arm, kinds in _ARMS if has(kinds, kind))
    _describe_kinds(ruleset.tables, atlas["attack"][0], atlas["defence"][0])
    atlas["arm"][0, Kind.FACTORY] = NONE

    def flags(regions: int) -> NDArray[np.bool_]:
        return np.isin(np.arange(count), list(each(regions)))

    sea, shut = flags(t.sea), flags(t.closed)
    borders = ruleset.adjacency & ~shut & ~shut[:, np.newaxis]
    lanes = np.array([flags(t.sea_lanes[region]) for region in range(count)])
    for index in range(t.canal_count):
        one, other = t.canals[index].ends
        lanes[one, other] = lanes[other, one] = True
    shores = borders & (sea != sea[:, np.newaxis])
    atlas["goal"][0, :count], atlas["one_round"][0, :count] = flags(t.goal), flags(t.one_round)
    atlas["coast"][0, :count] = shores.any(axis=1) & ~sea

    steps = np.full((len(Travel), ROOM, ROOM), FAR)
    steps[Travel.AIR, :count, :count] = _steps(borders, ~shut)
    steps[Travel.LAND, :count, :count] = _steps(borders & ~sea & ~sea[:, np.newaxis], ~sea)
    steps[Travel.SEA, :count, :count] = _steps(lanes | shores, sea)
    atlas["steps"] = steps
    atlas["tolls"] = np.minimum([steps[travel] * TOLLS[travel] for travel in Travel], FAR)
    atlas["nearest"] = steps.argsort(axis=2, kind="stable")
    atlas["within"] = (steps[..., np.newaxis] <= np.arange(MAX_RANGE + 1)).sum(axis=2)
    return atlas


@jit
def _describe_kinds(tables: Records, attack: Table, defence: Table) -> None:
    one: forces.Force = temporary(forces.FORCE)
    for side, table in ((ATTACKER, attack), (DEFENDER, defence)):
        for kind in range(PIECES):
            forces.describe(tables[0], one, kind, side)
            one.pips += _SUPPORT * one.support
            parts = one.hits, one.pips, one.worth, one.air_hits, one.air_pips, one.air_worth
            add(table, kind, Force(*parts, one.baggage))


def _steps(borders: NDArray[np.bool_], through: NDArray[np.bool_]) -> NDArray[np.int64]:
    """The fewest steps between each two regions, by ways that pass only `through`.

    The engine's `reach` cannot serve: it needs a state, and heeds the canals and wars of its turn.
    """
    steps = np.where(borders, 1, FAR)
    np.fill_diagonal(steps, 0)
    for via in through.nonzero()[0]:
        np.minimum(steps, steps[:, [via]] + steps[via], out=steps)
    return steps
