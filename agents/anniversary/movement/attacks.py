"""The combat move: complete the attacks begun, then begin the most profitable one left."""

from warboard.agents.anniversary import forces
from warboard.agents.anniversary.assessment import groups, threats
from warboard.agents.anniversary.forces import FORCE, Force
from warboard.agents.anniversary.memory import Group, Memory
from warboard.agents.anniversary.movement import ferries, fleets, orders
from warboard.agents.anniversary.weights import Weights
from warboard.engine.anniversary.movement import air, reach
from warboard.engine.anniversary.state import State, Tables
from warboard.engine.anniversary.terms import (
    AIRCRAFT,
    CARRIERS,
    FOOT,
    KINDS,
    LAND_UNITS,
    NONE,
    NOWHERE,
    SHIPS,
    Kind,
    Status,
    Verb,
)
from warboard.engine.compile.casts import real, wide
from warboard.engine.compile.program import rule
from warboard.engine.compile.records import clear_record, copy_record, temporary, units_in
from warboard.engine.compile.sets import Regions, each, empty, first, has, only

_LIFTS = 1 << Kind.TRANSPORT
_HEAVY = LAND_UNITS - FOOT | SHIPS - CARRIERS - _LIFTS
_SCREEN = FOOT | 1 << Kind.DESTROYER | 1 << Kind.SUBMARINE
_AIR_PREMIUM = 3.0  # in IPCs, what losing an aircraft costs beyond its price
_REJECTED = -1e6
_AIM_OF_A_SEA_BATTLE = 2.0  # in IPCs, beyond the ships sunk


@rule
def _committed(t: Tables, s: State, m: Memory, target: int, force: Force) -> None:
    """The units already sent against `target`."""
    clear_record(force)
    zones = t.borders[target] & s.assault_zones if has(s.assaults, target) else empty()
    for region in each((zones | only(target)) & m.occupied):
        for unit in units_in(s, region):
            if region == target:
                joins = unit.aboard == NONE and not unit.status & Status.RAIDING
            else:
                joins = unit.aboard != NONE and unit.target == target
            if joins and unit.owner == s.power:
                forces.add(force, m.profiles[unit.kind], 1.0)


@rule
def _available(t: Tables, m: Memory, group: Group, target: int) -> int:
    """Guards may leave a city to destroy the army that is the threat to it."""
    if not has(group.shores if group.kind == Kind.TRANSPORT else group.reach, target):
        return 0
    if has(CARRIERS, group.kind):
        return 0
    guards = group.kept > 1 and has(LAND_UNITS, group.kind)
    if guards and m.foes[target].hits > 0.6 * m.threat[group.post].hits:
        return group.count - 1
    return groups.spare(group)


@rule
def _profit(
    t: Tables, s: State, w: Weights, m: Memory, target: int, attack: Force, defence: Force
) -> tuple[float, float]:
    """The IPCs that an attack should gain, the counter-attack included, and its chance."""
    wins, captures, lost, killed = forces.fight(attack, defence, has(t.one_round, target))
    profit = forces.cost(defence, killed) + wins * defence.baggage - forces.cost(attack, lost)
    profit -= (1 - wins) * attack.baggage + _AIR_PREMIUM * max(lost - attack.hits, 0.0)
    if has(t.sea, target):
        profit += wins * _AIM_OF_A_SEA_BATTLE
        captures = wins
    else:
        profit += captures * m.worth[target] * max(w.focus[s.owner[target]], 1.0)
        profit -= attack.air_worth / 6 * has(m.flak, target)
    lasting = 0.0 if has(t.sea, target) else captures * w.hold * t.ipc[target]
    if not has(m.threatened, target):
        profit += lasting
    elif attack.hits > lost:
        survivors: Force = temporary(FORCE)
        clear_record(survivors)
        forces.add(survivors, attack, 1 - lost / attack.hits)
        survivors.air_hits = survivors.air_pips = survivors.air_worth = survivors.support = 0.0
        if not has(t.sea, target):  # infantry defends better than it attacks
            survivors.pips += survivors.supported
            survivors.squares += 3 * survivors.supported
        caution = w.sea_caution / 2 if has(t.sea, target) else real(w.caution)
        profit -= caution * captures * threats.exposure(t, m, target, survivors)
        if lasting > 0:
            profit += lasting * (1 - threats.peril(t, m, target, survivors))
    return profit, captures


@rule
def _only_submarines(s: State, zone: int) -> bool:
    for unit in units_in(s, zone):
        if has(s.wars[s.power], unit.owner) and unit.kind != Kind.SUBMARINE:
            return False
    return True


