import copy
import pickle
import re
import subprocess
import sys
import warnings
from functools import partial

import numpy as np
import pettingzoo
import pytest

from tests.envs.support import every_game, no_warnings, sample
from warboard.configs.files import shipped
from warboard.engine import Game, IllegalActionError, InputError, load_ruleset
from warboard.envs import make, make_parallel

with warnings.catch_warnings():
    warnings.simplefilter("ignore", DeprecationWarning)  # about PettingZoo's own environments
    from pettingzoo import test as checkers

pytestmark = no_warnings

# A 2 is the next card, so player_0's invasion of b1 succeeds and player_1 is out.
ELIMINATION = {
    "forces": {
        "player_0": {"a1": 1},
        "player_1": {"b1": 1},
        "player_2": {"h8": 6},
        "player_3": {"h1": 6},
    },
    "unseen": {"2": 1},
}


def play_out(env, seed=0):
    """Each agent's last reward, termination and truncation."""
    generator, outcomes = np.random.default_rng(seed), {}
    for agent in env.agent_iter():
        observation, reward, terminated, truncated, _ = env.last()
        assert env.observation_space(agent).contains(observation)
        if terminated or truncated:
            assert agent not in outcomes
            outcomes[agent] = (reward, terminated, truncated)
            env.step(None)
        else:
            assert reward == 0
            assert observation["action_mask"].sum() >= 2
            env.step(sample(observation["action_mask"], generator))
    return outcomes


@every_game
def test_pettingzoos_checkers_pass(game, options):
    checkers.api_test(make(game, **options), num_cycles=60)
    checkers.seed_test(partial(make, game, **options), num_cycles=20)
    checkers.parallel_api_test(make_parallel(game, **options), num_cycles=120)
    # These two ignore masks.
    lenient_parallel = partial(make_parallel, game, lenient=True, **options)
    checkers.state_test(make(game, lenient=True, **options), lenient_parallel())
    checkers.parallel_seed_test(lenient_parallel, num_cycles=10)


@every_game
def test_pettingzoos_render_checker_passes(game, options):
    checkers.render_test(partial(make, game, **options))


@every_game
def test_a_whole_game_pays_every_agent_its_result_once(game, options):
    env = make(game, **options)
    env.reset(seed=3)
    outcomes = play_out(env)
    assert env.game.done
    assert [outcomes[agent][0] for agent in env.possible_agents] == env.game.results.tolist()
    assert all(re.fullmatch("[a-z]+_[0-9]+", agent) for agent in env.possible_agents)
    with pytest.raises(InputError, match="reset"):
        env.step(None)


@pytest.mark.parametrize("game", shipped("games"))
def test_shipped_games_are_registered_under_their_versions(game):
    name = f"warboard/{game}-v{load_ruleset(game).version}"
    assert pettingzoo.make("aec", name, max_rounds=3).ruleset.config["max_rounds"] == 3
    assert isinstance(pettingzoo.make("parallel", name), pettingzoo.ParallelEnv)


def test_a_truncation_pays_nothing():
    env = make("wwii-half", max_rounds=2, tiebreak="none")
    env.reset(seed=0)
    assert play_out(env) == dict.fromkeys(env.possible_agents, (0, False, True))


def test_an_eliminated_agent_steps_once_more_and_play_goes_on():
    env = make("wwii-half-4p", max_rounds=3)
    env.reset(seed=0, options={"position": ELIMINATION})
    env.step("a1")
    env.step("b1")
    assert env.agent_selection == "player_1"
    assert env.last()[1:4] == (pytest.approx(-1 / 3), True, False)
    with pytest.raises(IllegalActionError, match=r"step\(None\)"):
        env.step(0)
    env.step(None)
    assert env.agents == ["player_0", "player_2", "player_3"]
    assert env.agent_selection == "player_0"
    assert set(env.rewards.values()) == {0}
    assert sum(reward for reward, _, _ in play_out(env).values()) == pytest.approx(1 / 3)


def test_reset_forgets_a_dead_step_that_was_not_taken():
    env = make("wwii-half-4p", max_rounds=2)
    env.reset(seed=0, options={"position": ELIMINATION})
    env.step("a1")
    env.step("b1")
    env.reset(seed=0)
    assert len(play_out(env)) == 4


