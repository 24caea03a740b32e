"""The script's working memory.

The script works out each order afresh from the position, so that it can take over at any
question. The `Memory` only saves repeating that work, under hashes of all that the work read.
"""

from collections.abc import Sequence
from typing import Annotated, Protocol

import numpy as np

from warboard.agents.anniversary.forces import FORCE, Force, Real
from warboard.agents.anniversary.weights import Field
from warboard.engine.anniversary.state import (
    MAX_REGIONS,
    Byte,
    Mask,
    Numbers,
    Region,
    RegionSet,
    Short,
    record_dtype,
)
from warboard.engine.anniversary.terms import KINDS, NOWHERE
from warboard.engine.compile.program import rule

MAX_GROUPS = 256  # units beyond these stand still
NO_PULL = -30.0

Forces = Annotated[Sequence[Force], FORCE, (MAX_REGIONS,)]


class Group(Protocol):
    """Like units in one region that may still move, or one transport."""

    unit: Short  # one of them
    kind: Byte
    region: Region
    count: Short
    kept: Short  # are needed where they are
    promised: Short  # are counted as some transport's cargo
    free: Short  # could join the attack being weighed
    sent: Short  # to that attack
    post: Region  # the city that the kept ones guard
    fetch: Short  # the group that a transport would load from next
    reach: RegionSet  # of a transport: zones
    shores: RegionSet  # that a transport could assault
    force: Annotated[Force, FORCE]  # of one in attack; of a transport, its cargo


class Hashes(Protocol):
    """See `script.changes`."""

    # The last question.
    identity: Mask
    decisions: Mask
    moment: Mask
    # Since the hashes were last worked out.
    changed: RegionSet
    eventful: Byte

    world_rest: Mask
    own_rest: Mask
    world_units: Mask
    own_units: Mask
    world_in: Annotated[Numbers, np.int64, (NOWHERE + 1,)]  # by region
    own_in: Annotated[Numbers, np.int64, (NOWHERE + 1,)]


class Memory(Protocol):
    hashes: Annotated[Hashes, record_dtype(Hashes)]
    outlook_key: Mask
    groups_key: Mask
    profiles: Annotated[Sequence[Force], FORCE, (2 * KINDS,)]  # by side, then kind

    # The order to give. Without one, `unit` is NONE.
    unit: Short
    count: Short
    mission: Short
    destination: Region
    taking_over: Byte  # of an order that another began

    thrift: Real  # the one in force while attacks are weighed
    band_count: Short
    band: Annotated[Numbers, np.int16, (MAX_GROUPS,)]  # the groups that could join that attack

    # The outlook, which does not depend on the mover's own units.
    rivals: Mask  # powers that could attack before the mover's next turn
    friendly: RegionSet
    cities: RegionSet  # and the territories of a scenario's goal
    sideshows: RegionSet  # harbours on a continent where there is little to fight
    claims: RegionSet  # neutrals worth activating
    ports: RegionSet  # territories whose troops are better shipped than marched
    threatened: RegionSet
    flak: RegionSet
    worth: Field  # in IPCs, of taking or losing a territory
    # The logarithm of the best prize's worth, less a toll for each step to it. At sea it is that
    # of a laden transport.
    pull: Field
    allies: Forces
    foes: Forces
    threat: Forces
    scratch: Forces

    # The groups of the mover's own units.
    group_count: Short
    dock: Region  # where new ships will be launched
    occupied: RegionSet  # where `own` is valid
    covered: RegionSet  # where `cover` is valid
    convoys: RegionSet  # zones with transports
    moored: RegionSet  # zones with transports that have made their move
    own: Forces
    cover: Forces  # warships that could sail here
    lure: Field  # the pull on empty transports, or on warships
    groups: Annotated[Sequence[Group], record_dtype(Group), (MAX_GROUPS,)]


MEMORY = record_dtype(Memory)


@rule
def forget(m: Memory) -> None:
    """Call it when the weights change, which the hashes leave out, or the game is another."""
    m.outlook_key = m.groups_key = 0
    m.hashes.moment = -1
