"""A land or sea battle, step by step (B-CBT-3, B-CBT-4).

    begin -> BOMBARD -> AA_FIRE -> ROUND -> SUBMERGE -> ATTACK -> DEFEND -> END_ROUND
                                     ^                                         |
                                     +--------------- RETREAT <----------------+

SUBMERGE ends with the surprise strikes. A step that scores hits passes through the stage CASUALTY.
The last stage is BATTLE_OVER.
"""

from warboard.engine.anniversary.combat import casualties, fire, forces, retreat
from warboard.engine.anniversary.machinery import log, pool
from warboard.engine.anniversary.machinery.questions import (
    amount,
    candidate,
    nominate,
    offer,
    offer_amounts,
    offer_kinds,
    pick,
)
from warboard.engine.anniversary.relations import is_enemy, side_of
from warboard.engine.anniversary.state import MAX_EVENTS, State, Tables, Unit
from warboard.engine.anniversary.terms import (
    AIRCRAFT,
    ATTACKER,
    BOMBARDERS,
    DEFENDER,
    FOOT,
    LAND_UNITS,
    NONE,
    NOWHERE,
    SURFACE_WARSHIPS,
    TAKEN_LAST,
    Event,
    Kind,
    Stage,
    Status,
    Verb,
)
from warboard.engine.compile.program import rule
from warboard.engine.compile.records import units_in
from warboard.engine.compile.sets import each, empty, first, has, only, size


@rule
def _go_ashore(t: Tables, s: State, territory: int) -> None:
    """B-AMPH-2. Seaborne units keep their place aboard until the battle is over (V-CBT-2)."""
    for zone in each(t.borders[territory] & s.assault_zones):
        for unit in units_in(s, zone):
            if unit.target == territory and unit.aboard != NONE:
                unit.target = NOWHERE
                if not has(s.blocked, zone):
                    unit.came_from = zone
                    pool.relocate(s, unit, territory)
                    s.battle.bombarders += 1  # B-AMPH-3


@rule
def _attacks(t: Tables, s: State, unit: Unit) -> bool:
    """B-CBT-1, B-CBT-2. Cargo, raiders and ships that retreated here take no part."""
    if unit.owner != s.power or unit.status & (Status.RAIDING | Status.FOUGHT):
        return False
    if unit.aboard == NONE:
        return True
    return s.units[unit.aboard].kind == Kind.TRANSPORT and not has(t.sea, unit.region)


@rule
def defends(t: Tables, s: State, unit: Unit) -> bool:
    """B-CBT-2, B-CBT-10, B-ESC-4, V-POL-12."""
    if has(t.sea, unit.region):
        return not has(LAND_UNITS, unit.kind) and is_enemy(s, unit)
    absent = unit.status & Status.INTERCEPTING != 0 or not has(t.combatants, unit.kind)
    return not absent and not has(side_of(s.power), unit.owner)


@rule
def _awaits_drop(s: State, unit: Unit) -> bool:
    return unit.aboard != NONE and has(AIRCRAFT, s.units[unit.aboard].kind)


@rule
def _log_force(s: State, event: int, power: int, kinds: int) -> None:
    for kind in each(kinds if s.event_count < MAX_EVENTS else 0):
        count = 0
        for unit in units_in(s, s.battle.region):
            if unit.owner == power and unit.kind == kind:
                count += unit.status & Status.FIGHTING != 0 or _awaits_drop(s, unit)
        if count:
            log.record(s, event, power, kind, s.battle.region, NOWHERE, count)


@rule
def _log_forces(s: State, defenders: int) -> None:
    """Paratroopers attack, and their transport planes do not. The defenders' spokesman is first."""
    battle = s.battle
    attacking = (battle.alive[ATTACKER] | FOOT) & ~(1 << Kind.TRANSPORT_PLANE)
    _log_force(s, Event.ATTACKERS, s.power, attacking)
    _log_force(s, Event.DEFENDERS, battle.defender, battle.alive[DEFENDER])
    for ally in each(defenders & ~(1 << battle.defender)):
        _log_force(s, Event.DEFENDERS, ally, battle.alive[DEFENDER])


