"""The best that each sort of mover in each region could do."""

from warboard.agents.learned.map.atlas import Atlas
from warboard.agents.learned.map.forces import Table, all_hits, read
from warboard.agents.learned.map.scales import size
from warboard.agents.learned.map.survey import (
    Mover,
    Odds,
    Survey,
    Way,
    at,
)
from warboard.engine.anniversary.layout import Column
from warboard.engine.anniversary.terms import (
    Kind,
    Phase,
)
from warboard.engine.compile.casts import real, wide
from warboard.engine.compile.jit import inlined, jit
from warboard.engine.core.state import Bytes

MOVERS = len(Mover)
PER_MOVER = 5
_BEARABLE = 6.0  # IPCs that a place may risk and still count as safe


@inlined
def _raise_to(prospects: Table, origin: int, place: int, value: float) -> None:
    prospects[origin, place] = max(prospects[origin, place], value)


@jit
def find_prospects(a: Atlas, s: Survey, seen: Bytes, prospects: Table) -> None:
    """For each region and each sort of mover there, the best of what it could do."""
    prospects.reshape(-1)[: a.regions * MOVERS * PER_MOVER] = 0
    for index in range(s.move_count):
        mover, origin, target = (
            wide(s.moves[index, 0]),
            wide(s.moves[index, 1]),
            wide(s.moves[index, 2]),
        )
        first = mover * PER_MOVER
        chance, stake = real(s.odds[target, Odds.CHANCE]), real(s.odds[target, Odds.STAKE])
        best_chance = real(s.odds[target, Odds.BEST_CHANCE])
        best_stake = real(s.odds[target, Odds.BEST_STAKE])
        if s.phase == Phase.COMBAT_MOVE:
            if all_hits(read(s.sent, target)):
                _raise_to(prospects, origin, first, size(best_stake - stake))
                _raise_to(prospects, origin, first + 1, 2 * (best_chance - chance))
            elif best_stake > 0:
                _raise_to(prospects, origin, first + 2, size(best_stake) * (best_chance > 0.7))
                _raise_to(prospects, origin, first + 3, best_chance)
                needed = s.odds[target, Odds.LANDED] if mover == Mover.LIFT else best_stake
                _raise_to(prospects, origin, first + 4, size(real(needed)))
            continue
        pull = real(s.ways[Way.PULL, target])
        gain = (s.ways[Way.PULL, origin] - pull) / 8 + (2 if mover == Mover.LIFT else 0)
        if mover == Mover.SHIPS:
            guarded = at(seen, target, Column.OWN + Kind.TRANSPORT) > 0
            _raise_to(prospects, origin, first, size(stake - best_stake) * guarded)
            lure = (s.ways[Way.TROOPS, origin] - (real(s.ways[Way.TROOPS, target]))) / 5
            _raise_to(prospects, origin, first + 1, lure)
        else:
            prized = at(seen, target, Column.CITY) > 0 or a.goal[target] > 0
            _raise_to(prospects, origin, first, 2 * (chance - best_chance) * prized)
            _raise_to(prospects, origin, first + 1, 1.0 * s.claim[target])
        if gain > 0:
            _raise_to(prospects, origin, first + 2, size(4 * gain))
            if best_stake <= _BEARABLE:
                _raise_to(prospects, origin, first + 3, size(4 * gain))
                _raise_to(prospects, origin, first + 4, (160 - pull) / 40)
