"""The game's vocabulary. Lower-cased, these are the names used in configs and positions."""

from enum import IntEnum, auto

NONE = -1  # no unit, kind or power
NOWHERE = 255  # no region


def _mask(*members: int) -> int:
    return sum(1 << member for member in members)


class Revision(IntEnum):
    """Each corrects the one before. Stored games replay under theirs, so none is ever changed."""

    FIRST = 0
    STALEMATE_RETREATS = auto()  # B-CBT-15


class Power(IntEnum):
    """On a board that names its own powers, each takes the number of one of these."""

    GERMANY = 0
    FRANCE = auto()
    SOVIET_UNION = auto()
    CHINA = auto()
    JAPAN = auto()
    UNITED_KINGDOM = auto()
    ITALY = auto()
    UNITED_STATES = auto()
    NEUTRAL = auto()  # owns the neutrals and their garrisons, and never plays


POWERS = 8
OWNERS = 9
# B-TURN-1
AXIS = _mask(Power.GERMANY, Power.JAPAN, Power.ITALY)
ALLIES = 2**POWERS - 1 - AXIS


class Kind(IntEnum):
    INFANTRY = 0
    PARATROOPER = auto()
    MECHANIZED = auto()
    ARTILLERY = auto()
    TANK = auto()
    TANK_DAMAGED = auto()
    TANK_DESTROYER = auto()
    AA_GUN = auto()
    V1_ROCKET = auto()
    TRANSPORT_PLANE = auto()
    FIGHTER = auto()
    TACTICAL_BOMBER = auto()
    BOMBER = auto()
    SUBMARINE = auto()
    TRANSPORT = auto()
    DESTROYER = auto()
    CRUISER = auto()
    BATTLESHIP = auto()
    BATTLESHIP_DAMAGED = auto()
    ESCORT_CARRIER = auto()
    CARRIER = auto()
    CARRIER_DAMAGED = auto()
    FACTORY = auto()  # bought like a unit, but on the board it is a mark on its territory


KINDS = len(Kind)
LAND_UNITS = _mask(*range(Kind.TRANSPORT_PLANE))
AIRCRAFT = _mask(*range(Kind.TRANSPORT_PLANE, Kind.SUBMARINE))
SHIPS = _mask(*range(Kind.SUBMARINE, Kind.FACTORY))
FOOT = _mask(Kind.INFANTRY, Kind.PARATROOPER)  # V-UNIT-11, V-INC-5
TANKS = _mask(Kind.TANK, Kind.TANK_DAMAGED)
BLITZERS = _mask(Kind.TANK, Kind.TANK_DESTROYER)  # V-UNIT-2
CARRIER_AIRCRAFT = _mask(Kind.FIGHTER, Kind.TACTICAL_BOMBER)
CARRIERS = _mask(Kind.ESCORT_CARRIER, Kind.CARRIER, Kind.CARRIER_DAMAGED)
SUBMARINES = _mask(Kind.SUBMARINE)
SURFACE_WARSHIPS = SHIPS - _mask(Kind.SUBMARINE, Kind.TRANSPORT)  # B-UNIT-16
BOMBARDERS = _mask(Kind.CRUISER, Kind.BATTLESHIP, Kind.BATTLESHIP_DAMAGED)
TAKEN_LAST = _mask(Kind.TRANSPORT, Kind.TRANSPORT_PLANE)  # B-CBT-8, V-UNIT-3
DAMAGED = _mask(Kind.TANK_DAMAGED, Kind.BATTLESHIP_DAMAGED, Kind.CARRIER_DAMAGED)


class Tech(IntEnum):
    """Chart 1, then chart 2, each in the order of its die."""

    ADVANCED_ARTILLERY = 0
    ROCKETS = auto()
    PARATROOPERS = auto()
    INCREASED_FACTORY_PRODUCTION = auto()
    WAR_BONDS = auto()
    MECHANIZED_INFANTRY = auto()
    SUPER_SUBMARINES = auto()
    JET_FIGHTERS = auto()
    IMPROVED_SHIPYARDS = auto()
    RADAR = auto()
    LONG_RANGE_AIRCRAFT = auto()
    HEAVY_BOMBERS = auto()


class Status(IntEnum):
    """A unit's flags."""

    DONE = 1  # may not move again this turn
    FIGHTING = 1 << 1  # in the battle now being fought
    ON_TRIAL = 1 << 2  # part of a move whose legality is being tested
    FROZEN = 1 << 3  # V-POL-9: may not move while the US is neutral
    BARRED = 1 << 4  # V-SET-4
    REPAIRING = 1 << 5
    NEW = 1 << 6  # placed or captured this turn
    LOADED = 1 << 7  # went aboard this turn
    EVADING = 1 << 8  # a transport that has left the enemy ships that it started among
    DISPLACED = 1 << 9  # an aircraft that must find a place now
    RAIDING = 1 << 10  # escorts and V1s too
    INTERCEPTING = 1 << 11
    SCRAMBLED = 1 << 12
    DROPPED = 1 << 13
    FOUGHT = 1 << 14  # a ship that has bombarded its `target`, or has retreated


LASTING = Status.FROZEN | Status.BARRED | Status.REPAIRING  # the rest end with the turn


class Phase(IntEnum):
    """B-TURN-3, with the choices that open the combat move as a phase of their own."""

    RESEARCH = 0
    PURCHASE = auto()
    DIPLOMACY = auto()
    COMBAT_MOVE = auto()
    COMBAT = auto()
    NONCOMBAT_MOVE = auto()
    MOBILISE = auto()
    INCOME = auto()


