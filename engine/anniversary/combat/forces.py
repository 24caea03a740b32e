"""Who is in the battle, and what each side could hit."""

from warboard.engine.anniversary.relations import hunters_among, side_of
from warboard.engine.anniversary.state import State, Tables, Unit
from warboard.engine.anniversary.terms import (
    AIRCRAFT,
    ALLIES,
    ATTACKER,
    AXIS,
    DEFENDER,
    KINDS,
    NONE,
    SUBMARINES,
    Kind,
    Power,
    Status,
)
from warboard.engine.compile.program import rule
from warboard.engine.compile.records import units_in
from warboard.engine.compile.sets import each, empty, has, only


@rule
def side_in_battle(s: State, unit: Unit) -> int:
    return ATTACKER if unit.owner == s.power else DEFENDER


@rule
def clear(t: Tables, s: State, region: int) -> None:
    """Make ready for a battle, a raid or a barrage in `region`."""
    battle = s.battle
    battle.region, battle.number, battle.defender, battle.group = region, 1, NONE, NONE
    battle.flak = battle.fortified = battle.dropped = battle.bombarders = battle.sudden = 0
    battle.retreats = empty()
    for side in range(2):
        battle.alive[side] = battle.armed[side] = battle.hunters[side] = battle.striking[side] = 0
        battle.automatic[side] = not t.choose_casualties
        for kind in range(KINDS):
            battle.force[side, kind] = battle.firing[side, kind] = 0
    if s.owner[region] == Power.NEUTRAL or has(s.dormant, region):  # V-NEU-4
        battle.automatic[DEFENDER] = 1
    s.changed |= only(region)


@rule
def enlist(s: State, unit: Unit) -> None:
    battle, side = s.battle, side_in_battle(s, unit)
    unit.status |= Status.FIGHTING
    battle.force[side, unit.kind] += 1
    battle.firing[side, unit.kind] += 1
    battle.alive[side] |= 1 << unit.kind
    battle.armed[side] |= 1 << unit.kind


@rule
def silence(s: State, side: int, kind: int) -> None:
    """One unit of a kind will not fire this round."""
    s.battle.firing[side, kind] -= 1
    if not s.battle.firing[side, kind]:
        s.battle.armed[side] &= ~(1 << kind)


@rule
def strike_off(s: State, side: int, unit: Unit) -> None:
    """Take a unit out of the force. It still fires this round unless it is silenced."""
    battle = s.battle
    battle.force[side, unit.kind] -= 1
    if not battle.force[side, unit.kind]:
        battle.alive[side] &= ~(1 << unit.kind)
    if unit.kind == Kind.PARATROOPER and unit.status & Status.DROPPED:
        battle.dropped -= 1


@rule
def dismiss(t: Tables, unit: Unit) -> None:
    """A unit's part in the battle is over."""
    unit.status &= ~Status.FIGHTING
    if not t.two_hit_units:  # B-UNIT-15
        unit.kind = t.whole[unit.kind]


@rule
def withdraw(t: Tables, s: State, unit: Unit) -> None:
    """Take a unit out of a battle that goes on."""
    side = side_in_battle(s, unit)
    strike_off(s, side, unit)
    silence(s, side, unit.kind)
    dismiss(t, unit)


@rule
def remove_casualties(s: State) -> None:
    """B-CBT-4 step 4: marked units fire no more."""
    battle = s.battle
    for side in range(2):
        battle.armed[side] = battle.alive[side]
        for kind in range(KINDS):
            battle.firing[side, kind] = battle.force[side, kind]


@rule
def count_hunters(s: State) -> None:
    """B-SUB-4, V-UNIT-7."""
    battle = s.battle
    for side in range(2):
        battle.hunters[side] = battle.force[side, Kind.DESTROYER]
        if battle.force[side, Kind.ESCORT_CARRIER] and battle.force[side, Kind.TACTICAL_BOMBER]:
            powers = 1 << s.power if side == ATTACKER else (AXIS | ALLIES) & ~side_of(s.power)
            battle.hunters[side] += hunters_among(s, battle.region, powers, True)


@rule
def within_reach(t: Tables, s: State, side: int) -> int:
    """B-CBT-7: the enemy's kinds that `side` could hit."""
    battle, reached = s.battle, 0
    for kind in each(battle.armed[side]):
        if not (t.attack[kind] if side == ATTACKER else t.defence[kind]):
            continue
        if kind == Kind.SUBMARINE:
            reached |= ~AIRCRAFT
        elif has(AIRCRAFT, kind) and not battle.hunters[side]:
            reached |= ~SUBMARINES
        else:
            return battle.armed[1 - side]
    return reached & battle.armed[1 - side]


@rule
def spokesman(s: State, region: int, status: int) -> int:
    """B-CBT-9: who answers for the defenders that have `status`, or for all with a `status` of 0.

    That is the territory's owner if it has such a unit, and otherwise the power with the most.
    """
    best, most = NONE, 0
    for power in each((AXIS | ALLIES) & ~side_of(s.power)):
        if has(s.present[power], region):
            count = 0
            for unit in units_in(s, region):
                count += unit.owner == power and unit.status & status == status
            if count and s.owner[region] == power:
                return power
            if count > most:
                best, most = power, count
    return best
