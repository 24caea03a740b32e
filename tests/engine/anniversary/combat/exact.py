"""Exact probabilities of small 1939 land battles, worked out from the rules without the engine."""

from collections import Counter, defaultdict
from functools import cache

# Attack and defence.
VALUES = {
    "infantry": (1, 2),
    "mechanized": (1, 2),
    "artillery": (2, 2),
    "tank": (3, 3),
    "tank_damaged": (1, 1),
    "tank_destroyer": (3, 2),
    "tactical_bomber": (3, 2),
}
# A tank's first hit, and then these in turn.
LOSSES = [
    "infantry",
    "mechanized",
    "artillery",
    "tank_damaged",
    "tank_destroyer",
    "tactical_bomber",
]
ARMOUR = ["tank", "tank_damaged", "mechanized"]


def _values(force, attacking, fortified):
    support, tanks = force.count("artillery"), force.count("tank") + force.count("tank_damaged")
    for kind in force:
        value = VALUES[kind][0 if attacking else 1]
        if attacking and kind in ("infantry", "mechanized") and support:
            value, support = 2, support - 1
        elif attacking and kind == "tactical_bomber" and tanks:
            value, tanks = 4, tanks - 1
        elif not attacking and fortified and kind in ("infantry", "artillery"):
            value = 3
        yield kind, value


def _fire(force, attacking, fortified):
    """The chance of each number of tank destroyers' ones and of other hits."""
    chances = {(0, 0): 1.0}
    for kind, value in _values(force, attacking, fortified):
        ones = int(kind == "tank_destroyer")
        after = defaultdict(float)
        for (kills, hits), chance in chances.items():
            after[kills + 1, hits] += chance * ones / 6
            after[kills, hits + 1] += chance * (value - ones) / 6
            after[kills, hits] += chance * (6 - value) / 6
        chances = after
    return chances


def _suffer(force, kills, hits):
    force = list(force)
    for _ in range(kills):
        armour = [kind for kind in ARMOUR if kind in force]
        if armour:
            force.remove(armour[0])
        else:
            hits += 1
    for _ in range(hits):
        if "tank" in force:
            force[force.index("tank")] = "tank_damaged"
        elif force:
            force.remove(min(force, key=LOSSES.index))
    return tuple(sorted(force))


def _ending(attacker, defender):
    if bool(attacker) == bool(defender):
        return "draws"
    return "attacker_wins" if attacker else "defender_wins"


@cache
def outcomes(attacker, defender, fortified=False, one_round=False):
    """The chance of each ending, for forces given as sorted tuples of units."""
    if not attacker or not defender:
        return {_ending(attacker, defender): 1.0}
    rounds = Counter()
    for suffered, first in _fire(defender, False, fortified).items():
        for dealt, second in _fire(attacker, True, fortified).items():
            rounds[_suffer(attacker, *suffered), _suffer(defender, *dealt)] += first * second
    repeat = 0 if one_round else rounds.pop((attacker, defender))
    total = Counter()
    for forces, chance in rounds.items():
        endings = {_ending(*forces): 1.0} if one_round else outcomes(*forces, fortified)
        for ending, share in endings.items():
            total[ending] += chance * share / (1 - repeat)
    return total
