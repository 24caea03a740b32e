"""The two records of a game: its `State`, and the `Tables` built from its config."""

from collections.abc import MutableSequence, Sequence
from typing import Annotated, Any, Protocol

import numpy as np
from numpy import int8, int16, int32, int64, uint8
from numpy.typing import NDArray

from warboard.engine.anniversary.terms import KINDS, NUMBERS, OWNERS, POWERS
from warboard.engine.compile.jit import COMPILED
from warboard.engine.compile.linking import ADDRESS, Address
from warboard.engine.compile.sets import STORED, Regions
from warboard.engine.core.state import GameState, record_type

MAX_REGIONS = 250
MAX_DRAWN_REGIONS = 64  # of a game whose boards a generator draws
MAX_UNITS = 1800  # on the board and waiting to be placed, over all powers
MAX_RANGE = 12  # of an aircraft
MAX_CANALS = 16
MAX_OBJECTIVES = 48
MAX_SCHEDULE = 16  # entries in a list by round or by turn
MAX_EVENTS = 320  # in the log of one step
MAX_FORCED = 24
MAX_SCRIPTED_DICE = 200

Byte = Annotated[int, int8]
Short = Annotated[int, int16]
Money = Annotated[int, int32]
Mask = Annotated[int, int64]  # a set of kinds, powers or technologies
Region = Annotated[int, uint8]
RegionSet = Annotated[Regions, STORED]
Numbers = NDArray[Any]
RegionSets = MutableSequence[Regions]


def record_dtype(protocol: type) -> np.dtype[np.void]:
    """The record's dtype. Compiled arithmetic is 64-bit, so with compilation off the fields are."""
    dtype = record_type(protocol)
    if COMPILED:
        return dtype
    fields = [(name, dtype[name].base, dtype[name].shape) for name in dtype.names or ()]
    narrow = (int8, uint8, int16, int32)
    return np.dtype(
        [(name, int64 if base in narrow else base, shape) for name, base, shape in fields]
    )


class Unit(Protocol):
    """One playing piece. Those of a region form a list that starts at `State.head`."""

    number: Short  # its index in `State.units`
    next: Short
    previous: Short
    aboard: Short  # its transport, its plane, or an ally's carrier; never its owner's carrier
    first: Short  # what is aboard it
    second: Short
    status: Short
    kind: Byte
    owner: Byte
    spent: Byte  # movement used this turn
    region: Region  # NOWHERE once destroyed
    came_from: Region  # the last space before this one, if it has moved this turn
    target: Region  # where a transport or its cargo offloads, or a gun fires


class Entry(Protocol):
    """One event of the log."""

    amount: Short
    event: Byte
    power: Byte
    kind: Byte
    region: Region
    origin: Region


class Order(Protocol):
    """The choices made so far in a move, a purchase or a placement."""

    origin: Region
    destination: Region
    via: Region  # the last space before the destination; for a placement, the producing site
    kind: Byte
    power: Byte
    mission: Short
    plane: Byte  # the kind that is taking passengers
    unit: Short  # the aircraft being found a place
    transport: Short  # must finish its combat move before anything else moves
    left: Short  # passengers still to choose, or aircraft that may scramble, intercept or leave
    sweeping: Byte  # the move may change which moves are legal anywhere on the board
    rescuing: Byte  # the placement is of a carrier that aircraft are waiting for
    # How many more may follow the units that have just moved two spaces.
    riders: Short  # B-TECH-10
    blitzers: Short  # V-UNIT-2
    guns: Short