def test_the_parallel_api_gives_the_next_mover_a_mask_after_an_elimination():
    env = make_parallel("wwii-half-4p")
    _, infos = env.reset(seed=0, options={"position": ELIMINATION})
    assert infos["player_3"]["active_agent"] == "player_0"
    env.step({"player_0": "a1", "player_2": 99})
    observations, rewards, terminations, _, infos = env.step({"player_0": "b1"})
    assert terminations["player_1"] is True
    assert rewards["player_1"] == pytest.approx(-1 / 3)
    assert env.agents == ["player_0", "player_2", "player_3"]
    movers = [agent for agent, seen in observations.items() if seen["action_mask"].any()]
    assert movers == [infos["player_0"]["active_agent"]] == ["player_0"]
    with pytest.raises(IllegalActionError, match="no action is given for player_0"):
        env.step({"player_2": 0})


def test_seeds_matter_and_unseeded_resets_follow_from_the_last_seed():
    def endings(seed):
        env = make("wwii-half", max_rounds=40)
        env.reset(seed=seed)
        play_out(env)
        first = env.game.position()
        env.reset()
        play_out(env)
        return first, env.game.position()

    assert endings(1) == endings(1)
    assert endings(1)[0] != endings(1)[1]
    assert endings(1)[0] != endings(2)[0]


@every_game
def test_observations_are_the_engines_and_are_never_reused(game, options):
    env, twin = make(game, **options), Game(game, 5, **options)
    env.reset(seed=5)
    generator, kept = np.random.default_rng(0), []
    for _ in range(10):
        observation = env.last()[0]
        kept.append((observation, twin.observe(), twin.mask(), env.state(), twin.observe(0)))
        action = sample(observation["action_mask"], generator)
        env.step(action)
        twin.step(action)
    for observation, expected, mask, state, expected_state in kept:
        assert np.array_equal(observation["observation"], expected)
        assert np.array_equal(observation["action_mask"], mask)
        assert np.array_equal(state, expected_state)


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_copies_keep_the_position_and_the_cards(duplicate):
    env = make("wwii-half-4p", max_rounds=30)
    env.reset(seed=1)
    generator = np.random.default_rng(1)
    for _ in range(50):
        env.step(sample(env.last()[0]["action_mask"], generator))
    twin, before = duplicate(env), env.game.position()
    outcomes = play_out(twin)
    assert env.game.position() == before
    assert play_out(env) == outcomes
    assert env.game.position() == twin.game.position()


@pytest.mark.parametrize("action", [5, 75, -1, 0.0, None, True, [0]])
def test_a_bad_action_raises_and_changes_nothing(action):
    env = make("wwii-half")
    env.reset(seed=0)
    before = env.game.position()
    with pytest.raises(IllegalActionError, match="wwii-half"):
        env.step(action)
    assert env.game.position() == before


def test_the_lenient_mode_replaces_only_masked_actions():
    env = make("wwii-half", lenient=True)
    env.reset(seed=0)
    env.step(5)
    assert env.infos["player_0"] == {"illegal_action": True}
    assert env.game.position()["source"] == "a1"
    env.step(1)
    assert env.infos["player_0"] == {"illegal_action": False}
    with pytest.raises(IllegalActionError, match="out of range"):
        env.step(75)


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda: make("wwii-half").step(0), "reset"),
        (lambda: make("wwii-half").last(), "reset"),
        (lambda: make("wwii-half").reset(seed=-1), "seed"),
        (lambda: make("wwii-half", render_mode="rgb"), "render_mode"),
        (lambda: make("wwii-half", max_round=3), "max_rounds"),
        (lambda: make("chess"), "unknown game"),
    ],
)
def test_misuse_is_named(misuse, message):
    with pytest.raises(InputError, match=message):
        misuse()


def test_using_environments_imports_neither_torch_nor_drawing():
    script = (
        "import sys; from warboard.envs import GymEnv, make;"
        "make('wwii-half').reset(); GymEnv('wwii-half', 'random').reset();"
        "assert not {'torch', 'warboard.envs.drawing'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
