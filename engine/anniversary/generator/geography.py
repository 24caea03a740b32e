"""Drawing a map: which regions are in play, which are sea, and whose each is."""

from warboard.engine.anniversary.generator.records import SIDES, Layout, Settings
from warboard.engine.anniversary.state import Numbers
from warboard.engine.anniversary.terms import NOWHERE
from warboard.engine.compile.casts import wide
from warboard.engine.compile.program import rule
from warboard.engine.compile.sets import Regions, each, empty, has, only, size
from warboard.engine.core import rng

_WOBBLE = 3  # of a region's rank between the two homes, where a step counts as much


@rule
def between(stream: rng.Stream, ends: Numbers) -> int:
    return ends[0] + rng.below(stream, wide(ends[1] - ends[0] + 1))


@rule
def around(g: Settings, regions: Regions) -> Regions:
    found = empty()
    for region in each(regions):
        found |= g.borders[region]
    return found & ~regions


@rule
def _any_of(stream: rng.Stream, regions: Regions) -> int:
    place = rng.below(stream, size(regions))
    for region in each(regions):
        if place == 0:
            return region
        place -= 1
    return NOWHERE


@rule
def _grow(g: Settings, stream: rng.Stream, within: Regions, count: int) -> Regions:
    """A connected patch of `count` regions, or of fewer if it is hemmed in."""
    patch, edge = empty(), empty()
    while size(patch) < count and (edge if patch else within):
        region = _any_of(stream, edge if patch else within)
        patch |= only(region)
        edge = (edge | g.borders[region]) & within & ~patch
    return patch


@rule
def _walk(g: Settings, origin: int, within: Regions, steps: Numbers, weight: int) -> Regions:
    """Add `weight` for each step from `origin`, and return the farthest regions."""
    ring = reached = only(origin)
    distance = 0
    while around(g, ring) & within & ~reached:
        ring = around(g, ring) & within & ~reached
        reached, distance = reached | ring, distance + 1
        for region in each(ring):
            steps[region] += weight * distance
    return ring


@rule
def _rank(g: Settings, stream: rng.Stream, patch: Regions, layout: Layout) -> None:
    """Put the sides' homes far apart, and order the regions from one to the other."""
    lean = layout.lean
    home = _any_of(stream, _walk(g, _any_of(stream, patch), patch, lean, 0))
    other = _any_of(stream, _walk(g, home, patch, lean, _WOBBLE))
    _walk(g, other, patch, lean, -_WOBBLE)
    order = layout.ranked[0]
    for region in each(patch):
        lean[region] += rng.below(stream, wide(_WOBBLE + 1))
        place = wide(layout.count)
        while place and lean[order[place - 1]] > lean[region]:
            order[place] = order[place - 1]
            place -= 1
        order[place] = region
        layout.count += 1
    for place in range(layout.count):
        layout.ranked[1, place] = order[layout.count - 1 - place]


@rule
def _nearest_home(layout: Layout, side: int, regions: Regions, count: int) -> Regions:
    found = empty()
    for place in range(layout.count):
        if size(found) < count:
            found |= regions & only(layout.ranked[side, place])
    return found


@rule
def draw_map(g: Settings, stream: rng.Stream, layout: Layout) -> bool:
    """False if the map is not one that the settings ask for."""
    # 1. A patch of regions, which must grow round some obstacles.
    count, free = between(stream, g.regions), g.everywhere
    for _ in range((size(free) - count) // 3):
        free &= ~only(_any_of(stream, free))
    patch = _grow(g, stream, free, count)
    if size(patch) < count:
        return False
    _rank(g, stream, patch, layout)

    # 2. One body of water, and the land shared out from the two homes.
    zones = (count * between(stream, g.sea) + 50) // 100
    first = (count - zones) * g.first_share // 100
    within = patch
    if g.sea_between:
        within = patch & ~_nearest_home(layout, 0, patch, first)
        within = _nearest_home(layout, 0, within, zones)
    sea = _grow(g, stream, within, zones)
    layout.board.closed, layout.board.sea = g.everywhere & ~patch, sea
    layout.land[0] = _nearest_home(layout, 0, patch & ~sea, first)
    layout.land[1] = patch & ~sea & ~layout.land[0]
    layout.waters[0] = _nearest_home(layout, 0, sea, zones // 2)
    layout.waters[1] = sea & ~layout.waters[0]

    for side in range(SIDES):
        if size(layout.land[side]) < g.sides[side].cities + (g.sides[side].capital > 0):
            return False
    touching = bool(around(g, layout.land[0]) & layout.land[1])
    return size(sea) == zones and zones != 1 and not (g.sea_between != 0 and touching)


@rule
def is_for_testing(g: Settings, layout: Layout) -> bool:
    """True for half of all maps. A map that is moved, turned or renumbered gets the same answer."""
    patch, total = g.everywhere & ~layout.board.closed, 0
    for region in each(patch):
        neighbours = 0
        for other in each(g.borders[region] & patch):
            look = 2 * size(g.borders[other] & patch) + has(layout.board.sea, other)
            neighbours += rng.derive(look, wide(0)) >> 16
        total += rng.derive(neighbours, wide(has(layout.board.sea, region))) >> 16
    return rng.derive(total, wide(0)) & 1 == 1
