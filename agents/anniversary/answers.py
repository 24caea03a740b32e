"""Answering each question of the rules."""

from warboard.agents.anniversary import (
    attacks,
    battles,
    diplomacy,
    economy,
    marches,
    muster,
    outlook,
)
from warboard.agents.anniversary.mind import Mind, Weights
from warboard.engine.anniversary.machinery import questions
from warboard.engine.anniversary.machinery.compiler import rule
from warboard.engine.anniversary.machinery.sets import each, first, has
from warboard.engine.anniversary.state import State, Tables
from warboard.engine.anniversary.terms import (
    AXIS,
    FIRST_KIND,
    FIRST_NUMBER,
    FIRST_POWER,
    KINDS,
    NONE,
    NOWHERE,
    NUMBERS,
    OWNERS,
    SHIPS,
    Kind,
    Phase,
    Stage,
    Verb,
)
from warboard.engine.core.bits import wide
from warboard.engine.core.jit import jit
from warboard.engine.core.state import Indices, Records

_KINDS = (1 << KINDS) - 1
_DONE = int(Verb.DONE)
_ALL = int(Verb.ALL)


@rule
def _mix(key: int, value: int) -> int:
    return (wide(key) ^ wide(value)) * 0x2545F4914F6CDD1D & 0x7FFFFFFFFFFFFFFF


@rule
def _keys(t: Tables, s: State) -> tuple[int, int]:
    """Hashes of what the outlook depends on, and of what the muster and the order depend on."""
    world = _mix(_mix(s.power + 1, s.round_number), s.open_canals | wide(s.japanese_island) << 16)
    own = _mix(s.phase + 1, s.order.transport + 1)
    for number in range(s.unit_top):
        unit = s.units[number]
        if unit.region == NOWHERE:
            continue
        what = unit.kind | wide(unit.owner) << 5 | wide(unit.region) << 9 | number << 17
        if unit.owner == s.power:
            own = _mix(own, what | wide(unit.status) << 28 | wide(unit.spent) << 44)
            own = _mix(own, unit.aboard + 1 | unit.next + 1 << 12 | wide(unit.target) << 24)
        else:
            world = _mix(world, what | unit.aboard + 1 << 28)
    for region in range(t.region_count):
        world = _mix(world, s.owner[region] + 1)
    for power in range(OWNERS):
        world = _mix(world, s.wars[power])
        own = _mix(own, s.technologies[power])
    for region in each(s.factories | s.dormant):
        world = _mix(world, region | has(s.dormant, region) << 8)
    for region in each(s.taken | s.attacks):
        own = _mix(own, region | has(s.taken, region) << 8)
    for site in each(t.cities | s.factories):
        own = _mix(own, s.damage[site] + 1)
    for kind in range(KINDS):
        own = _mix(own, s.unplaced[s.power, kind] + 1)
    return world | 1, _mix(own, world) | 1


@rule
def _think(t: Tables, s: State, w: Weights, m: Mind) -> None:
    """Bring the outlook, the muster and, in a move, the order up to date."""
    world, own = _keys(t, s)
    if m.outlook_key != world:
        outlook.look(t, s, w, m)
        m.outlook_key = world
    if m.muster_key == own and s.stage != Stage.FROM:
        return
    muster.call_up(t, s, w, m)
    m.muster_key, m.unit = own, NONE
    if s.phase == Phase.COMBAT_MOVE:
        attacks.next_order(t, s, w, m)
    elif s.phase == Phase.NONCOMBAT_MOVE:
        marches.next_order(t, s, w, m)


@rule
def _number(s: State, count: int) -> int:
    if count <= 0:
        return _DONE
    if count >= s.most:
        return _ALL
    if count > s.skipped + NUMBERS:
        return Verb.MORE + 0
    return FIRST_NUMBER + max(count - s.skipped - 1, 0)


@rule
def _which_transport(s: State) -> int:
    """The mover's own, and a half-full one before an empty one."""
    best, most = NONE, -99
    for option in each(s.choices >> KINDS & (1 << NUMBERS) - 1):
        ship = s.units[s.options[option]]
        score = 8 * (ship.owner == s.power) + 4 * (ship.first != NONE) - ship.spent
        if score > most:
            best, most = FIRST_NUMBER + option, score
    return best


@rule
def _route(t: Tables, s: State) -> int:
    """Through an enemy territory if that takes it, and not across a fortified border."""
    fortified = t.fortified_borders[s.order.destination]
    for routes in (s.places & s.hostile & ~s.taken, s.places & ~fortified):
        if routes:
            return first(routes)
    return NONE


