"""The order of play: turns and their phases (B-TURN, B-CHN-1 and 2)."""

from warboard.engine.anniversary import income, mobilise, politics, purchase, research, victory
from warboard.engine.anniversary.machinery import log, pool
from warboard.engine.anniversary.machinery.questions import offer_powers
from warboard.engine.anniversary.movement import orders, terrain
from warboard.engine.anniversary.relations import land_of, side_of
from warboard.engine.anniversary.state import State, Tables
from warboard.engine.anniversary.terms import (
    AIRCRAFT,
    ALLIES,
    FIRST_POWER,
    LASTING,
    NONE,
    NOWHERE,
    Event,
    Phase,
    Power,
    Stage,
    Status,
)
from warboard.engine.compile.program import rule
from warboard.engine.compile.records import units_in
from warboard.engine.compile.sets import each, empty, has, only, size
from warboard.engine.core.state import Ending


@rule
def _shares_turn(t: Tables, s: State) -> bool:
    """B-CHN-1: in the base game China plays within the turn of the United States."""
    american = t.order[s.turn] == Power.UNITED_STATES
    return american and not t.variant and has(t.playing, Power.CHINA)


@rule
def _ready_units(t: Tables, s: State, power: int) -> None:
    """Finish a power's repairs (V-PRO-4), and launch its guests (B-AIR-7)."""
    present = empty()
    for region in each(s.present[power]):
        for unit in units_in(s, region):
            if unit.owner != power:
                continue
            present |= only(region)
            if unit.status & Status.REPAIRING:
                log.note_unit(s, Event.REPAIRED, unit, NOWHERE)
                unit.kind = t.whole[unit.kind]
                unit.status &= ~Status.REPAIRING
            if has(AIRCRAFT, unit.kind):
                pool.disembark(s, unit)
    s.present[power] = present


@rule
def _begin_turn(t: Tables, s: State) -> None:
    log.record(s, Event.TURN, s.power, NONE, NOWHERE, NOWHERE, s.round_number)
    s.changed = t.everywhere
    politics.keep_calendar(t, s)
    _ready_units(t, s, t.order[s.turn])
    held = land_of(s, side_of(s.power))  # V-SET-5: at war or not
    s.open_canals = 0
    for index in range(t.canal_count):  # B-MAP-5
        s.open_canals |= (not t.canals[index].needs & ~held) << index
    s.straits_open = bool(t.danish_straits & land_of(s, ALLIES))
    s.stage = Stage.ENTER_PHASE


@rule
def _enter_phase(t: Tables, s: State) -> None:
    s.order.origin = s.order.destination = s.order.via = NOWHERE
    s.order.kind = NONE
    match s.phase:
        case Phase.RESEARCH:
            research.begin(t, s)
        case Phase.PURCHASE:
            purchase.begin(t, s)
        case Phase.DIPLOMACY:
            if t.variant:
                politics.begin(t, s)
            else:
                s.stage = Stage.FIRST_TO_FIGHT if _shares_turn(t, s) else Stage.NEXT_PHASE
        case Phase.COMBAT_MOVE | Phase.NONCOMBAT_MOVE:
            orders.begin(t, s)
        case Phase.COMBAT:
            s.stage = Stage.NEXT_BATTLE
        case Phase.MOBILISE:
            s.stage = Stage.TERRAIN
        case Phase.INCOME:
            income.collect(t, s)
            s.stage = Stage.END_TURN


@rule
def _next_shared_phase(t: Tables, s: State) -> None:
    """B-CHN-2: each of the two moves and fights in turn. Then each moves, and then each places."""
    china, america = Power.CHINA, Power.UNITED_STATES
    chinese = s.power == china
    s.underway = 1
    s.changed = t.everywhere
    if s.phase == Phase.COMBAT:
        s.fought |= 1 << s.power
        s.phase = Phase.COMBAT_MOVE if size(s.fought) == 1 else Phase.NONCOMBAT_MOVE
        s.power = america if chinese and size(s.fought) == 1 else china
    elif chinese:
        s.power = america
        if s.phase == Phase.MOBILISE:
            s.phase = Phase.INCOME
    elif s.phase == Phase.MOBILISE:
        s.power = china
    else:
        s.phase = Phase.MOBILISE


@rule
def _end_turn(t: Tables, s: State) -> None:
    s.turns += 1
    s.changed = t.everywhere
    s.taken = s.claimed = s.airborne = s.assault_zones = s.launch_sites = empty()
    s.fought_at_sea = s.blocked = empty()
    s.lent = s.fought = s.underway = 0
    s.produced[:] = 0
    turn = s.turn + 1
    if turn < t.turn_count and t.order[turn] == Power.FRANCE and s.france_fallen:  # V-FRA-1
        turn += 1
    lasting = LASTING if turn < t.turn_count else LASTING & ~Status.BARRED
    for number in range(s.unit_top):
        unit = s.units[number]
        unit.status &= lasting
        unit.spent = 0
        unit.came_from = unit.target = NOWHERE
    if turn == t.turn_count:
        victory.end_round(t, s)
        turn = 1 if t.order[0] == Power.FRANCE and s.france_fallen else 0
    if s.ending == Ending.NONE:
        s.turn, s.power = turn, t.order[turn]
        s.phase, s.stage = Phase.RESEARCH, Stage.BEGIN_TURN


@rule
def ask(t: Tables, s: State) -> None:
    match s.stage:
        case Stage.BEGIN_TURN:
            _begin_turn(t, s)
        case Stage.ENTER_PHASE:
            _enter_phase(t, s)
        case Stage.TERRAIN:
            terrain.work_out(t, s)
            s.stage = Stage.FROM
            if s.phase == Phase.MOBILISE:
                mobilise.begin(t, s)
        case Stage.NEXT_PHASE:
            if s.phase >= Phase.COMBAT and _shares_turn(t, s):
                _next_shared_phase(t, s)
            else:
                s.phase += 1
            s.stage = Stage.ENTER_PHASE
        case Stage.END_TURN:
            _end_turn(t, s)
        case Stage.FIRST_TO_FIGHT:
            offer_powers(s, 1 << Power.UNITED_STATES | 1 << Power.CHINA)


@rule
def answer(t: Tables, s: State, choice: int) -> None:
    s.power, s.stage = choice - FIRST_POWER, Stage.NEXT_PHASE
    s.changed = t.everywhere
