import numpy as np
import pytest
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from sb3_contrib.common.maskable.utils import get_action_masks, is_masking_supported
from stable_baselines3.common.env_checker import check_env
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import DummyVecEnv

from tests.envs.support import by_position, every_game, no_warnings
from warboard.engine import InputError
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
        np.testing.assert_equal(ours.reset_infos, theirs.reset_infos)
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
    env.set_attr("note", 5, indices=[0, -1])
    assert env.get_attr("note") == [5, 4, 5]
    env.set_attr("note", 6)
    assert env.get_attr("note", indices=np.array([2, 1])) == [6, 6]
    env.set_attr("other", 1, indices=np.int64(1))
    assert env.get_attr("other", indices=1) == [1]
    with pytest.raises(AttributeError, match="other"):
        env.get_attr("other", indices=0)


@pytest.mark.parametrize("arguments", [{}, {"seed": 9}])
def test_a_method_acts_on_the_chosen_games_as_in_sb3s_own_vec_env(arguments):
    ours = SB3VecEnv("wwii-half-4p", 4, render_mode="ansi")
    theirs = DummyVecEnv([lambda: GymEnv("wwii-half-4p", render_mode="ansi")] * 4)
    results = []
    for env in ours, theirs:
        env.seed(0)
        env.reset()
        env.step(get_action_masks(env).argmax(axis=1))
        results.append(
            [
                env.env_method("reset", indices=[3, 1], **arguments),
                env.env_method("reset", indices=[]),
                env.env_method("render", indices=[2, 1]),
                env.step(get_action_masks(env).argmax(axis=1))[0],
            ]
        )
    np.testing.assert_equal(*results)
    seeds = [game.seed for game in ours.env_method("game", indices=[3, 0])]
    assert seeds == [game.seed for game in theirs.get_attr("game", indices=[3, 0])]


def test_what_all_games_share_is_never_changed_in_the_name_of_some():
    env = SB3VecEnv("wwii-half", 2)
    with pytest.raises(InputError, match="first reset must start every game"):
        env.env_method("reset", indices=0)
    with pytest.raises(InputError, match="set_opponents is shared by all 2 games"):
        env.env_method("set_opponents", "greedy", indices=0)
    with pytest.raises(InputError, match="render_mode is shared by all 2 games"):
        env.set_attr("render_mode", "ansi", indices=[1, 1])
    with pytest.raises(InputError, match="indices must be from -2 to 1"):
        env.get_attr("render_mode", indices=2)
    assert env.get_attr("render_mode") == [None, None]
    assert env.env_method("set_opponents", "greedy", indices=[1, 0]) == [None, None]


LATE = {"position": {"forces": {"player_0": {"c3": 5}, "player_1": {"f6": 3}}, "round": 2}}


@pytest.mark.parametrize("options", [LATE, [{}, LATE]])
def test_a_position_in_the_options_is_for_one_reset_as_in_sb3s_own_vec_env(options):
    ours = SB3VecEnv("wwii-half", 2)
    theirs = DummyVecEnv([lambda: GymEnv("wwii-half")] * 2)
    results = []
    for env in ours, theirs:
        env.seed(0)
        env.set_options(options)
        results.append([env.reset(), env.reset(), env.env_method("reset", indices=0, options=LATE)])
    np.testing.assert_equal(*results)
    assert [ours.game(index).round for index in range(2)] == [2, 1]
    ours.set_options([{}, {"position": {"round": -1}}])
    with pytest.raises(InputError):
        ours.reset()
    assert ours.game(0).round == 2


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
