"""The board and the set-up of 1939, as `warboard show` gives them."""

from collections import Counter

import pytest

from warboard.engine import Game


@pytest.fixture(scope="module")
def start():
    return Game("aa-1939").position()


@pytest.fixture(scope="module")
def printed():
    return Game("aa-1941").position()["regions"]


def borders(regions):
    return {frozenset((name, other)) for name in regions for other in regions[name]["borders"]}


def test_three_regions_are_split(start, printed):
    """V-MAP-1"""
    regions = start["regions"]
    assert (len(printed), len(borders(printed)), len(regions)) == (162, 407, 165)
    assert printed.keys() - regions.keys() == {"United Kingdom", "SZ 62"}
    assert regions.keys() - printed.keys() == {
        "England",
        "Scotland",
        "Hokkaido",
        "SZ 62a",
        "SZ 62b",
    }


def test_the_split_regions_borders_and_values(start, printed):
    """V-MAP-2"""
    regions = start["regions"]
    split = {
        "England": (8, "London", "Scotland, SZ 6, SZ 7, SZ 8"),
        "Scotland": (0, None, "England, Eire, SZ 2, SZ 3, SZ 6"),
        "Japan": (8, "Tokyo", "Hokkaido, SZ 62a, SZ 62b"),
        "Hokkaido": (0, None, "Japan, SZ 62a, SZ 62b"),
        "SZ 62a": (0, None, "Japan, Hokkaido, Manchuria, Buryatia S.S.R., SZ 61, SZ 62b, SZ 63"),
        "SZ 62b": (0, None, "Japan, Hokkaido, SZ 62a, SZ 58, SZ 59, SZ 60, SZ 63"),
    }
    for name, (ipc, city, neighbours) in split.items():
        assert (regions[name]["ipc"], regions[name].get("city")) == (ipc, city)
        assert set(regions[name]["borders"]) == set(neighbours.split(", "))
    changed = {*split, "United Kingdom", "SZ 62"}
    assert all(border & changed for border in borders(regions) ^ borders(printed))


def test_three_more_cities(start, printed):
    """V-MAP-3"""
    cities = {name: region["city"] for name, region in start["regions"].items() if "city" in region}
    new = {name: city for name, city in cities.items() if "city" not in printed.get(name, ["city"])}
    assert len(cities) == 21
    assert new == {"Union of South Africa": "Cape Town", "Egypt": "Cairo", "Libya": "Tobruk"}


def test_starting_cash(start):
    """V-SET-1"""
    assert [power["cash"] for power in start["powers"].values()] == [24, 10, 20, 0, 17, 34, 12, 20]


def test_owners_and_territory_sums(start, printed):
    """V-SET-2"""
    sums, changed = Counter(), {}
    for name, region in start["regions"].items():
        sums[region["owner"]] += region["ipc"]
        if name in printed and region["owner"] != printed[name]["owner"]:
            changed.setdefault(region["owner"], []).append(name)
    powers = [power for power in start["powers"] if power != "china"]
    assert [sums[power] for power in powers] == [16, 11, 28, 17, 27, 8, 37]
    assert {owner: ", ".join(names) for owner, names in changed.items()} == {
        "germany": "Argentina/Chile",
        "italy": "Italian Africa",
        "france": "France, French Equatorial Africa, French Madagascar, French West Africa, "
        "Morocco/Algeria, Trans-Jordan",
        "neutral": "Balkans, Baltic States, Belgian Congo, Borneo, Brazil, East Indies, "
        "East Poland, New Guinea, Northwestern Europe, Norway, Persia, Poland",
    }


def test_every_starting_unit_is_there(warboard):
    """V-SET-3"""
    regions = warboard("show", "aa-1939", "--json").json["regions"]
    counts = Counter()
    for region in regions.values():
        counts.update({power: sum(force.values()) for power, force in region["units"].items()})
    assert counts.total() == 422
    assert regions["Germany"]["units"]["germany"] == {
        **{"infantry": 16, "paratrooper": 2, "mechanized": 2, "artillery": 3, "tank": 3},
        **{"tank_destroyer": 2, "aa_gun": 2, "transport_plane": 2, "fighter": 4},
        **{"tactical_bomber": 1, "bomber": 2, "factory": 1},
    }
    assert regions["Western United States"]["units"]["united_states"]["factory"] == 1
    assert regions["SZ 62a"]["units"]["soviet_union"] == {"submarine": 1}
    assert regions["France"]["units"]["united_kingdom"] == {"infantry": 1}
    fortified = [name for name, region in regions.items() if region.get("fortification")]
    assert fortified == ["Finland", "France", "Germany", "Gibraltar"]
