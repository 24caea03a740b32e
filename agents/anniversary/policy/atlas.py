"""What the features need of a game's config: distances, the goal, and what each unit can do."""

from enum import IntEnum
from typing import Annotated, Protocol

import numpy as np

from warboard.agents.anniversary import forces
from warboard.agents.anniversary.policy.forces import PARTS, Force, Table, add
from warboard.engine.anniversary.data.records import fields, settled
from warboard.engine.anniversary.layout import PIECES, Column
from warboard.engine.anniversary.ruleset import AnniversaryRuleset
from warboard.engine.anniversary.state import MAX_DRAWN_REGIONS, MAX_RANGE, Tables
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
from warboard.engine.compile.casts import wide
from warboard.engine.compile.jit import jit
from warboard.engine.compile.program import hot_rule, rule
from warboard.engine.compile.records import temporary
from warboard.engine.compile.sets import each, has
from warboard.engine.core.state import Bytes, Records, allocate, record_type

ROOM = 256  # for regions
FAR = 255
_SUPPORT = 0.8  # of a pip: artillery nearly always has infantry to support


class Travel(IntEnum):
    AIR = 0
    LAND = 1
    SEA = 2  # a voyage may begin and end on a shore


_TRAVELS = len(Travel)
_TOLLS = np.array([8, 8, 5])  # by `Travel`: how much less a place draws for each step to it


class Link(IntEnum):
    NONE = 0
    BORDER = 1
    NO_LANE = 2  # between two sea zones, which ships can never cross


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

_Whole = Annotated[int, np.int64]
_ByKind = Annotated[Table, np.int64, (KINDS,)]
_ByRegion = Annotated[Table, np.uint8, (ROOM,)]
_ByPair = Annotated[Table, np.uint8, (len(Travel), ROOM, ROOM)]


class Goal(Protocol):
    """What wins, but for its territories. Sets of kinds have the damaged ones too."""

    seen: _Whole  # whether the network has inputs for it
    side: _Whole  # the powers that must reach it, or 0 in a full game
    needed: _Whole  # territories and zones, or in a full game victory cities
    destroy: _Whole
    preserve: _ByKind  # how many of each
    whole: _ByKind
    counts_material: _Whole
    lead: _Whole
    at_limit: _Whole


class Atlas(Protocol):
    regions: _Whole
    neutral_attackers: _Whole
    drawn: _Whole  # the board changes with the game, and `follow` reads it from observations
    cities_are_goal: _Whole
    terms: Annotated[Goal, record_type(Goal)]
    arm: _ByKind
    cost: _ByKind
    move: _ByKind
    cap: _ByKind
    decks: _ByKind
    attack: Annotated[Table, np.float32, (KINDS, PARTS)]  # one unit of each kind, as a force
    defence: Annotated[Table, np.float32, (KINDS, PARTS)]
    goal: _ByRegion  # its territories
    goal_zone: _ByRegion
    one_round: _ByRegion
    sea: _ByRegion
    closed: _ByRegion
    links: Annotated[Table, np.uint8, (ROOM, ROOM)]  # a `Link` for each pair

    # What `_measure` works out from the last three.
    coast: _ByRegion
    steps: _ByPair
    tolls: _ByPair
    nearest: _ByPair  # the regions within MAX_RANGE of the first, by their steps from it
    within: Annotated[Table, np.int16, (len(Travel), ROOM, MAX_RANGE + 1)]  # how many, by steps


def _with_room(atlas: np.dtype[np.void], room: int) -> np.dtype[np.void]:
    shapes = {name: atlas[name].shape for name in atlas.names or ()}
    resized = ((name, tuple(room if n == ROOM else n for n in shapes[name])) for name in shapes)
    return np.dtype([(name, atlas[name].base, shape) for name, shape in resized], align=True)


ATLAS = record_type(Atlas)
DRAWN_ATLAS = _with_room(ATLAS, MAX_DRAWN_REGIONS)  # small, as every game has its own


