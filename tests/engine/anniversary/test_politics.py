"""War and peace in 1939, and the Burma Road deal."""

import pytest

from tests.engine.anniversary.table import Table

AXIS = ["germany", "japan", "italy"]
SPARE = {"Germany": "germany: 1 tank", "Italy": "italy: 1 tank", "Japan": "japan: 1 tank"}


def at(turn, regions=None, phase="diplomacy", wars=(), **position):
    """`wars` are pairs at war besides those of the set-up."""
    enemies = {"germany": ["france", "uk"], "japan": ["china"], "italy": []}
    for axis_power, enemy in wars:
        enemies[axis_power].append(enemy)
    powers = {power: {"at_war": at_war} for power, at_war in enemies.items()}
    return Table("aa-1939", regions, turn=turn, phase=phase, powers=powers, **position)


def enemies(table, power):
    return table.power(power)["at_war"]


def no_deal(table):
    return table.play("done") if "Burma Road deal" in table.game.question else table


def declarable(turn, **position):
    table = no_deal(at(turn, **position))
    asked = table.position["turn"] == turn and "declare war" in table.game.question
    return table.answers()[:-1] if asked else []


def reach(table, origin):
    """Where the units in `origin` may go in this phase."""
    return set(table.answers(origin)) if origin in table.answers() else set()


def test_the_wars_at_the_start():
    """V-POL-2"""
    table = Table("aa-1939", phase="research")
    wars = {power: state["at_war"] for power, state in table.position["powers"].items()}
    assert {power: enemies for power, enemies in wars.items() if enemies} == {
        "germany": ["france", "united_kingdom"],
        "france": ["germany"],
        "united_kingdom": ["germany"],
        "japan": ["china"],
        "china": ["japan"],
    }
    assert {"Poland", "France"} <= reach(at("germany", SPARE, "combat_move"), "Germany")


def test_land_at_peace_is_closed_to_armies_and_aircraft():
    """V-POL-1"""
    poland = {"East Poland": {"owner": "germany", "units": "germany: 1 infantry, 1 bomber"}}
    poland["Baltic States"] = {"owner": "germany"}
    defended = poland | {"Russia": "ussr: 1 infantry"}
    for phase in ("combat_move", "noncombat_move"):
        table = at("germany", defended | SPARE, phase, round=3)
        assert not {"Belorussia", "Ukraine", "Russia"} & reach(table, "East Poland")
    table = at("germany", defended, round=3).play("ussr").end("diplomacy")
    assert {"Belorussia", "Ukraine", "Russia"} <= reach(table, "East Poland")


def test_aircraft_cannot_cross_land_at_peace():
    """V-POL-1"""
    regions = {"Buryatia": {"owner": "japan", "units": "japan: 1 fighter"}}
    regions["Yakut"] = {"owner": "japan"}
    assert "Yakut S.S.R." not in reach(at("japan", regions, "noncombat_move"), "Buryatia S.S.R.")
    table = at("japan", regions, "noncombat_move", [("japan", "ussr")])
    assert "Yakut S.S.R." in reach(table, "Buryatia S.S.R.")


def test_ships_at_peace_share_zones_and_ignore_each_other():
    """V-POL-1"""
    regions = {"SZ 5": "germany: 1 cruiser", "SZ 6": "ussr: 1 destroyer"}
    table = at("germany", regions, "combat_move")
    assert table.position["phase"] == "noncombat_move"
    assert {"SZ 6", "SZ 3"} <= reach(table, "SZ 5")
    table.play("SZ 5, SZ 6").pass_until("china")
    assert table.units("SZ 6") == "germany: 1 cruiser; soviet_union: 1 destroyer"


def test_a_declaration_is_mutual_final_and_binds_only_the_two():
    """V-POL-1"""
    table = at("germany", SPARE, round=3).play("ussr")
    assert enemies(table, "soviet_union") == ["germany"]
    assert enemies(table, "germany") == ["france", "soviet_union", "united_kingdom"]
    assert table.answers() == ["china", "united_states", "done"]
    table.play("done").refuses("china")
    assert enemies(table.pass_until("italy"), "soviet_union") == ["germany"]


