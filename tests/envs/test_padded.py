"""`make_parallel(padded=True)`: what TorchRL and SuperSuit need of it, and those libraries."""

import numpy as np
import pytest

from tests.envs.support import every_game, sample
from tests.envs.test_pettingzoo import ELIMINATION, checkers
from warboard.envs import make, make_parallel

pytestmark = pytest.mark.filterwarnings("ignore:PettingZoo in TorchRL")


@every_game
def test_pettingzoos_checker_passes(game, options):
    checkers.parallel_api_test(make_parallel(game, padded=True, **options), num_cycles=120)


@pytest.mark.parametrize(
    ("game", "options", "start"),
    [
        ("wwii-half-4p", {"max_rounds": 3}, ELIMINATION),
        ("wwii-half-4p", {"max_rounds": 3, "tiebreak": "none", "lenient": True}, ELIMINATION),
        ("aa-1941", {"max_rounds": 1}, None),
    ],
)
def test_it_plays_the_same_game_with_the_same_data_for_every_agent(game, options, start):
    env, plain = (make_parallel(game, padded=padded, **options) for padded in (True, False))
    observations, infos = env.reset(seed=0, options={"position": start})
    plain.reset(seed=0, options={"position": start})
    everyone, keys = env.possible_agents, set(infos[env.agents[0]])
    generator, opening = np.random.default_rng(0), ["a1", "b1"] if start else []
    while plain.agents:
        assert env.agents == everyone
        (mover,) = (agent for agent in everyone if infos[agent]["active"])
        for agent, seen in observations.items():
            legal = plain.game.legal_actions() if agent == mover else [0]
            assert seen["action_mask"].nonzero()[0].tolist() == legal
            assert np.array_equal(seen["observation"], plain.observe(agent)["observation"])
        action = (
            opening.pop(0) if opening else sample(observations[mover]["action_mask"], generator)
        )
        step = env.step(dict.fromkeys(everyone, 0) | {mover: action})
        assert all(list(part) == everyone for part in step)
        observations, rewards, terminations, truncations, infos = step
        assert rewards == dict.fromkeys(everyone, 0) | plain.step({mover: action})[1]
        assert {terminations[a] or truncations[a] for a in everyone} == {plain.game.done}
        assert all(set(info) == keys for info in infos.values())
        assert {type(value) for info in infos.values() for value in info.values()} == {bool}
    assert not env.agents
    assert tuple(terminations.values()) == plain.game.terminated
    assert all(seen["action_mask"].any() for seen in observations.values())


@pytest.mark.parametrize(
    ("game", "options"),
    [("wwii-half", {"max_rounds": 3}), ("wwii-half-4p", {"max_rounds": 1, "lenient": True})],
)
def test_torchrl_plays_one_game_after_another(game, options):
    torchrl = pytest.importorskip("torchrl.envs")
    env = make_parallel(game, padded=True, **options)
    wrapped = torchrl.PettingZooWrapper(env, use_mask=True, categorical_actions=True, seed=0)
    torchrl.check_env_specs(wrapped, seed=0)
    rollout = wrapped.rollout(60, break_when_any_done=False)  # a game has up to 24 decisions
    assert rollout["next", "done"].sum() >= 2
    assert (rollout["player", "info", "active"].sum(dim=1) == 1).all()


def test_torchrl_plays_the_aec_environment_as_it_is():
    torchrl = pytest.importorskip("torchrl.envs")
    env = make("wwii-half", max_rounds=2)
    rollout = torchrl.PettingZooWrapper(env, use_mask=True, seed=0).rollout(100)
    assert env.game.done
    paid = [rollout["next", agent, "reward"].sum().item() for agent in env.possible_agents]
    assert paid == env.game.results.tolist()


def test_supersuit_vectorises_four_players_through_an_elimination():
    supersuit = pytest.importorskip("supersuit")
    env = make_parallel("wwii-half-4p", padded=True, max_rounds=3)
    envs = supersuit.concat_vec_envs_v1(supersuit.pettingzoo_env_to_vec_env_v1(env), 2)
    envs.reset(seed=0, options={"position": ELIMINATION})
    envs.step(np.full(8, 0))  # from a1
    observations, rewards, terminations, *_ = envs.step(np.full(8, 1))  # to b1
    assert rewards == pytest.approx([0, -1 / 3, 0, 0] * 2)
    assert not terminations.any()
    generator, endings = np.random.default_rng(0), np.zeros(8)
    for _ in range(60):
        observations, _, terminations, *_ = envs.step(
            sample(observations["action_mask"], generator)
        )
        endings += terminations
    assert endings.min() >= 1
