"""Hashes of all that the script's work reads, which say when that work must be done again.

`world` covers what the outlook depends on, and `own` adds the mover's units and moves. Each has
two parts. The units' part is the XOR of a hash for each region, as in Zobrist hashing, so that only
the regions that a step has changed are read again. The rest is read again after any event.
"""

from warboard.agents.anniversary.memory import Hashes
from warboard.engine.anniversary.state import State, Tables, Unit
from warboard.engine.anniversary.terms import KINDS, OWNERS
from warboard.engine.compile.casts import wide
from warboard.engine.compile.program import hot_rule, rule
from warboard.engine.compile.records import units_in
from warboard.engine.compile.sets import each, empty, has

_WORD = (1 << 63) - 1


@rule
def _scramble(value: int) -> int:
    value = value * 0x2545F4914F6CDD1D & _WORD
    return (value ^ value >> 31) * 0x1E3779B97F4A7C15 & _WORD


@rule
def _mix(key: int, value: int) -> int:
    return (key ^ value) * 0x2545F4914F6CDD1D & _WORD


@rule
def moment_of(s: State) -> int:
    """The turn, the power and the phase as one number."""
    return wide(s.turns) << 8 | wide(s.power) << 4 | s.phase


@rule
def note_step(t: Tables, s: State, h: Hashes, identity: int) -> None:
    """Call it at every question. Unless that follows the last in one phase, all is read again."""
    moment = moment_of(s)
    follows = h.identity == identity and h.decisions + 1 == s.decisions and h.moment == moment
    h.changed |= s.changed if follows else t.everywhere
    h.eventful |= s.event_count > 0 or not follows
    h.identity, h.decisions, h.moment = identity, s.decisions, moment


@hot_rule
def _add_unit(s: State, h: Hashes, unit: Unit) -> None:
    """The mover's unit goes into `own`, with what it is doing, and another's into `world`."""
    mine = -wide(unit.owner == s.power)  # as a mask, since a branch would be mispredicted
    what = unit.kind | wide(unit.owner) << 5 | wide(unit.region) << 9 | wide(unit.number) << 17
    doing = unit.status | wide(unit.spent) << 16 | wide(unit.target) << 24 | unit.next + 1 << 32
    hashed = _scramble(_mix(0, doing) & mine ^ (what | unit.aboard + 1 << 28))
    h.own_in[unit.region] ^= hashed & mine
    h.world_in[unit.region] ^= hashed & ~mine


@rule
def _read_regions(t: Tables, s: State, h: Hashes) -> None:
    # 1. If all has changed, read the units in memory order, which is faster than by region.
    changed = h.changed & t.everywhere
    whole = not t.everywhere & ~changed
    if whole:
        h.own_in[:] = h.world_in[:] = h.own_units = h.world_units = 0
        for number in range(s.unit_top):
            _add_unit(s, h, s.units[number])
    for region in each(changed):
        # 2. Otherwise take a region's old hashes out of the totals, and read its units.
        if not whole:
            h.own_units ^= h.own_in[region]
            h.world_units ^= h.world_in[region]
            h.own_in[region] = h.world_in[region] = 0
            for unit in units_in(s, region):
                _add_unit(s, h, unit)
        # 3. Add its owner, and put its hashes into the totals.
        h.world_in[region] ^= _scramble(region << 44 | s.owner[region] + 1 << 52)
        h.own_units ^= h.own_in[region]
        h.world_units ^= h.world_in[region]
    h.changed = empty()


@rule
def _read_the_rest(t: Tables, s: State, h: Hashes) -> None:
    """None of this changes within a phase without an event."""
    world = _scramble(s.power | wide(s.round_number) << 4 | wide(s.japanese_island) << 32)
    world, own = _mix(world, s.open_canals), _scramble(s.phase + 1)
    for power in range(OWNERS):
        world, own = _mix(world, s.wars[power]), _mix(own, s.technologies[power])
    for region in each(s.factories | s.dormant | s.fortifications):
        world = _mix(world, region | has(s.dormant, region) << 8 | has(s.factories, region) << 9)
    for region in each(s.taken | s.attacks):
        own = _mix(own, region | has(s.taken, region) << 8)
    for site in each(t.cities | s.factories):
        own = _mix(own, s.damage[site] + 1)
    for kind in range(KINDS):
        own = _mix(own, s.unplaced[s.power, kind] + 1)
    h.world_rest, h.own_rest, h.eventful = world, own, 0


@rule
def world_and_own(t: Tables, s: State, h: Hashes) -> tuple[int, int]:
    """Neither is ever 0, which the memory uses for work that it has yet to do."""
    _read_regions(t, s, h)
    if h.eventful:
        _read_the_rest(t, s, h)
    world = _scramble(h.world_rest) ^ h.world_units
    own = _scramble(_mix(h.own_rest, s.order.transport + 1)) ^ h.own_units
    return world | 1, _mix(own, _scramble(world)) | 1
