import numpy as np
import pytest
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from sb3_contrib.common.maskable.utils import get_action_masks, is_masking_supported
from stable_baselines3.common.env_checker import check_env
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import DummyVecEnv

from tests.envs.support import by_position, every_game, no_warnings
from warboard.envs import GymEnv
from warboard.envs.sb3 import SB3VecEnv

pytestmark = no_warnings


@every_game
def test_sb3s_checker_passes(game, options):
    check_env(GymEnv(game, lenient=True, **options))


@pytest.mark.parametrize("tiebreak", ["armies", "none"])
def test_it_plays_as_sb3s_own_vec_env_does(tiebreak):
    settings = {"max_rounds": 3, "tiebreak": tiebreak, "shaping": 0.5}
    ours = SB3VecEnv("wwii-half-4p", 5, **settings)
    theirs = DummyVecEnv([lambda: Monitor(GymEnv("wwii-half-4p", **settings))] * 5)
    ours.seed(3)
    theirs.seed(3)
    observations = ours.reset()
    pairs, endings = [(observations, theirs.reset())], 0
    for _ in range(50):
        masks = get_action_masks(ours)
        pairs.append((masks, get_action_masks(theirs)))
        actions = by_position(observations, masks)
        *step, infos = ours.step(actions)
        *expected, expected_infos = theirs.step(actions)
        pairs += zip(step, expected, strict=True)
        observations = step[0]
        for index in step[2].nonzero()[0]:
            info, expected_info = infos[index], expected_infos[index]
            endings += 1
            assert info["TimeLimit.truncated"] is (tiebreak == "none")
            assert info["episode"]["r"] == pytest.approx(expected_info["episode"]["r"], abs=1e-5)
            assert info["episode"]["l"] == expected_info["episode"]["l"]
            pairs.append((info["terminal_observation"], expected_info["terminal_observation"]))
    assert endings >= 10
    for found, expected in pairs:  # compared last, so that a reused buffer would show
        assert found.dtype == expected.dtype
        assert np.array_equal(found, expected)


def test_a_seed_is_used_once():
    env = SB3VecEnv("wwii-half", 8, side="player_1")
    env.seed(1)
    first, second = env.reset(), env.reset()
    env.seed(1)
    assert np.array_equal(env.reset(), first)
    assert not np.array_equal(second, first)


def test_attributes_and_methods_follow_the_vec_env_contract():
    env = SB3VecEnv("wwii-half", 3)
    env.reset()
    assert is_masking_supported(env)
    assert not env.has_attr("no_such_thing")
    assert np.array_equal(env.env_method("action_masks", indices=[2]), env.action_masks()[2:])
    env.set_attr("note", 4)
    assert env.get_attr("note", indices=1) == [4]


@every_game
def test_maskable_ppo_stores_each_action_with_the_position_that_it_answered(game, options):
    env = SB3VecEnv(game, 2, **options)
    asked, step_async = [], env.step_async

    def recording(actions):
        asked.append([env.game(index).observe().reshape(-1) for index in range(2)])
        step_async(actions)

    env.step_async = recording
    network = {"net_arch": [4], "ortho_init": False}
    model = MaskablePPO(
        "MlpPolicy", env, n_steps=32, n_epochs=1, seed=0, policy_kwargs=network, device="cpu"
    )
    model.learn(64)
    assert model.env is env
    stored = model.rollout_buffer.observations.reshape(2, 32, -1).swapaxes(0, 1)
    assert np.array_equal(stored, asked)


def test_masked_evaluation_needs_no_wrapper():
    env = SB3VecEnv("wwii-half", 4, max_rounds=3)
    model = MaskablePPO("MlpPolicy", env, n_steps=16, seed=0, device="cpu")
    rewards, lengths = evaluate_policy(model, env, 8, return_episode_rewards=True)
    assert len(rewards) == 8
    assert set(rewards) <= {-1, 0, 1}
    assert min(lengths) >= 6
