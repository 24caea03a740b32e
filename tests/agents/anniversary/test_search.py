import pickle

import numpy as np
import pytest

from warboard.agents import load_agent
from warboard.engine import Batch, Game, InputError, View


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


def test_a_search_neither_sees_nor_uses_up_the_dice_to_come():
    agent, position = load_agent("search:plans=9", "aa-1939"), {"phase": "combat_move"}
    batch = Batch("aa-1939", 3, position=position)
    batch.load(Game("aa-1939", position=position | {"dice": [6] * 99}), 2)
    batch._states["stream"][1] += 1
    batch._slots["seed"] = 0  # from which the agent's own seeds follow
    before = batch._states.tobytes()
    agent.act(View(batch))
    plans = agent.compiled_policy(batch.ruleset).memory(batch)["plan"]
    assert plans[0].tobytes() == plans[1].tobytes() == plans[2].tobytes()
    assert batch._states.tobytes() == before


def test_a_plan_does_not_outlive_its_game():
    agent, batch = (
        load_agent("search", "aa-1939"),
        Batch("aa-1939", 1, position={"phase": "combat_move"}),
    )
    other = Game("aa-1939", position={"phase": "combat_move", "regions": {"Poland": {"units": {}}}})
    agent.act(View(batch))
    batch.load(other)
    fresh = Batch("aa-1939", 1)
    fresh.load(other)
    assert np.array_equal(actions_of(agent, batch, 60), actions_of(agent, fresh, 60))


def test_it_gains_on_general_from_the_same_dice():
    def standing(axis):
        batch = Batch("aa-1939", 8, seed=0, seats="sides", max_rounds=4)
        batch.run([axis, "general"], 10**6, restart=False)
        return batch.potentials([0] * 8, final=True).mean()

    assert standing("search") > standing("general")
