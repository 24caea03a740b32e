from functools import reduce

import pytest

from warboard.configs import InputError
from warboard.configs.settings import nested, parse_settings, parse_sweep
from warboard.engine import load_ruleset


def test_settings_nest_and_take_toml_values_or_plain_text():
    typed = ["a.b=1", "a.c = True", "a.b=2.5", "d=none", 'e="1"', 'f."S.S.R."=[1, 2]', "g=x=y"]
    assert parse_settings(typed) == {
        "a": {"b": 2.5, "c": True},
        "d": "none",
        "e": "1",
        "f": {"S.S.R.": [1, 2]},
        "g": "x=y",
    }


@pytest.mark.parametrize("typed", ["a", "=1", "a..b=1"])
def test_a_setting_needs_a_key_and_a_value(typed):
    with pytest.raises(InputError, match="key=value"):
        parse_settings([typed])


@pytest.mark.parametrize(
    ("key", "parts"),
    [
        ("regions.Karelia S.S.R..ipc", ["regions", "Karelia S.S.R.", "ipc"]),
        ("regions.Karelia S.S.R.ipc", ["regions", "Karelia S.S.R", "ipc"]),
        ("regions.karelia_s.s.r.ipc", ["regions", "karelia_s.s.r", "ipc"]),
        ("units.Karelia S.S.R.", ["units", "Karelia S.S.R."]),
        ("units.Karelia S.S.R. ", ["units", "Karelia S.S.R."]),
        ('regions."Karelia S.S.R.".ipc', ["regions", "Karelia S.S.R.", "ipc"]),
        ("regions.U.S.A..ipc", ["regions", "U.S.A.", "ipc"]),
        ("regions.Zone A.ipc", ["regions", "Zone A", "ipc"]),
        ("a.b.c", ["a", "b", "c"]),
    ],
)
def test_the_dots_of_initials_are_part_of_a_name(key, parts):
    expected = reduce(lambda value, part: {part: value}, reversed(parts), 3)
    assert parse_settings([f"{key}=3"]) == expected
    swept, (value,) = parse_sweep(f"{key}=3")
    assert nested(swept, value) == expected


@pytest.mark.parametrize("game", ["aa-1939", "aa-1941", "aa-1942"])
def test_every_shipped_region_can_be_set_without_quotes(game):
    names = list(load_ruleset(game).config["regions"])
    regions = parse_settings(f"regions.{name}.ipc=1" for name in names)["regions"]
    assert regions == {name: {"ipc": 1} for name in names}
    changed = load_ruleset(game, **parse_settings(["regions.karelia s.s.r.ipc=7"]))
    assert changed.config["regions"]["Karelia S.S.R."]["ipc"] == 7


@pytest.mark.parametrize(
    ("typed", "values"),
    [
        ("3..5", [3, 4, 5]),
        (" 1 .. -1", [1, 0, -1]),
        ("1, 3..4, none", [1, 3, 4, "none"]),
        ('"3..5"', ["3..5"]),
        ("../a.toml", ["../a.toml"]),
    ],
)
def test_a_sweep_takes_ranges(typed, values):
    assert parse_sweep(f"a={typed}") == ("a", values)


@pytest.mark.parametrize(
    ("typed", "cause"),
    [("0.5..2", "two whole numbers"), ("1..9..2", "two whole"), (f"1..{10**17}", "more than")],
)
def test_a_range_that_cannot_be_listed_is_refused(typed, cause):
    with pytest.raises(InputError, match=cause):
        parse_sweep(f"a={typed}")
