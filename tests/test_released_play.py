"""Released observations, masks and bots' moves never change.

The fixture holds what commit c7fe0e7 played. `python -m tests.test_released_play` prints it.
"""

import hashlib
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from warboard.agents import load_agent
from warboard.benchmarks import run_tournament, stored_game
from warboard.engine import Batch, View, load_ruleset
from warboard.engine.play.seating import Seating
from warboard.engine.ruleset import sides_of
from warboard.envs import GymVectorEnv

RELEASED = Path(__file__).parent / "fixtures" / "released-play.json"
SMALL = ["wwii-half", "wwii-half-4p"]
LARGE = ["aa-1939", "aa-1941", "aa-1942", "fall-of-france", "war-in-china"]
# What restores each shipped game that has changed since, as CHANGELOG.md says.
RESTORED = {"war-in-china": {"powers": {"china": {"units": {"Sikang": "2 infantry"}}}}}


def released(game):
    return load_ruleset(game, **RESTORED[game]) if game in RESTORED else game


def digest(arrays):
    hashed = hashlib.sha256()
    for array in arrays:
        hashed.update(np.ascontiguousarray(array))
    return hashed.hexdigest()[:20]


def stepped(game, spec, size, steps, **options):
    """Everything that a batch shows, with `sample` or one agent in every seat."""
    batch = Batch(game, size, seed=7, threads=1, **options)
    agent = None if spec == "sample" else load_agent(spec, batch.ruleset)
    for step in range(steps):
        actions = batch.sample() if agent is None else agent.act(View(batch))
        yield from (batch.observations, batch.masks, batch.seats, np.asarray(actions, np.int64))
        if step % 50 == 0:
            seats = np.arange(step, step + size) % len(batch.ruleset.seats)
            yield from (batch.observe(seats), batch.potentials(seats))
        batch.step(actions)
        yield from (batch.rewards, batch.terminated, batch.endings, batch.seeds)
        if batch.done.any():
            yield batch.final_observations


def taken_over(game, spec, size, steps):
    """A bot that is given every kind of half-made order."""
    batch = Batch(game, size, seed=11, threads=1)
    agent = load_agent(spec, batch.ruleset)
    for step in range(steps):
        actions = np.asarray(agent.act(View(batch)), np.int64)
        yield actions
        batch.step(batch.sample() if step % 7 < 2 else actions)


def data_set(game, specs, games):
    """Agents that take turns at the sides, in games of consecutive seeds."""
    batch, every = Batch(game, games, seed=3), np.arange(games)
    seating = Seating(batch, [load_agent(spec, game) for spec in specs], log=True)
    sides = [sides_of(batch.ruleset).index(side) for side in batch.ruleset.sides]
    seating.seat(every, (every[:, None] + sides) % len(specs))
    seating.play(every)
    actions = [seating.take_actions(index) for index in range(games)]
    return np.concatenate(actions), np.array([len(each) for each in actions]), batch.rewards


def tournament(game, specs, games, folder):
    db = folder / "games.sqlite"
    db.unlink(missing_ok=True)
    run_tournament(game, specs, games=1, seed=5, db=db)
    with closing(sqlite3.connect(db)) as connection:  # into an empty file of that release's terms
        connection.executescript(
            "DELETE FROM games; UPDATE warboard_terms SET seeds = 'whole sets'"
        )
    run_tournament(game, specs, games=games, seed=5, db=db)
    # With two agents in four seats, half of the games repeat the others.
    numbers = [n for n in range(games) if game != "wwii-half-4p" or n % 4 < 2]
    return [np.array(stored_game(db, number).actions) for number in numbers]


def learner(game, opponents, steps, **settings):
    env = GymVectorEnv(game, 4, opponents, shaping=0.5, **settings)
    _, info = env.reset(seed=9)
    for step in range(steps):
        masks = info["action_mask"]
        actions = [mask.nonzero()[0][step * 7 % mask.sum()] for mask in masks]
        *seen, info = env.step(actions)
        yield from seen


def cases(folder):
    found = {}

    def add(play, game, *arguments, **options):
        shown = [part for part in arguments if part is not folder]
        name = " ".join(map(str, [play.__name__, game, *shown, *options.values()]))
        found[name] = lambda: digest(play(released(game), *arguments, **options))

    for game in SMALL:
        add(stepped, game, "sample", 16, 3000)
        add(stepped, game, "sample", 16, 300, max_rounds=5, tiebreak="none")
        for spec in ("random", "greedy", "search"):
            add(stepped, game, spec, 4, 1500)
        add(stepped, game, "search:simulations=300", 1, 200)
        add(taken_over, game, "search", 4, 500)
        add(data_set, game, ["greedy", "random", "search"], 6)
        add(tournament, game, ["greedy", "random"], 8, folder)
        add(learner, game, ["greedy", "random", "search"], 400)
    for game in LARGE:
        add(stepped, game, "sample", 2, 8000)
        add(stepped, game, "random", 1, 1000)
        for spec in ("greedy", "general"):
            add(stepped, game, spec, 1, 9000)
        add(stepped, game, "search", 1, 2500)
        add(taken_over, game, "general", 2, 4000)
    add(stepped, "aa-1939", "search:plans=9,axis=london-first,allies=pacific-first", 1, 1500)
    add(taken_over, "aa-1939", "search", 1, 3000)
    add(data_set, "aa-1939", ["general", "greedy"], 8)
    add(data_set, "aa-1941", ["general", "random"], 4)
    add(tournament, "aa-1939", ["general", "greedy"], 16, folder)
    add(tournament, "fall-of-france", ["search", "random"], 4, folder)
    add(learner, "aa-1939", ["general", "random"], 600, max_rounds=3)
    add(learner, "aa-1941", "greedy", 200, controls=["germany", "purchase"], discount="round")
    return found


@pytest.mark.parametrize("name", cases(None))
def test_play_is_as_released(name, tmp_path):
    assert cases(tmp_path)[name]() == json.loads(RELEASED.read_text())[name]


if __name__ == "__main__":
    from tempfile import TemporaryDirectory

    with TemporaryDirectory() as made:
        print(json.dumps({name: play() for name, play in cases(Path(made)).items()}, indent=1))
