"""The search for the best landing plan among many carriers (B-AIR-3, B-AIR-4, B-NCM-7)."""

import os
import random
import subprocess
import sys
from collections import Counter

import pytest

from tests.engine.anniversary.movement.problems import Problem
from warboard.engine import Game
from warboard.engine.anniversary.movement.plans.record import MAX_PLANS, ON_PURPOSE


def crowded(rng):
    """About as many aircraft as places, and most with little choice."""
    zones = range(rng.randint(2, 8))

    def some(most):
        return set(rng.sample(zones, rng.randint(1, min(most, len(zones)))))

    carriers = [(some(5), rng.choice([1, 2, 2, 2])) for _ in range(rng.randint(0, 6))]
    places = {zone: rng.choice([0, 0, 0, 1, 2]) for zone in zones}
    sites = [(some(2), rng.randint(0, 8)) for _ in range(rng.choice([0, 0, 1, 2, 3]))]
    bought = [(2, 4)] * rng.randint(0, 2) + [(1, rng.choice([2, 3]))] * rng.randint(0, 2)
    room = sum(room for _, room in carriers) + sum(places.values()) + len(bought)
    widest, sent = rng.randint(1, 3), rng.random()
    aircraft = [
        (some(widest), ON_PURPOSE if rng.random() < sent else 1)
        for _ in range(max(room + rng.randint(-3, 1), 1))
    ]
    return Problem(aircraft, carriers, places, bought, sites)


def test_the_search_loses_just_what_the_best_of_all_plans_does():
    branched = 0
    for seed in range(400):
        problem = crowded(random.Random(seed))
        least, (loss, tried) = problem.least_loss(), problem.solve()
        assert loss == least, seed
        assert problem.solve(allowed=least)[0] == least, seed
        assert not least or problem.solve(allowed=least - 1)[0] >= least, seed
        branched += tried > 3
    assert branched > 50


@pytest.mark.parametrize("width", [1, 3])
@pytest.mark.parametrize("wing", [1, 15])
def test_each_odd_wing_wastes_a_place_and_that_is_seen_quickly(wing, width):
    wings = [set(range(start, start + width)) for start in range(0, 20 * width, width)]
    aircraft = [(zones, 1) for zones in wings for _ in range(wing)]
    carriers = [(set().union(*wings), 2)] * (len(aircraft) // 2)
    loss, tried = Problem(aircraft, carriers).solve()
    assert loss == len(wings) // 2
    assert tried < MAX_PLANS // 10


def test_a_search_that_runs_out_of_plans_keeps_its_best():
    """The lone aircraft need 10 large carriers and the pairs 5, but no bound shows both at once."""
    lone, pairs = set(range(20)), set(range(20, 30))
    aircraft = [({zone}, 1) for zone in [*lone, *pairs, *pairs]]
    carriers = [(lone | pairs, 2)] * 14 + [(lone, 1)] * 10 + [(pairs, 1)] * 10
    assert Problem(aircraft, carriers).solve() == (1, MAX_PLANS)
    assert Problem(aircraft, [*carriers, carriers[0]]).solve()[0] == 0


def pacific(fleet, count, bought=None):
    """A noncombat move with a fleet in each of many zones, and little land to come down on."""
    board, zones = Game("aa-1939").position()["regions"], ["SZ 52"]
    for zone in zones:
        zones += [n for n in board[zone]["borders"] if board[n].get("sea") and n not in zones]
    regions = {zone: {"units": {"united_states": fleet}} for zone in zones[:count]}
    for name, region in board.items():
        held = region["owner"] not in (None, "neutral", "china") and not region.get("closed")
        if held and "United States" not in name and set(region["borders"]) & set(zones[:30]):
            regions[name] = {"owner": "japan"}
    regions["Western United States"] = {"units": {"united_states": "1 factory"}}
    position = {"empty": True, "round": 6, "turn": "united_states", "phase": "noncombat_move"}
    powers = {"united_states": {"unplaced": bought or {}}}
    return Game("aa-1939", 0, position=position | {"regions": regions, "powers": powers})


def forces(position):
    units = (region["units"].get("united_states", {}) for region in position["regions"].values())
    return sum(map(Counter, units), Counter())


@pytest.mark.parametrize(
    ("fleet", "count", "bought"),
    [
        ("2 carrier, 4 fighter", 12, None),
        ("1 carrier, 2 fighter", 24, None),
        ("1 carrier, 1 escort_carrier, 3 fighter", 12, None),
        ("3 carrier, 6 fighter", 12, {"carrier": 3, "escort_carrier": 2}),
    ],
)
def test_great_fleets_scatter_their_fighters_and_land_them_with_no_cut_off(fleet, count, bought):
    game, rng = pacific(fleet, count, bought), random.Random(0)
    fighters = forces(game.position())["fighter"]
    while "United States" in str(game.question):
        names = {game.describe(action): action for action in game.legal_actions()}
        others = [action for name, action in names.items() if name != "done"] or [names["done"]]
        game.step(names.get("fighter", names.get("1", rng.choice(others))))
    position = game.position()
    assert forces(position)["fighter"] == fighters
    assert "landing_cut_offs" not in position


def test_a_position_counts_the_searches_that_ran_out_of_plans():
    """Only uncompiled rules can be given fewer plans."""
    script = f"""
import sys
from {__name__} import Game, pacific
for name, module in list(sys.modules.items()):
    if name.startswith("warboard.") and hasattr(module, "MAX_PLANS"):
        module.MAX_PLANS = 1
game = pacific("1 carrier, 2 fighter", 20)
game.step("SZ 52")
position = game.position()
assert position["landing_cut_offs"] > 0
again = Game("aa-1939", position=position | {{"resumable": True, "phase": "purchase"}})
assert "landing_cut_offs" not in again.position()
"""
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    subprocess.run([sys.executable, "-c", script], check=True, env=environment)