@pytest.mark.parametrize(("power", "first"), [("germany", 3), ("italy", 3), ("japan", 4)])
def test_the_pacts_with_the_soviet_union(power, first):
    """V-POL-3"""
    for declarer, target in ((power, "soviet_union"), ("soviet_union", power)):
        assert target not in declarable(declarer, round=first - 1)
        assert target in declarable(declarer, round=first)
    assert enemies(at("ussr", round=9), "soviet_union") == []


@pytest.mark.parametrize("target", ["france", "uk"])
def test_italy_declares_on_france_and_britain_together(target):
    """V-POL-4"""
    assert enemies(at("italy").play(target), "italy") == ["france", "united_kingdom"]


def test_a_neutral_italy_may_attack_neutrals_but_not_the_allies():
    """V-POL-4"""
    table = at("italy", {"Italy": "italy: 2 tank", "Libya": "italy: 1 bomber"}).play("done")
    table.refuses("Italy, France").play("Italy, Balkans, tank, 1").pass_until("united_states")
    assert (table.owner("Balkans"), enemies(table, "italy")) == ("italy", [])


@pytest.mark.parametrize("owner", ["uk", "france"])
def test_a_neutral_italy_cannot_fly_over_british_or_french_land(owner):
    """V-POL-4"""
    regions = {"Rhodesia": {"owner": "italy"}, "Italian Africa": {"owner": owner}}
    regions["Anglo-Egypt Sudan"] = {"owner": "italy", "units": "italy: 1 fighter, 1 tank"}
    options = {"units": {"fighter": {"move": 2}}}  # too short to go round by sea
    for wars in ([], [("italy", owner)]):
        table = at(
            "italy",
            regions | {"Egypt": {"owner": "italy"}},
            "noncombat_move",
            wars,
            options=options,
        )
        assert ("Rhodesia" in reach(table, "Anglo-Egypt Sudan")) == bool(wars)


@pytest.mark.parametrize("power", ["france", "united_kingdom"])
def test_the_allies_may_declare_on_italy_once_it_is_at_war(power):
    """V-POL-4"""
    assert declarable(power) == []
    assert declarable(power, wars=[("italy", "china")]) == ["italy"]
    table = at(power, wars=[("italy", "china")]).play("italy")
    assert set(enemies(table, "italy")) == {"china", power}


def test_who_may_declare_in_the_first_round():
    """V-POL-4, V-POL-5, V-POL-7"""
    assert declarable("germany") == ["china", "united_states"]
    assert declarable("italy") == ["france", "china", "united_kingdom", "united_states"]
    assert declarable("japan") == ["france", "united_kingdom", "united_states"]
    for power in ("soviet_union", "china", "united_states"):
        assert declarable(power) == []


def test_the_fall_of_paris_puts_italy_at_war_with_britain():
    """V-POL-4"""
    table = at("germany", SPARE, "combat_move").play("Germany, France, tank")
    table.pass_until("soviet_union")
    assert enemies(table, "italy") == ["united_kingdom"]
    assert "france" not in table.pass_until("japan", "diplomacy").play("done").answers()


@pytest.mark.parametrize("target", ["france", "uk"])
def test_japan_declares_on_france_and_britain_together(target):
    """V-POL-5"""
    table = no_deal(at("japan")).play(target)
    assert enemies(table, "japan") == ["france", "china", "united_kingdom"]


@pytest.mark.parametrize("owner", ["uk", "france", "us", "neutral"])
def test_japan_must_declare_on_britain_to_enter_other_land_than_chinas(owner):
    """V-POL-5. From round 4 Japan is at war with the United States."""
    regions = {"Persia": {"owner": owner}, "India": {"owner": "japan", "units": "japan: 1 tank"}}
    regions["Burma"] = {"owner": "japan"}
    table = no_deal(at("japan", regions, round=4))
    assert "Persia" not in table.answers("done; India")
    assert "Persia" in table.answers("uk; done; India")