@rule
def begin(t: Tables, s: State, region: int) -> None:
    battle, at_sea = s.battle, has(t.sea, region)
    forces.clear(t, s, region)
    if has(s.assaults, region):
        _go_ashore(t, s, region)
    entries, defenders = empty(), 0
    for unit in units_in(s, region):
        if _attacks(t, s, unit):
            forces.enlist(s, unit)
            if not has(AIRCRAFT, unit.kind):
                unit.status |= Status.DONE  # B-NCM-1, B-TRN-7
                unit.status &= ~Status.BARRED  # so that nobody is asked which of two to lose
                entries |= only(unit.came_from)
        elif defends(t, s, unit):
            forces.enlist(s, unit)
            battle.defender = unit.owner
            defenders |= 1 << unit.owner
    if at_sea:  # B-RET-2
        battle.retreats = entries & s.open_sea & ~s.hostile_sea
        forces.count_hunters(s)
    else:
        battle.retreats = entries & (s.friendly | s.taken)
        battle.defender = s.owner[region]
        battle.fortified = has(s.fortifications, region) and bool(
            entries & t.fortified_borders[region]
        )
        battle.flak = fire.flak_in(s, region)
    if size(defenders) > has(defenders, battle.defender):  # B-CBT-9: another power defends
        battle.defender = forces.spokesman(s, region, Status.FIGHTING)
    if battle.alive[ATTACKER] and (battle.alive[DEFENDER] or battle.flak):
        _log_forces(s, defenders)
        if battle.fortified:
            log.note(s, Event.FORTIFIED, battle.defender, region)
    s.stage = Stage.BOMBARD


@rule
def _ask_bombard(t: Tables, s: State) -> None:
    """B-AMPH-3."""
    battle = s.battle
    s.candidate_count = 0
    if battle.bombarders and battle.alive[DEFENDER]:
        zones = empty()
        for unit in units_in(s, battle.region):
            if unit.status & Status.FIGHTING and unit.aboard != NONE:
                zones |= only(unit.came_from)
        for zone in each(zones & ~(s.fought_at_sea | s.attacks)):
            for ship in units_in(s, zone):
                idle = ship.owner == s.power and not ship.status & Status.FOUGHT
                if idle and has(BOMBARDERS, ship.kind):
                    nominate(s, ship)
    if not s.candidate_count:
        _bombard(t, s)
        return
    offer_kinds(s)
    if size(s.choices) > 1 and s.candidate_count <= battle.bombarders:
        offer(s, Verb.ALL)
    offer(s, Verb.DONE)


@rule
def commit_to_bombard(s: State, count: int) -> None:
    for index in range(count):
        ship = candidate(s, index)
        ship.status |= Status.FOUGHT | Status.DONE
        ship.target = s.battle.region
        s.changed |= only(ship.region)
    s.battle.bombarders -= count
    s.stage = Stage.BOMBARD


@rule
def _bombard(t: Tables, s: State) -> None:
    """B-AMPH-4: the units that it hits still fire back in the first round."""
    region = s.battle.region
    for zone in each(t.borders[region] & s.assault_zones):
        for ship in units_in(s, zone):
            if ship.status & Status.FOUGHT and ship.target == region:
                log.record(s, Event.BOMBARDED, s.power, ship.kind, region, zone, 1)
                hits = log.roll_hits(s, s.power, 1, t.attack[ship.kind])
                fire.inflict(s, DEFENDER, ship.kind, hits)
    s.battle.bombarders = 0
    casualties.take(s, False, Stage.AA_FIRE)


