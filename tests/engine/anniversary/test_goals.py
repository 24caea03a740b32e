"""A scenario's goal, which replaces the victory cities."""

import pytest

from tests.engine.anniversary.table import Table
from warboard.configs.errors import InputError
from warboard.engine import Batch, Ending, Game, load_ruleset
from warboard.engine.anniversary.words.goals import goal_score, goal_text

GOAL = {"side": "axis", "territories": ["India", "Australia", "Kwangtung"], "needed": 2}


def end_of_round(held, number=1, **options):
    regions = {territory: {"owner": "japan"} for territory in held}
    options = {"goal": GOAL, "max_rounds": 3} | options
    ending = {"turn": "united_states", "phase": "income", "round": number}
    return Table("aa-1941", regions, options=options, **ending).game


def result(game, power):
    return game.results[game.ruleset.seats.index(power)]


def test_a_side_wins_when_a_round_ends_with_its_goal_reached():
    """S-GOAL-1, S-GOAL-2."""
    game = end_of_round(["India", "Australia"])
    assert (game.ending, result(game, "italy"), result(game, "china")) == (Ending.RULES, 1, -1)
    assert not end_of_round(["India"]).done


def test_the_other_side_wins_by_holding_out():
    """S-GOAL-1."""
    game = end_of_round(["India"], number=3, tiebreak="none")
    assert (game.ending, result(game, "italy"), result(game, "china")) == (Ending.RULES, -1, 1)


def test_the_allies_can_have_the_goal():
    game = end_of_round(["India"], goal=GOAL | {"side": "Allies"})
    assert (result(game, "italy"), result(game, "china")) == (-1, 1)
    assert not end_of_round(["India", "Australia"], goal=GOAL | {"side": "allies"}).done


def test_cities_do_not_end_a_scenario():
    assert not end_of_round([], victory_cities=6).done


def winner(goal, regions, number=1, game="aa-1941", **position):
    """After a round of three ends on an empty board. The Axis has the goal."""
    options = {"goal": {"side": "axis"} | goal, "max_rounds": 3, "objectives": False}
    ending = {"turn": "united_states", "phase": "income", "round": number}
    game = Table(game, regions, options=options, **ending, **position).game
    return game.log[-1].power if game.done and game.round == number else None


@pytest.mark.parametrize(
    ("fleets", "held"),
    [
        ("germany: 1 destroyer", True),
        ("italy: 1 carrier; uk: 1 submarine, 1 transport", True),
        ("germany: 1 battleship; uk: 1 destroyer", False),
        ("germany: 1 submarine, 1 transport", False),
        ("", False),
    ],
)
def test_a_sea_zone_is_held_by_surface_warships_alone(fleets, held):
    """S-GOAL-3."""
    assert winner({"zones": ["SZ 5"]}, {"SZ 5": fleets}) == ("axis" if held else None)


def test_territories_and_zones_count_together():
    """S-GOAL-2."""
    goal = {"territories": ["Poland", "India"], "zones": ["SZ 5", "SZ 6"], "needed": 2}
    assert winner(goal, {}) is None
    assert winner(goal, {"SZ 6": "germany: 1 cruiser"}) == "axis"


def test_a_force_is_destroyed_when_none_of_its_kinds_is_on_the_board():
    """S-GOAL-4."""
    goal = {"destroy": ["tanks", "Trn"]}
    others = {"India": "uk: 1 infantry", "Poland": "germany: 1 tank"}
    assert winner(goal, others, powers={"uk": {"unplaced": "1 tank"}}) == "axis"
    assert winner(goal, {"SZ 6": "us: 1 transport"}) is None
    assert winner({"destroy": "tank"}, {"SZ 6": "us: 1 transport, 1 tank"}) is None
    assert winner({"destroy": "tank"}, {"India": "uk: 1 tank_damaged"}, game="aa-1939") is None
    assert winner({"destroy": "all"}, others, number=3) == "allies"
    assert winner({"destroy": "all"}, {"Poland": "germany: 1 tank"}) == "axis"


