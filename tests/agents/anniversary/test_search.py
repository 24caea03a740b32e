import pickle

import numpy as np
import pytest

from warboard.agents import load_agent
from warboard.agents.anniversary.memory import WEIGHTS
from warboard.agents.anniversary.search.rollouts import Rollout
from warboard.engine import Batch, Game, InputError, View
from warboard.engine.core.state import allocate


def actions_of(agent, batch, steps):
    played = []
    for _ in range(steps):
        played.append(agent.act(View(batch)))
        batch.step(played[-1])  # refuses an illegal action
    return np.array(played)


@pytest.mark.parametrize("game", ["aa-1939", "aa-1941", "war-in-china"])
def test_it_is_legal_and_depends_on_neither_the_batch_nor_the_threads(game):
    agent = load_agent("search", game)
    together = actions_of(agent, Batch(game, 3, seed=0, threads=2, max_rounds=2), 1500)
    copy = pickle.loads(pickle.dumps(agent))
    alone = actions_of(copy, Batch(game, 1, seed=2, max_rounds=2), 1500)
    assert np.array_equal(together[:, 2:], alone)


def test_with_one_plan_it_is_general_and_with_more_it_is_not():
    general, one, more = (
        actions_of(load_agent(name, "aa-1939"), Batch("aa-1939", 1), 1000)
        for name in ("general", "search:plans=1", "search")
    )
    assert np.array_equal(general, one)
    assert not np.array_equal(general, more)
    with pytest.raises(InputError, match="plans"):
        load_agent("search:plans=0", "aa-1939")


def rollout_of(game, seed):
    weights = allocate(WEIGHTS, 4)
    weights[:2] = weights[2:] = load_agent("general", game.ruleset)._weights
    rollout = Rollout(game.ruleset.tables, game._state, weights, seed)
    rollout.play_turn()
    return rollout.finish_round()


def test_a_rollout_neither_sees_nor_uses_up_the_dice_to_come():
    games = [Game("aa-1939", 1), Game("aa-1939", 2), Game("aa-1939", position={"dice": [6] * 99})]
    before = games[0]._state.tobytes()
    assert len({rollout_of(game, 5) for game in games}) == 1
    assert games[0]._state.tobytes() == before
    assert rollout_of(games[0], 5) != rollout_of(games[0], 6)


def test_it_gains_on_general_from_the_same_dice():
    def standing(axis):
        batch = Batch("aa-1939", 8, seed=0, seats="sides", max_rounds=4)
        agents = [load_agent(name, batch.ruleset) for name in (axis, "general")]
        live, total = np.arange(8), 0.0
        while len(live):
            seat = batch.seats[live].min()
            games = live[batch.seats[live] == seat]
            batch.step(agents[seat].act(View(batch, games)), games)
            ended = batch.done.nonzero()[0]
            total += batch.potentials(0 * ended, ended, final=True).sum()
            live = np.setdiff1d(live, ended)
        return total / 8

    assert standing("search") > standing("general")
