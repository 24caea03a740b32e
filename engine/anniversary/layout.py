"""Where each fact stands in the observation: a row for each region, and then the global facts.

Each member's value is its offset, and `END` is the width of its block. Counts stop at 255.
"""

from enum import IntEnum

from warboard.engine.anniversary.terms import KINDS, NUMBERS, OWNERS, POWERS, Phase, Stage, Tech

PIECES = KINDS - 1  # a factory is a mark on its territory


class Column(IntEnum):
    """A region's row. The mover is the power whose phase it is, who may not be the viewer."""

    # Units by kind, cargo included.
    OWN = 0
    ALLIED = OWN + PIECES
    OTHER = ALLIED + PIECES
    UNMOVED = OTHER + PIECES  # the mover's that have yet to move or fight
    WORTH = UNMOVED + PIECES  # in IPCs, by power and then the neutrals
    OWNER = WORTH + OWNERS  # a power's number plus 1; 0 at sea
    OWN_LAND = OWNER + 1
    ALLIED_LAND = OWNER + 2
    ENEMY_LAND = OWNER + 3  # its owner is at war with the viewer
    ORIGINAL_OWNER = OWNER + 4  # as OWNER; 0 for none
    SEA = OWNER + 5
    CLOSED = OWNER + 6
    IPC = OWNER + 7
    CITY = OWNER + 8  # 2 for a capital
    FACTORY = OWNER + 9
    DAMAGE = OWNER + 10
    PRODUCED = OWNER + 11
    FORTIFICATION = OWNER + 12
    UNALIGNED = OWNER + 13  # 1 a strict neutral, 2 a pro-Allied one, 3 a minor yet to join
    TAKEN = OWNER + 14  # this turn: 1 captured, 2 claimed, 3 handed back by an ally
    BATTLE = OWNER + 15  # 1 is still to come, 2 is an assault, 3 is being fought
    STRIKES = OWNER + 16  # bits: 1 raid or V1, 2 rocket, 4 barrage, 8 a rocket has left from here
    SEA_STATE = OWNER + 17  # bits: 1 an assault leaves from here, 2 fought over, 4 not cleared
    FOCUS = OWNER + 18  # bits: 1 the order's origin, 2 its destination, 4 its way, 8 a retreat
    # Counts of units in a special state.
    ABOARD = OWNER + 19  # cargo, guests and seaborne attackers
    COMMITTED = OWNER + 20  # cargo bound for an assault, and guns and ships with a target
    REPAIRING = OWNER + 21
    HELD_BACK = OWNER + 22  # may not move, or may not attack Poland
    AIR_MISSION = OWNER + 23  # raiding, intercepting, scrambled or dropped
    DISPLACED = OWNER + 24
    NEW = OWNER + 25
    FREE_HOLDS = OWNER + 26  # empty places on the transports that the mover can still use
    FLIGHT_LEFT = OWNER + 27  # the sum over the mover's aircraft in flight
    LEAST_FLIGHT_LEFT = OWNER + 28  # the least of those, plus 1
    SAILING_LEFT = OWNER + 29  # the sum over the mover's transports under way
    END = OWNER + 31  # a multiple of 64, for speed


class Ledger(IntEnum):
    """One power's block. A sum of money is two bytes: up to 255, then the rest in 128s."""

    CASH = 0
    AID = 2
    INCOME = 4  # of its territories
    CITIES = 5
    TOKENS = 6
    TURNS_AT_WAR = 7
    IN_GAME = 8
    WARS = 9
    TECHNOLOGIES = WARS + POWERS
    UNPLACED = TECHNOLOGIES + len(Tech)
    END = UNPLACED + KINDS


class Option(IntEnum):
    """The unit that a number stands for when the question is which. Kinds and powers are plus 1."""

    KIND = 0
    OWNER = 1
    REGION = 2
    COUNT = 3
    SPENT = 4  # its own movement, or that of what holds it
    STATUS = 5  # two bytes
    HOLDER_OWNER = 7
    FIRST_KIND = 8  # what is aboard it, or aboard its holder
    FIRST_OWNER = 9
    SECOND_KIND = 10
    SECOND_OWNER = 11
    END = 12


class Fact(IntEnum):
    """The global facts."""

    STAGE = 0  # one-hot, and for WHICH also the stage that follows
    PHASE = STAGE + len(Stage)
    VIEWER = PHASE + len(Phase)
    MOVER = VIEWER + POWERS
    ASKED = MOVER + POWERS
    ORDER_KIND = ASKED + POWERS
    MISSION = ORDER_KIND + KINDS  # one-hot: move, raid, carry, barrage
    ROUND = MISSION + 4
    ROUNDS_LEFT = ROUND + 1
    MOST = ROUND + 2  # what ALL means
    PAGE = ROUND + 3  # how often MORE has been answered
    CANDIDATES = ROUND + 4  # how many units the order has chosen so far
    ORDER_POWER = ROUND + 5
    LEFT = ROUND + 6  # passengers to choose, or aircraft that may scramble, intercept or leave
    FOLLOWERS = ROUND + 7  # infantry, mechanized infantry, guns
    VOYAGE = ROUND + 10  # an Option block: the transport that must finish its move
    BATTLE_ROUND = VOYAGE + Option.END
    FORTIFIED = BATTLE_ROUND + 1
    FLAK = BATTLE_ROUND + 2
    BOMBARDERS = BATTLE_ROUND + 3
    STRIKING = BATTLE_ROUND + 4  # by side, as are the rest
    HITS = STRIKING + 2  # to take: in all, on submarines, on aircraft, fatal
    FORCE = HITS + 8
    FIRING = FORCE + 2 * PIECES
    OPTIONS = FIRING + 2 * PIECES
    # From here on, facts that a mere move does not change.
    LENT = OPTIONS + NUMBERS * Option.END
    JAPANESE_ISLAND = LENT + 1  # the deal: 1 for the first island in board order, 2 the second
    ROAD_OPEN = LENT + 2
    ROAD_UNIT = LENT + 3  # its kind plus 1
    OPEN_CANALS = LENT + 4  # two bytes of bits
    STRAITS_OPEN = LENT + 6
    SECOND_TO_FIGHT = LENT + 7
    LEDGERS = LENT + 8
    END = LEDGERS + POWERS * Ledger.END
