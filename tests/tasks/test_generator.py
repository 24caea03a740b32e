"""What a generator draws, and the settings that it refuses."""

import hashlib
import json
from collections import Counter

import pytest

from tests.tasks.soak import soak
from tests.tasks.support import TASKS, games_of, open_regions
from warboard.engine import Batch, Game, InputError, load_ruleset
from warboard.engine.anniversary.layout import Column


def reached(regions):
    """Those that are connected to the first."""
    found = list(regions)[:1]
    for name in found:
        found += [n for n in regions[name]["borders"] if n in regions and n not in found]
    return set(found)


def worth(game, power):
    prices = game.ruleset.config["units"]
    forces = (region["units"].get(power, {}) for region in open_regions(game).values())
    return sum(prices[kind]["cost"] * count for force in forces for kind, count in force.items())


@pytest.mark.parametrize("task", TASKS)
def test_a_board_is_as_its_settings_say(task):
    settings = load_ruleset(task).config["generator"]
    for game in games_of(task, 25):
        regions = open_regions(game)
        sea = {name: region for name, region in regions.items() if region.get("sea")}
        assert settings["regions"][0] <= len(regions) <= settings["regions"][1]
        least, most = (len(regions) * percent / 100 for percent in settings["sea"])
        assert least - 0.5 <= len(sea) <= most + 0.5
        assert (reached(regions), reached(sea)) == (set(regions), set(sea))
        cities = Counter(region["owner"] for region in regions.values() if "city" in region)
        for name, power in settings["powers"].items():
            assert cities[name] == power["cities"] + bool(power["capital"])
            if not power["garrison"] and not power["capital"]:
                least, most = (sum(f["ipcs"][end] for f in power["forces"]) for end in (0, 1))
                slack = 17 * len(power["forces"])  # half a carrier with its fighters
                assert least - slack <= worth(game, name) <= most + slack


@pytest.mark.parametrize("task", TASKS)
def test_a_batch_holds_boards_of_every_size(task):
    batch = Batch(task, 600)
    rows = batch.observations[:, : len(batch.ruleset.regions) * Column.END]
    sizes = (rows[:, Column.CLOSED :: Column.END] == 0).sum(axis=1)
    least, most = batch.ruleset.config["generator"]["regions"]
    assert set(sizes.tolist()) == set(range(least, most + 1))
    assert len(set(batch.keys.tolist())) > 590


@pytest.mark.parametrize("task", TASKS)
def test_boards_load_and_end_under_random_play(task):
    assert soak(task, "test", 20) > 20 * 50


def test_a_landing_cannot_be_marched_round():
    for game in games_of("landing", 25):
        regions = open_regions(game)
        red = [region for region in regions.values() if region["owner"] == "red"]
        near = {regions[n]["owner"] for region in red for n in region["borders"] if n in regions}
        assert near <= {"red", None}
        cities = [name for name, region in regions.items() if "city" in region]
        assert game.ruleset.config["goal"]["territories"] == cities


def test_sides_with_the_same_settings_get_the_same_units():
    for game in games_of("sea", 10):
        fleets = {"red": Counter(), "blue": Counter()}
        for region in open_regions(game).values():
            for power, force in region["units"].items():
                fleets[power].update(force)
        assert fleets["red"] == fleets["blue"]
        assert fleets["red"]["fighter"] == 2 * fleets["red"]["carrier"]


def test_a_force_keeps_to_its_places():
    force = {"ipcs": 30, "units": "infantry", "at": "cities", "places": 2}
    generator = {"powers": {"blue": {"forces": [force]}}}
    for game in games_of("land", 10, generator=generator):
        held = [region for region in open_regions(game).values() if "blue" in region["units"]]
        assert 1 <= len(held) <= 2
        assert all("city" in region for region in held)
        assert worth(game, "blue") == 30


