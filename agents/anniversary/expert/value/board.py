"""A position as the value reads it: each power's forces by region, and the ways between them."""

from collections.abc import Sequence
from typing import Annotated, Any, Protocol

import numpy as np

from warboard.agents.anniversary.forces import FORCE, Force, Real
from warboard.engine.anniversary.state import (
    MAX_REGIONS,
    Byte,
    Mask,
    Numbers,
    Region,
    RegionSet,
    RegionSets,
    Tables,
    record_dtype,
)
from warboard.engine.anniversary.terms import AIRCRAFT, ALLIES, AXIS, KINDS, OWNERS, POWERS, Kind
from warboard.engine.compile.program import hot_rule, rule
from warboard.engine.compile.records import clear_record
from warboard.engine.compile.sets import STORED, Regions, each, empty, has, only
from warboard.engine.compile.vectors import accumulate, scaled


class Stack(Protocol):
    """One power's units in one region.

    No ship supports another, so at sea a guard's `supported` counts its submarines, and an
    attack's `support` its destroyers.
    """

    guard: Annotated[Force, FORCE]
    attack: Annotated[Force, FORCE]  # of its land units or ships
    fast: Annotated[Force, FORCE]  # the part of `attack` that moves two spaces


class Context(Protocol):
    """What one side has around a region, in IPCs. A plan does not change it."""

    second: Real  # land units, or at sea ships, two steps away
    beyond: Real  # three or four steps away
    output: Real  # capacity here and next door
    far_output: Real
    aircraft: Real
    others: Real  # transports and their cargo, or at sea land units


class Roster(Protocol):
    """The same units as a `Stack`, by kind. Of a battle, it has the likelier outcome."""

    kinds: Mask  # those whose count is valid
    counts: Annotated[Numbers, np.int16, (KINDS,)]


class Landing(Protocol):
    """What one power's transports in one zone could put ashore."""

    force: Annotated[Force, FORCE]
    shores: RegionSet
    ground: RegionSet  # the regions on which it depends
    zone: Region
    power: Byte


STACK, CONTEXT = record_dtype(Stack), record_dtype(Context)
MAX_LANDINGS = 200  # the value does not see more


class Board(Protocol):
    """`survey` fills it. In a field that is by side, the Axis comes first."""

    profiles: Annotated[Sequence[Force], FORCE, (2 * KINDS,)]  # in attack, then in defence
    # By power.
    wait: Annotated[Numbers, np.int64, (OWNERS,)]  # the turns before its next
    foes: Annotated[Numbers, np.int64, (OWNERS,)]  # those that could attack it in their next
    friends: Annotated[Numbers, np.int64, (OWNERS,)]
    # By side.
    income: Annotated[Numbers, np.float32, (2,)]
    material: Annotated[Numbers, np.float32, (2,)]
    held: Annotated[RegionSets, STORED, (2,)]
    armed: Annotated[RegionSets, STORED, (2,)]  # holds every region with an `attack`
    fast: Annotated[RegionSets, STORED, (2,)]
    blocked: Annotated[RegionSets, STORED, (2,)]  # where its units would have to stop

    contested: RegionSet  # territories with the other side within four steps
    capitals: RegionSet
    worth: Annotated[Numbers, np.float32, (MAX_REGIONS,)]  # of holding a territory for good
    output: Annotated[Numbers, np.float32, (MAX_REGIONS,)]
    plunder: Annotated[Numbers, np.float32, (MAX_REGIONS,)]  # lost at once with a capital
    owner: Annotated[Numbers, np.int8, (MAX_REGIONS,)]
    powers: Annotated[Numbers, np.int16, (MAX_REGIONS,)]  # those whose stack is valid
    distant: Annotated[Numbers, np.int16, (MAX_REGIONS,)]  # those whose `afar` is
    left: Annotated[Numbers, np.float32, (2, MAX_REGIONS)]  # of a side, after a plan's battles
    ways: Annotated[RegionSets, STORED, (2 * MAX_REGIONS,)]  # by side: over land, or by sea
    contexts: Annotated[Sequence[Context], CONTEXT, (2 * MAX_REGIONS,)]  # by side
    stacks: Annotated[Sequence[Stack], STACK, (MAX_REGIONS * OWNERS,)]
    rosters: Annotated[Sequence[Roster], record_dtype(Roster), (MAX_REGIONS * OWNERS,)]
    landing_count: Mask
    landings: Annotated[Sequence[Landing], record_dtype(Landing), (MAX_LANDINGS,)]
    # By region and power: what could come by air or from the sea.
    afar: Annotated[Sequence[Force], FORCE, (MAX_REGIONS * POWERS,)]


