"""Observations that are rewritten only where a step changed them are the whole ones."""

import copy
import random

import numpy as np
import pytest

from warboard.configs.files import shipped
from warboard.engine import IllegalActionError, load_ruleset
from warboard.engine.watched import WatchedGame


def check(game, every_seat):
    seats = range(len(game.ruleset.seats)) if every_seat else [game.seat]
    for seat, kept in zip(seats, game.observations, strict=True):
        assert np.array_equal(kept, game.observe(seat)), (seat, game.question, game.events)


@pytest.mark.parametrize("every_seat", [False, True])
@pytest.mark.parametrize(
    ("name", "options"),
    [*((name, {}) for name in shipped("games")), ("aa-1939", {"seats": "sides"})],
)
def test_they_are_right_after_every_step(name, options, every_seat):
    game = WatchedGame(load_ruleset(name, **options), 1, None, every_seat)
    chooser = random.Random(1)
    for _ in range(2500):
        check(game, every_seat)
        if game.done:
            break
        game.step(chooser.choice(game.legal_actions()))


def test_a_refused_step_and_a_copys_steps_leave_them_alone():
    game = WatchedGame(load_ruleset("wwii-half"), 0, None, True)
    with pytest.raises(IllegalActionError):
        game.step(70)
    watched_copy = copy.deepcopy(game)
    for twin in (game.clone(), watched_copy):
        twin.step(74)
    check(game, True)
    check(watched_copy, True)
    assert game.key != watched_copy.key