def test_japan_keeps_out_of_british_and_neutral_waters_unless_they_touch_its_own_land():
    """V-POL-5"""
    fleet = {"SZ 36": "japan: 1 cruiser"}
    peace = reach(at("japan", fleet, "noncombat_move"), "SZ 36")
    assert peace == {"SZ 37", "SZ 61", "SZ 60", "SZ 62a"}  # the first two touch British land
    war = reach(at("japan", fleet, "noncombat_move", [("japan", "uk")]), "SZ 36")
    assert war - peace == {"SZ 35", "SZ 38", "SZ 48", "SZ 49"}
    deal = reach(at("japan", fleet, "noncombat_move", japanese_island="Borneo"), "SZ 36")
    assert deal - peace == {"SZ 49"}


def landing(power, zone, **position):
    regions = {zone: f"{power}: 1 transport, 1 infantry", "Borneo": "neutral: 1 infantry"}
    return at(power, regions, "noncombat_move", **position)


@pytest.mark.parametrize(("island", "zone"), [("Borneo", "SZ 49"), ("East Indies", "SZ 38")])
def test_britain_starts_a_war_by_activating_an_island(island, zone):
    """V-POL-6"""
    table = landing("uk", zone).play(f"{zone}, {island}")
    assert table.owner(island) == "united_kingdom"
    assert enemies(table, "japan") == ["france", "china", "united_kingdom"]


def test_other_pro_allied_neutrals_start_no_war():
    """V-POL-6"""
    table = landing("uk", "SZ 48").play("SZ 48, New Guinea")
    assert (table.owner("New Guinea"), enemies(table, "japan")) == ("united_kingdom", ["china"])


@pytest.mark.parametrize("power", ["france", "ussr"])
def test_no_other_ally_activates_an_island_while_at_peace_with_japan(power):
    """V-POL-6"""
    assert "Borneo" not in reach(landing(power, "SZ 49"), "SZ 49")
    table = landing(power, "SZ 49", wars=[("japan", power)]).play("SZ 49, Borneo")
    assert table.owner("Borneo") != "neutral"
    assert "united_kingdom" not in enemies(table, "japan")


def test_britain_may_declare_on_japan_from_round_four():
    """V-POL-6"""
    assert "japan" not in declarable("united_kingdom", round=3)
    assert "france" not in enemies(at("uk", round=4).play("japan"), "japan")
    assert "japan" in enemies(at("uk", round=4).play("japan"), "united_kingdom")


def test_america_enters_the_war_as_round_four_begins():
    """V-POL-7"""
    table = at("us", phase="purchase", round=3)
    assert enemies(table, "united_states") == []
    table.pass_until("germany")
    assert (table.game.round, enemies(table, "united_states")) == (4, AXIS)
    assert enemies(table, "japan") == ["china", "united_states"]
    assert enemies(table, "italy") == ["united_states"]
    assert enemies(at("uk", wars=[("japan", "us")], round=4), "united_states") == AXIS


@pytest.mark.parametrize("power", AXIS)
def test_a_declaration_on_america_brings_it_in_against_all_the_axis(power):
    """V-POL-7"""
    table = no_deal(at(power)).play("us")
    assert enemies(table, "united_states") == AXIS
    others = ["france", "china", "united_kingdom"] if power == "japan" else ["china"]
    assert enemies(table, "japan") == [*others, "united_states"]
    assert enemies(table, "italy") == ["united_states"]


def test_american_waters_are_closed_to_axis_ships_and_aircraft_before_the_war():
    """V-POL-7"""
    war = [(power, "us") for power in AXIS]
    ships = {"SZ 3": "germany: 1 submarine"}
    peace = reach(at("germany", ships, "noncombat_move"), "SZ 3")
    assert reach(at("germany", ships, "noncombat_move", war), "SZ 3") - peace == {
        *("SZ 2", "SZ 1", "SZ 8")  # SZ 2 touches Greenland, and the others lie beyond it
    }
    regions = {"Norway": {"owner": "germany", "units": "germany: 1 bomber"}}
    regions |= {"SZ 2": "uk: 1 transport", "SZ 3": "uk: 1 transport", "SZ 6": "uk: 1 transport"}
    assert {"SZ 2", "SZ 3"} & reach(at("germany", regions, "combat_move"), "Norway") == {"SZ 3"}
    assert "SZ 2" in reach(at("germany", regions, "combat_move", war), "Norway")