BOARD = record_dtype(Board)
unsigned: Any = np.uint64  # such an index needs no test for counting from the end


@hot_rule
def powers_of(side: int) -> int:
    return ALLIES if side else AXIS


@hot_rule
def roster_of(b: Board, region: int, power: int) -> Roster:
    return b.rosters[unsigned(region * OWNERS + power)]


@hot_rule
def stack_of(b: Board, region: int, power: int) -> Stack:
    """Empty, if the power had none there."""
    stack = b.stacks[unsigned(region * OWNERS + power)]
    if not has(b.powers[region], power):
        b.powers[region] |= 1 << power
        clear_record(stack)
        roster_of(b, region, power).kinds = 0
    return stack


@hot_rule
def enrol(roster: Roster, kind: int, count: int) -> None:
    if count > 0:
        roster.counts[kind] = count + roster.counts[kind] * has(roster.kinds, kind)
        roster.kinds |= 1 << kind


@rule
def spread(b: Board, power: int, force: Force, times: float, regions: Regions) -> None:
    """Add to what the power could bring from afar."""
    for region in each(regions):
        afar = b.afar[region * POWERS + power]
        if has(b.distant[region], power):
            accumulate(afar, force, times)
        else:
            b.distant[region] |= 1 << power
            scaled(afar, force, times)


@hot_rule
def add_units(t: Tables, b: Board, stack: Stack, kind: int, count: float) -> None:
    accumulate(stack.guard, b.profiles[KINDS + kind], count)
    if not has(AIRCRAFT, kind) and has(t.combatants, kind) and kind != Kind.TRANSPORT:
        accumulate(stack.attack, b.profiles[kind], count * (t.move[kind] > 0))
        accumulate(stack.fast, b.profiles[kind], count * (t.move[kind] > 1))


@hot_rule
def onward(b: Board, side: int, regions: Regions) -> Regions:
    """Where a side's land units or ships get in one step from `regions`."""
    found = empty()
    for region in each(regions):
        found |= b.ways[unsigned(side * MAX_REGIONS + region)]
    return found


@rule
def garrison(b: Board, region: int, powers: int, force: Force) -> int:
    """Make `force` the powers' guard. Returns the one with the most there, or else -1."""
    clear_record(force)
    chief, most = -1, 0.05
    for power in each(b.powers[region] & powers):
        guard = b.stacks[region * OWNERS + power].guard
        accumulate(force, guard, 1.0)
        if guard.worth + guard.air_worth + guard.baggage > most:
            chief, most = power, guard.worth + guard.air_worth + guard.baggage
    return chief


@rule
def note_presence(t: Tables, b: Board, region: int, side: int) -> None:
    """Bring the sets up to date with a side's stacks in a region."""
    armed = fast = stoppers = 0.0
    for power in each(b.powers[region] & powers_of(side)):
        stack = b.stacks[region * OWNERS + power]
        armed += stack.attack.hits
        fast += stack.fast.hits
        stoppers += stack.guard.hits
        stoppers += -stack.guard.supported if has(t.sea, region) else stack.guard.air_hits
    here = only(region)
    b.armed[side] = b.armed[side] | here if armed > 0 else b.armed[side] & ~here
    b.fast[side] = b.fast[side] | here if fast > 0 else b.fast[side] & ~here
    others = b.blocked[1 - side]
    b.blocked[1 - side] = others | here if stoppers * b.left[side, region] > 0.5 else others & ~here
