"""Delegation: the learner answers for some powers or phases, and a bot for the rest."""

import zlib

import numpy as np
import pytest

from tests.engine.games import InPython
from tests.envs.support import sample
from warboard.agents import load_agent
from warboard.engine import InputError
from warboard.envs import GymEnv, GymVectorEnv


def questions(**settings):
    env, generator, asked = (
        GymEnv("aa-1941", max_rounds=2, **settings),
        np.random.default_rng(0),
        [],
    )
    _, info = env.reset(seed=1)
    while "result" not in info:
        asked.append((env.ruleset.seats[env.game.seat], env.game.position()["phase"]))
        *_, info = env.step(sample(info["action_mask"], generator))
    return set(asked), info["side"]


def test_a_power_fixes_the_side_and_is_all_that_the_learner_plays():
    asked, side = questions(controls="Germany")
    assert side == "axis"
    assert {power for power, _ in asked} == {"germany"}
    assert {"purchase", "combat_move", "noncombat_move"} <= {phase for _, phase in asked}


def test_phases_and_powers_combine():
    asked, _ = questions(controls=["purchase"], side="axis", delegate="general")
    assert asked == {(power, "purchase") for power in ("germany", "japan", "italy")}
    assert questions(controls=["purchase", "japan"])[0] == {("japan", "purchase")}


@pytest.mark.parametrize(
    ("game", "settings", "message"),
    [
        ("aa-1941", {"controls": "germny"}, "did you mean 'germany'"),
        ("aa-1941", {"controls": "france"}, "unknown power or phase"),
        ("aa-1941", {"controls": "japan", "side": "allies"}, "names no power of the allies"),
        ("aa-1941", {"delegate": "greedy"}, "a delegate needs controls"),
        ("wwii-half", {"controls": "purchase"}, "has no powers or phases"),
    ],
)
def test_bad_controls_are_named(game, settings, message):
    with pytest.raises(InputError, match=message):
        GymEnv(game, **settings)


@pytest.mark.parametrize(
    ("settings", "steps"), [({}, 250), ({"controls": "purchase"}, 20), ({"seats": "sides"}, 250)]
)
def test_bots_in_the_compiled_loop_play_as_when_they_are_asked_in_python(settings, steps):
    settings = settings | {"max_rounds": 1}
    played = []
    for wrap in (lambda agent: agent, InPython):
        opponents = [wrap(load_agent(name, "aa-1939")) for name in ("greedy", "general", "random")]
        env = GymVectorEnv("aa-1939", 6, opponents, shaping=1, threads=2, **settings)
        _, info = env.reset(seed=0)
        generator, record = np.random.default_rng(0), []
        for _ in range(steps):
            observations, rewards, ended, _, info = env.step(sample(info["action_mask"], generator))
            record.append((zlib.crc32(observations), rewards.tolist(), ended.tolist()))
        assert any(any(ended) for *_, ended in record)
        played.append((record, env._games.batch.turns))
    assert played[0] == played[1]
