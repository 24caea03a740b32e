"""Nothing that is handed out alters what games share."""

import copy
import json
import pickle

import numpy as np
import pytest

from warboard.agents.anniversary.strategy import load_strategy
from warboard.engine import Game, load_ruleset
from warboard.engine.anniversary import odds
from warboard.envs import Replay

each_family = pytest.mark.parametrize("name", ["wwii-half", "aa-1939"])


def spoil(value):
    """Empty or overwrite all of `value` that allows it."""
    if isinstance(value, dict | list | tuple):
        for item in list(value.values() if isinstance(value, dict) else value):
            spoil(item)
    if isinstance(value, dict | list | set):
        value.clear()
    elif isinstance(value, np.ndarray) and value.flags.writeable:
        value[...] = np.zeros((), value.dtype)


def members(thing):
    found = {key: getattr(thing, key) for key in dir(thing) if not key.startswith("_")}
    code = ("kernels", "rules", "observers", "accounts")
    return {key: value for key, value in found.items() if not callable(value) and key not in code}


@each_family
def test_edits_to_what_a_ruleset_hands_out_do_not_reach_it(name):
    ruleset = load_ruleset(name)
    before = pickle.dumps(members(ruleset))
    spoil(members(ruleset))
    assert pickle.dumps(members(load_ruleset(name))) == before


@each_family
def test_a_ruleset_refuses_new_values(name):
    ruleset = load_ruleset(name)
    for key, value in members(ruleset).items():
        with pytest.raises(AttributeError, match="load_ruleset"):
            setattr(ruleset, key, value)
        with pytest.raises(AttributeError, match="load_ruleset"):
            delattr(ruleset, key)


@each_family
def test_a_config_is_a_plain_dict_to_vary(name):
    ruleset = load_ruleset(name)
    config = ruleset.config
    assert type(config) is dict
    assert json.loads(json.dumps(config)) == copy.deepcopy(config) == ruleset.config
    config["max_rounds"] = 5
    assert load_ruleset(name, **config).config == ruleset.config | {"max_rounds": 5}
    assert ruleset.config["max_rounds"] == ruleset.tables["max_rounds"][0] != 5


@pytest.mark.parametrize(
    "shared",
    [
        lambda: load_ruleset("wwii-half").tables,
        lambda: load_ruleset("wwii-half").tables["chart"],
        lambda: load_ruleset("aa-1939").tables,
        lambda: load_ruleset("aa-1939").tables["start"]["cash"],
    ],
)
def test_shared_tables_cannot_be_written_or_made_writable(shared):
    table = shared()
    with pytest.raises(ValueError, match="read-only"):
        table[0] = table[0]
    with pytest.raises(ValueError, match="WRITEABLE"):
        table.flags.writeable = True


def test_the_calculator_passes_frozen_tables_and_so_is_compiled_once(monkeypatch):
    given = []
    monkeypatch.setattr(odds, "simulate", lambda tables, *_: given.append(tables.flags.writeable))
    odds.battle_odds("aa-1939", "1 infantry", "1 infantry", runs=1)
    assert given == [False]


@each_family
def test_edits_to_a_position_reach_no_game(name):
    given = Game(name).position()
    expected = copy.deepcopy(given)
    game = Game(name, position=given)
    twin = game.clone()
    spoil([given, game.position(), Replay.of(game).position, game.results, game.mask()])
    for other in (game, twin, Game(name), Replay.of(twin).game()):
        assert other.position() == expected
    assert Replay.of(twin).position == expected


def test_edits_to_a_strategy_do_not_reach_the_next():
    expected = load_strategy("balanced").model_dump()
    spoil(dict(load_strategy("balanced")))
    assert load_strategy("balanced").model_dump() == expected