def test_a_ship_already_in_american_waters_may_stay_or_leave():
    """V-POL-7"""
    table = at("germany", {"SZ 10": "germany: 1 submarine"}, "noncombat_move")
    assert {"SZ 9", "SZ 19"} & reach(table, "SZ 10") == {"SZ 9"}
    table.play("done").pass_until("soviet_union")
    assert (table.units("SZ 10"), enemies(table, "united_states")) == ("germany: 1 submarine", [])


def test_japan_offers_the_deal_before_declarations_and_britain_answers():
    """V-POL-8"""
    table = at("japan")
    assert table.answers() == ["Borneo", "East Indies", "done"]
    table.play("East Indies")
    assert (table.asked, table.answers()) == ("united_kingdom", ["yes", "no"])
    assert table.play("yes").position["japanese_island"] == "East Indies"
    table.pass_until("italy").pass_until("japan", "research").pass_until("united_kingdom")
    assert sum("offers the Burma Road deal" in line for line in table.log) == 1
    assert "Burma Road" not in at("japan", japanese_island="Borneo", round=4).game.question


def test_a_refused_deal_may_be_offered_again_next_round():
    """V-POL-8"""
    table = at("japan").play("Borneo; no")
    assert table.position["japanese_island"] is None
    assert (table.asked, table.answers()) == ("japan", [*declarable("japan"), "done"])
    table.pass_until("italy").pass_until("japan", "diplomacy").play("East Indies; yes")
    assert (table.game.round, table.position["japanese_island"]) == (2, "East Indies")


def test_a_position_can_be_saved_again_once_an_offer_is_past():
    table = at("japan", SPARE).play("Borneo; no")
    assert not table.position["resumable"]
    assert table.play("done").position["resumable"]


def test_the_deal_needs_peace_and_both_islands_unclaimed():
    """V-POL-8"""
    assert "Burma Road" not in at("japan", wars=[("japan", "uk")]).game.question
    assert "Burma Road" not in at("japan", {"Borneo": {"owner": "italy"}}).game.question


def test_under_the_deal_each_claims_its_own_island_without_war():
    """V-POL-8"""
    table = landing("japan", "SZ 49", japanese_island="Borneo").play("SZ 49, Borneo")
    assert (table.owner("Borneo"), table.units("Borneo")) == ("japan", "japan: 2 infantry")
    assert enemies(table, "japan") == ["china"]
    table = landing("uk", "SZ 49", japanese_island="East Indies").play("SZ 49, Borneo")
    assert (table.owner("Borneo"), enemies(table, "japan")) == ("united_kingdom", ["china"])
    assert "Borneo" not in reach(landing("japan", "SZ 49", japanese_island="East Indies"), "SZ 49")


def test_the_deal_bars_every_road_to_war_before_round_four():
    """V-POL-8"""
    deal = {"japanese_island": "Borneo"}
    assert declarable("japan", round=3, **deal) == []
    assert "Borneo" not in reach(landing("uk", "SZ 49", round=3, **deal), "SZ 49")
    assert "united_kingdom" in declarable("japan", round=4, **deal)
    assert "japan" in declarable("united_kingdom", round=4, **deal)
    table = landing("uk", "SZ 49", round=4, **deal).play("SZ 49, Borneo")
    assert "united_kingdom" in enemies(table, "japan")


def test_allies_share_land_only_once_both_are_at_war():
    """V-POL-11"""
    regions = {"Balkans": {"owner": "germany", "units": "germany: 1 tank"}}
    assert "Italy" not in reach(at("germany", regions, "noncombat_move"), "Balkans")
    war = [("italy", "china")]
    assert "Italy" in reach(at("germany", regions, "noncombat_move", war), "Balkans")
    regions = {"Balkans": {"owner": "germany"}, "Italy": "italy: 1 fighter"}
    assert "Balkans" not in reach(at("italy", regions, "noncombat_move"), "Italy")
    assert "Balkans" in reach(at("italy", regions, "noncombat_move", war), "Italy")
