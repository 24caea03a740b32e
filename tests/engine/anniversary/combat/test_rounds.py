"""Units' values, the steps of a round, AA fire and the order of battles, in the base game."""

import pytest

from tests.engine.anniversary.combat.support import (
    BASE,
    CHOOSE,
    Front,
    land_battle,
    sea_battle,
)


@pytest.mark.parametrize(
    ("battle", "kind", "attack", "defence"),
    [
        (land_battle, "infantry", 1, 2),  # B-UNIT-1
        (land_battle, "artillery", 2, 2),  # B-UNIT-2
        (land_battle, "tank", 3, 3),  # B-UNIT-3
        (land_battle, "fighter", 3, 4),  # B-UNIT-6
        (land_battle, "bomber", 4, 1),  # B-UNIT-7
        (sea_battle, "destroyer", 2, 2),  # B-UNIT-10
        (sea_battle, "cruiser", 3, 3),  # B-UNIT-11
        (sea_battle, "carrier", 1, 2),  # B-UNIT-12
        (sea_battle, "battleship", 4, 4),  # B-UNIT-13
    ],
)
def test_a_unit_rolls_one_die_and_hits_on_its_value_or_less(battle, kind, attack, defence):
    """B-CBT-5."""
    missed = battle(kind, kind, [attack + 1, defence + 1])
    assert [line.split(" rolls ")[1] for line in missed.rolls()] == [
        f"{attack + 1} (at {attack})",
        f"{defence + 1} (at {defence})",
    ]
    assert not any("loses" in line or "damage" in line for line in missed.log)
    hit = battle(kind, kind, [attack, defence])
    assert sum("loses" in line or "damage" in line for line in hit.log) == 2


def test_submarines_attack_at_two_and_defend_at_one_and_transports_never_roll():
    """B-UNIT-8, B-UNIT-9."""
    force = "1 submarine, 1 destroyer, 1 transport"
    table = sea_battle(force, force)
    assert table.values("germany") == [2, 2]
    assert table.values("united_kingdom") == [1, 2]


def test_each_artillery_lifts_one_attacking_infantry_counted_every_round():
    """B-UNIT-14."""
    dice = [6] * 5 + [1, 6]
    table = land_battle("3 infantry, 2 artillery", "1 infantry, 1 artillery", dice, options=CHOOSE)
    assert table.values("germany") == [2, 2, 1, 2, 2]
    assert table.values("soviet_union") == [2, 2]
    table.play("artillery; fight")
    assert table.values("germany")[5:] == [2, 1, 1, 2]


def test_advanced_artillery_lifts_two_and_serves_only_its_owner():
    """B-TECH-5."""
    force = "3 infantry, 1 artillery"
    ours = land_battle(force, "1 tank", tech={"germany": "advanced_artillery"})
    assert ours.values("germany") == [2, 2, 1, 2]
    allys = land_battle(force, "1 tank", tech={"italy": "advanced_artillery"})
    assert allys.values("germany") == [2, 1, 1, 2]


def test_super_submarines_and_jets_improve_only_the_attack():
    """B-TECH-11, B-TECH-12."""
    both = "super_submarines jet_fighters"
    force = "1 fighter, 1 submarine, 1 destroyer, 1 carrier"
    table = sea_battle(force, force, tech={"germany": both, "united_kingdom": both})
    assert table.values("germany") == [4, 3, 2, 1]
    assert table.values("united_kingdom") == [4, 1, 2, 2]
    assert sea_battle(force, force, tech={"germany": "jet_fighters"}).values("germany")[:2] == [
        4,
        2,
    ]


@pytest.mark.parametrize(("dice", "left"), [([5, 4], 2), ([4, 5], 2), ([1, 1], 2), ([5, 5], 3)])
def test_a_heavy_bomber_keeps_the_better_of_two_dice_and_defends_with_one(dice, left):
    """B-TECH-16."""
    tech = {"germany": "heavy_bombers", "soviet_union": "heavy_bombers"}
    table = land_battle("1 bomber", "3 bomber", dice, tech=tech)
    assert table.units("East Poland") == f"germany: 1 bomber; soviet_union: {left} bomber"
    assert table.values("germany") == [4, 4]
    assert table.values("soviet_union") == [1, 1, 1]


def test_a_battleship_fights_on_after_one_hit_and_heals_when_the_battle_ends():
    """B-UNIT-15."""
    table = sea_battle("1 battleship", "1 cruiser", [6, 1, 1, 6])
    assert "battleship_damaged" in table.units("SZ 6")
    table.play("fight")
    assert table.values("germany") == [4, 4]
    assert table.units("SZ 6") == "germany: 1 battleship"


def test_a_battleship_sinks_on_its_second_hit_and_both_heal_after_a_retreat():
    """B-UNIT-15."""
    sunk = sea_battle("1 cruiser", "1 battleship", [1, 6, 1, 6]).play("fight")
    assert sunk.units("SZ 6") == "germany: 1 cruiser"
    table = sea_battle("1 battleship", "1 battleship", [1, 1]).play("SZ 5")
    assert table.units("SZ 5") == "germany: 1 battleship"
    assert table.units("SZ 6") == "united_kingdom: 1 battleship"


