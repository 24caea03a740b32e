"""Answering each question of the rules."""

from warboard.agents.anniversary.assessment import forces, groups, outlook
from warboard.agents.anniversary.memory import Memory
from warboard.agents.anniversary.movement import attacks, marches, orders
from warboard.agents.anniversary.script import battles, diplomacy, economy
from warboard.agents.anniversary.weights import Plan, Weights, weights_of
from warboard.engine.anniversary.machinery import questions
from warboard.engine.anniversary.machinery.questions import action_of
from warboard.engine.anniversary.state import State, Tables
from warboard.engine.anniversary.terms import (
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
from warboard.engine.compile.casts import wide
from warboard.engine.compile.linking import separate
from warboard.engine.compile.program import rule
from warboard.engine.compile.sets import each, first, has

_KINDS = (1 << KINDS) - 1
_WORD = (1 << 63) - 1
_DONE = int(Verb.DONE)
_ALL = int(Verb.ALL)


@rule
def _scramble(value: int) -> int:
    value = wide(value) * 0x2545F4914F6CDD1D & _WORD
    return (value ^ value >> 31) * 0x1E3779B97F4A7C15 & _WORD


@rule
def _mix(key: int, value: int) -> int:
    return (wide(key) ^ wide(value)) * 0x2545F4914F6CDD1D & _WORD


@rule
def _keys(t: Tables, s: State) -> tuple[int, int]:
    """Hashes of what the outlook depends on, and of what the groups and the order depend on."""
    world = _scramble(s.power | wide(s.round_number) << 4 | wide(s.japanese_island) << 32)
    own = _scramble(s.phase | s.order.transport + 1 << 4)
    for number in range(s.unit_top):  # the hottest loop, so it has no branch
        unit = s.units[number]
        mine = -wide((unit.owner == s.power) | (unit.region == NOWHERE))
        what = unit.kind | wide(unit.owner) << 5 | wide(unit.region) << 9 | number << 17
        doing = unit.status | wide(unit.spent) << 16 | wide(unit.target) << 24 | unit.next + 1 << 32
        hashed = _scramble(_mix(0, doing) & mine ^ (what | unit.aboard + 1 << 28))
        own ^= hashed & mine
        world ^= hashed & ~mine
    for region in range(t.region_count):
        world ^= _scramble(region << 44 | s.owner[region] + 1 << 52)
    world = _mix(world, s.open_canals)
    for power in range(OWNERS):
        world = _mix(world, s.wars[power])
        own = _mix(own, s.technologies[power])
    for region in each(s.factories | s.dormant | s.fortifications):
        world = _mix(world, region | has(s.dormant, region) << 8 | has(s.factories, region) << 9)
    for region in each(s.taken | s.attacks):
        own = _mix(own, region | has(s.taken, region) << 8)
    for site in each(t.cities | s.factories):
        own = _mix(own, s.damage[site] + 1)
    for kind in range(KINDS):
        own = _mix(own, s.unplaced[s.power, kind] + 1)
    return world | 1, _mix(own, world) | 1


@rule
def _plan(t: Tables, s: State, w: Weights, m: Memory, taking_over: bool) -> None:
    groups.form(t, s, w, m)
    m.unit, m.taking_over = NONE, taking_over
    if s.phase == Phase.COMBAT_MOVE:
        attacks.next_order(t, s, w, m)
    elif s.phase == Phase.NONCOMBAT_MOVE:
        marches.next_order(t, s, w, m)


@rule
def _think(t: Tables, s: State, w: Weights, m: Memory) -> None:
    """Bring the outlook, the groups and, in a move, the order up to date."""
    world, own = _keys(t, s)
    if m.outlook_key != world:
        outlook.look(t, s, w, m)
        m.outlook_key = world
    if m.groups_key != own or s.stage == Stage.FROM:
        _plan(t, s, w, m, False)
        m.groups_key = own
    if m.unit != NONE and not orders.continues(s, s.units[m.unit], m.destination):
        _plan(t, s, w, m, True)  # the best order that begins as this one has
        m.groups_key = 0


@rule
def _number(s: State, count: int) -> int:
    if count <= 0:
        return _DONE
    if count >= s.most:
        return _ALL
    if count > s.skipped + NUMBERS:
        return wide(Verb.MORE)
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
def _least_harm(t: Tables, s: State, m: Memory) -> int:
    """Where to go with an order that another began, and that the bot would not have given."""
    best, most = NONE, -1e9
    for place in each(s.places):
        score = m.pull[place] - forces.strength(m.foes[place]) - has(m.threatened | t.sea, place)
        score += 20 * has(s.attacks, place)
        if score > most:
            best, most = place, score
    return best


@rule
def _move(t: Tables, s: State, m: Memory) -> int:
    if m.unit == NONE:
        return _least_harm(t, s, m) if s.stage == Stage.TO or s.stage == Stage.VOYAGE else NONE
    unit, stage = s.units[m.unit], s.stage
    if stage == Stage.FROM:
        return wide(unit.region)
    if stage == Stage.VOYAGE:  # a shore to load from, or else where the order leads
        return wide(unit.region) if not has(t.sea, unit.region) else wide(m.destination)
    if stage == Stage.TO:
        return wide(m.destination)
    if stage == Stage.WHAT:
        return FIRST_KIND + unit.kind
    if stage == Stage.MISSION:
        return wide(m.mission)
    if stage == Stage.MOVE_AMOUNT:
        return _number(s, m.count)
    for option in each(s.choices >> KINDS & (1 << NUMBERS) - 1):
        if questions.likeness(s, s.units[s.options[option]]) == questions.likeness(s, unit):
            return FIRST_NUMBER + option
    return wide(Verb.MORE)


@rule
def _buy(t: Tables, s: State, w: Weights, m: Memory) -> int:
    if s.stage == Stage.BUY:
        if has(s.choices, Verb.REPAIR - FIRST_KIND) and economy.surplus(t, s, s.power) > 0:
            return wide(Verb.REPAIR)
        may_lend = has(s.choices, Verb.LEND_LEASE - FIRST_KIND) and not s.lent
        if may_lend and diplomacy.loan(t, s, w)[1] > 0:
            return wide(Verb.LEND_LEASE)
    kind, count = economy.shopping_list(t, s, w, m)
    if s.stage == Stage.BUY:
        return _DONE if kind == NONE else FIRST_KIND + kind
    return _number(s, count if kind == s.order.kind else 1)


@rule
def _next_to_place(t: Tables, s: State) -> int:
    """Ships first, since few sites can launch them, and then whatever is hardest to fit."""
    best, most = wide(Verb.REPAIR), -1
    for kind in each(s.choices & _KINDS):
        score = t.cap[kind] + 16 * has(SHIPS, kind)
        if score > most:
            best, most = FIRST_KIND + kind, score
    return best


@rule
def _considered(t: Tables, s: State, w: Weights, m: Memory) -> int:
    """The answer to a question that takes thought about the whole board."""
    _think(t, s, w, m)
    if s.phase == Phase.PURCHASE:
        return _buy(t, s, w, m)
    if s.phase == Phase.MOBILISE:
        return economy.place_for(t, s, w, m, s.order.kind)
    return _move(t, s, m)


@rule
def _preferred(t: Tables, s: State, w: Weights, m: Memory) -> int:
    stage = s.stage
    moving = Stage.FROM <= stage <= Stage.MOVE_AMOUNT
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
        capacity = economy.capacity(t, s, s.power)
        idle = economy.surplus(t, s, s.power) - capacity - 20
        return _number(s, idle // t.token_cost if capacity else 0)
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
def _legal(s: State, choice: int) -> int:
    """The preferred answer if it is legal, as it may not be in an order that another began."""
    if choice >= FIRST_KIND:
        if has(s.choices, choice - FIRST_KIND):
            return choice
    elif choice != NONE and has(s.places, choice):
        return choice
    if has(s.choices, _DONE - FIRST_KIND):
        return _DONE
    return first(s.places) if s.places else FIRST_KIND + first(s.choices)


@separate
def answer(t: Tables, s: State, plan: Plan, m: Memory) -> int:
    """The script's action."""
    return action_of(t, _legal(s, _preferred(t, s, weights_of(plan, s.asked), m)))


@separate
def choose(t: Tables, s: State, plan: Plan, m: Memory, seed: int, identity: int) -> int:
    """The script as a policy."""
    return answer(t, s, plan, m)
