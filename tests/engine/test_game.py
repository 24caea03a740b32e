import copy
import json
import pickle
import random

import pytest

from tests.engine.games import every_game
from warboard.engine import Game, IllegalActionError, InputError, View


def positions(name, options, seed=0):
    """A random game, after each of its steps."""
    game, chance = Game(name, seed, **options), random.Random(seed)
    while not game.done:
        game.step(chance.choice(game.legal_actions()))
        yield game


@every_game
def test_every_question_has_named_answers_and_reasoned_refusals(name, options, steps):
    chance = random.Random(0)
    for game in positions(name, options):
        assert all(game.events)
        if game.done:
            break
        legal = game.legal_actions()
        assert len({game.describe(action) for action in legal}) == len(legal) >= 2
        assert game.question
        assert (game.observe() <= game.ruleset.observation_high).all()
        action = chance.choice(legal)
        by_name, by_number = game.clone(), game.clone()
        by_name.step(game.describe(action).upper())
        by_number.step(action)
        assert by_name._state.tobytes() == by_number._state.tobytes()

        before = game._state.tobytes()
        with pytest.raises(IllegalActionError, match=rf"{name}: .* is illegal: \w+"):
            game.step(chance.choice((game.mask() == 0).nonzero()[0]))
        assert game._state.tobytes() == before


@pytest.mark.parametrize("name", ["wwii-half", "wwii-half-4p"])
def test_a_position_can_be_restored_at_any_question(name):
    questions = set()
    for game in positions(name, {"max_rounds": 60}):
        position = json.loads(json.dumps(game.position()))
        restored = Game(game.ruleset, position=position)
        assert restored.position() == position
        assert (restored.observe() == game.observe()).all() or game.done
        assert (restored.legal_actions(), restored.ending) == (game.legal_actions(), game.ending)
        assert (restored.results == game.results).all()
        questions.add(position["question"])
    assert len(questions) == 6


@every_game
@pytest.mark.parametrize(
    "duplicate", [Game.clone, copy.copy, copy.deepcopy, lambda g: pickle.loads(pickle.dumps(g))]
)
def test_a_copy_is_independent_and_has_the_same_future(name, options, steps, duplicate):
    game, chance = Game(name, 3, **options), random.Random(0)
    game.step(game.legal_actions()[0])
    twin, start, actions = duplicate(game), game.position(), []
    while not game.done:
        actions.append(chance.choice(game.legal_actions()))
        game.step(actions[-1])
    assert twin.position() == start
    for action in actions:
        twin.step(action)
    assert (twin.done, twin.position()) == (True, game.position())


@every_game
def test_an_ended_game_refuses_everything(name, options, steps):
    *_, game = positions(name, options)
    assert game.legal_actions() == []
    with pytest.raises(IllegalActionError, match="the game is over"):
        game.step(0)
    with pytest.raises(InputError, match="the game is over"):
        View.of(game)


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (75, "out of range 0 to 74"),
        (-1, "out of range"),
        (0.0, "not an integer"),
        (False, "not an integer"),
        (None, "not an integer"),
        ([0], "not an integer"),
        ("z9", "no action is named 'z9'.*legal: a1, pass"),
    ],
)
def test_what_is_not_an_action_is_refused(action, message):
    with pytest.raises(IllegalActionError, match=message):
        Game("wwii-half").step(action)


@pytest.mark.parametrize("name", ["-3", "0.3", "1.0", "1,0"])
def test_a_name_is_not_folded_into_another_number(name):
    game = Game("aa-1941", position={"powers": {"germany": {"cash": 60}}})
    with pytest.raises(IllegalActionError, match="no action is named"):
        game.step(name)


@pytest.mark.parametrize("seed", [-1, 2**63, 1.5, "1", None, True])
def test_a_bad_seed_is_refused(seed):
    with pytest.raises(InputError, match="seed"):
        Game("wwii-half", seed)


def test_each_decision_of_a_reseeded_copy_has_a_seed_of_its_own():
    game, seeds = Game("wwii-half").clone(seed=1), set()
    for _ in range(4):
        seeds.add(View.of(game).seeds[0])
        game.step("pass")
    assert len(seeds) == 4