def test_guns_and_factories_never_fight_or_take_hits():
    """B-UNIT-4, B-UNIT-5, B-UNIT-17, B-CAP-1."""
    table = land_battle("3 tank", "1 infantry, 1 aa_gun, 1 factory", [1, 1, 1])
    assert table.values("soviet_union") == [2]
    assert table.units("East Poland") == "germany: 3 tank, 1 aa_gun, 1 factory"


def test_a_gun_at_sea_never_fires_and_dies_with_its_transport():
    """B-UNIT-17, B-AA-4."""
    table = sea_battle("1 bomber", "1 transport, 1 aa_gun")
    assert table.units("SZ 6") == "germany: 1 bomber"
    assert not table.rolls()


def test_a_stack_has_no_limit_of_its_own():
    """B-UNIT-18."""
    regions = {"Poland": "germany: 300 tank", "East Poland": "soviet_union: 1 infantry"}
    table = (
        Front(BASE, regions, [1] + [6] * 150).play("Poland, East Poland, tank, all, Poland").go()
    )
    assert table.owner("East Poland") == "germany"
    assert table.region("East Poland")["units"]["germany"]["tank"] >= 299


def test_marked_defenders_fire_once_more_and_the_attacker_is_then_asked():
    """B-CBT-4."""
    table = land_battle("2 tank", "3 infantry", [1, 1, 6, 6, 1])
    assert table.values("soviet_union") == [2, 2, 2]
    assert table.units("East Poland") == "germany: 1 tank; soviet_union: 1 infantry"
    assert (table.asked, table.answers()) == ("germany", ["Poland", "fight"])
    table.play("fight")
    assert table.values("soviet_union") == [2, 2, 2, 2]


def test_a_battle_has_no_round_limit():
    """B-CBT-4."""
    table = land_battle("1 infantry", "1 infantry", [6] * 80)
    for _ in range(50):
        table.play("fight")
    assert table.answers() == ["Poland", "fight"]


def test_all_dice_of_a_step_are_rolled_before_the_side_that_is_hit_chooses():
    """B-CBT-5, B-CBT-6."""
    force = "2 infantry, 2 tank"
    table = land_battle(force, force, [1, 6, 1, 6, 1, 6, 6, 6], options=CHOOSE)
    assert table.values("germany") == [1, 1, 3, 3]
    assert not table.values("soviet_union")
    assert (table.asked, table.answers()) == ("soviet_union", ["infantry", "tank"])
    table.refuses("done").play("tank, 2")
    assert table.asked == "germany"
    table.play("tank")
    assert table.units("East Poland") == "germany: 2 infantry, 1 tank; soviet_union: 2 infantry"


def test_allies_defend_as_one_force():
    """B-CBT-2, B-CBT-9."""
    defender = "soviet_union: 1 infantry; united_kingdom: 2 infantry"
    table = land_battle("1 tank", defender, [1], options=CHOOSE)
    assert table.asked == "soviet_union"
    assert [line for line in table.log if "defends" in line] == [
        "Soviet Union defends with 1 infantry",
        "United Kingdom defends with 2 infantry",
    ]
    table.play("united_kingdom")
    assert table.values("soviet_union") == [2, 2, 2]
    assert "soviet_union: 1 infantry; united_kingdom: 1 infantry" in table.units("East Poland")


def test_the_attackers_allies_take_no_part_and_their_destroyers_do_nothing():
    """B-CBT-2, B-CBT-9."""
    table = sea_battle("1 cruiser", "united_kingdom: 1 submarine; italy: 1 destroyer", [1])
    assert table.asked == "united_kingdom"
    table.play("done")
    assert table.units("SZ 6") == "united_kingdom: 1 submarine; italy: 1 destroyer"
    assert len(table.rolls()) == 1
    assert table.over


def test_ships_that_were_in_the_zone_already_join_the_battle():
    """B-CBT-2."""
    table = sea_battle("1 cruiser", "united_kingdom: 1 cruiser; germany: 1 destroyer")
    assert table.values("germany") == [2, 3]


def test_fighters_on_defending_carriers_fight_even_as_guests():
    """B-CBT-10."""
    defender = "united_kingdom: 1 carrier, 1 fighter; united_states: 1 fighter"
    table = sea_battle("2 bomber", defender, [1, 1])
    assert table.values("united_kingdom") + table.values("united_states") == [4, 4, 2]
    assert table.units("SZ 6") == "germany: 2 bomber; united_kingdom: 1 carrier"


def test_aircraft_ashore_defend_only_their_territory():
    """B-CBT-10."""
    regions = {
        "SZ 5": "germany: 1 cruiser",
        "SZ 6": "united_kingdom: 1 destroyer",
        "United Kingdom": "united_kingdom: 2 fighter",
    }
    table = Front(BASE, regions).send("SZ 5", "SZ 6", "cruiser").go()
    assert (table.asked, table.values("united_kingdom")) == ("germany", [2])


