"""Fills the compile cache, in two processes: `python -m tests.precompile`."""

import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress

from tests.engine.anniversary.soak.run import Soak
from warboard.agents.registry import built_in_agents, load_agent
from warboard.engine import Batch, Game, InputError, View
from warboard.engine.anniversary.odds import battle_odds
from warboard.engine.tally import Tallier

SMALL, LARGE = "wwii-half", "aa-1939"


def rules(name):
    game = Game(name)
    game.step(game.legal_actions()[0])
    batch = Batch(name, 2)
    batch.step(batch.sample())
    batch.potentials(batch.seats)
    batch.load(game.clone(seed=0), 0)
    batch.run("random", 1)
    assert len(batch.keys) == len(batch.observations)


def tools(name):
    batch = Batch(name, 2)
    with suppress(InputError):  # no actions make a whole game
        Tallier(batch.ruleset).tally(0, [])
    if name == LARGE:
        Soak(batch.ruleset, 1).step()
        battle_odds(name, "1 infantry", "1 infantry", runs=1)
    for agent in built_in_agents(batch.ruleset):
        if agent != "expert":
            load_agent(agent, batch.ruleset).act(View(batch))


def expert(name):
    view = View(Batch(name, 2))
    agent = load_agent("expert:budget=1", view.ruleset)
    agent.act(view)
    agent.win_chances(view)


def timed(name, *steps):
    for step in steps:
        started = time.monotonic()
        step(name)
        print(f"{name}: {step.__name__} compiled ({time.monotonic() - started:.0f} s)", flush=True)


if __name__ == "__main__":
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        first = pool.submit(timed, LARGE, rules)
        others = [pool.submit(timed, SMALL, rules, tools, expert)]
        first.result()  # both of the next link to the rules
        others += [pool.submit(timed, LARGE, step) for step in (expert, tools)]
        for other in others:
            other.result()