def shapes(split):
    """Each map in the one form that it has however it is moved, turned or mirrored."""
    batch = Batch("land", 1500, split=split, generator={"regions": [7, 8], "sea": [0, 30]})
    found = set()
    for rows in batch.observations[:, : 48 * Column.END].reshape(-1, 48, Column.END):
        cells = [
            (index % 8 - index // 16, index // 8, rows[index, Column.SEA])
            for index in (rows[:, Column.CLOSED] == 0).nonzero()[0].tolist()
        ]
        forms = []
        for turn in range(12):
            cells = [(r, q, sea) if turn == 6 else (-r, q + r, sea) for q, r, sea in cells]
            left, top, _ = min(cells)
            forms.append(tuple(sorted((q - left, r - top, sea) for q, r, sea in cells)))
        found.add(min(forms))
    return found


def test_the_splits_share_no_map():
    train, test = shapes("train"), shapes("test")
    assert not train & test
    assert 200 < len(train) < 1400  # maps recur, so one in both splits would have been seen
    assert 200 < len(test) < 1400


def test_revision_0_draws_what_it_always_has():
    """Tournaments and data sets store only seeds. A change must be a new revision."""
    army = [{"ipcs": [20, 40], "units": "3 inf, 1 tank", "at": at} for at in ("front", "cities")]
    navy = {"ipcs": [30, 60], "units": "2 subs, 1 carrier", "at": "coast", "places": 2}
    power = {"capital": 7, "cities": 1, "garrison": "1 infantry", "forces": [*army, navy]}
    digest = hashlib.sha256()
    for split, between in (("train", False), ("test", True)):
        generator = {"regions": [12, 30], "sea": [30, 50], "ipc": [0, 4], "sea_between": between}
        generator |= {"revision": 0, "first_share": 40, "powers": {"red": power, "blue": power}}
        for game in games_of("skirmish", 10, split=split, generator=generator, victory_cities=4):
            digest.update(json.dumps(game.position()["regions"], sort_keys=True).encode())
    assert digest.hexdigest()[:16] == "7c00ff5ca96f34cd"


def forces(*given):
    return {"generator": {"powers": {"red": {"forces": list(given)}}}}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"split": "validation"}, "split: .*'train' or 'test'"),
        ({"generator": {"revision": 1}}, "generator.revision"),
        ({"generator": {"regions": [20, 10]}}, "generator.regions: .*least to its most"),
        ({"generator": {"regions": 49}}, "the board has only 48"),
        ({"generator": {"regions": 4}}, "too few maps"),
        ({"generator": {"sea_between": True}}, "too few maps"),
        ({"generator": {"powers": {"green": {}}}}, "unknown power 'green'"),
        ({"generator": {"powers": {"red": {"garrison": "1 sub"}}}}, "cannot hold a ship"),
        ({"goal": {"needed": 4}}, "needs more territories"),
        ({"goal": False}, "the game has no .goal."),
        ({"goal": {"territories": ["A1"]}}, "goal.territories: a game with a generator cannot"),
        ({"regions": {"A1": {"sea": True}}}, "regions.A1.sea: a game with a generator cannot"),
        ({"powers": {"red": {"units": {"A1": "1 tank"}}}}, "powers.red.units: a game with"),
        ({"powers": {"green": {"side": "axis"}}}, "needs two powers"),
        (forces({"ipcs": 9, "units": "1 tank, 1 sub"}), "ships need a force of their own"),
        (forces({"ipcs": 9, "units": "1 sub"}), "ships need a sea"),
        (forces({"ipcs": 9, "units": "1 factory"}), "cannot place any factory"),
        (forces({"ipcs": 9, "units": "0 tanks"}), "forces.0.units"),
        (forces(*[{"ipcs": 2000, "units": "infantry"}] * 3), "over 1800 units"),
    ],
)
def test_bad_settings_are_refused(changes, message):
    with pytest.raises(InputError, match=message):
        Game("land", **changes)


def test_only_a_task_has_a_split():
    with pytest.raises(InputError, match="unknown key 'split'"):
        Game("war-in-china", split="test")
