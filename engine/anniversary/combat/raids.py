"""Everything that strikes one territory from afar: a barrage, a rocket, V1s and a bombing raid.

base game:  BARRAGE -> RAID -> RAID_FLAK -> DOGFIGHT -> BOMB     (B-SBR, B-ESC)
1939:       BARRAGE -> RAID -> DOGFIGHT -> RAID_FLAK -> BOMB     (G-RAID, V-PRO-3)
"""

from warboard.engine.anniversary.combat import casualties, fire, forces
from warboard.engine.anniversary.machinery import log, pool
from warboard.engine.anniversary.relations import has_tech, side_of
from warboard.engine.anniversary.state import State, Tables, Unit
from warboard.engine.anniversary.terms import (
    ATTACKER,
    DEFENDER,
    LAND_UNITS,
    NONE,
    NOWHERE,
    Event,
    Kind,
    Stage,
    Status,
    Tech,
)
from warboard.engine.compile.program import rule
from warboard.engine.compile.records import units_in
from warboard.engine.compile.sets import each, has, only


@rule
def _damage(t: Tables, s: State, points: int) -> None:
    """B-SBR-3."""
    territory = s.battle.region
    points = min(points, 2 * t.ipc[territory] - s.damage[territory])
    s.damage[territory] += points
    log.record(s, Event.BOMBED, s.power, NONE, territory, NOWHERE, points)


@rule
def _release(t: Tables, s: State) -> None:
    for unit in units_in(s, s.battle.region):
        unit.status &= ~Status.FIGHTING
    forces.clear(t, s, s.battle.region)
    s.battle.defender = s.owner[s.battle.region]


@rule
def _barrage(t: Tables, s: State) -> None:
    """V-UNIT-8."""
    territory, guns = s.battle.region, 0
    _release(t, s)
    if has(s.barrages, territory):
        for neighbour in each(t.borders[territory] & ~t.sea):
            for unit in units_in(s, neighbour):
                guns += unit.target == territory
        for unit in units_in(s, territory):
            exposed = has(LAND_UNITS & t.combatants, unit.kind)
            if exposed and not has(side_of(s.power), unit.owner):
                forces.enlist(s, unit)
        log.record(s, Event.BARRAGE, s.power, Kind.AA_GUN, territory, NOWHERE, guns)
        fire.inflict(s, DEFENDER, Kind.AA_GUN, log.roll_hits(s, s.power, guns, 1))
    casualties.take(s, True, Stage.RAID)


@rule
def _launch_v1(t: Tables, s: State, rocket: Unit) -> None:
    """V-UNIT-9."""
    battle, stopped = s.battle, False
    log.note_unit(s, Event.V1, rocket, NOWHERE)
    for unit in units_in(s, battle.region):
        if unit.status & Status.INTERCEPTING and not stopped:
            stopped = log.roll(s, unit.owner, 1) == 1
    flak = fire.flak_value(s, battle.defender)
    if not stopped and not log.roll_hits(s, battle.defender, 1, flak):
        _damage(t, s, log.roll(s, s.power, 0))
    pool.remove(s, rocket, Event.EXPENDED)


@rule
def _begin_raid(t: Tables, s: State) -> None:
    battle, territory = s.battle, s.battle.region
    _release(t, s)
    if has(s.rockets, territory):  # B-TECH-6
        log.note(s, Event.ROCKET, s.power, territory)
        _damage(t, s, log.roll(s, s.power, 0))
    for unit in units_in(s, territory):
        raiding = unit.owner == s.power and unit.status & Status.RAIDING != 0
        if raiding and unit.kind == Kind.V1_ROCKET:
            _launch_v1(t, s, unit)
        elif raiding or unit.status & Status.INTERCEPTING:
            forces.enlist(s, unit)
    s.stage = Stage.BOMB
    if battle.alive[ATTACKER]:
        log.note(s, Event.RAID, s.power, territory)
        battle.flak = (
            fire.flak_value(s, battle.defender) if t.variant else fire.flak_in(s, territory)
        )
        s.stage = Stage.DOGFIGHT if t.variant else Stage.RAID_FLAK


@rule
def _dogfight_value(t: Tables, s: State, unit: Unit) -> int:
    """B-ESC-3, G-RAID-2."""
    if unit.kind == Kind.BOMBER:
        return t.variant
    jet = unit.kind == Kind.FIGHTER and has_tech(s, unit.owner, Tech.JET_FIGHTERS)
    return 2 if jet or (unit.owner != s.power and not t.variant) else 1


@rule
def _dogfight(t: Tables, s: State) -> None:
    battle = s.battle
    if battle.alive[ATTACKER] and battle.alive[DEFENDER]:
        for side in range(2):
            for kind in each(battle.alive[side]):
                for unit in units_in(s, battle.region):
                    ours = forces.side_in_battle(s, unit) == side and unit.kind == kind
                    if ours and unit.status & Status.FIGHTING:
                        hits = log.roll_hits(s, unit.owner, 1, _dogfight_value(t, s, unit))
                        fire.inflict(s, 1 - side, kind, hits)
    casualties.take(s, True, Stage.RAID_FLAK if t.variant else Stage.BOMB)


@rule
def _flak(t: Tables, s: State) -> None:
    if t.variant:  # G-RAID-3: the escorts have turned back
        s.battle.group = max(s.battle.group, Kind.BOMBER - 1)
    if fire.flak(s):
        casualties.take(s, True, Stage.RAID_FLAK)
    else:
        s.stage = Stage.BOMB if t.variant else Stage.DOGFIGHT


@rule
def _bomb(t: Tables, s: State) -> None:
    """B-SBR-2."""
    bombers, points = s.battle.force[ATTACKER, Kind.BOMBER], 0
    for _ in range(bombers):
        points += fire.bomber_die(s, 0)
    if bombers:
        _damage(t, s, points)
    _release(t, s)
    others = ~only(s.battle.region)
    s.raids, s.rockets, s.barrages = s.raids & others, s.rockets & others, s.barrages & others
    s.stage = Stage.NEXT_BATTLE


@rule
def ask(t: Tables, s: State) -> None:
    match s.stage:
        case Stage.BARRAGE:
            _barrage(t, s)
        case Stage.RAID:
            _begin_raid(t, s)
        case Stage.RAID_FLAK:
            _flak(t, s)
        case Stage.DOGFIGHT:
            _dogfight(t, s)
        case Stage.BOMB:
            _bomb(t, s)
