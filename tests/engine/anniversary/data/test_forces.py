"""Forces as people write them."""

import random
from collections import Counter

import numpy as np
import pytest

from warboard.configs.errors import InputError
from warboard.engine.anniversary.data.vocabulary import KIND_NAMES, parse_force, say_force
from warboard.engine.anniversary.words.plain import force_name
from warboard.envs.drawing import counters


@pytest.mark.parametrize(
    "force",
    [
        "3 infantry, 2 tank",
        "3 inf and 2 tanks",
        "3 Inf, and two Tanks.",
        "3 inf 2 tanks",
        "3inf2tk",
        "3 inf. 2 arm.",
        "3 inf & 2 Arm",
        "3 inf / 2 tanks",
        "inf x3, tank x 2",
        "inf\N{MULTIPLICATION SIGN}3 tank*2",
        "3x inf + 2 x tank",
        "Infantry: 3; Tanks (2)",
        "2 inf, a tank, 1 inf\nan armour",
        "\N{FULLWIDTH DIGIT THREE}\N{NO-BREAK SPACE}inf, 2 tanks, 0 bombers,",
        {"inf": np.int64(3), "tank": np.uint8(2)},
        Counter(tank=2, infantry=3),
    ],
)
def test_one_force_in_many_hands(force):
    parsed = parse_force(force)
    assert list(parsed.items()) == [("infantry", 3), ("tank", 2)]
    assert set(map(type, parsed.values())) == {int}


@pytest.mark.parametrize(
    ("text", "force"),
    [
        ("2 Bmb 1 AC 3 Trn", {"bomber": 2, "transport": 3, "carrier": 1}),
        ("2 tac bombers, tank destroyer", {"tank_destroyer": 1, "tactical_bomber": 2}),
        ("2 V-1 rockets 1 CV", {"v1_rocket": 2, "carrier": 1}),
        ("v1 x2, cv 1, 3v1s", {"v1_rocket": 5, "carrier": 1}),
        ("2 Tk* 1 Tk", {"tank": 1, "tank_damaged": 2}),
        ("2 a a guns, 1 anti-aircraft gun", {"aa_gun": 3}),
        (" ", {}),
    ],
)
def test_short_names(text, force):
    assert parse_force(text) == force


def test_every_counter_label_names_its_unit():
    for kind in KIND_NAMES:
        assert parse_force(f"2 {counters.code(kind)}") == {kind: 2}


def test_whatever_is_printed_reads_back():
    chance = random.Random(0)
    for _ in range(300):
        kinds = sorted(chance.sample(range(len(KIND_NAMES)), chance.randint(1, 6)))
        force = {KIND_NAMES[kind]: chance.randint(1, 30) for kind in kinds}
        for text in (say_force(force), force_name(force)):
            assert parse_force(text) == parse_force(text.replace(",", "")) == force


@pytest.mark.parametrize(
    "force",
    [
        *("inf 3 tanks", "3 inf tanks", "3 inf 2", "3", "3 2 inf", "x", "3 inf or 2 tanks"),
        *("-3 inf", "2.5 inf", "1/2 inf", "3-4 inf", "1,000 inf", "50% inf", "9999999999 inf"),
        *("3 horses", "2 inf*", "inf-3", 3, ["inf"]),
    ],
)
def test_a_refusal_shows_a_right_form(force):
    with pytest.raises(InputError, match="'3 infantry, 1 tank'"):
        parse_force(force)


@pytest.mark.parametrize("count", [True, np.True_, 2.5, "3", -1, np.int64(1801)])
def test_a_count_is_a_whole_number_in_range(count):
    with pytest.raises(InputError, match="number of tank must be a whole number from 0 to 1800"):
        parse_force({"tank": count})
