"""Research and retreats, which `expert` weighs outside its plans."""

import pytest

from warboard.agents import load_agent
from warboard.engine import Game, View
from warboard.engine.anniversary.script import play
from warboard.engine.anniversary.terms import Stage


def answer(game):
    """The texts of the events that follow from `expert`'s next answer."""
    game.step(load_agent("expert", game.ruleset).act(View.of(game))[0])
    return [event.text for event in game.log]


def tokens_bought(**position):
    game = Game("aa-1941", position={"turn": "united_states", "dice": [1] * 20} | position)
    assert game._state["stage"].item() == Stage.TOKENS
    answer(game)
    return game._state["tokens"].sum()


def test_a_rich_power_buys_a_token_while_there_is_time_to_use_it():
    assert 1 <= tokens_bought() <= 2
    assert tokens_bought(round=30) == 0


def test_it_buys_no_token_while_its_capital_is_about_to_fall():
    invaders = {"owner": "germany", "units": {"germany": "20 tank"}}
    assert tokens_bought(regions={"Eastern Canada": invaders}) == 0


@pytest.mark.parametrize(("force", "chart"), [("40 tank", 0), ("40 bomber", 1)])
def test_it_rolls_on_the_chart_that_suits_its_forces(force, chart):
    regions = {"Germany": {"units": {"germany": force}}}
    position = {"regions": regions, "powers": {"germany": {"tokens": 5}}, "dice": [6] * 12}
    game = Game("aa-1941", position=position)
    while game._state["stage"].item() in (Stage.TOKENS, Stage.CHART):
        answer(game)
    assert game._state["technologies"].sum() == 1 << 6 * chart + 5


def battle(attackers, defenders, **regions):
    """After a round without hits in Belorussia, which Germany has entered from two sides."""
    own = {"owner": "germany", "units": {"germany": attackers}}
    regions = {"East Poland": own, "Baltic States": own} | regions
    regions["Belorussia"] = {"owner": "soviet_union", "units": {"soviet_union": defenders}}
    position = {"phase": "combat_move", "regions": regions, "dice": [6] * 60}
    game = Game("aa-1941", position=position)
    play(game, "attack Belorussia from East Poland; attack Belorussia from Baltic States; done")
    assert game._state["stage"].item() == Stage.RETREAT
    return game


def test_it_fights_on_while_it_is_winning():
    assert any("rolls" in text for text in answer(battle("6 infantry, 4 tank", "8 infantry")))


@pytest.mark.parametrize(
    ("threat", "refuge"), [("Karelia S.S.R.", "East Poland"), ("Ukraine", "Baltic States")]
)
def test_it_leaves_a_lost_battle_for_the_refuge_that_is_out_of_danger(threat, refuge):
    empty = {"owner": "soviet_union", "units": {}}
    near = dict.fromkeys(("Karelia S.S.R.", "Ukraine"), empty)
    near[threat] = empty | {"units": {"soviet_union": "12 artillery, 12 infantry"}}
    texts = answer(battle("4 tank", "16 infantry", **near))
    assert "retreat" in texts[0]
    assert refuge in texts[0]
