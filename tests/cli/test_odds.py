"""`warboard odds`, and its agreement with TripleA's calculator."""

import math
import tomllib
from pathlib import Path

import pytest

TRIPLEA = tomllib.loads((Path(__file__).parents[1] / "fixtures/triplea-battles.toml").read_text())
BATTLES = [(where, battle) for where in ("land", "sea") for battle in TRIPLEA[where]]
ENDINGS = ("attacker_wins", "defender_wins", "draws", "stalemates")


@pytest.fixture
def odds(warboard):
    def run(attacker, defender, *options, game="aa-1941"):
        return warboard("odds", game, "--attacker", attacker, "--defender", defender, *options)

    return run


@pytest.mark.parametrize(("where", "battle"), BATTLES)
def test_agrees_with_triplea_within_four_standard_errors(odds, where, battle):
    losses = TRIPLEA["losses"][where]
    options = ("--attacker-losses", losses, "--defender-losses", losses, "--runs", 40_000, "--json")
    bombard = ("--bombard", battle.get("bombard", ""))
    result = odds(battle["attacker"], battle["defender"], *bombard, *options).json
    for ending, count in zip(ENDINGS, battle["counts"], strict=True):
        ours, theirs = result[ending], count / TRIPLEA["runs"]
        variance = ours * (1 - ours) / result["runs"] + theirs * (1 - theirs) / TRIPLEA["runs"]
        assert abs(ours - theirs) <= 4 * math.sqrt(variance), ending


def test_the_report_is_a_table(odds):
    lines = [
        " ".join(line.split())
        for line in odds("1 fighter", "2 transport", "--runs", 1000).out.splitlines()
    ]
    assert lines == [
        "1,000 battles Share 95% interval",
        "Attacker wins 100.0% 99.6% to 100.0%",
        "Defender wins 0.0% 0.0% to 0.4%",
        "Draw 0.0% 0.0% to 0.4%",
        "",
        "Mean survivors Attacker Defender",
        "fighter 1.00 of 1",
        "transport 0.00 of 2",
        "",
        "IPC swing to the attacker: +14.0 (+14.0 to +14.0)",
    ]


def test_a_seed_repeats_its_result(odds):
    first, again, other = (
        odds("3 inf", "2 inf", "--runs", 2000, "--seed", seed, "--json").json for seed in (1, 1, 2)
    )
    assert first == again != other
    assert first["attacker_wins"] + first["defender_wins"] + first["draws"] == pytest.approx(1)


@pytest.mark.parametrize(
    ("attacker", "defender", "option", "ending", "share"),
    [
        (
            "1 fighter",
            "1 infantry",
            ["--attacker-technologies", "jet_fighters"],
            "attacker_wins",
            4 / 7,
        ),
        (
            "1 fighter",
            "1 aa_gun",
            ["--defender-technologies", "radar", "--one-round"],
            "defender_wins",
            7 / 18,
        ),
        ("1 artillery", "1 infantry", ["--fortified"], "attacker_wins", 1 / 4),
        ("1 artillery", "1 infantry", ["--one-round"], "stalemates", 4 / 9),
        ("1 tank", "1 infantry", ["--set", "two_hit_units=false"], "attacker_wins", 1 / 2),
    ],
)
def test_options_change_the_battle(odds, attacker, defender, option, ending, share):
    result = odds(attacker, defender, *option, "--runs", 20_000, "--json", game="aa-1939").json
    assert result[ending] == pytest.approx(share, abs=0.015)


@pytest.mark.parametrize("side", ["attacker", "defender"])
def test_a_loss_order_is_followed(odds, side):
    force = "1 infantry, 1 fighter"
    for first, last in (("infantry", "fighter"), ("fighter", "infantry")):
        left = odds(force, force, f"--{side}-losses", first, "--runs", 2000, "--json").json[
            "survivors"
        ][side]
        assert left[first] < left[last]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["3 infantri", "1 tank"], "infantry"),
        (["", "1 tank"], "attacker: has no units"),
        (["1 tank", "-1 tank"], "not a number of units"),
        (["1 tank", "1 cruiser"], "cannot be in one battle"),
        (["1 aa_gun", "1 tank"], "cannot attack"),
        (["1 tank_destroyer", "1 tank"], "this game has no tank_destroyer"),
        (["1000 tank", "1000 tank"], "at most 1800 units"),
        (["1 tank", "1 tank", "--bombard", "2 cruiser"], "one ship may fire for each"),
        (["1 tank", "1 tank", "--bombard", "1 destroyer"], "only battleships and cruisers"),
        (["1 tank", "1 tank", "--fortified"], "1939"),
        (["1 tank", "1 tank", "--runs", "0"], "runs must be from 1"),
        (["1 tank", "1 tank", "--seed", "-1"], "seed must be from 0"),
        (["1 tank", "1 tank", "--defender-losses", "horse"], "horse"),
        (["1 tank", "1 tank", "--attacker-technologies", "lasers"], "lasers"),
    ],
)
def test_bad_input_is_named(odds, arguments, message):
    outcome = odds(*arguments)
    assert (outcome.status, outcome.out) == (2, "")
    assert message in outcome.err


def test_the_small_game_has_no_battles(odds):
    outcome = odds("1 tank", "1 tank", game="wwii-half")
    assert outcome.status == 2
    assert "not an Anniversary game" in outcome.err
