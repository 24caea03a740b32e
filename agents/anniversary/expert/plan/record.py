"""The record of a plan: the mover's units as pieces, a job for each, and their sums by region."""

from collections.abc import Sequence
from typing import Annotated, Protocol

import numpy as np

from warboard.agents.anniversary.expert.style import STYLE, Style
from warboard.agents.anniversary.expert.value.board import BOARD, Board
from warboard.agents.anniversary.expert.value.network import NETWORKS, Networks
from warboard.agents.anniversary.expert.value.sample import (
    ARMS,
    HOLDING,
    HOLDING_SIZE,
    Arms,
    Holding,
)
from warboard.agents.anniversary.forces import FORCE, Force, Real
from warboard.engine.anniversary.state import (
    MAX_RANGE,
    MAX_REGIONS,
    Byte,
    Mask,
    Money,
    Numbers,
    Region,
    RegionSet,
    RegionSets,
    Short,
    record_dtype,
)
from warboard.engine.anniversary.terms import AIRCRAFT, KINDS, LAND_UNITS, Kind
from warboard.engine.compile.program import hot_rule
from warboard.engine.compile.sets import STORED, has
from warboard.engine.core.rng import Stream

MAX_PIECES = 900  # units beyond these stand still
MAX_NEW = 120  # of them; the script places the rest
MAX_GROUPS = 400
RANGES = MAX_RANGE + 1

# The rows of `Plan.pulls`.
TROOPS, FLIERS, WARSHIPS, EMPTY_TRANSPORTS = range(4)


@hot_rule
def pull_row(kind: int) -> int:
    if kind == Kind.TRANSPORT:
        return EMPTY_TRANSPORTS
    return TROOPS if has(LAND_UNITS, kind) else FLIERS if has(AIRCRAFT, kind) else WARSHIPS


class Job(Protocol):
    """All of a piece that a search may change."""

    bonus: Real  # in IPCs: the worth of this job that the value cannot see
    carrier: Short  # the piece that carries it
    first: Short  # the pieces that it carries
    second: Short
    kind: Byte
    target: Region  # where it goes in the combat move
    end: Region  # NOWHERE for a new unit that is not placed, or not bought
    via: Region  # the zone that cargo lands from or a transport loads in; a new unit's site
    shore: Region  # where a transport offloads


JOB = record_dtype(Job)


class Piece(Protocol):
    job: Annotated[Job, JOB]
    before: Annotated[Job, JOB]  # to go back to, if the change being tried is dropped
    best: Annotated[Job, JOB]  # in the best plan that the board's network has judged
    trial: Money  # the number of the last change that touched it
    group: Short  # NONE for a new unit
    unit: Short
    origin: Region
    aboard: Byte  # when the phase began
    owned: Byte  # a new unit that was bought before
    proposed: Byte  # a new unit's kind in the script's purchase
    done: Byte  # its order has been given


class Group(Protocol):
    """Like pieces in one region, or one transport."""

    start: Short
    count: Short
    kind: Byte
    origin: Region
    steps: Byte
    spent: Byte
    status: Short
    strikes: RegionSet  # in the combat move
    reach: RegionSet  # in the noncombat move, with its origin if it may stay


class Spot(Protocol):
    """The plan in one region."""

    sent: Annotated[Numbers, np.int16, (KINDS,)]  # the units sent to its battle
    ending: Annotated[Numbers, np.int16, (KINDS,)]  # the others that end the turn there
    sent_kinds: Mask
    ending_kinds: Mask
    landed: Short  # of `sent`, from the sea
    storming: Short  # across a fortified border
    cargo: Short  # the worth of the troops that assault from this zone
    decks: Short  # places that allies offer, less those that their aircraft take
    scramblers: Short
    room: Short  # capacity left
    first_group: Short
    last_group: Short  # one past it
    enemy: Byte  # the power that stands for the defenders
    flak: Byte
    defence: Annotated[Force, FORCE]

    # Worked out by `outcome.settle`.
    victors: Annotated[Force, FORCE]  # the mover's guard if it wins
    fought: Byte
    chance: Real
    remnant: Real  # the share of the defenders left if they win
    survivors: Real  # the share of the mover's land units or ships left if it wins
    gain: Real
    pull: Real  # the part of `gain` that is not IPCs: for where units stand, and a way back

    value: Real
    tried: Real  # the value under the change being tried
    peril: Real  # before the plan
    ownership: Real
    # For a territory that may decide the game as this round ends.
    stake: Real  # the IPCs that holding it then is worth
    kept: Real  # the chance of that, in the plan that was last looked at


