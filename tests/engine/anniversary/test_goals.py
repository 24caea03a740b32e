"""A scenario's goal, which replaces the victory cities."""

import pytest

from tests.engine.anniversary.table import Table
from warboard.configs.errors import InputError
from warboard.engine import Batch, Ending, Game, load_ruleset

GOAL = {"side": "axis", "territories": ["India", "Australia", "Kwangtung"], "needed": 2}


def end_of_round(held, number=1, **options):
    regions = {territory: {"owner": "japan"} for territory in held}
    options = {"goal": GOAL, "max_rounds": 3} | options
    ending = {"turn": "united_states", "phase": "income", "round": number}
    return Table("aa-1941", regions, options=options, **ending).game


def result(game, power):
    return game.results[game.ruleset.seats.index(power)]


def test_a_side_wins_when_a_round_ends_with_its_goal_reached():
    game = end_of_round(["India", "Australia"])
    assert (game.ending, result(game, "italy"), result(game, "china")) == (Ending.RULES, 1, -1)
    assert not end_of_round(["India"]).done


def test_the_other_side_wins_by_holding_out():
    game = end_of_round(["India"], number=3, tiebreak="none")
    assert (game.ending, result(game, "italy"), result(game, "china")) == (Ending.RULES, -1, 1)


def test_the_allies_can_have_the_goal():
    game = end_of_round(["India"], goal=GOAL | {"side": "Allies"})
    assert (result(game, "italy"), result(game, "china")) == (-1, 1)
    assert not end_of_round(["India", "Australia"], goal=GOAL | {"side": "allies"}).done


def test_cities_do_not_end_a_scenario():
    assert not end_of_round([], victory_cities=6).done


def test_the_potential_follows_the_goal():
    def germany_stands(territory):
        batch = Batch("aa-1941", goal={"side": "axis", "territories": [territory]})
        return batch.potentials([0])[0]

    assert germany_stands("Poland") - germany_stands("India") == pytest.approx(2 / 3)


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"needed": 4}, "more territories than it lists"), ({"territories": ["SZ 5"]}, "SZ 5")],
)
def test_an_impossible_goal_is_refused(change, cause):
    with pytest.raises(InputError, match=f"goal.*{cause}"):
        load_ruleset("aa-1941", goal=GOAL | change)


def test_a_power_left_out_of_the_order_takes_its_land_and_units_out_of_play():
    position = Game("war-in-china").position()
    assert set(position["powers"]) == {"japan", "china"}
    india = position["regions"]["India"]
    assert (india["closed"], india["units"]) == (True, {})
    assert not position["regions"]["Yunnan"].get("closed")
