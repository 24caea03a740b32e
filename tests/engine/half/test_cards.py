"""Listing and forcing the outcomes of an invasion, and the board's symmetry."""

import numpy as np
import pytest

from tests.engine.half.support import setup
from warboard.engine import Batch, Game, IllegalActionError, InputError, View, load_ruleset
from warboard.engine.half.cards import force, outcomes
from warboard.envs import Replay


def about_to_invade():
    game = setup({"d4": 3, "a1": 1}, {"e5": 2, "h8": 1}, unseen={"2": 1, "8": 2, "9": 1, "A": 4})
    game.step("d4"), game.step("e5")
    return game


def test_the_outcomes_are_the_unseen_cards_against_the_chart():
    """H-9, H-10: three against two fail on a 9 or higher."""
    game = about_to_invade()
    cards, chances, succeeds = outcomes(game, game.legal_actions()[-1])
    listed = [(c, p, won) for c, p, won in zip(cards, chances, succeeds, strict=True) if p]
    assert listed == [(2, 1 / 8, True), (8, 2 / 8, True), (9, 1 / 8, False), (14, 4 / 8, False)]


@pytest.mark.parametrize("name", ["wwii-half", "wwii-half-4p"])
def test_a_forced_card_is_drawn_with_the_listed_outcome(name):
    batch, random, invasions = Batch(name, 16), np.random.default_rng(0), 0
    for _ in range(300):
        actions, before = batch.sample(), batch._states["cards_left"].copy()
        cards, chances, succeeds = outcomes(batch, actions)
        invading = chances.any(axis=1)
        assert np.allclose(chances.sum(axis=1), invading)
        chosen = (random.random(chances.shape) * (chances > 0)).argmax(axis=1)
        keys = batch.keys
        force(batch, cards[chosen] * invading)
        assert np.array_equal(batch.keys, keys)
        batch.step(actions)
        assert np.array_equal(
            (batch._states["cards_left"] != before)[~batch.done], invading[~batch.done]
        )
        for game in np.flatnonzero(invading & ~batch.done):
            position = batch.game(game).position()
            assert batch._states["last_card"][game] == cards[chosen[game]]
            assert position["last_move"]["succeeded"] == succeeds[game, chosen[game]]
            invasions += 1
    assert invasions > 50


def test_a_forced_card_is_hidden_from_agents_and_ends_the_replay():
    game, drawn = about_to_invade(), set()
    force(game, 2)
    for seed in range(20):
        trial = View.of(game).game(0) if seed == 0 else game.clone(seed)
        trial.step("3 armies")
        drawn.add(trial.position()["last_card"])
    assert len(drawn) > 2
    with pytest.raises(InputError, match="no replay"):
        Replay.of(game)


def test_misuse_changes_nothing():
    game = about_to_invade()
    before = game._state.tobytes()
    for card, cause in [
        (5, "no 5 is left"),
        (15, "from 2 to 14"),
        ("A", "cards must"),
        ([2, 8], "shape"),
    ]:
        with pytest.raises(InputError, match=cause):
            force(game, card)
    with pytest.raises(IllegalActionError, match="illegal"):
        outcomes(game, 0)
    with pytest.raises(InputError, match="not aa-1939"):
        force(Game("aa-1939"), 2)
    assert game._state.tobytes() == before
    assert len(Replay.of(game).actions) == 2


def test_a_mirrored_game_shows_mirrored_observations_and_masks():
    batch, mirrored = Batch("wwii-half", 8), Batch("wwii-half", 8)
    same, mirror = batch.ruleset.symmetries
    assert np.array_equal(same.actions, np.arange(75))
    assert not np.array_equal(mirror.cells, same.cells)
    for _ in range(1500):
        seen, other = (b.observations.reshape(8, -1) for b in (batch, mirrored))
        assert np.array_equal(seen[:, mirror.cells], other)
        assert np.array_equal(batch.masks[:, mirror.actions], mirrored.masks)
        actions = batch.sample()
        batch.step(actions), mirrored.step(mirror.actions[actions])
        assert np.array_equal(batch.rewards, mirrored.rewards)


@pytest.mark.parametrize("name", ["wwii-half-4p", "aa-1939"])
def test_the_other_games_have_no_mirror(name):
    assert len(load_ruleset(name).symmetries) == 1
