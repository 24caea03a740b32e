"""What the checker knows of a game: its set-up, and since then only what the log has said."""

from enum import IntEnum, auto
from typing import Annotated, Any, Protocol

from numpy import int8, int16, int32, int64

from warboard.engine.anniversary.state import MAX_REGIONS, record_dtype
from warboard.engine.anniversary.terms import (
    ALLIES,
    AXIS,
    KINDS,
    NONE,
    NOWHERE,
    OWNERS,
    POWERS,
    Event,
    Power,
    Stage,
)
from warboard.engine.compile.program import rule
from warboard.engine.compile.sets import has


class Breach(IntEnum):
    NONE = 0
    # Questions.
    FEWER_THAN_TWO_ANSWERS = auto()
    MASK_DIFFERS_FROM_QUESTION = auto()
    WRONG_SEAT_ASKED = auto()
    ENDLESS_TURN = auto()
    INDEX_OUT_OF_RANGE = auto()
    # Records.
    BROKEN_UNIT_LIST = auto()
    BROKEN_CARGO_LINK = auto()
    STALE_SUMMARY = auto()
    FLAG_OUTLIVED_ITS_TIME = auto()
    # Accounts.
    UNITS_UNACCOUNTED_FOR = auto()
    UNPLACED_UNITS_UNACCOUNTED_FOR = auto()
    MONEY_UNACCOUNTED_FOR = auto()
    TERRITORY_UNACCOUNTED_FOR = auto()
    WARS_UNACCOUNTED_FOR = auto()
    # Rules.
    WRONG_INCOME = auto()
    WRONG_RECRUITS = auto()
    WRONG_CONQUEROR = auto()
    WRONG_RESULT = auto()
    ILLEGAL_PURCHASE = auto()
    ILLEGAL_AID = auto()
    ILLEGAL_PLACEMENT = auto()
    ILLEGAL_WAR = auto()
    ILLEGAL_ENTRY = auto()
    ILLEGAL_DAMAGE = auto()
    CALENDAR_MISSED = auto()
    MOVED_TOO_FAR = auto()
    OVER_CAPACITY = auto()
    OVERLOADED = auto()
    WRONG_ELEMENT = auto()
    IN_CLOSED_REGION = auto()
    ON_FOREIGN_LAND = auto()
    AIRCRAFT_WITHOUT_DECK = auto()
    AIRCRAFT_STRANDED = auto()


class Sight(IntEnum):
    """What is counted besides the log's events."""

    BOARD_CHECK = 0
    FULL_LOG = auto()
    CAPITAL_LOST = auto()
    LIBERATION = auto()
    AID_SPENT = auto()
    FLEET_DEFECTED = auto()
    ONE_ROUND_BATTLE = auto()
    SEA_BATTLE = auto()
    GUEST_ABOARD = auto()
    ALLIED_CARGO = auto()
    AIRCRAFT_LOST_FOR_WANT_OF_A_DECK = auto()
    OBJECTIVE_PAID = auto()


Number = Annotated[int, int64]
ByPower = Annotated[Any, int64, (OWNERS,)]
ByRegion = Annotated[Any, int8, (MAX_REGIONS,)]
Army = Annotated[Any, int16, (OWNERS, KINDS)]


class Books(Protocol):
    breach: Number  # the first one found
    culprit: Number  # the power, kind and region concerned, where known
    kind: Number
    region: Number
    forgiven: Number  # a bit for each breach that is none under these rules
    sampled: Number  # whether the slow checks should look at this position

    round_number: Number
    mover: Number  # whose turn it is
    phase: Number  # of the last question; NONE once another turn has begun
    power: Number  # whose phase that was
    decisions: Number  # in this turn
    stirred: Number  # units may have moved since the board was last checked

    cash: ByPower
    aid: ByPower
    wars: ByPower
    technologies: ByPower
    turns_at_war: ByPower
    france_fallen: Number
    japanese_island: Number

    # This turn.
    collected: Number
    last_die: Number  # rolled just before the income, or 0
    lent: Number
    straits_open: Number
    upset: Number  # something has happened that may spoil a plan to land on a carrier
    excused: ByPower  # aircraft that may be lost without a landing spot

    units: Army
    unplaced: Army
    counted: Army  # working space
    owner: ByRegion
    original_owner: ByRegion
    factory: ByRegion
    dormant: ByRegion
    damage: ByRegion
    produced: ByRegion
    conquered: ByRegion  # this turn, or claimed
    unready: ByRegion  # changed hands or got its factory this turn
    decks: Annotated[Any, int16, (MAX_REGIONS,)]  # working space


class Tally(Protocol):
    """Counts over all games."""

    events: Annotated[Any, int64, (len(Event), KINDS + 1)]  # by the entry's kind plus 1
    events_seen: Number
    questions: Annotated[Any, int64, (2 * len(Stage),)]  # WHICH counts by the stage after it
    sights: Annotated[Any, int64, (len(Sight),)]
    endings: Annotated[Any, int64, (4,)]
    longest_turn: Annotated[int, int32]
    most_units: Annotated[int, int32]


BOOKS = record_dtype(Books)
TALLY = record_dtype(Tally)
ANY_NUMBER = 10_000


@rule
def flag(b, breach, power, kind, region):
    if b.breach == Breach.NONE and not has(b.forgiven, breach):
        b.breach, b.culprit, b.kind, b.region = breach, power, kind, region


@rule
def allied(one, other):
    """B-TURN-1: whether two owners are of one side. The neutrals are a side of their own."""
    both = 1 << one | 1 << other
    return one == other or both & AXIS == both or both & ALLIES == both


@rule
def counted_as(t, kind):
    """B-UNIT-15: damage that heals by itself is not in the books."""
    return kind + 0 if t.two_hit_units else t.whole[kind] + 0


@rule
def clear_turn(b):
    b.collected = b.last_die = b.lent = b.upset = b.decisions = 0
    b.phase = NONE
    for power in range(OWNERS):
        b.excused[power] = ANY_NUMBER
    for region in range(MAX_REGIONS):
        b.produced[region] = b.conquered[region] = b.unready[region] = 0


@rule
def open_books(t, s, b):
    """Take a position on trust."""
    b.round_number, b.stirred = s.round_number, 1
    b.france_fallen, b.japanese_island = s.france_fallen, s.japanese_island
    for power in range(OWNERS):
        b.wars[power], b.technologies[power] = s.wars[power], s.technologies[power]
        for kind in range(KINDS):
            b.units[power, kind] = 0
            b.unplaced[power, kind] = s.unplaced[power, kind] if power < POWERS else 0
    for power in range(POWERS):
        b.cash[power], b.aid[power] = s.cash[power], s.aid[power]
        b.turns_at_war[power] = s.turns_at_war[power]
    if s.road_unit != NONE:
        b.unplaced[Power.CHINA, s.road_unit] += 1
    for number in range(s.unit_top):
        unit = s.units[number]
        if unit.region != NOWHERE:
            b.units[unit.owner, counted_as(t, unit.kind)] += 1
    for region in range(t.region_count):
        b.owner[region] = NONE if has(t.sea, region) else s.owner[region]
        b.original_owner[region], b.damage[region] = s.original_owner[region], s.damage[region]
        b.factory[region], b.dormant[region] = has(s.factories, region), has(s.dormant, region)
