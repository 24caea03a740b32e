"""Taking a volley at sea, against a search of every way to place its hits (B-CBT-6 to 8)."""

import random
import re
from collections import Counter

import pytest

from tests.engine.anniversary.combat.support import CHOOSE, sea_battle
from warboard.engine.anniversary.data.vocabulary import parse_force, say_force

ORDER = [
    "battleship_damage",
    "submarine",
    "destroyer",
    "fighter",
    "cruiser",
    "carrier",
    "battleship",
]
CANNOT_HIT = {"submarine": "fighter", "fighter": "submarine", "cruiser": None}


def _volley(seed):
    """The units that all hit, and their victims, whose destroyer prevents a surprise strike."""
    chance = random.Random(seed)
    firers = {
        "fighter": chance.randint(1, 3),
        "submarine": chance.randint(1, 2),
        "cruiser": chance.randint(0, 1),
    }
    fleet = {kind: chance.randint(0, 2) for kind in ("submarine", "battleship", "transport")}
    fleet |= {"destroyer": 1, "cruiser": chance.randint(0, 1), "carrier": chance.randint(0, 1)}
    fleet["fighter"] = chance.randint(0, 2 * fleet["carrier"])
    return Counter(firers), Counter(fleet)


def _targets(fleet, taken):
    """What can take one more hit. As in a loss order, a battleship's first is its damage."""
    hit_points = fleet + Counter(battleship_damage=fleet["battleship"])
    left = hit_points - Counter(taken)
    if taken.count("battleship") == taken.count("battleship_damage"):
        del left["battleship"]
    return left


def _best_outcomes(firers, fleet):
    outcomes = {()}
    for firer in firers.elements():
        for taken in list(outcomes):
            for target in _targets(fleet, taken):
                if target != CANNOT_HIT[firer]:
                    outcomes.add(tuple(sorted((*taken, target))))

    def merit(taken):
        return len(taken), -taken.count("transport")

    best = max(map(merit, outcomes))
    return {taken for taken in outcomes if merit(taken) == best}


def _in_order(firers, fleet, order):
    """Each hit on the first entry that it can take: submarines', then aircraft's, then the rest."""
    taken = ()
    for firer in CANNOT_HIT:
        for _ in range(firers[firer]):
            legal = [
                kind
                for kind in order
                if kind in _targets(fleet, taken) and kind != CANNOT_HIT[firer]
            ]
            taken += tuple(legal[:1])
    return tuple(sorted(taken))


def _fire(firers, fleet, options):
    dice = [6] * fleet["submarine"] + [1] * firers.total()
    table = sea_battle(say_force(firers), say_force(fleet), dice, options=options)
    return table.play("done" if fleet["submarine"] else "")


def _hits_taken(log):
    """From the log, up to the victims' own fire."""
    taken = []
    fired = next(place for place, line in enumerate(log) if line.startswith("Germany rolls"))
    for line in log[fired + 1 :]:
        if " rolls " in line:
            break
        units = parse_force(re.sub(r".*(loses|damage to) | in SZ 6", "", line))
        names = {"battleship": "battleship_damage", "battleship_damaged": "battleship"}
        taken += [names.get(kind, kind) for kind in Counter(units).elements()]
    return tuple(sorted(taken))


def _every_outcome(game, log):
    if "take" not in game.question:
        return {_hits_taken(log)}
    outcomes = set()
    for action in game.legal_actions():
        after = game.clone()
        after.step(action)
        outcomes |= _every_outcome(after, [*log, *after.events])
    return outcomes


@pytest.mark.parametrize("seed", range(30))
def test_the_owner_can_choose_exactly_the_outcomes_that_waste_no_hit(seed):
    firers, fleet = _volley(seed)
    table, best = _fire(firers, fleet, CHOOSE), _best_outcomes(firers, fleet)
    assert ("take" in table.question) == (len(best) > 1)
    assert _every_outcome(table.game, table.log) == best


@pytest.mark.parametrize("seed", range(30, 70))
def test_any_loss_order_is_followed_unless_that_would_waste_a_hit(seed):
    firers, fleet = _volley(seed)
    order = [ORDER[0], *random.Random(seed).sample(ORDER[1:], len(ORDER) - 1), "transport"]
    taken = _hits_taken(_fire(firers, fleet, {"loss_order": order}).log)
    best, plain = _best_outcomes(firers, fleet), _in_order(firers, fleet, order)
    assert taken in best
    assert taken == plain or plain not in best
