"""No adapter takes a keyword and then ignores it."""

import pytest

from warboard.engine import InputError
from warboard.envs import GymEnv, GymVectorEnv, SelfPlayEnv, make, make_parallel
from warboard.envs.sb3 import SB3VecEnv

ONE, MANY = [make, make_parallel, GymEnv], [GymVectorEnv, SB3VecEnv, SelfPlayEnv]
every_adapter = pytest.mark.parametrize("adapter", ONE + MANY)


def seeds_after_each_reset(adapter, **keywords):
    env = adapter("wwii-half", **keywords, **({"num_envs": 2} if adapter in MANY else {}))
    for _ in range(2):
        env.reset()
        yield [env.game(index).seed for index in range(2)] if adapter in MANY else [env.game.seed]


@every_adapter
def test_a_seed_given_at_making_seeds_the_first_reset_and_so_the_series(adapter):
    first, second = seeds_after_each_reset(adapter, seed=5)
    assert first == [5, 6][: len(first)]
    assert second != first
    assert list(seeds_after_each_reset(adapter, seed=5)) == [first, second]
    assert next(seeds_after_each_reset(adapter)) != next(seeds_after_each_reset(adapter))


def test_the_seed_of_a_reset_comes_first():
    env = SelfPlayEnv("wwii-half", seed=5)
    env.reset(seed=9)
    assert env.game(0).seed == 9


@every_adapter
@pytest.mark.parametrize(
    "keyword", [{"seed": -1}, {"seed": "5"}, {"sede": 5}, {"size": 5}, {"max_steps": 5}]
)
def test_a_wrong_or_unknown_keyword_is_named(adapter, keyword):
    with pytest.raises(InputError, match=next(iter(keyword))):
        adapter("wwii-half", **keyword)
