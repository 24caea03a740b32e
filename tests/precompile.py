"""Fills the compile cache, a process for each family of games: `python -m tests.precompile`."""

import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress

from tests.engine.anniversary.soak.run import Soak
from warboard.agents.registry import built_in_agents, load_agent
from warboard.engine import Batch, Game, InputError, View
from warboard.engine.anniversary.odds import battle_odds
from warboard.engine.tally import Tallier


def precompile(name):
    started = time.monotonic()
    game = Game(name)
    game.step(game.legal_actions()[0])
    batch = Batch(name, 2)
    batch.step(batch.sample())
    batch.potentials(batch.seats)
    batch.load(game.clone(seed=0), 0)
    batch.run("random", 1)
    assert len(batch.keys) == len(batch.observations)
    for agent in built_in_agents(batch.ruleset):
        batch.step(load_agent(agent, batch.ruleset).act(View(batch)))
    with suppress(InputError):  # no actions make a whole game
        Tallier(batch.ruleset).tally(0, [])
    if batch.ruleset.family == "anniversary":
        Soak(batch.ruleset, 1).step()
        battle_odds(name, "1 infantry", "1 infantry", runs=1)
    print(f"{batch.ruleset.family} is compiled ({time.monotonic() - started:.0f} s)", flush=True)


if __name__ == "__main__":
    games = ["aa-1939", "wwii-half"]
    with ProcessPoolExecutor(len(games), multiprocessing.get_context("spawn")) as pool:
        list(pool.map(precompile, games))
