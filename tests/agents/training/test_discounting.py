import numpy as np
import pytest
import torch
from gymnasium import spaces
from sb3_contrib.common.maskable.buffers import MaskableRolloutBuffer

from tests.envs.support import sample
from warboard.agents.training import prepare
from warboard.agents.training.discounting import TimedBuffer
from warboard.engine import InputError, load_ruleset
from warboard.envs import GymEnv, GymVectorEnv


def buffer_of(kind, steps, games, gae_lambda):
    box = spaces.Box(0, 1, (1,))
    return kind(steps, box, spaces.Discrete(2), "cpu", gae_lambda, gamma=0.5, n_envs=games)


def test_a_reward_is_discounted_by_the_rounds_before_it_and_not_the_decisions():
    buffer = buffer_of(TimedBuffer, 5, 1, 1)
    buffer.elapsed[:, 0] = 0, 2, 0, 1, 1
    buffer.rewards[4] = 8
    buffer.compute_returns_and_advantage(torch.ones(1), np.ones(1, bool))
    assert buffer.returns[:, 0].tolist() == [1, 1, 4, 4, 8]


def test_steps_of_one_round_each_give_the_usual_advantages():
    buffers = [buffer_of(kind, 20, 3, 0.9) for kind in (TimedBuffer, MaskableRolloutBuffer)]
    for buffer in buffers:
        buffer.rewards[:], buffer.values[:], draws = np.random.default_rng(0).random((3, 20, 3))
        buffer.episode_starts[:] = draws < 0.2
        buffer.compute_returns_and_advantage(torch.ones(3, 1), np.array([True, False, False]))
    assert np.allclose(buffers[0].advantages, buffers[1].advantages, atol=1e-5)


@pytest.mark.parametrize("side", ["axis", "allies"])
def test_shaping_by_round_leaves_the_discounted_return_unchanged(side):
    env = GymEnv("aa-1941", max_rounds=3, side=side, shaping=2, gamma=0.5, discount="round")
    generator, (_, info) = np.random.default_rng(0), env.reset(seed=0)
    start, rounds, shaped = float(env._games._seating.learners["potential"][0]), 0, 0.0
    while "result" not in info:
        _, reward, _, _, info = env.step(sample(info["action_mask"], generator))
        shaped += 0.5**rounds * (reward - info.get("result", 0))
        rounds += info["rounds"]
    assert rounds == 3
    assert abs(start) > 0.01
    assert shaped == pytest.approx(-2 * start, abs=1e-4)


def test_the_vector_environment_reports_rounds_and_a_bad_discount_is_named():
    env = GymVectorEnv("aa-1941", 2, discount="round")
    masks = env.reset(seed=0)[1]["action_mask"]
    assert env.step(masks.argmax(axis=1))[4]["rounds"].tolist() == [0, 0]
    with pytest.raises(InputError, match="discount must be"):
        GymEnv("aa-1941", discount="turn")


def test_training_discounts_the_anniversary_games_by_round(tmp_path):
    changes = {"ppo": {"n_envs": 2, "n_steps": 512, "batch_size": 512}, "opponents": {"random": 1}}
    run = prepare(load_ruleset("aa-1941", max_rounds=2), tmp_path, steps=1, changes=changes)
    run.learn()
    assert 0 < run._model.rollout_buffer.elapsed.mean() < 0.05


@pytest.mark.parametrize("keep_lead", [False, True])
def test_the_last_position_keeps_its_potential_only_on_request(keep_lead):
    env = GymEnv("aa-1941", max_rounds=1, shaping=1, gamma=1, keep_lead=keep_lead)
    generator, (_, info) = np.random.default_rng(0), env.reset(seed=0)
    total = float(env._games._seating.learners["potential"][0])
    while "result" not in info:
        _, reward, _, _, info = env.step(sample(info["action_mask"], generator))
        total += reward
    last = env._games.batch.potentials([0], final=True)[0]
    assert abs(last) > 0.01
    assert total == pytest.approx(info["result"] + keep_lead * last, abs=1e-4)
