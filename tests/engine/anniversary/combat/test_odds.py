"""The odds calculator against exact 1939 probabilities, and the odds of a game's own battles."""

import math
from collections import Counter

import pytest

from tests.engine.anniversary.combat import exact
from tests.engine.anniversary.combat.support import BASE, CHOOSE, VARIANT, Front, held, land_battle
from warboard.configs.errors import InputError
from warboard.engine import load_ruleset
from warboard.engine.anniversary.data.vocabulary import parse_force
from warboard.engine.anniversary.odds import battle_odds, pending
from warboard.engine.ruleset import restore_ruleset

RUNS = 40_000


def _assert_close(result, expected):
    for ending, share in expected.items():
        error = math.sqrt(share * (1 - share) / result["runs"])
        assert result[ending] == pytest.approx(share, abs=4 * error + 1e-9), ending


def _units(force):
    return tuple(sorted(Counter(parse_force(force)).elements()))


@pytest.mark.parametrize(
    ("attacker", "defender", "terrain"),
    [
        ("2 infantry, 1 tank", "2 infantry, 1 tank", {}),
        ("1 infantry, 2 tank_destroyer", "1 mechanized, 1 tank, 1 tank_damaged", {}),
        ("1 tank, 2 tactical_bomber", "2 infantry, 2 tank_destroyer", {}),
        ("2 infantry, 2 mechanized, 2 artillery", "3 infantry, 1 artillery", {"fortified": True}),
        ("2 tank, 2 artillery", "2 infantry", {"one_round": True, "fortified": True}),
    ],
)
def test_1939_land_battles_agree_with_an_exact_calculation(attacker, defender, terrain):
    """V-UNIT-1, V-UNIT-4, V-UNIT-5, V-PRO-6, V-CBT-1, V-CBT-2."""
    result = battle_odds(VARIANT, attacker, defender, runs=RUNS, **terrain)
    _assert_close(result, exact.outcomes(_units(attacker), _units(defender), **terrain))


def test_a_drop_agrees_with_an_exact_calculation():
    """V-UNIT-3: a strike at 2 that the infantry cannot answer, and then 1 against 2."""
    duel = exact.outcomes(("infantry",), ("infantry",))
    both_miss = 4 / 6 * 4 / 6
    expected = {
        "attacker_wins": 2 / 6 + both_miss * duel["attacker_wins"],
        "draws": both_miss * duel["draws"],
    }
    _assert_close(
        battle_odds(VARIANT, "1 paratrooper, 1 transport_plane", "1 infantry", runs=RUNS), expected
    )


def test_a_wolf_pack_agrees_with_an_exact_calculation():
    """V-UNIT-6: three submarines strike first; two or one trade fire with the destroyer."""
    miss = 4 / 6
    loses = 1.0  # the chance that the submarines lose outright, by their number
    for submarines in (1, 2, 3):
        loses *= miss**submarines * (1 - miss) / (1 - miss ** (submarines + 1))
    result = battle_odds(VARIANT, "3 submarine", "1 destroyer", runs=RUNS)
    _assert_close(result, {"defender_wins": loses})
    unscathed = (1 - miss**3) / (1 - miss**4)
    assert 3 * unscathed < result["survivors"]["attacker"]["submarine"] < 2 + unscathed


def test_survivors_and_swing_agree_with_an_exact_calculation():
    result = battle_odds(BASE, "1 tank", "1 infantry", runs=RUNS)
    _assert_close(
        result, {"attacker_wins": 1 / 2, "captures": 1 / 2, "defender_wins": 1 / 4, "stalemates": 0}
    )
    assert result["survivors"] == {
        "attacker": {"tank": result["attacker_wins"]},
        "defender": {"infantry": result["defender_wins"]},
    }
    assert result["ipc_swing"] == pytest.approx(3 * 3 / 4 - 5 / 2, abs=0.07)
    low, high = result["intervals"]["attacker_wins"]
    assert high - low == pytest.approx(2 * 1.96 * math.sqrt(0.25 / RUNS), rel=0.01)


def test_planned_battles_have_odds_and_asking_changes_nothing():
    regions = {"Poland": "germany: 1 tank", "East Poland": "soviet_union: 1 infantry"}
    table = Front(BASE, regions)
    assert pending(table.game) == {}
    position = table.send("Poland", "East Poland", "tank").position
    _assert_close(pending(table.game)["East Poland"], {"attacker_wins": 1 / 2, "draws": 1 / 4})
    assert table.position == position


def test_a_battle_under_way_is_taken_up_where_it_stands():
    table = land_battle("2 tank", "1 infantry, 1 artillery", [1, 6, 1, 6], options=CHOOSE)
    assert table.asked == "soviet_union"
    halfway = pending(table.game)["East Poland"]
    assert max(halfway["survivors"]["defender"]) == "artillery"
    _assert_close(pending(table.play("infantry").game)["East Poland"], {"attacker_wins": 1 / 2})


def test_a_battle_has_odds_while_a_raid_on_its_territory_takes_casualties():
    regions = {
        "Ukraine": held("germany", "1 tank, 1 fighter, 1 bomber"),
        "Caucasus": "soviet_union: 1 infantry, 1 fighter, 1 factory",
    }
    table = Front(BASE, regions, [6, 1], options=CHOOSE | {"escorts": True})
    table.send("Ukraine", "Caucasus", "bomber", "raid").send(
        "Ukraine", "Caucasus", "fighter", "raid"
    )
    table.send("Ukraine", "Caucasus", "tank").go().play("fighter")
    assert "takes a hit" in table.question
    _assert_close(pending(table.game)["Caucasus"], {"attacker_wins": 1 / 2, "draws": 1 / 4})


def test_an_assault_behind_a_sea_battle_has_odds_without_bombardment():
    regions = {
        "SZ 7": "uk: 1 battleship, 1 transport, 1 tank; germany: 1 destroyer",
        "France": "germany: 1 infantry",
    }
    table = Front(BASE, regions, turn="united_kingdom", options=CHOOSE).play("SZ 7, France")
    odds = pending(table.game)
    assert set(odds) == {"France", "SZ 7"}
    _assert_close(odds["France"], {"attacker_wins": 1 / 2, "draws": 1 / 4})


@pytest.mark.parametrize(
    "losses",
    [
        ["infantry", "tank", "inf"],
        ["tank", "tanks"],
        ["tank", "tank_damage"],
        ["tank", "tank_damaged"],
        ["tank_damage", "infantry", "Tk damage"],
    ],
)
def test_an_entry_of_a_loss_order_that_would_be_ignored_is_refused(losses):
    cause = f"{losses[-1]!r} would have no effect after {losses[0]!r}"
    with pytest.raises(InputError, match=f"attacker: {cause}"):
        battle_odds(VARIANT, "2 infantry, 2 tank", "2 infantry", attacker_losses=losses)
    with pytest.raises(InputError, match=f"loss_order: {cause}"):
        load_ruleset(VARIANT, loss_order=losses)
    stored = load_ruleset(VARIANT).config | {"loss_order": losses}
    assert restore_ruleset("stored", stored).config["loss_order"] == losses


def test_a_loss_order_may_part_the_two_hits_on_a_unit_and_be_text():
    def survivors(losses):
        odds = battle_odds(VARIANT, "2 inf 2 tanks", "4 inf", attacker_losses=losses, runs=500)
        return odds["survivors"]["attacker"]

    parted = survivors(["tank_damage", "infantry", "tank"])
    assert parted == survivors("tank_damage, infantry, tank") != survivors("tank, infantry")