class Plan(Protocol):
    net: Annotated[Networks, NETWORKS]
    stream: Annotated[Stream, np.uint64, (1,)]
    style: Annotated[Style, STYLE]
    tastes: Annotated[Numbers, np.float32, (KINDS,)]  # factors on `spending`, by kind
    power: Byte
    side: Byte
    fighting: Byte  # the combat move is part of the plan
    buying: Byte
    work: Mask  # done so far, in regions judged
    tolerance: Real  # the loss for which a change is still kept
    cash: Money  # left; aid buys no infantry (V-INC-5)
    money: Money  # cash and aid

    group_count: Short
    first_new: Short
    piece_count: Short
    origins: RegionSet
    theatre: RegionSet  # where a climb tries its changes
    targets: RegionSet  # holds every region that could be attacked
    havens: RegionSet  # where land units may end the noncombat move
    claims: RegionSet
    sites: RegionSet
    ports: RegionSet  # the sites whose troops go by sea
    roads: RegionSet  # see `shipping.find_roads`
    calm: RegionSet  # out of the enemy's reach
    queue: Real  # the cost of the troops that wait for transports
    baseline: Annotated[Numbers, np.float32, (4,)]  # the best pull on a new unit

    # The change being tried.
    trial: Money
    changed_count: Short
    bonus: Real
    money_before: Money
    touched: RegionSet
    exposed: RegionSet  # the shores on which other landings could now be made
    marches_changed: RegionSet  # the units that could move one space from there
    blitzes_changed: RegionSet  # and those that could move two
    changed: Annotated[Numbers, np.int16, (MAX_PIECES,)]

    # What the board's network says each `Holding` is worth, if there is such a network.
    priced: Byte
    late: Mask  # the powers that have yet to move in this round
    savings_price: Real
    ruin: Real  # the price of losing the game, if the side must preserve a force (S-GOAL-5)
    spare: Annotated[Numbers, np.int16, (KINDS,)]  # what it has beyond that force
    holding: Annotated[Holding, HOLDING]  # of the region that was judged last
    arms: Annotated[Sequence[Arms], ARMS, (KINDS,)]
    others: Annotated[Sequence[Arms], ARMS, (2 * MAX_REGIONS,)]  # by region: allies, then enemies
    rows: Annotated[Numbers, np.int16, (MAX_REGIONS,)]  # each region's in the sample
    prices: Annotated[Numbers, np.float32, (MAX_REGIONS * HOLDING_SIZE,)]

    charted: Annotated[RegionSets, STORED, (2,)]  # origins whose `flights` are valid
    # What standing in a region is worth, for each IPC of a unit's price.
    pulls: Annotated[Numbers, np.float32, (4, MAX_REGIONS)]
    groups: Annotated[Sequence[Group], record_dtype(Group), (MAX_GROUPS,)]
    pieces: Annotated[Sequence[Piece], record_dtype(Piece), (MAX_PIECES,)]
    spots: Annotated[Sequence[Spot], record_dtype(Spot), (MAX_REGIONS,)]
    board: Annotated[Board, BOARD]
    flights: Annotated[RegionSets, STORED, (2 * MAX_REGIONS * RANGES,)]


PLAN = record_dtype(Plan)