class Stage(IntEnum):
    """Where play stands: a question, or a step that needs none. Grouped by the module in charge."""

    # turn
    BEGIN_TURN = 0
    ENTER_PHASE = auto()
    TERRAIN = auto()
    NEXT_PHASE = auto()
    END_TURN = auto()
    FIRST_TO_FIGHT = auto()
    # questions
    WHICH = auto()
    # research
    TOKENS = auto()
    CHART = auto()
    # purchase
    BUY = auto()
    BUY_AMOUNT = auto()
    MEND_SITE = auto()
    MEND_AMOUNT = auto()
    LEND_TO = auto()
    LEND_AMOUNT = auto()
    RECRUIT = auto()
    # politics
    OFFER_DEAL = auto()
    ANSWER_DEAL = auto()
    DECLARE = auto()
    # movement.orders
    FROM = auto()
    TO = auto()
    WHAT = auto()
    MISSION = auto()
    MOVE_AMOUNT = auto()
    ROUTE = auto()
    CARRY_OUT = auto()
    FOLLOWERS = auto()
    FOLLOWER_AMOUNT = auto()
    PASSENGER = auto()
    PASSENGER_CHOSEN = auto()
    TRANSPORT = auto()
    TRANSPORT_CHOSEN = auto()
    VOYAGE = auto()
    # combat.commitments
    COMMIT = auto()
    ENGAGE = auto()
    SCRAMBLE = auto()
    SCRAMBLER = auto()
    SCRAMBLER_CHOSEN = auto()
    INTERCEPT = auto()
    INTERCEPT_AMOUNT = auto()
    # combat.sequence
    NEXT_BATTLE = auto()
    ASSAULT = auto()
    BEGIN_BATTLE = auto()
    BATTLE_OVER = auto()
    # combat.raids
    BARRAGE = auto()
    RAID = auto()
    RAID_FLAK = auto()
    DOGFIGHT = auto()
    BOMB = auto()
    # combat.battle
    BOMBARD = auto()
    BOMBARD_AMOUNT = auto()
    AA_FIRE = auto()
    ROUND = auto()
    SUBMERGE = auto()
    ATTACK = auto()
    DEFEND = auto()
    END_ROUND = auto()
    RETREAT = auto()
    # combat.casualties
    CASUALTY = auto()
    CASUALTY_AMOUNT = auto()
    # decks
    OVERFLOW = auto()
    DISPLACED = auto()
    DIVERT = auto()
    CARRIER_CHOSEN = auto()
    # mobilise
    PLACE = auto()
    PLACE_WHERE = auto()
    PLACE_SITE = auto()
    PLACE_AMOUNT = auto()
    REPAIR_WHERE = auto()
    REPAIR_WHAT = auto()
    REPAIR_SITE = auto()
    REPAIR_AMOUNT = auto()


# An answer is a region, or from FIRST_KIND on a kind, a number, a power or a verb. As actions, the
# choices follow straight after the board's last region.
NUMBERS = 15
FIRST_KIND = 256
FIRST_NUMBER = FIRST_KIND + KINDS  # means 1
FIRST_POWER = FIRST_NUMBER + NUMBERS


class Verb(IntEnum):
    ALL = FIRST_POWER + POWERS
    MORE = auto()  # the next 15 numbers
    DONE = auto()  # also "none"
    YES = auto()
    NO = auto()
    FIGHT = auto()
    RETREAT = auto()
    # The missions of a move.
    MOVE = auto()
    RAID = auto()
    CARRY = auto()
    BARRAGE = auto()
    REPAIR = auto()
    LEND_LEASE = auto()


CHOICES = max(Verb) + 1 - FIRST_KIND

# The sides of a battle.
ATTACKER = 0
DEFENDER = 1


class Event(IntEnum):
    """What the log of a step records."""

    TURN = 0
    DICE = auto()  # kind: the value to roll, or 0; amount: up to five faces in octal
    TOKENS = auto()
    TECHNOLOGY = auto()  # kind: the technology
    BOUGHT = auto()
    RECRUITED = auto()
    MENDED = auto()  # bombing damage repaired
    LENT = auto()  # kind: the recipient
    CASH = auto()  # any change but income
    AID = auto()  # a change to a Lend-Lease box
    INCOME = auto()
    DEAL_OFFERED = auto()
    DEAL_ACCEPTED = auto()
    DEAL_REFUSED = auto()
    WAR = auto()  # kind: the other power
    MOVED = auto()
    TOWED = auto()  # or taken along by a tank
    FERRIED = auto()
    RAIDING = auto()  # sent on a raid
    AIMED = auto()  # a barrage, a rocket or a V1
    LOADED = auto()
    OFFLOADED = auto()
    ASSAULT = auto()  # cargo committed to one
    BLITZED = auto()
    CLAIMED = auto()
    SCRAMBLED = auto()
    INTERCEPTED = auto()
    BARRAGE = auto()
    ROCKET = auto()
    V1 = auto()
    RAID = auto()
    BOMBED = auto()  # amount: the damage done
    ATTACKERS = auto()  # of the battle just begun
    DEFENDERS = auto()
    FORTIFIED = auto()
    BOMBARDED = auto()
    DROPPED = auto()
    SUBMERGED = auto()
    WOLF_PACK = auto()
    DAMAGED = auto()  # kind: what the unit was
    LOST = auto()
    EXPENDED = auto()  # a V1, by its launch
    RETREATED = auto()
    DIVERTED = auto()
    CAPTURED = auto()  # power: the new owner
    RESTORED = auto()  # a territory passed between allies; power: the new owner
    RAISED = auto()  # Vichy infantry
    SEIZED = auto()  # units that changed hands; power: the new owner; origin: the old
    FRANCE_FELL = auto()
    MINORS_JOINED = auto()
    PLACED = auto()
    FORFEITED = auto()  # bought or recruited, and never to be placed
    REPAIRING = auto()
    REPAIRED = auto()  # kind: what the unit was