class Battle(Protocol):
    """The battle, raid or barrage being fought. Arrays are by side."""

    region: Region
    assault: Region  # the territory whose assault is being fought, at sea and then on land
    number: Short  # of the round, from 1
    defender: Byte  # who answers for the defending side
    automatic: Annotated[Numbers, int8, (2,)]  # whether casualties follow the loss order
    force: Annotated[Numbers, int16, (2, KINDS)]
    firing: Annotated[Numbers, int16, (2, KINDS)]  # the force with this round's marked casualties
    alive: Annotated[Numbers, int64, (2,)]  # the kinds in `force`
    armed: Annotated[Numbers, int64, (2,)]  # the kinds in `firing`
    hunters: Annotated[Numbers, int16, (2,)]  # destroyers, and what counts as one
    striking: Annotated[Numbers, int8, (2,)]  # whether it makes a surprise strike this round
    # Hits that a side has yet to take, and how many of those a submarine or an aircraft can.
    hits: Annotated[Numbers, int16, (2,)]
    submarine_hits: Annotated[Numbers, int16, (2,)]
    aircraft_hits: Annotated[Numbers, int16, (2,)]
    # Hits that destroy outright: on one group of aircraft, or else on armour (V-UNIT-4).
    kills: Annotated[Numbers, int16, (2,)]
    group: Byte  # the aircraft that AA fire has reached (B-AA-3)
    victim: Byte  # the side choosing casualties
    sudden: Byte  # casualties do not fire back
    then: Byte  # the stage after the casualties
    flak: Byte  # what AA fire must roll; 0 without any
    fortified: Byte
    dropped: Short  # paratroopers in the force that came by air
    bombarders: Short  # ships that may still bombard
    undecided: Mask  # powers yet to choose whether to submerge
    retreats: RegionSet


class DrawnBoard(Protocol):
    """The fields of `Tables` that a generator draws anew for each game."""

    number: Annotated[int, int64]  # from 1. The generator draws the same board from it again
    closed: RegionSet
    sea: RegionSet
    cities: RegionSet
    goal: RegionSet
    ipc: Annotated[Numbers, int8, (MAX_DRAWN_REGIONS,)]
    capital: Annotated[Numbers, uint8, (OWNERS,)]


DRAWN_BOARD = record_dtype(DrawnBoard)
UNIT = record_dtype(Unit)
ENTRY = record_dtype(Entry)