@rule
def _drop(t: Tables, s: State) -> None:
    """B-TECH-7, V-UNIT-3: after the AA fire. A transport plane takes no other part."""
    if not s.battle.alive[ATTACKER] & (1 << Kind.BOMBER | 1 << Kind.TRANSPORT_PLANE):
        return
    for unit in units_in(s, s.battle.region):
        if unit.owner == s.power and _awaits_drop(s, unit):
            plane = s.units[unit.aboard]
            pool.disembark(s, unit)
            unit.status |= Status.DROPPED
            forces.enlist(s, unit)
            log.note_unit(s, Event.DROPPED, unit, NOWHERE)
            s.battle.dropped += unit.kind == Kind.PARATROOPER
            if plane.kind == Kind.TRANSPORT_PLANE:
                forces.withdraw(t, s, plane)


@rule
def _is_decided(t: Tables, s: State) -> bool:
    """B-CBT-11, after any transports that cannot escape have died."""
    battle = s.battle
    attacker_reaches = forces.within_reach(t, s, ATTACKER)
    defender_reaches = forces.within_reach(t, s, DEFENDER)
    if attacker_reaches and not attacker_reaches & ~TAKEN_LAST and not defender_reaches:
        casualties.sink_all(t, s, DEFENDER, attacker_reaches)  # B-CBT-12
        return True
    alone = battle.armed[ATTACKER] == 1 << Kind.TRANSPORT
    if alone and defender_reaches and not battle.retreats:
        casualties.sink_all(t, s, ATTACKER, defender_reaches)  # B-CBT-13
        return True
    return not attacker_reaches and not defender_reaches


@rule
def _begin_round(t: Tables, s: State) -> None:
    battle = s.battle
    if _is_decided(t, s):
        _stop_firing(t, s)
        return
    battle.undecided = 0
    for side in range(2):  # B-SUB-1, B-SUB-4
        unseen = battle.force[side, Kind.SUBMARINE] > 0 and not battle.hunters[1 - side]
        battle.striking[side] = unseen
        if unseen:
            battle.undecided |= 1 << s.power if side == ATTACKER else s.wars[s.power]
    pack, hunters = battle.force[ATTACKER, Kind.SUBMARINE], battle.hunters[DEFENDER]
    if t.wolf_pack and hunters and pack >= t.wolf_pack * hunters:  # V-UNIT-6
        battle.striking[ATTACKER] = 1
        log.note(s, Event.WOLF_PACK, s.power, battle.region)
    if battle.number == 1 and battle.dropped and not battle.flak:  # V-UNIT-3
        battle.striking[ATTACKER] = 1
    striking = battle.striking[ATTACKER] or battle.striking[DEFENDER]
    s.stage = Stage.SUBMERGE if striking else Stage.ATTACK


@rule
def _ask_submerge(t: Tables, s: State) -> None:
    """B-SUB-1: the attacker chooses first, then each defender for its own submarines."""
    battle = s.battle
    while battle.undecided:
        power = s.power if has(battle.undecided, s.power) else first(battle.undecided)
        s.candidate_count = 0
        for unit in units_in(s, battle.region):
            if (
                unit.owner == power
                and unit.kind == Kind.SUBMARINE
                and unit.status & Status.FIGHTING
            ):
                nominate(s, unit)
        if s.candidate_count:
            s.asked = power
            offer_amounts(s, s.candidate_count)
            offer(s, Verb.DONE)
            return
        battle.undecided &= ~(1 << power)
    if _is_decided(t, s):
        s.stage = Stage.END_ROUND
        return
    for side in range(2):
        if battle.striking[side]:
            fire.surprise_strike(t, s, side)
    casualties.take(s, True, Stage.ATTACK)


@rule
def _submerge(t: Tables, s: State, count: int) -> None:
    """B-SUB-2."""
    s.battle.undecided &= ~(1 << s.asked)
    for index in range(count):
        forces.withdraw(t, s, candidate(s, index))
        log.note_unit(s, Event.SUBMERGED, candidate(s, index), NOWHERE)