@rule
def _move(t: Tables, s: State, m: Mind) -> int:
    if m.unit == NONE:
        return NONE
    unit, stage = s.units[m.unit], s.stage
    if stage == Stage.FROM:
        return unit.region + 0
    if stage == Stage.VOYAGE:  # a shore to load from, or else where the order leads
        return unit.region + 0 if not has(t.sea, unit.region) else m.destination + 0
    if stage == Stage.TO:
        return m.destination + 0
    if stage == Stage.WHAT:
        return FIRST_KIND + unit.kind
    if stage == Stage.MOVE_AMOUNT:
        return _number(s, m.count)
    for option in each(s.choices >> KINDS & (1 << NUMBERS) - 1):
        if questions.likeness(s, s.units[s.options[option]]) == questions.likeness(s, unit):
            return FIRST_NUMBER + option
    return Verb.MORE + 0


@rule
def _buy(t: Tables, s: State, w: Weights, m: Mind) -> int:
    if s.stage == Stage.BUY:
        if has(s.choices, Verb.REPAIR - FIRST_KIND) and economy.surplus(t, s, s.power) > 0:
            return Verb.REPAIR + 0
        may_lend = has(s.choices, Verb.LEND_LEASE - FIRST_KIND) and not s.lent
        if may_lend and diplomacy.loan(t, s, w)[1] > 0:
            return Verb.LEND_LEASE + 0
    kind, count = economy.shopping_list(t, s, w, m)
    if s.stage == Stage.BUY:
        return _DONE if kind == NONE else FIRST_KIND + kind
    return _number(s, count if kind == s.order.kind else 1)


@rule
def _next_to_place(t: Tables, s: State) -> int:
    """Ships first, since few sites can launch them, and then whatever is hardest to fit."""
    best, most = Verb.REPAIR + 0, -1
    for kind in each(s.choices & _KINDS):
        score = t.cap[kind] + 16 * has(SHIPS, kind)
        if score > most:
            best, most = FIRST_KIND + kind, score
    return best


@rule
def _considered(t: Tables, s: State, w: Weights, m: Mind) -> int:
    """The answer to a question that takes thought about the whole board."""
    _think(t, s, w, m)
    if s.phase == Phase.PURCHASE:
        return _buy(t, s, w, m)
    if s.phase == Phase.MOBILISE:
        return economy.place_for(t, s, w, m, s.order.kind)
    return _move(t, s, m)


@rule
def _preferred(t: Tables, s: State, w: Weights, m: Mind) -> int:
    stage = s.stage
    moving = Stage.FROM <= stage <= Stage.WHAT or stage == Stage.MOVE_AMOUNT
    if stage == Stage.WHICH:
        if s.resume == Stage.TRANSPORT_CHOSEN:
            return _which_transport(s)
        moving = s.resume == Stage.MISSION
    buying = stage == Stage.BUY or stage == Stage.BUY_AMOUNT
    if moving or buying or stage == Stage.VOYAGE or stage == Stage.PLACE_WHERE:
        return _considered(t, s, w, m)
    if stage == Stage.ROUTE:
        return _route(t, s)
    if stage == Stage.PLACE:
        return _next_to_place(t, s)
    if stage == Stage.TOKENS:  # with what the factories cannot use
        idle = economy.surplus(t, s, s.power) - economy.capacity(t, s, s.power) - 20
        return _number(s, idle // t.token_cost)
    if stage == Stage.MEND_AMOUNT:
        return _number(s, max((economy.surplus(t, s, s.power) + 3) // 4, 1))
    if stage == Stage.LEND_TO:
        return FIRST_POWER + diplomacy.loan(t, s, w)[0]
    if stage == Stage.LEND_AMOUNT:
        return _number(s, max(diplomacy.loan(t, s, w)[1], 1))
    if stage == Stage.RECRUIT:
        return FIRST_KIND + Kind.ARTILLERY
    if Stage.OFFER_DEAL <= stage <= Stage.DECLARE:
        return diplomacy.answer(t, s, w)
    if Stage.COMMIT <= stage < Stage.PLACE:
        return battles.answer(t, s, w)
    return _ALL


@rule
def answer(t: Tables, s: State, w: Weights, m: Mind) -> int:
    """The preferred answer if it is legal, as it may not be in an order that another began."""
    choice = _preferred(t, s, w, m)
    if choice >= FIRST_KIND:
        if has(s.choices, choice - FIRST_KIND):
            return choice
    elif choice != NONE and has(s.places, choice):
        return choice
    if has(s.choices, _DONE - FIRST_KIND):
        return _DONE
    return first(s.places) if s.places else FIRST_KIND + first(s.choices)


@jit
def choose(
    tables: Records, states: Records, games: Indices, weights: Records, minds: Records, out: Indices
) -> None:
    """`weights` has the Axis's and then the Allies'; `minds` has one for each of `states`."""
    t = tables[0]
    for row in range(len(games)):
        s = states[games[row]]
        choice = answer(t, s, weights[0 if has(AXIS, s.asked) else 1], minds[games[row]])
        out[row] = choice if choice < FIRST_KIND else choice - FIRST_KIND + t.region_count
