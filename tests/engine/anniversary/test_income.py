"""Income and national objectives."""

import pytest

from tests.engine.anniversary.table import Table
from warboard.engine import load_ruleset

AXIS = ["germany", "japan", "italy"]


def collected(game, power, regions=None, state=None, **position):
    powers = position.pop("powers", {}) | {power: {"cash": 0} | (state or {})}
    table = Table(game, regions, turn=power, phase="income", powers=powers, **position)
    name = power.replace("_", " ").title()
    first_turn = table.log[: [*(line[:6] for line in table.log), "Round "].index("Round ", 1)]
    sums = [int(line.split()[-2]) for line in first_turn if line.startswith(f"{name} collects")]
    assert table.power(power)["cash"] == sum(sums)
    return sum(sums)


def bonus(game, power, regions=None, **position):
    plain = collected(game, power, regions, options={"objectives": False}, **position)
    return collected(game, power, regions, **position) - plain


def held_by(owner, territories):
    return {territory: {"owner": owner} for territory in territories}


def test_a_power_collects_the_value_of_what_it_holds_now():
    """B-INC-1"""
    plain = {"objectives": False}
    assert collected("aa-1941", "germany", options=plain) == 31
    table = Table("aa-1941", {"Poland": "germany: 1 infantry"}, options=plain)
    table.play("Poland, East Poland, infantry").pass_until("soviet_union")
    assert table.power("germany")["cash"] == 31 + 32
    assert table.pass_until("japan").power("soviet_union")["cash"] == 30 + 29


def test_without_its_capital_a_power_collects_nothing_at_all():
    """B-INC-1"""
    regions = held_by("soviet_union", ["Germany"]) | held_by("germany", ["Caucasus"])
    assert collected("aa-1941", "germany", regions, {"technologies": ["war_bonds"]}) == 0


@pytest.mark.parametrize("die", [1, 6])
def test_war_bonds_add_a_die(die):
    """B-TECH-9"""
    bonds = {"technologies": ["war_bonds"]}
    assert collected("aa-1941", "germany", state=bonds, dice=[die]) == 31 + 5 + die
    assert collected("aa-1939", "soviet_union", state=bonds, dice=[die]) == 20 + die
    assert collected("aa-1941", "germany", dice=[die]) == 31 + 5


# The power, the bonus, how many are needed, and of what.
OBJECTIVES = {
    "B-NO-1": (
        "germany",
        5,
        6,
        "Germany, France, Northwestern Europe, Poland, Czechoslovakia/Hungary, Bulgaria/Romania",
    ),
    "B-NO-2": ("germany", 5, 3, "Baltic States, East Poland, Belorussia, Ukraine, Eastern Ukraine"),
    "B-NO-3": ("germany", 5, 1, "Karelia, Caucasus"),
    "B-NO-4": ("japan", 5, 3, "Manchuria, Kiangsu, French Indo-China/Thailand"),
    "B-NO-5": (
        "japan",
        5,
        4,
        "Kwangtung, East Indies, Borneo, Philippine Islands, New Guinea, Solomon Islands",
    ),
    "B-NO-6": ("japan", 5, 1, "Hawaiian Islands, Australia, India"),
    "B-NO-7": ("italy", 5, 4, "Italy, Balkans, Morocco/Algeria, Libya"),
    "B-NO-8": ("italy", 5, 3, "Egypt, Trans-Jordan, France, Gibraltar"),
    "B-NO-9": (
        "soviet_union",
        10,
        3,
        "Norway, Finland, Poland, Czechoslovakia/Hungary, Bulgaria/Romania, Balkans",
    ),
    "B-NO-10": ("soviet_union", 5, 1, "Archangel"),
    "B-NO-11": (
        "united_kingdom",
        5,
        6,
        "Eastern Canada, Western Canada, Gibraltar, Egypt, Australia, Union of South Africa",
    ),
    "B-NO-12": (
        "united_kingdom",
        5,
        1,
        "Japan, Okinawa, Iwo Jima, Formosa, Caroline Islands, French Indo-China/Thailand",
    ),
    "B-NO-13": ("united_kingdom", 5, 1, "France, Balkans"),
    "B-NO-14": (
        "united_states",
        5,
        3,
        "Western United States, Central United States, Eastern United States",
    ),
    "B-NO-15": ("united_states", 5, 1, "Philippine Islands"),
    "B-NO-16": ("united_states", 5, 1, "France"),
    "B-NO-17": ("united_states", 5, 3, "Midway, Wake Island, Hawaiian Islands, Solomon Islands"),
}


@pytest.mark.parametrize("rule", OBJECTIVES)
def test_each_objective_pays_from_the_number_that_it_needs(rule):
    power, ipcs, needed, territories = OBJECTIVES[rule]
    territories = territories.split(", ")
    listed = load_ruleset("aa-1941").config["powers"][power]["objectives"][rule]["territories"]
    assert {name.removesuffix(" S.S.R.") for name in listed} == set(territories)
    enemy = "united_kingdom" if power in AXIS else "germany"
    capital = load_ruleset("aa-1941").config["powers"][power]["capital"]
    territories.sort(key=lambda name: name != capital)

    def paid(count):
        regions = held_by(power, territories[:count]) | held_by(enemy, territories[count:])
        return bonus("aa-1941", power, regions)

    assert paid(needed) - paid(needed - 1) == ipcs
    assert paid(len(territories)) == paid(needed)