@rule
def _least_chance(t: Tables, s: State, w: Weights, m: Memory, target: int) -> float:
    """In the last round there is nothing to save an army for."""
    return 0.05 if s.round_number >= t.max_rounds and has(m.cities, target) else real(w.odds)


@rule
def _size_up(
    t: Tables,
    s: State,
    w: Weights,
    m: Memory,
    target: int,
    committed: Force,
    defence: Force,
    air_first: bool,
) -> tuple[float, int, int]:
    """Add units to an attack, a screen first. Returns the best profit, and its first order."""
    attack: Force = temporary(FORCE)
    copy_record(attack, committed)
    least = _least_chance(t, s, w, m, target)
    begun = forces.all_hits(attack) > 0 or s.order.transport != NONE
    best = _profit(t, s, w, m, target, attack, defence)[0] if begun else _REJECTED
    second, fourth = (AIRCRAFT, _HEAVY) if air_first else (_HEAVY, AIRCRAFT)
    waves = (_SCREEN, second, _SCREEN, _LIFTS, fourth)
    air_suffices = has(t.sea, target) and not _only_submarines(s, target)
    if has(t.sea, target) and not air_suffices:  # B-SUB-4
        waves = (1 << Kind.DESTROYER, 0, 0, 0, AIRCRAFT)
    leader, count, charges = NONE, 0, 0.0
    for place in range(m.band_count):
        m.groups[m.band[place]].sent = 0
    for wave in range(5):
        if wave == 4 and waves[4] == AIRCRAFT and attack.hits == 0 and not air_suffices:
            break
        for place in range(m.band_count):
            index = wide(m.band[place])
            group = m.groups[index]
            if not has(waves[wave], group.kind):
                continue
            left = group.free - group.sent
            if wave == 0:
                left = min(left, int(forces.all_hits(defence) + 1.5 - attack.hits))
            while left > 0:
                step = min(left, 1 + int(attack.hits) // 8)
                left -= step
                group.sent += step
                forces.add(attack, group.force, 1.0 * step)
                charges += m.thrift * step * (group.force.worth + group.force.air_worth)
                if group.kind == Kind.TRANSPORT:
                    charges += w.sea_caution / 2 * ferries.landing_zone(t, s, m, group, target)[1]
                if leader == NONE:
                    leader = index
                profit, chance = _profit(t, s, w, m, target, attack, defence)
                if profit - charges > best + 0.01 and (begun or chance >= least):
                    best, count = profit - charges, wide(m.groups[leader].sent)
                if chance > 0.97 and not has(m.threatened, target):
                    return best, leader, count
    return best, leader, count


@rule
def _weigh(t: Tables, s: State, w: Weights, m: Memory, target: int) -> tuple[float, int, int]:
    """The profit of the best attack on `target`, and the group and number to send next."""
    defence: Force = temporary(FORCE)
    copy_record(defence, m.foes[target])
    if has(t.sea, target):
        fighter = m.profiles[KINDS + Kind.FIGHTER]
        forces.add(defence, fighter, 1.0 * threats.scramblers(t, s, m, target))
    if has(s.fortifications, target) and t.fortified_borders[target] & s.present[s.power]:
        defence.support = defence.supported  # V-CBT-1
    committed: Force = temporary(FORCE)
    utmost: Force = temporary(FORCE)
    _committed(t, s, m, target, committed)
    copy_record(utmost, committed)
    m.band_count = 0
    for index in range(m.group_count):
        group = m.groups[index]
        group.free = _available(t, m, group, target)
        if group.free:
            forces.add(utmost, group.force, 1.0 * group.free)
            m.band[m.band_count] = index
            m.band_count += 1
    begun = forces.all_hits(committed) > 0 or s.order.transport != NONE
    wins = forces.chance(utmost, defence, has(t.one_round, target))
    if not begun and wins < _least_chance(t, s, w, m, target):
        return _REJECTED, NONE, 0
    plan = _size_up(t, s, w, m, target, committed, defence, True)
    if w.foresight and utmost.air_hits > committed.air_hits:
        other = _size_up(t, s, w, m, target, committed, defence, False)
        if other[0] > plan[0]:
            return other
    return plan


@rule
def _send(t: Tables, s: State, m: Memory, group: Group, target: int, count: int) -> bool:
    """Order a group to `target`, or else strike that off its reach."""
    if group.kind == Kind.TRANSPORT:
        given = ferries.assault(t, s, m, group, target)
    else:
        given = orders.give(t, s, m, group.unit, target, count)
    if not given:
        group.reach &= ~only(target)
        group.shores &= ~only(target)
    return given


@rule
def _richest(t: Tables, m: Memory, targets: Regions) -> int:
    best, most = first(targets), 0.0
    for target in each(targets):
        foes = m.foes[target]
        worth = real(foes.worth + foes.baggage) if has(t.sea, target) else real(m.worth[target])
        if worth > most:
            best, most = target, worth
    return best


@rule
def _complete_attacks(t: Tables, s: State, w: Weights, m: Memory, begun: Regions) -> bool:
    for target in each(begun):
        while True:
            _, leader, count = _weigh(t, s, w, m, target)
            if not count:
                break
            if _send(t, s, m, m.groups[leader], target, count):
                return True
    return False


@rule
def _open_attack(t: Tables, s: State, w: Weights, m: Memory, targets: Regions) -> bool:
    """Without foresight, the richest target that pays is taken without a look at the rest."""
    while targets:
        best, goal, leader, count = 0.0, NOWHERE, NONE, 0
        waiting = targets & t.everywhere
        while waiting and (w.foresight or goal == NOWHERE):
            target = _richest(t, m, waiting)
            waiting &= ~only(target)
            profit, group, number = _weigh(t, s, w, m, target)
            if profit <= 0 or not number:
                targets &= ~only(target)
            elif profit > best:
                best, goal, leader, count = profit, target, group, number
        if goal != NOWHERE and _send(t, s, m, m.groups[leader], goal, count):
            return True
    return False


@rule
def _continue_voyage(t: Tables, s: State, w: Weights, m: Memory) -> bool:
    """A transport under way goes where it adds the most."""
    for index in range(m.group_count):
        group = m.groups[index]
        while group.unit == s.order.transport and group.shores:
            best, goal = 2 * _REJECTED, first(group.shores)
            for target in each(group.shores):
                profit, leader, count = _weigh(t, s, w, m, target)
                if has(s.attacks, target):  # an attack that is short of troops comes first
                    profit = 1e4 + profit if count and leader != NONE else min(profit, 0.0)
                if profit > best:
                    best, goal = profit, target
            if _send(t, s, m, group, goal, 1):
                return True
    return False


@rule
def _raid(t: Tables, s: State, w: Weights, m: Memory) -> bool:
    """Idle bombers go for the largest factory, if the damage is worth one in six of them."""
    targets = air.raid_targets(t, s)
    for index in range(m.group_count):
        group = m.groups[index]
        if group.kind != Kind.BOMBER or w.raids * 3.5 * 5 <= t.cost[Kind.BOMBER]:
            continue
        goal, most = NOWHERE, 3
        there_and_back = reach.range_of(t, s, s.units[group.unit]) // 2
        for target in each(reach.fly(t, group.region, there_and_back, s.open_sky) & targets):
            undamaged = t.ipc[target] - s.damage[target] - 4 * (m.foes[target].air_hits > 0)
            if has(m.occupied, target):
                undamaged -= int(2 * m.own[target].air_hits) + 99 * (m.own[target].hits > 0)
            if undamaged > most:
                goal, most = target, undamaged
        if goal != NOWHERE and orders.give_mission(t, s, m, group.unit, goal, 1, wide(Verb.RAID)):
            return True
    return False


@rule
def next_order(t: Tables, s: State, w: Weights, m: Memory) -> bool:
    ferries.prepare_assaults(t, s, m)
    m.thrift = w.thrift
    if s.order.transport != NONE:
        m.thrift /= 6
        return _continue_voyage(t, s, w, m)
    if fleets.break_away(t, s, w, m):
        return True
    targets = empty()
    for index in range(m.group_count):
        group = m.groups[index]
        if group.kind == Kind.TRANSPORT:
            targets |= group.shores
        else:
            targets |= group.reach & (t.sea if has(AIRCRAFT, group.kind) else t.everywhere)
    begun = (s.attacks | s.hostile_sea & m.occupied) & ~s.taken
    targets &= (s.hostile & ~s.taken | s.enemy_ships) & ~begun
    for _ in range(3 if w.foresight else 1):  # lean attacks first, and then use what is left over
        if _complete_attacks(t, s, w, m, begun) or fleets.escort_landings(t, s, m):
            return True
        if _open_attack(t, s, w, m, targets):
            return True
        m.thrift /= 2.5
    return _raid(t, s, w, m)
