"""The order of the combat phase (B-CBT-1, B-AMPH-1), and what follows its battles."""

from warboard.engine.anniversary.combat import battle, capture
from warboard.engine.anniversary.machinery import pool
from warboard.engine.anniversary.movement import land
from warboard.engine.anniversary.relations import side_of
from warboard.engine.anniversary.state import State, Tables
from warboard.engine.anniversary.terms import (
    ATTACKER,
    AXIS,
    DEFENDER,
    LAND_UNITS,
    NONE,
    NOWHERE,
    Kind,
    Power,
    Stage,
    Status,
)
from warboard.engine.compile.program import rule
from warboard.engine.compile.records import units_in
from warboard.engine.compile.sets import Regions, each, empty, has, only


@rule
def _sea_battles_before(t: Tables, s: State, territory: int) -> Regions:
    """The zones where a battle stands between troops and their assault on `territory`."""
    zones = empty()
    for zone in each(t.borders[territory] & s.assault_zones & s.attacks):
        for unit in units_in(s, zone):
            if unit.target == territory and unit.aboard != NONE:
                zones |= only(zone)
    return zones


@rule
def _is_walkover(t: Tables, s: State, region: int) -> bool:
    """Whether a battle needs no dice, so that its place in the order changes nothing."""
    if has(t.sea, region) or t.capital[s.owner[region]] == region:
        return False
    return not land.enemy_kinds(s, region) and not _sea_battles_before(t, s, region)


@rule
def _ask_next(t: Tables, s: State) -> None:
    s.battle.region = s.battle.assault = NOWHERE
    s.places = s.raids | s.rockets | s.barrages
    if not s.places:
        s.places = s.assaults if s.assaults else s.attacks
        for region in each(s.places):
            if _is_walkover(t, s, region):
                s.places = only(region)
                break
    if s.places:
        s.underway = 1
    else:
        _end_combat(t, s)


@rule
def _conclude(t: Tables, s: State) -> None:
    """B-CAP-1."""
    fight = s.battle
    s.attacks &= ~only(fight.region)
    s.assaults &= ~only(fight.region)
    won = fight.alive[ATTACKER] & LAND_UNITS != 0 and not fight.alive[DEFENDER]
    if won and not has(s.taken, fight.region):
        capture.capture(t, s, fight.region)
    s.changed |= fight.retreats
    fight.retreats = empty()
    landing_next = fight.assault != NOWHERE and fight.assault != fight.region
    s.stage = Stage.ASSAULT if landing_next else Stage.NEXT_BATTLE


@rule
def _end_combat(t: Tables, s: State) -> None:
    for zone in each(s.present[s.power] & t.sea):
        for unit in units_in(s, zone):
            if unit.kind == Kind.TRANSPORT and (unit.spent or unit.target != NOWHERE):  # B-TRN-7
                unit.status |= Status.DONE
                s.changed |= only(zone)
    for zone in each(s.fought_at_sea):
        for unit in units_in(s, zone):
            if not unit.status & Status.SCRAMBLED:
                continue
            unit.status &= ~Status.SCRAMBLED  # G-SCR-6
            s.changed |= only(zone)
            if has(side_of(unit.owner), s.owner[unit.came_from]):
                pool.relocate(s, unit, unit.came_from)
            else:
                unit.status |= Status.DISPLACED
    s.pending = s.fought_at_sea | s.taken
    paris = t.capital[Power.FRANCE]
    if paris != NOWHERE and has(AXIS, s.owner[paris]) and not s.france_fallen:
        capture.france_falls(t, s)
        s.pending |= t.sea
    s.stage = Stage.OVERFLOW


@rule
def ask(t: Tables, s: State) -> None:
    match s.stage:
        case Stage.NEXT_BATTLE:
            _ask_next(t, s)
        case Stage.ASSAULT:
            s.places = _sea_battles_before(t, s, s.battle.assault)
            if not s.places:
                s.battle.region, s.stage = s.battle.assault, Stage.BEGIN_BATTLE
        case Stage.BEGIN_BATTLE:
            battle.begin(t, s, s.battle.region)
        case Stage.BATTLE_OVER:
            _conclude(t, s)


@rule
def answer(t: Tables, s: State, region: int) -> None:
    s.battle.region = region
    if has(s.raids | s.rockets | s.barrages, region):
        s.stage = Stage.BARRAGE
    elif has(s.assaults, region):
        s.battle.assault, s.stage = region, Stage.ASSAULT
    else:
        s.stage = Stage.BEGIN_BATTLE