@rule
def _fire(t: Tables, s: State, side: int, then: int) -> None:
    if s.battle.alive[1 - side]:
        fire.volley(t, s, side)
    casualties.take(s, False, then)


@rule
def _end_round(t: Tables, s: State) -> None:
    battle = s.battle
    forces.remove_casualties(s)
    forces.count_hunters(s)
    transports = 1 << Kind.TRANSPORT
    stalled = battle.alive[ATTACKER] == transports and battle.alive[DEFENDER] == transports
    if stalled or not _is_decided(t, s):  # B-CBT-11
        s.stage = Stage.RETREAT
    else:
        _stop_firing(t, s)


@rule
def _stop_firing(t: Tables, s: State) -> None:
    if retreat.is_stalemated(t, s):
        s.stage = Stage.RETREAT
    else:
        _end(t, s)


@rule
def _ask_retreat(t: Tables, s: State) -> None:
    retreat.offer_ways(s)
    if not has(t.one_round, s.battle.region) and not retreat.is_stalemated(t, s):
        offer(s, Verb.FIGHT)
    elif not s.places and not s.choices:
        retreat.clear_out(t, s)
        _end(t, s)


@rule
def _answer_retreat(t: Tables, s: State, choice: int) -> None:
    if choice != Verb.FIGHT:
        retreat.go(t, s, choice)
    if not has(t.one_round, s.battle.region):
        s.battle.number = min(s.battle.number + 1, 255)
        s.stage = Stage.ROUND


@rule
def _end(t: Tables, s: State) -> None:
    battle, at_sea = s.battle, has(t.sea, s.battle.region)
    if at_sea:
        s.fought_at_sea |= only(battle.region)
    for unit in units_in(s, battle.region):
        if not unit.status & Status.FIGHTING:
            continue
        forces.dismiss(t, unit)
        if not at_sea:
            pool.disembark(s, unit)
        guards = has(SURFACE_WARSHIPS, unit.kind) or unit.status & Status.SCRAMBLED != 0
        if guards and unit.owner != s.power:
            s.blocked |= only(battle.region)  # B-AMPH-2, G-SCR-4
    s.stage = Stage.BATTLE_OVER


@rule
def ask(t: Tables, s: State) -> None:
    match s.stage:
        case Stage.BOMBARD:
            _ask_bombard(t, s)
        case Stage.BOMBARD_AMOUNT:
            offer_amounts(s, min(s.candidate_count, s.battle.bombarders))
        case Stage.AA_FIRE:
            if fire.flak(s):
                casualties.take(s, True, Stage.AA_FIRE)
            else:
                _drop(t, s)
                s.stage = Stage.ROUND
        case Stage.ROUND:
            _begin_round(t, s)
        case Stage.SUBMERGE:
            _ask_submerge(t, s)
        case Stage.ATTACK:
            forces.count_hunters(s)  # a surprise strike may have sunk some
            _fire(t, s, ATTACKER, Stage.DEFEND)
        case Stage.DEFEND:
            _fire(t, s, DEFENDER, Stage.END_ROUND)
        case Stage.END_ROUND:
            _end_round(t, s)
        case Stage.RETREAT:
            _ask_retreat(t, s)


@rule
def answer(t: Tables, s: State, choice: int) -> None:
    match s.stage:
        case Stage.BOMBARD:
            if choice == Verb.DONE:
                _bombard(t, s)
            elif choice == Verb.ALL:
                commit_to_bombard(s, s.candidate_count)
            else:
                pick(s, choice, Stage.BOMBARD_AMOUNT)
        case Stage.BOMBARD_AMOUNT:
            commit_to_bombard(s, amount(s, choice))
        case Stage.SUBMERGE:
            _submerge(t, s, amount(s, choice))
        case Stage.RETREAT:
            _answer_retreat(t, s, choice)