def test_raids_come_first_then_assaults_then_other_battles_each_in_the_attackers_order():
    """B-CBT-1."""
    regions = {
        "Poland": "germany: 2 tank, 2 bomber",
        "SZ 5": "germany: 1 transport, 1 infantry",
        "Karelia": "soviet_union: 1 infantry, 1 factory",
        "Belorussia": "soviet_union: 1 factory",
        "East Poland": "soviet_union: 1 infantry",
        "Baltic States": "soviet_union: 1 infantry",
    }
    table = Front(BASE, regions, [1, 1, 1, 6])
    table.send("Poland", "East Poland", "tank").send("Poland", "Baltic States", "tank")
    table.play("SZ 5, Karelia").send("Poland", "Karelia", "bomber", "raid")
    table.send("Poland", "Belorussia", "bomber", "raid").go()
    assert table.answers() == ["Belorussia", "Karelia S.S.R."]
    table.refuses("East Poland", "raids come first").play("Karelia")
    assert table.owner("Karelia S.S.R.") == "germany"
    assert table.answers() == ["Baltic States", "East Poland"]
    table.play("East Poland").refuses("Baltic States")
    assert "East Poland" in table.question
    assert "Baltic States" in table.play("Poland").question


def test_aa_dice_belong_to_a_type_of_aircraft():
    """Edge case 6; B-AA-1, B-AA-2, B-AA-3, B-CBT-3."""
    attacker, defender = "2 infantry, 2 fighter, 1 bomber", "1 infantry, 2 aa_gun"
    table = land_battle(attacker, defender, [3, 5, 1], options=CHOOSE)
    assert table.rolls()[0] == "Soviet Union rolls 3 5 1 (at 1)"
    assert table.values("germany") == [1, 1, 3, 3]
    assert table.region("East Poland")["units"]["germany"] == {"infantry": 2, "fighter": 2}
    assert table.play("fight").values("soviet_union") == [1, 1, 1, 2, 2]


def test_a_gun_alone_still_fires_but_not_at_land_units():
    """B-AA-1."""
    table = land_battle("1 tank, 2 fighter", "1 aa_gun", [2, 1])
    assert table.units("East Poland") == "germany: 1 tank, 1 aa_gun, 1 fighter"
    assert not land_battle("1 tank", "1 aa_gun").rolls()


def test_one_gun_fires_whoever_owns_it_and_radar_is_its_owners():
    """B-AA-2, B-TECH-14, B-CBT-9."""
    both = "soviet_union: 1 aa_gun; united_kingdom: 1 aa_gun"
    radar = land_battle("1 fighter", both, [2], tech={"united_kingdom": "radar"})
    assert radar.values("soviet_union") == [2]
    assert "fighter" not in radar.units("East Poland")
    plain = land_battle(
        "1 fighter", "united_kingdom: 1 aa_gun", [2], tech={"soviet_union": "radar"}
    )
    assert plain.values("soviet_union") == [1]
    assert "fighter" in plain.units("East Poland")


@pytest.mark.parametrize("choose", [True, False])
def test_within_a_type_the_attacker_chooses_what_the_gun_hits(choose):
    """B-AA-3. The automatic order gives up the aircraft with the least range left."""
    regions = {
        "Poland": "germany: 1 fighter",
        "Germany": "germany: 1 fighter",
        "East Poland": "soviet_union: 1 aa_gun",
    }
    table = Front(BASE, regions, [1, 6], options=CHOOSE if choose else None)
    table.send("Poland", "East Poland", "fighter").send("Germany", "East Poland", "fighter").go()
    if choose:
        table.play("moved 1")
    assert ("France" in table.answers("East Poland")) != choose


def _drop(dice, overland=""):
    regions = {
        "Poland": f"germany: 1 infantry, 2 bomber, {overland}",
        "East Poland": "soviet_union: 1 infantry, 1 aa_gun",
    }
    table = Front(BASE, regions, dice, tech={"germany": "paratroopers"})
    table.send("Poland", "East Poland", "bomber", "carry")
    return table.send("Poland", "East Poland", f"bomber, {overland}").go()


def test_laden_bombers_are_their_own_group_and_a_hit_kills_the_passenger_too():
    """B-TECH-7, B-AA-3."""
    assert _drop([6, 1]).region("East Poland")["units"]["germany"] == {"bomber": 1}
    table = _drop([1, 6])
    assert table.region("East Poland")["units"]["germany"] == {"infantry": 1, "bomber": 1}
    assert table.values("germany") == [1, 4]


def test_dropped_infantry_retreats_only_with_units_that_came_overland():
    """B-TECH-7."""
    alone = _drop([6] * 6 + [1]).play("retreat")
    assert alone.values("germany") == [1, 4, 4, 1]
    assert alone.owner("East Poland") == "germany"
    assert _drop([], "1 tank").play("Poland").units("Poland") == "germany: 1 infantry, 1 tank"