class State(GameState, Protocol):
    # Where play stands.
    turn: Byte  # index into `Tables.order`
    power: Byte  # whose phase it is
    phase: Byte
    stage: Byte
    resume: Byte  # the stage after WHICH
    underway: Byte  # the turn has progress that a saved position cannot hold
    drawn: Byte  # whether `board` is in use
    fought: Mask  # B-CHN-2: powers whose battles of this turn are over

    # The question.
    asked: Byte
    skipped: Short  # numbers passed over with MORE
    most: Short  # what ALL means
    choices: Mask
    places: RegionSet
    candidate_count: Short
    options: Annotated[Numbers, int16, (NUMBERS,)]  # the unit that each number stands for
    order: Annotated[Order, record_dtype(Order)]
    battle: Annotated[Battle, record_dtype(Battle)]

    # The powers.
    cash: Annotated[Numbers, int32, (POWERS,)]
    aid: Annotated[Numbers, int32, (POWERS,)]  # the Lend-Lease boxes
    tokens: Annotated[Numbers, int16, (POWERS,)]
    technologies: Annotated[Numbers, int64, (OWNERS,)]
    wars: Annotated[Numbers, int64, (OWNERS,)]
    turns_at_war: Annotated[Numbers, int16, (POWERS,)]
    unplaced: Annotated[Numbers, int16, (POWERS, KINDS)]
    lent: Short  # this turn
    road_unit: Byte  # V-CHN-1: the kind that China has chosen
    france_fallen: Byte
    japanese_island: Region  # V-POL-8: set once the deal is struck

    # The board.
    land: Annotated[RegionSets, STORED, (OWNERS,)]
    # Every region with a unit of the power. To know that one is still there, look at the units.
    present: Annotated[RegionSets, STORED, (OWNERS,)]
    factories: RegionSet
    fortifications: RegionSet
    dormant: RegionSet  # V-NEU-3: minors that have yet to join

    # This turn.
    open_canals: Mask
    straits_open: Byte  # V-MAP-6
    taken: RegionSet  # changed hands
    claimed: RegionSet  # V-NEU-2
    foreign: RegionSet  # B-MOB-1: was not the mover's own when its combat move began
    attacks: RegionSet  # battles yet to be fought
    assaults: RegionSet  # territories
    assault_zones: RegionSet
    raids: RegionSet  # by bombers or V1s
    barrages: RegionSet
    rockets: RegionSet  # their targets
    launch_sites: RegionSet
    fought_at_sea: RegionSet
    blocked: RegionSet  # zones from which no troops get ashore
    airborne: RegionSet  # where the mover's aircraft are at sea or have flown, or were
    pending: RegionSet  # what the current stage has yet to visit
    sites: RegionSet  # where the mover may place units

    # The mover's view of the board, from `movement.terrain`.
    friends: Mask
    friendly: RegionSet
    hostile: RegionSet  # in the combat move, blitzed territories stay in it
    claimable: RegionSet
    open_sea: RegionSet
    open_sky: RegionSet  # may be overflown in this phase
    homeward_sky: RegionSet  # may be overflown in the noncombat move
    may_stop: RegionSet  # V-POL-9
    enemy_ships: RegionSet
    hostile_sea: RegionSet
    hunted_sea: RegionSet  # stops submarines
    front: RegionSet  # at least every territory from which a land unit could march to an attack
    convoys: RegionSet  # where a friendly transport is, or was in this phase
    beaches: RegionSet  # zones next to hostile land
    near_land: Annotated[RegionSets, STORED, (MAX_RANGE + 1,)]  # by range: can reach a landing
    near_deck: Annotated[RegionSets, STORED, (MAX_RANGE + 1,)]  # by range: might reach a carrier
    stranded: Annotated[int, int32]  # see `movement.landing`
    landed: Byte  # what `landing.all_landed` said, or NONE if a move may have changed it
    landing_cut_offs: Annotated[int, int32]  # searches that ran out of plans, in the whole game
    sources: RegionSet  # have a unit that can move
    stale: RegionSet  # `sources` is out of date for these

    # The last step.
    changed: RegionSet  # rows of the observation to rewrite
    event_count: Short
    forced_count: Short
    dice_scripted: Short
    dice_used: Short

    unit_count: Short  # on the board, unplaced, or set aside for Vichy
    unit_top: Short  # no unit's number is this high
    free_unit: Short  # the first of the numbers below `unit_top` that are not in use

    owner: Annotated[Numbers, int8, (MAX_REGIONS,)]
    original_owner: Annotated[Numbers, int8, (MAX_REGIONS,)]
    damage: Annotated[Numbers, int16, (MAX_REGIONS,)]
    produced: Annotated[Numbers, int8, (MAX_REGIONS,)]  # capacity used this turn
    head: Annotated[Numbers, int16, (MAX_REGIONS,)]
    forced: Annotated[Numbers, int16, (MAX_FORCED, 2)]  # answers given unasked, and their amounts
    dice: Annotated[Numbers, int8, (MAX_SCRIPTED_DICE,)]
    # B-CBT-14: the places on each defender's carriers sunk in this combat phase, by zone.
    sunk_places: Annotated[Numbers, uint8, (POWERS, MAX_REGIONS)]
    events: Annotated[Sequence[Entry], ENTRY, (MAX_EVENTS,)]
    candidates: Annotated[Numbers, int16, (MAX_UNITS,)]  # the units that a question is about
    units: Annotated[Sequence[Unit], UNIT, (MAX_UNITS,)]
    board: Annotated[DrawnBoard, DRAWN_BOARD]


STATE = record_dtype(State)


class Canal(Protocol):
    ends: Annotated[Numbers, uint8, (2,)]
    needs: RegionSet


class Objective(Protocol):
    power: Byte
    unaided: Byte
    needed: Short
    bonus: Short
    territories: RegionSet
    clear_zones: RegionSet


