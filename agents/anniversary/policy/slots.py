"""The name and place of each feature. To move or change one spoils all trained weights.

`Row` and `Summary` say where each block begins, and the other names count from their block's start.
"""

from enum import IntEnum

from warboard.agents.anniversary.policy.atlas import ARMS
from warboard.agents.anniversary.policy.prospects import MOVERS, PER_MOVER
from warboard.agents.anniversary.policy.situation import Way
from warboard.engine.anniversary.layout import PIECES, Fact, Ledger
from warboard.engine.anniversary.terms import POWERS

WAYS = int(Way.BEACH)  # the ways before that one are features
EARLY_ROUNDS = 5

Place = IntEnum(
    "Place",
    "OWN ALLIED HOSTILE CLAIM SEA IPC CITY FACTORY DAMAGE CAPACITY FORTIFIED TAKEN BATTLE RAIDED "
    "ASSAULT_ZONE NEUTRAL GOAL PORT SHIPPING NUMBER",
    start=0,
)
Special = IntEnum(
    "Special", "ABOARD COMMITTED FREE_HOLDS FLIGHT_LEFT SAILING_LEFT HELD_BACK FREE_DECKS", start=0
)
Forces = IntEnum(
    "Forces",
    "HELD_HITS HELD_PIPS HELD_BAGGAGE FOE_HITS FOE_PIPS FOE_BAGGAGE THREAT_HITS THREAT_PIPS "
    "SENT_HITS SENT_PIPS READY_HITS READY_PIPS READY_AIR_PIPS LIFTED_HITS",
    start=0,
)
Chances = IntEnum(
    "Chances", "NOW BEST STAKE BEST_STAKE UNTAPPED LANDED LANDING NEXT_LANDING", start=0
)
Progress = IntEnum("Progress", "FLIGHT ONE_MARCH TWO_MARCHES", start=0)
Move = IntEnum(
    "Move",
    "UNITS PIPS CHANCE GAIN LAST_UNITS_GAIN SHORTFALL ORIGINS_PERIL ORIGINS_LOSS HITS_LEFT EMPTIED",
    start=0,
)
Unit = IntEnum(
    "Unit", "COST MOVE CAP ATTACK DEFENCE FOOT AIRCRAFT SHIP TRANSPORT OWNED UNPLACED", start=0
)
Number = IntEnum(
    "Number", "AMOUNT SHARE REST IS_AMOUNT LIKE_UNITS SPENT OWN ABOARD BARRED", start=0
)


class Row(IntEnum):
    """Of one action."""

    # Of a region.
    STATE = 0
    OWN = STATE + len(Place)  # the viewer's units, by arm
    UNMOVED = OWN + ARMS
    SPECIAL = UNMOVED + ARMS
    FORCES = SPECIAL + len(Special)
    ODDS = FORCES + len(Forces)
    DISTANCES = ODDS + len(Chances)  # by way
    PROSPECTS = DISTANCES + WAYS  # what its units could do, by mover and measure
    # Against the order's origin.
    PROGRESS = PROSPECTS + MOVERS * PER_MOVER  # by way
    STEPS = PROGRESS + WAYS
    # What two forces that the action could send would change.
    FIRST_MOVE = STEPS + len(Progress)
    SECOND_MOVE = FIRST_MOVE + len(Move)
    # Of a kind of unit, or a number.
    KIND = SECOND_MOVE + len(Move)
    NUMBER = KIND + len(Unit)
    END = NUMBER + len(Number)


Signal = IntEnum(  # what a region tells its neighbours
    "Signal",
    "HOSTILE FRIENDLY SEA CITY FACTORY WORTH BATTLE PORT HELD_HITS HELD_BAGGAGE FOE_HITS CHANCE "
    "BEST_STAKE FREE_HOLDS PULL ORIGIN",
    start=0,
)
Battle = IntEnum(
    "Battle",
    "CHANCE GAIN ON_LAND ATTACK_HITS ATTACK_AIR_HITS DEFENCE_HITS DEFENCE_AIR_HITS ROUND",
    start=0,
)
Needs = IntEnum(
    "Needs",
    "ROOM CAPACITY SPARE_MONEY MONEY DAMAGE WAITING HOLDS STRANDED CAPITALS_PERIL THREAT_AT_SEA "
    "NAVY ARMY LENT DEAL_STRUCK",
    start=0,
)
Standing = IntEnum(
    "Standing",
    "CITIES FOE_CITIES CITY_LEAD INCOME_LEAD MATERIAL_LEAD MATERIAL FOE_MATERIAL GOAL_HELD AXIS",
    start=0,
)
Orders = IntEnum(
    "Orders",
    "PROFIT LAND CITIES GOAL UNTAPPED LOSSES LAND_AT_RISK CITIES_AT_RISK GOAL_AT_RISK ADVANCE "
    "ARMY AFLOAT",
    start=0,
)


class Summary(IntEnum):
    """Of no one region."""

    QUESTION = 0  # the observation's facts, up to the battle
    ROUND = Fact.BATTLE_ROUND  # a flag for each early round. The last stands for all later ones too
    ROUND_NUMBER = ROUND + EARLY_ROUNDS
    LAST_ROUND = ROUND_NUMBER + 1
    LEDGER = LAST_ROUND + 1
    OWNED = LEDGER + Ledger.END  # by kind
    INCOMES = OWNED + PIECES  # by power
    BATTLE = INCOMES + POWERS
    NEEDS = BATTLE + len(Battle)
    STANDING = NEEDS + len(Needs)
    ORDERS = STANDING + len(Standing)
    END = ORDERS + len(Orders)
