"""With `observation="graph"`, every adapter gives the graph of what it would have given."""

import warnings
from functools import partial

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode
from sb3_contrib import MaskablePPO
from stable_baselines3.common import env_checker

from tests.engine.test_graph import assert_same
from tests.envs.support import no_warnings, sample
from warboard.engine import InputError
from warboard.envs import GymEnv, GymVectorEnv, SelfPlayEnv, make, make_parallel
from warboard.envs.sb3 import SB3VecEnv

with warnings.catch_warnings():
    warnings.simplefilter("ignore", DeprecationWarning)  # about PettingZoo's own environments
    from pettingzoo import test as checkers

pytestmark = no_warnings
GAMES = ["wwii-half", "war-in-china", "skirmish"]
every_game = pytest.mark.parametrize("game", GAMES)
GRAPH = {"observation": "graph", "max_rounds": 1}


def both(adapter, *arguments, **options):
    """The adapter with graphs, the plain one, and a check that the first shows the second."""
    env, plain = (
        adapter(*arguments, **GRAPH, **options),
        adapter(*arguments, max_rounds=1, **options),
    )
    return env, plain, lambda graph, seen: assert_same(graph, env.ruleset.features.graph(seen))


@every_game
@pytest.mark.filterwarnings("ignore:Observation space for each agent probably should be")
def test_pettingzoos_checkers_pass(game):
    checkers.api_test(make(game, **GRAPH), num_cycles=60)
    checkers.seed_test(partial(make, game, **GRAPH), num_cycles=20)
    checkers.parallel_api_test(make_parallel(game, **GRAPH), num_cycles=60)
    checkers.parallel_seed_test(partial(make_parallel, game, lenient=True, **GRAPH), num_cycles=10)


@every_game
def test_gymnasiums_and_sb3s_checkers_pass(game):
    env = gymnasium.make(f"warboard/{game}-v0", lenient=True, **GRAPH).unwrapped
    check_env(env)
    with pytest.warns(UserWarning, match="unconventional shape"):  # said of every matrix
        env_checker.check_env(env)


@every_game
def test_pettingzoo(game):
    env, plain, check = both(make, game)
    generator = np.random.default_rng(0)
    for each in (env, plain):
        each.reset(seed=1)
    for agent in plain.agent_iter():
        for viewer in plain.agents:
            check(env.observe(viewer)["observation"], plain.observe(viewer)["observation"])
        check(env.state(), plain.state())
        assert env.state_space.contains(env.state())
        over = plain.terminations[agent] or plain.truncations[agent]
        action = None if over else sample(plain.observe(agent)["action_mask"], generator)
        env.step(action)
        plain.step(action)


@every_game
def test_gymnasium(game):
    env, plain, check = both(GymEnv, game)
    check(env.reset(seed=1)[0], plain.reset(seed=1)[0])
    generator, over = np.random.default_rng(0), False
    while not over:
        action = sample(plain.action_masks(), generator)
        seen, _, over, _, _ = plain.step(action)
        check(env.step(action)[0], seen)


@every_game
@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
def test_the_vector_environment(game, mode):
    env, plain, check = both(GymVectorEnv, game, 3, autoreset_mode=mode)
    pairs = [(env.reset(seed=1)[0], plain.reset(seed=1)[0])]
    generator, endings = np.random.default_rng(0), 0
    while endings < 5:
        actions = sample(plain.action_masks(), generator)
        graph, *_, infos = env.step(actions)
        seen, _, ended, _, plain_infos = plain.step(actions)
        assert env.observation_space.contains(graph)
        pairs.append((graph, seen))
        endings += ended.sum()
        for index in np.flatnonzero(ended) if mode == AutoresetMode.SAME_STEP else ():
            pairs.append((infos["final_obs"][index], plain_infos["final_obs"][index]))
    for pair in pairs:  # only now, as no later step may have changed them
        check(*pair)


@every_game
def test_sb3(game):
    env, plain, check = both(SB3VecEnv, game, 3, seed=1)
    check(env.reset(), plain.reset())
    generator, endings = np.random.default_rng(0), 0
    while endings < 3:
        actions = sample(plain.action_masks(), generator)
        (graph, _, _, infos), (seen, _, done, plain_infos) = env.step(actions), plain.step(actions)
        check(graph, seen)
        endings += done.sum()
        for index in np.flatnonzero(done):
            check(*(each[index]["terminal_observation"] for each in (infos, plain_infos)))
    check(*(each.env_method("reset", seed=4, indices=2)[0][0] for each in (env, plain)))


def test_maskable_ppo_learns_from_graphs():
    env = SB3VecEnv("wwii-half", 2, tiebreak="none", **GRAPH)  # truncation reads the last graph
    model = MaskablePPO("MultiInputPolicy", env, n_steps=16, batch_size=32, n_epochs=1, seed=0)
    assert model.learn(32).ep_info_buffer


@every_game
def test_self_play(game):
    env, plain, check = both(SelfPlayEnv, game, 3)
    check(env.reset(seed=1)[0], plain.reset(seed=1)[0])
    generator, endings = np.random.default_rng(0), 0
    while endings < 3:
        actions = sample(plain.action_masks(), generator)
        (graph, *_, info), (seen, *_, plain_info) = env.step(actions), plain.step(actions)
        check(graph, seen)
        check(info["final_obs"], plain_info["final_obs"])
        endings += info["done"].sum()
    check(env.observe_seats(), plain.observe_seats())
    assert env.observation_space.contains(graph)


@pytest.mark.parametrize("adapter", [make, make_parallel, GymEnv, GymVectorEnv, SelfPlayEnv])
def test_another_kind_of_observation_is_refused(adapter):
    with pytest.raises(InputError, match="observation must be 'plain' or 'graph', not 'nodes'"):
        adapter("wwii-half", observation="nodes")