def make_atlas(ruleset: AnniversaryRuleset, sees_goal: bool) -> Records:
    t, count = settled(ruleset.tables), len(ruleset.regions)
    atlas = allocate(DRAWN_ATLAS if ruleset.generated else ATLAS, 1)
    atlas["regions"], atlas["neutral_attackers"] = count, t.neutral_attackers
    atlas["drawn"], atlas["cities_are_goal"] = ruleset.generated, ruleset.cities_are_goal
    _fill_goal(fields(atlas).terms, t, sees_goal)
    for name, table in (("cost", t.cost), ("move", t.move), ("cap", t.cap), ("decks", t.aircraft)):
        atlas[name] = table
    for kind in range(PIECES):
        atlas["arm"][0, kind] = next(arm for arm, kinds in _ARMS if has(kinds, kind))
    _describe_kinds(ruleset.tables, atlas["attack"][0], atlas["defence"][0])
    atlas["arm"][0, Kind.FACTORY] = NONE

    marks = {"goal": t.goal, "goal_zone": t.goal_zones, "one_round": t.one_round}
    for name, regions in (marks | {"sea": t.sea, "closed": t.closed}).items():
        atlas[name][0, list(each(regions))] = 1
    links = atlas["links"][0]
    links[:count, :count] = ruleset.adjacency * Link.BORDER
    for zone in each(t.sea):
        links[zone, list(each(t.borders[zone] & t.sea & ~t.sea_lanes[zone]))] = Link.NO_LANE
    for index in range(t.canal_count):
        one, other = t.canals[index].ends
        links[one, other] = links[other, one] = Link.BORDER
    _measure_first(atlas)
    return atlas


def _fill_goal(goal: Goal, t: Tables, seen: bool) -> None:
    goal.seen, goal.side, goal.at_limit = seen, t.goal_side, t.goal_at_limit
    goal.needed = t.goal_needed if t.goal_side else t.victory_cities
    goal.destroy = sum(has(t.goal_destroy, t.whole[kind]) << kind for kind in range(PIECES))
    goal.preserve[:], goal.whole[:] = t.goal_preserve, t.whole
    goal.counts_material, goal.lead = t.goal_counts_material, t.goal_lead


@jit
def _describe_kinds(tables: Records, attack: Table, defence: Table) -> None:
    one: forces.Force = temporary(forces.FORCE)
    for side, table in ((ATTACKER, attack), (DEFENDER, defence)):
        for kind in range(PIECES):
            forces.describe(tables[0], one, kind, side)
            one.pips += _SUPPORT * one.support
            parts = one.hits, one.pips, one.worth, one.air_hits, one.air_pips, one.air_worth
            add(table, kind, Force(*parts, one.baggage))


@rule
def follow(a: Atlas, seen: Bytes) -> None:
    """Make the atlas of a drawn board that of the board in an observation."""
    changed = False
    for region in range(a.regions):
        row = seen[region * Column.END :]
        changed |= a.sea[region] != row[Column.SEA]
        changed |= a.closed[region] != row[Column.CLOSED]
        a.sea[region], a.closed[region] = row[Column.SEA], row[Column.CLOSED]
        a.goal[region] = a.cities_are_goal != 0 and row[Column.CITY] != 0
    if changed:
        _measure(a)


@jit
def _measure_first(atlases: Records) -> None:
    _measure(atlases[0])


@rule
def _measure(a: Atlas) -> None:
    """The engine's `reach` cannot serve: it needs a state, and heeds its turn's canals and wars."""
    a.steps[:], a.tolls[:], a.coast[:] = FAR, FAR, 0
    for one in range(a.regions):
        a.steps[:, one, one] = 0
        for other in range(0 if a.closed[one] else a.regions):
            if a.links[one, other] and not a.closed[other]:
                zones = wide(a.sea[one] != 0) + (a.sea[other] != 0)
                a.steps[Travel.AIR, one, other] = 1
                if zones == 0:
                    a.steps[Travel.LAND, one, other] = 1
                elif zones == 1 or a.links[one, other] == Link.BORDER:
                    a.steps[Travel.SEA, one, other] = 1
                a.coast[one] |= zones == 1 and not a.sea[one]
    for travel in range(_TRAVELS):
        steps = a.steps[travel]
        for via in range(a.regions):
            passes = travel == Travel.AIR or (travel == Travel.SEA) == (a.sea[via] != 0)
            for one in range(a.regions if passes and not a.closed[via] else 0):
                if steps[one, via] < FAR:
                    _shorten(steps[one], steps[via], steps[one, via])
        for one in range(a.regions):
            for other in range(a.regions):
                a.tolls[travel, one, other] = min(steps[one, other] * _TOLLS[travel], FAR)
            _sort_by_steps(steps[one, : a.regions], a.nearest[travel, one], a.within[travel, one])


@hot_rule
def _shorten(steps: Bytes, onward: Bytes, first: int) -> None:
    for other in range(len(steps)):
        steps[other] = min(wide(steps[other]), wide(onward[other]) + first)


@hot_rule
def _sort_by_steps(steps: Bytes, nearest: Bytes, within: Table) -> None:
    """A counting sort, in which `within` first holds where each distance begins."""
    within[:] = 0
    for region in range(len(steps)):
        if steps[region] < MAX_RANGE:
            within[steps[region] + 1] += 1
    for distance in range(MAX_RANGE):
        within[distance + 1] += within[distance]
    for region in range(len(steps)):
        if steps[region] <= MAX_RANGE:
            nearest[within[steps[region]]] = region
            within[steps[region]] += 1