def test_a_force_must_be_preserved_through_every_round():
    """S-GOAL-5, S-GOAL-7."""
    goal = {"preserve": "2 transports, 1 tank"}
    whole = {"SZ 5": "germany: 1 transport, 1 tank", "SZ 14": "italy: 1 transport"}
    assert [winner(goal, whole, number) for number in (1, 3)] == [None, "axis"]
    assert winner(goal, whole | {"SZ 14": "uk: 1 transport"}) == "allies"
    assert winner(goal | {"territories": ["Poland"]}, whole) == "axis"
    assert winner(goal | {"territories": ["Poland"]}, {}) == "allies"


def test_a_lead_in_material_is_judged_after_the_last_round():
    """S-GOAL-6, S-GOAL-7."""
    cash = {power: {"cash": 0} for power in ("japan", "italy", "ussr", "uk", "us")}
    powers = cash | {"germany": {"cash": 50, "unplaced": "1 infantry"}}
    regions = {"Germany": "germany: 1 factory, 1 tank", "India": "uk: 1 fighter"}
    collected = Game("aa-1941").position()["powers"]["united_states"]["income"]
    lead = 50 + 3 + 15 + 5 - 10 - collected
    assert winner({"lead": lead}, regions, 3, powers=powers) == "axis"
    assert winner({"lead": lead + 1}, regions, 3, powers=powers) == "allies"
    assert winner({"lead": 0, "territories": ["Poland"]}, regions, 2, powers=powers) is None


def test_a_goal_in_words():
    goal = {"side": "allies", "territories": ["Poland"], "zones": ["SZ 6", "SZ 5"], "needed": 2}
    goal |= {"destroy": ["submarine", "aa_gun"], "preserve": "1 bomber", "lead": -5}
    regions = {"SZ 6": "uk: 1 cruiser; germany: 2 submarine", "India": "uk: 2 bomber"}
    cash = {power: {"cash": 0} for power in ("germany", "japan", "italy", "ussr", "uk", "us")}
    game = Table("aa-1941", regions, options={"goal": goal}, powers=cash).game
    assert goal_text(game.ruleset).startswith(
        "The Allies must hold 2 of Poland, SZ 5 and SZ 6, have destroyed all enemy AA guns and "
        "submarines, keep 1 bomber and be no more than 5 IPCs behind in material at the end of "
        "round 30. The Axis must prevent it."
    )
    assert goal_score(game) == (
        "Allies: 1 of 2 needed, 2 left to destroy, 2 bombers (1 to keep), material +24 (-5 needed)"
    )
    assert goal_score(Game("aa-1941")) == "Cities that count: Axis 6, Allies 12"


@pytest.mark.parametrize(
    ("goal", "nearer"),
    [
        ({"zones": ["SZ 5"]}, "germany: 1 cruiser"),
        ({"destroy": "cruiser"}, "germany: 1 cruiser"),
        ({"preserve": "1 cruiser"}, "germany: 1 cruiser; uk: 1 cruiser"),
        ({"lead": 100}, "germany: 9 cruiser"),
    ],
)
def test_the_potential_follows_every_part_of_a_goal(goal, nearer):
    def gain(goal):
        options = {"goal": {"side": "axis"} | goal}
        tables = (
            Table("aa-1941", {"SZ 5": at}, options=options) for at in (nearer, "uk: 1 cruiser")
        )
        near, far = (Batch(t.game.ruleset, position=t.position).potentials([0])[0] for t in tables)
        return near - far

    assert gain(goal) > gain({"territories": ["India"]}) + 0.05


def test_the_potential_follows_the_goal():
    def germany_stands(territory):
        batch = Batch("aa-1941", goal={"side": "axis", "territories": [territory]})
        return batch.potentials([0])[0]

    assert germany_stands("Poland") - germany_stands("India") == pytest.approx(2 / 3)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"needed": 4}, "more territories than it lists"),
        ({"territories": ["SZ 5"]}, "SZ 5"),
        ({"zones": ["India"]}, "India is a territory"),
        ({"destroy": ["factory"]}, "destroy: a factory goes with its territory"),
        ({"destroy": "battleship_damaged"}, "count as whole ones"),
        ({"preserve": "1 paratrooper"}, "preserve: this game has no paratrooper"),
        ({"territories": [], "needed": None}, "at least one of territories, zones"),
    ],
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