class Tables(Protocol):
    """The config as numbers. `data.config` says what each means."""

    revision: Byte
    variant: Byte  # whether the V- rules apply
    research: Byte
    escorts: Byte
    choose_casualties: Byte
    tiebreak: Byte
    two_hit_units: Byte
    max_rounds: Short
    victory_cities: Short
    token_cost: Short
    rocket_range: Byte
    factory_min_ipc: Byte

    turn_count: Byte
    order: Annotated[Numbers, int8, (POWERS,)]  # the powers that have a turn of their own
    playing: Mask
    seat_count: Byte
    seat_of: Annotated[Numbers, int8, (POWERS,)]
    power_of: Annotated[Numbers, int8, (POWERS,)]  # the first power of each seat
    capital: Annotated[Numbers, uint8, (OWNERS,)]

    # By kind.
    for_sale: Annotated[Numbers, int64, (POWERS,)]
    in_use: Mask
    combatants: Mask  # those that fight and can be casualties
    cost: Annotated[Numbers, int16, (KINDS,)]  # of a damaged unit: its cost less its repair
    shipyard_discount: Annotated[Numbers, int16, (KINDS,)]
    repair: Annotated[Numbers, int16, (KINDS,)]
    attack: Annotated[Numbers, int8, (KINDS,)]
    improved_attack: Annotated[Numbers, int8, (KINDS,)]
    defence: Annotated[Numbers, int8, (KINDS,)]
    move: Annotated[Numbers, int8, (KINDS,)]
    extra_range: Annotated[Numbers, int8, (KINDS,)]
    cap: Annotated[Numbers, int8, (KINDS,)]
    aircraft: Annotated[Numbers, int8, (KINDS,)]
    after_hit: Annotated[Numbers, int8, (KINDS,)]  # the damaged kind, or NONE
    whole: Annotated[Numbers, int8, (KINDS,)]
    loss_order: Annotated[Numbers, int8, (2, KINDS)]
    longest_range: Byte

    # The board.
    region_count: Short
    everywhere: RegionSet
    sea: RegionSet
    cities: RegionSet
    closed: RegionSet
    overflight: RegionSet
    ipc: Annotated[Numbers, int8, (MAX_REGIONS,)]
    canal_ends: RegionSet
    canal_count: Byte
    objective_count: Byte

    chinese_territories: RegionSet
    china_may_enter: RegionSet
    territories_per_infantry: Byte
    china_crowded: Byte
    burma_road: RegionSet
    road_end: Region
    road_unit_cost: Short

    drop_range: Byte
    drop_attack: Byte
    paired_attack: Byte
    wolf_pack: Byte
    v1_range: Byte
    fortified_defence: Byte
    air_cover: Short
    one_round: RegionSet

    # By declarer and target. A round of 0 means never.
    declare_from_round: Annotated[Numbers, int16, (POWERS, POWERS)]
    declare_also: Annotated[Numbers, int64, (POWERS, POWERS)]
    declare_only_if_at_war: Annotated[Numbers, int8, (POWERS, POWERS)]
    us_entry_round: Short
    minors_join_round: Short
    barred: RegionSet
    vichy: Region
    vichy_infantry: Short
    fleet_defects_on: Byte
    baltic: RegionSet
    danish_straits: RegionSet
    deal_islands: RegionSet
    truce_ends_round: Short
    strict_neutrals: RegionSet
    pro_allied: RegionSet
    neutral_attackers: Mask

    # By power. A sum or round of 0 means that the rule does not apply.
    income_bonus: Annotated[Numbers, int16, (POWERS,)]
    bonus_from_round: Annotated[Numbers, int16, (POWERS,)]
    peace_income: Annotated[Numbers, int16, (POWERS,)]
    peace_ends_round: Annotated[Numbers, int16, (POWERS,)]
    war_bonus: Annotated[Numbers, int16, (POWERS, MAX_SCHEDULE)]
    most_income: Annotated[Numbers, int16, (POWERS,)]
    aid_from_round: Annotated[Numbers, int16, (POWERS,)]
    aid_limit: Annotated[Numbers, int16, (MAX_SCHEDULE,)]

    # A scenario's goal. All are 0 in a full game.
    goal_side: Mask
    goal: RegionSet  # its territories
    goal_zones: RegionSet
    goal_needed: Short  # of the territories and zones together
    goal_destroy: Mask  # kinds
    goal_preserve: Annotated[Numbers, int16, (KINDS,)]
    goal_lead: Money
    goal_counts_material: Byte
    goal_at_limit: Byte  # it can be reached only in the last round

    # See `fitting`. All are 0 if every game has the same board.
    generator: Annotated[Address, ADDRESS]
    generator_settings: Annotated[Address, ADDRESS]
    fitted: Annotated[int, int64]  # the number of the board that these tables now describe

    # The long lists, of which nothing reads past its count.
    borders: Annotated[RegionSets, STORED, (MAX_REGIONS,)]
    sea_lanes: Annotated[RegionSets, STORED, (MAX_REGIONS,)]  # borders that ships always may cross
    fortified_borders: Annotated[RegionSets, STORED, (MAX_REGIONS,)]
    canals: Annotated[Sequence[Canal], record_dtype(Canal), (MAX_CANALS,)]
    objectives: Annotated[Sequence[Objective], record_dtype(Objective), (MAX_OBJECTIVES,)]

    start: Annotated[State, STATE]


TABLES = record_dtype(Tables)
