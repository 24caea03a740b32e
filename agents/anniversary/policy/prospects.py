"""The best that each sort of mover in each region could do, by five measures."""

from enum import IntEnum

from warboard.agents.anniversary.policy.atlas import Atlas
from warboard.agents.anniversary.policy.forces import Table, all_hits, read
from warboard.agents.anniversary.policy.scales import size
from warboard.agents.anniversary.policy.situation import Mover, Odds, Situation, Way, at
from warboard.engine.anniversary.layout import Column
from warboard.engine.anniversary.terms import Kind, Phase
from warboard.engine.compile.casts import real, wide
from warboard.engine.compile.program import hot_rule, rule
from warboard.engine.core.state import Bytes


class Attack(IntEnum):
    """The measures in the combat move."""

    ADDED_PROFIT = 0  # of joining an attack that has begun
    ADDED_CHANCE = 1
    SAFE_PROFIT = 2  # of a new attack that is likely to win
    CHANCE = 3  # of any new attack that would pay
    PROFIT = 4


class Shift(IntEnum):
    """The measures in the noncombat move."""

    PROTECTION = 0  # for ships, of transports; for the rest, of a city or a goal
    ERRAND = 1  # for ships, nearing troops that wait; for the rest, claiming a neutral
    ADVANCE = 2
    SAFE_ADVANCE = 3
    SAFE_NEARNESS = 4  # of the place to what pulls


MOVERS = len(Mover)
PER_MOVER = len(Attack)
_LIKELY = 0.7
_BEARABLE = 6.0  # IPCs that a place may risk and still count as safe


@hot_rule
def _keep_best(measures: Table, measure: Attack | Shift, value: float) -> None:
    measures[measure] = max(measures[measure], value)


@hot_rule
def _odds(s: Situation, region: int) -> tuple[float, float, float, float]:
    """The chance and the stake as things stand, and then with the help that is in reach."""
    return (
        real(s.odds[region, Odds.CHANCE]),
        real(s.odds[region, Odds.STAKE]),
        real(s.odds[region, Odds.BEST_CHANCE]),
        real(s.odds[region, Odds.BEST_STAKE]),
    )


@hot_rule
def _weigh_attack(s: Situation, mover: int, target: int, measures: Table) -> None:
    chance, profit, best_chance, best_profit = _odds(s, target)

    # 1. An attack that has begun is worth what help would add to it.
    if all_hits(read(s.sent, target)):
        _keep_best(measures, Attack.ADDED_PROFIT, size(best_profit - profit))
        _keep_best(measures, Attack.ADDED_CHANCE, 2 * (best_chance - chance))

    # 2. A new one counts only if it would pay. Troops at sea are judged by their own share.
    elif best_profit > 0:
        _keep_best(measures, Attack.SAFE_PROFIT, size(best_profit) * (best_chance > _LIKELY))
        _keep_best(measures, Attack.CHANCE, best_chance)
        own_profit = real(s.odds[target, Odds.LANDED]) if mover == Mover.LIFT else best_profit
        _keep_best(measures, Attack.PROFIT, size(own_profit))


@hot_rule
def _weigh_shift(
    a: Atlas, s: Situation, seen: Bytes, mover: int, origin: int, target: int, measures: Table
) -> None:
    peril, loss, helped_peril, helped_loss = _odds(s, target)

    # 1. What would it protect, and what else is there to do there?
    if mover == Mover.SHIPS:
        transports = at(seen, target, Column.OWN + Kind.TRANSPORT) > 0
        _keep_best(measures, Shift.PROTECTION, size(loss - helped_loss) * transports)
        nearer = s.ways[Way.TROOPS, origin] - real(s.ways[Way.TROOPS, target])
        _keep_best(measures, Shift.ERRAND, nearer / 5)
    else:
        prized = at(seen, target, Column.CITY) > 0 or a.goal[target] > 0
        _keep_best(measures, Shift.PROTECTION, 2 * (peril - helped_peril) * prized)
        _keep_best(measures, Shift.ERRAND, 1.0 * s.claim[target])

    # 2. How many steps would it gain towards what pulls? Going ashore counts as two more.
    pull = real(s.ways[Way.PULL, target])
    steps = (s.ways[Way.PULL, origin] - pull) / 8 + (2 if mover == Mover.LIFT else 0)
    if steps <= 0:
        return
    _keep_best(measures, Shift.ADVANCE, size(4 * steps))

    # 3. Would it be safe there?
    if helped_loss <= _BEARABLE:
        _keep_best(measures, Shift.SAFE_ADVANCE, size(4 * steps))
        _keep_best(measures, Shift.SAFE_NEARNESS, (160 - pull) / 40)


@rule
def find_prospects(a: Atlas, s: Situation, seen: Bytes, prospects: Table) -> None:
    """Fill a row for each region, with `PER_MOVER` measures for each sort of mover there."""
    prospects.reshape(-1)[: a.regions * MOVERS * PER_MOVER] = 0
    for move in s.moves[: s.move_count]:
        mover, origin, target = wide(move[0]), wide(move[1]), wide(move[2])
        measures = prospects[origin, mover * PER_MOVER :]
        if s.phase == Phase.COMBAT_MOVE:
            _weigh_attack(s, mover, target, measures)
        else:
            _weigh_shift(a, s, seen, mover, origin, target, measures)
