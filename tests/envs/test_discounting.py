import numpy as np
import pytest

from tests.envs.support import sample
from warboard.engine import InputError
from warboard.envs import GymEnv, GymVectorEnv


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
