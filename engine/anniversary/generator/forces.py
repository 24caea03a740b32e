"""Drawing what stands on a map: incomes, cities and units.

Both sides draw from the same random numbers, and count their regions from their own home. Sides
with the same settings so get the same units, and nearly the same income.
"""

from warboard.engine.anniversary.generator.geography import around, between
from warboard.engine.anniversary.generator.records import Force, Layout, Settings, Where
from warboard.engine.anniversary.terms import KINDS, NOWHERE, Kind
from warboard.engine.compile.casts import wide
from warboard.engine.compile.program import rule
from warboard.engine.compile.sets import Regions, each, empty, has, only, size
from warboard.engine.core import rng

_INCOMES, _CITIES, _STRENGTH, _FIRST_FORCE = range(4)  # each has random numbers of its own


@rule
def _nth_from_home(layout: Layout, side: int, regions: Regions, place: int) -> int:
    for rank in range(layout.count):
        place -= has(regions, layout.ranked[side, rank])
        if place < 0:
            return wide(layout.ranked[side, rank])
    return NOWHERE


@rule
def _some_of(
    stream: rng.Stream, layout: Layout, side: int, regions: Regions, count: int
) -> Regions:
    chosen = empty()
    for _ in range(min(count, size(regions))):
        left = regions & ~chosen
        chosen |= only(_nth_from_home(layout, side, left, rng.below(stream, size(left))))
    return chosen


@rule
def _places_for(g: Settings, layout: Layout, side: int, force: Force) -> Regions:
    """If none of the side's regions is where the force belongs, any of them will do."""
    land, sea = layout.land[side], layout.board.sea
    own = layout.waters[side] if force.at_sea else land
    wanted = own
    if force.where == Where.CITIES:
        cities = layout.board.cities & land
        wanted = own & (around(g, cities) if force.at_sea else cities)
    elif force.where == Where.FRONT:
        wanted = own & around(g, layout.land[1 - side] | layout.waters[1 - side])
    elif force.where == Where.COAST:
        wanted = own & around(g, land if force.at_sea else sea)
    return wanted if wanted else own


@rule
def _draw_kind(stream: rng.Stream, force: Force) -> int:
    total = 0
    for kind in range(KINDS):
        total += force.shares[kind]
    left, kind = rng.below(stream, total), 0
    while left >= force.shares[kind]:
        left, kind = left - force.shares[kind], kind + 1
    return kind


@rule
def _raise_force(
    g: Settings, stream: rng.Stream, layout: Layout, side: int, force: Force, ipcs: int
) -> None:
    """Draw units for as long as the money covers half of the next one."""
    allowed, places = _places_for(g, layout, side, force), empty()
    while allowed:
        kind = _draw_kind(stream, force)
        price = g.cost[kind] + g.fighters[kind] * g.cost[Kind.FIGHTER]
        if 2 * ipcs < price:
            break
        full = force.places > 0 and size(places) == force.places
        place = _some_of(stream, layout, side, places if full else allowed, 1)
        for region in each(place):
            layout.units[region, kind] += 1
            layout.units[region, Kind.FIGHTER] += g.fighters[kind]
        ipcs, places = ipcs - price, places | place


@rule
def settle_side(g: Settings, stream: rng.Stream, layout: Layout, side: int, seed: int) -> None:
    own, board, land = g.sides[side], layout.board, layout.land[side]

    # 1. Incomes and garrisons.
    rng.start(stream, rng.derive(seed, wide(_INCOMES)))
    for place in range(size(land)):
        territory = _nth_from_home(layout, side, land, place)
        board.ipc[territory] = between(stream, g.ipc)
        for kind in range(KINDS):
            layout.units[territory, kind] = own.garrison[kind]

    # 2. The capital, with its factory, and the other cities.
    if own.capital:
        capital = _nth_from_home(layout, side, land, 0)
        board.capital[own.power], board.ipc[capital] = capital, own.capital
        board.cities |= only(capital)
        layout.units[capital, Kind.FACTORY] = 1
    rng.start(stream, rng.derive(seed, wide(_CITIES)))
    board.cities |= _some_of(stream, layout, side, land & ~board.cities, own.cities)

    # 3. The forces, which all lie at the same point of their ranges.
    strength = rng.derive(seed, wide(_STRENGTH)) % 101
    for index in range(own.force_count):
        force = own.forces[index]
        ipcs = force.ipcs[0] + (force.ipcs[1] - force.ipcs[0]) * strength // 100
        rng.start(stream, rng.derive(seed, _FIRST_FORCE + index))
        _raise_force(g, stream, layout, side, force, ipcs)
