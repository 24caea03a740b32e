"""Delegation: the learner answers for some powers or phases, and a bot for the rest."""

import numpy as np
import pytest

from tests.envs.support import sample
from warboard.engine import InputError
from warboard.envs import GymEnv


def questions(**settings):
    env, generator, asked = GymEnv("aa-1941", max_rounds=2, **settings), np.random.default_rng(0), []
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