def test_objectives_count_allies_land_and_pay_every_turn_but_only_their_own_power():
    """B-INC-2"""
    regions = held_by("italy", ["Caucasus"])
    assert bonus("aa-1941", "germany", regions) == bonus("aa-1941", "germany") + 5
    assert bonus("aa-1941", "italy", regions) == bonus("aa-1941", "italy")
    table = Table("aa-1941", regions, phase="income").pass_until("germany").pass_until("japan")
    assert table.log.count("Germany collects 41 IPCs") == 2


@pytest.mark.parametrize(
    ("zone", "ships", "ipcs"),
    [
        ("SZ 13", "uk: 1 destroyer", 0),
        ("SZ 14", "us: 1 carrier", 0),
        ("SZ 15", "ussr: 1 cruiser", 0),
        ("SZ 14", "uk: 1 submarine, 1 transport", 5),
        ("SZ 14", "germany: 1 cruiser", 5),
        ("SZ 16", "ussr: 1 battleship", 5),
    ],
)
def test_italy_needs_the_mediterranean_clear_of_enemy_surface_warships(zone, ships, ipcs):
    """B-NO-7"""
    assert bonus("aa-1941", "italy", {zone: ships}) == ipcs


@pytest.mark.parametrize(
    ("regions", "ipcs"),
    [
        ({}, 5),
        ({"Urals": "uk: 1 fighter"}, 0),
        ({"Russia": "us: 1 aa_gun"}, 0),
        ({"Finland": {"owner": "ussr", "units": "uk: 1 infantry"}}, 0),
        ({"Archangel": {"owner": "uk"}}, 0),
        ({"SZ 4": "uk: 1 transport, 1 infantry", "Persia": "ussr: 1 tank; uk: 1 tank"}, 5),
    ],
)
def test_the_soviets_must_hold_archangel_unaided(regions, ipcs):
    """B-NO-10"""
    assert bonus("aa-1941", "soviet_union", regions) == ipcs


def test_objectives_are_paid_only_to_a_power_at_war():
    """V-POL-11"""
    assert bonus("aa-1939", "soviet_union", round=3) == 0
    assert bonus("aa-1939", "soviet_union", state={"at_war": ["germany"]}) == 5
    assert bonus("aa-1939", "france") == 0


def test_objectives_count_only_the_land_of_powers_at_war():
    """V-POL-11"""
    regions = held_by("italy", ["Caucasus"])
    assert bonus("aa-1939", "germany", regions) == 0
    assert bonus("aa-1939", "germany", regions, powers={"italy": {"at_war": ["uk"]}}) == 5


def test_japan_and_not_hokkaido_is_the_heir_of_the_split_territory():
    """V-POL-11"""
    start = bonus("aa-1939", "united_kingdom")
    assert bonus("aa-1939", "united_kingdom", held_by("uk", ["Hokkaido"])) == start
    assert bonus("aa-1939", "united_kingdom", held_by("uk", ["Japan"])) == start + 5


def test_the_minors_pay_germany_and_count_for_its_objectives_while_unconquered():
    """V-NEU-3"""
    assert collected("aa-1939", "germany") == 10 + 2 + 2 + 2
    assert collected("aa-1939", "germany", held_by("ussr", ["Finland"])) == 14
    europe = held_by("germany", ["Northwestern Europe", "Poland"])
    assert bonus("aa-1939", "germany", europe, france_fallen=True) == 5


def test_germany_goes_over_to_total_war_in_round_four():
    """V-INC-1"""
    assert [collected("aa-1939", "germany", round=n) for n in (3, 4, 9)] == [16, 26, 26]
    assert collected("aa-1939", "japan", round=4, options={"objectives": False}) == 17


def test_the_soviets_collect_twenty_until_war_or_round_three():
    """V-INC-2"""
    finland = held_by("ussr", ["Finland"])
    assert [collected("aa-1939", "soviet_union", finland, round=n) for n in (1, 2, 3)] == [
        20,
        20,
        30,
    ]
    at_war = {"at_war": ["germany"]}
    assert collected("aa-1939", "soviet_union", state=at_war, options={"objectives": False}) == 28


def american_incomes(table, rounds):
    while table.game.round <= rounds:
        table.pass_until("united_states").pass_until("germany")
    return [
        int(line.split()[-2]) for line in table.log if line.startswith("United States collects")
    ]


def test_american_income_follows_the_sources_table():
    """V-INC-3"""
    table = Table("aa-1939", options={"objectives": False, "research": False}, phase="purchase")
    assert american_incomes(table, 8) == [20, 20, 20, 37, 42, 47, 52, 52]


def test_american_income_grows_sooner_after_an_early_attack_and_stops_at_sixty():
    """V-INC-3. Objectives B-NO-14 to 17 all hold while Paris stands."""
    table = Table("aa-1939", phase="diplomacy", options={"objectives": False}).play("us")
    assert american_incomes(table, 2) == [37, 42]
    war = {"at_war": AXIS}
    assert collected("aa-1939", "united_states", state=war) == 57
    assert collected("aa-1939", "united_states", state=war | {"turns_at_war": 1}) == 60
    bonds = war | {"technologies": ["war_bonds"]}
    assert collected("aa-1939", "united_states", state=bonds, dice=[6]) == 60
