"""Resetting a `GymVectorEnv`."""

import numpy as np
import pytest
from gymnasium.vector import SyncVectorEnv

from warboard.engine import InputError
from warboard.envs import GymEnv, GymVectorEnv


@pytest.mark.parametrize("seeds", [[1, None, 4], [None] * 3, (None, np.int64(2), None)])
@pytest.mark.parametrize("mask", [None, [True, True, False]])
def test_a_game_without_a_seed_goes_on_as_a_separate_one_does(seeds, mask):
    ours = GymVectorEnv("wwii-half-4p", 3)
    theirs = SyncVectorEnv([lambda: GymEnv("wwii-half-4p")] * 3)
    resets = []
    for envs in ours, theirs:
        envs.reset(seed=10)
        resets.append(envs.reset(seed=seeds, options=mask and {"reset_mask": np.array(mask)}))
    (observations, infos), (expected, expected_infos) = resets
    assert np.array_equal(observations, expected)
    begun = expected_infos["_side"]
    assert np.array_equal(infos["side"][begun], expected_infos["side"][begun])
    assert [ours.game(i).seed for i in range(3)] == [env.game.seed for env in theirs.envs]


def test_at_the_first_reset_a_game_without_a_seed_gets_a_random_one():
    one, other = (GymVectorEnv("wwii-half", 2) for _ in range(2))
    for envs in one, other:
        envs.reset(seed=[1, None])
    assert one.game(0).seed == other.game(0).seed == 1
    assert one.game(1).seed != other.game(1).seed


def test_a_position_in_the_options_is_for_the_games_of_that_reset():
    late = {"forces": {"player_0": {"c3": 5}, "player_1": {"f6": 3}}, "round": 7}
    envs = GymVectorEnv("wwii-half", 2)
    envs.reset(seed=0, options={"position": late})
    assert [envs.game(index).round for index in range(2)] == [7, 7]
    envs.reset(options={"reset_mask": np.array([True, False])})
    assert [envs.game(index).round for index in range(2)] == [1, 7]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"seed": [None]}, "shape"),
        ({"seed": [None, -1]}, "from 0"),
        ({"seed": [None, 1.5]}, "integers"),
        ({"seed": "12"}, "integers"),
        ({"options": {"position": {"forces": 3}}}, "forces"),
    ],
)
def test_a_refused_reset_changes_no_game(arguments, cause):
    envs = GymVectorEnv("wwii-half", 2)
    envs.reset(seed=0)
    with pytest.raises(InputError, match=cause):
        envs.reset(**arguments)
    assert [envs.game(index).seed for index in range(2)] == [0, 1]
