"""Random small boards and positions, each from a number, for every shipped agent to play out.

python -m tests.agents.boards KIND COUNT [FIRST]
"""

import faulthandler
import random
import sys
import time
from contextlib import suppress
from functools import cache
from itertools import count

from tests.engine import variants
from warboard.agents.registry import built_in_agents, load_agent
from warboard.configs.files import locate, read_config
from warboard.engine import Batch, Game, InputError, View, load_ruleset
from warboard.engine.ruleset import restore_ruleset

MOST_DECISIONS = 100_000  # far more than any of these games takes
_HANG_SECONDS = 300  # which leaves time to compile
_AXIS = ["germany", "japan", "italy"]
_ALLIES = ["soviet_union", "united_kingdom", "united_states"]
_ASHORE = ["infantry", "infantry", "artillery", "tank", "aa_gun", "fighter", "bomber"]
_AFLOAT = ["transport", "transport", "submarine", "destroyer", "cruiser", "carrier", "battleship"]
_OF_1939 = ["paratrooper", "mechanized", "tank_damaged", "v1_rocket", "transport_plane"]
_PHASES = ["research", "purchase", "combat_move", "noncombat_move", "mobilise", "income"]


def _force(rng, kinds):
    return {kind: rng.choice([1, 1, 2, 6]) for kind in rng.sample(kinds, rng.randint(1, 3))}


def board(rng):
    """A game of 2 to 15 regions, which may be cut in two, and whose powers may have nothing."""
    axis, allies = (rng.sample(side, rng.choice([1, 1, 2])) for side in (_AXIS, _ALLIES))
    order = rng.sample(axis + allies, len(axis + allies))
    land = [f"Land {number}" for number in range(rng.randint(len(order), 10))]
    sea = [f"SZ {number + 1}" for number in range(rng.choice([0, 1, 3, 5]))]
    borders = {name: set() for name in land + sea}
    for _ in range(rng.randint(len(borders) // 2, 2 * len(borders))):
        one, other = rng.sample(list(borders), 2)
        borders[one].add(other)
        borders[other].add(one)
    regions = {name: {"borders": sorted(others)} for name, others in borders.items()}
    powers = {}
    for power, capital in zip(order, land, strict=False):
        cash = rng.choice([0, 2, 10, 40])
        powers[power] = {"capital": capital, "cash": cash, "territories": [], "units": {}}
        regions[capital]["city"] = capital
    crowding = rng.choice([0, 0.2, 0.5, 1])
    for number, name in enumerate(land + sea):
        power = powers[order[number] if number < len(order) else rng.choice(order)]
        force = _force(rng, _AFLOAT if name in sea else _ASHORE) if rng.random() < crowding else {}
        if name in sea:
            regions[name]["sea"] = True
        else:
            regions[name]["ipc"] = rng.choice([0, 1, 2, 6])
            power["territories"].append(name)
            if regions[name]["ipc"] and rng.random() < (0.7 if number < len(order) else 0.1):
                force["factory"] = 1
        if force:
            power["units"][name] = force
    config = read_config(locate("rules", "anniversary"), "rules") | {
        "order": order,
        "max_rounds": rng.randint(1, 6),
        "victory_cities": len(order),
        "research": rng.random() < 0.5,
        "objectives": False,
        "casualties": rng.choice(["auto", "choose"]),
        "map": "",
        "regions": regions,
        "powers": powers,
        "china": {"territories": [], "may_enter": [], "territories_per_infantry": 2, "crowded": 3},
    }
    ruleset = restore_ruleset("board", config)
    if rng.random() < 0.3:
        with suppress(InputError):
            ruleset = load_ruleset(ruleset, **variants.unit_changes(rng, ruleset.config))
    return ruleset, None


@cache
def _shortened(name):
    return load_ruleset(name, max_rounds=4)


def position(rng):
    """A shipped board with a few units in one corner of it, near the round limit."""
    ruleset = _shortened(rng.choice(["aa-1939", "aa-1939", "aa-1941", "aa-1942"]))
    config, regions = ruleset.config, {}
    ashore = _ASHORE + _OF_1939 * (config["edition"] == "1939")
    name = rng.choice(list(config["regions"]))
    for _ in range(rng.choice([0, 2, 6, 12])):
        name = rng.choice(config["regions"][name]["borders"] or [name])
        power, region = rng.choice(_AXIS + _ALLIES), config["regions"][name]
        if region.get("sea"):
            regions[name] = {"units": {power: _force(rng, _AFLOAT)}}
        elif not region.get("closed"):
            regions[name] = {"owner": power, "units": {power: _force(rng, ashore)}}
    moment = {"turn": rng.choice(_AXIS + _ALLIES), "phase": rng.choice(_PHASES)}
    return ruleset, {"empty": True, "round": rng.randint(3, 4), "regions": regions, **moment}


def squares(rng):
    """WWII 1/2 under a random chart, from one army each to a full board."""
    ruleset = load_ruleset(variants.half_variant(rng.random()), max_rounds=rng.randint(1, 20))
    seats = ruleset.seats
    names = rng.sample([file + rank for file in "abcdefgh" for rank in "12345678"], 64)
    forces, most = {seat: {} for seat in seats}, rng.choice([1, 3, 10])
    for number, name in enumerate(names[: rng.choice([len(seats), 8, 30, 64])]):
        forces[seats[number % len(seats)]][name] = rng.choice([most, rng.randint(1, most)])
    return ruleset, {"forces": forces, "turn": rng.choice(seats)}


KINDS = {draw.__name__: draw for draw in (board, position, squares)}


def start(kind, number):
    """The first draw from this number that the rules can hold, and that has a decision in it."""
    rng = random.Random(f"{kind} {number}")
    for attempt in count():
        try:
            ruleset, given = KINDS[kind](rng)
            if not (game := Game(ruleset, number, position=given)).done:
                return game
        except InputError:
            if attempt >= 20:
                raise


def _decisions_to_the_end(game, agent):
    batch = Batch(game.ruleset, 1, threads=1)
    batch.load(game, 0)
    for decisions in range(1, MOST_DECISIONS):
        batch.step(agent.act(View(batch)))  # refuses an illegal action
        if batch.done[0]:
            return decisions
    raise AssertionError("the game does not end")


def play_out(game):
    """Each shipped agent, at its default budget, plays every side. Returns their decisions."""
    decisions = {}
    for name in built_in_agents(game.ruleset):
        agent = load_agent(name, game.ruleset)
        # Compiled code that never returns cannot be interrupted, so a hang ends the process.
        faulthandler.dump_traceback_later(_HANG_SECONDS, exit=True, file=sys.__stderr__)
        try:
            decisions[name] = _decisions_to_the_end(game, agent)
        finally:
            faulthandler.cancel_dump_traceback_later()
    return decisions


if __name__ == "__main__":
    kind, games, first = sys.argv[1], int(sys.argv[2]), int((sys.argv[3:] or [0])[0])
    for number in range(first, first + games):
        print(kind, number, end=": ", flush=True)
        print(play_out(start(kind, number)))
    print(f"{games} played to the end in {time.process_time():.0f} s of CPU")
