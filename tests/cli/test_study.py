import pytest

from warboard.configs.settings import parse_sweep

STUDY = "study", "wwii-half", "random", "--games", 40


def test_the_json_has_an_arm_for_each_value_and_its_games_replay(warboard, tmp_path):
    db = tmp_path / "study.sqlite"
    arms = warboard(*STUDY, "--sweep", "Max Rounds=2, 3,4", "--db", db, "--json").json["arms"]
    assert [(arm["label"], arm["games"], arm["mean_rounds"]) for arm in arms] == [
        (f"Max Rounds={rounds}", 40, rounds) for rounds in (2, 3, 4)
    ]
    for arm in arms:
        for key in ("score", "difference"):
            low, high = arm[f"{key}_interval"]
            assert low <= arm[key] <= high
    assert "Round 4" in warboard("replay", db, "--lineup", 3, "--game", 39).out


def test_the_table_says_what_is_clear_and_warns_of_the_round_limit(warboard):
    out = warboard(*STUDY, "--strategy", "greedy:name=[b]old", "--set", "max_rounds=5").out
    assert "Clearly better than the first arm: [b]old" in out
    assert "of the games ended at the round limit" in out
    out = warboard(*STUDY, "--against", "greedy", "--even", "max_rounds = 20..30").out
    assert "does not cross even" in out


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("a.b=1,2.5,True,none", [1, 2.5, True, "none"]),
        ('a.b="1 tank, 2 infantry", "3 tank"', ["1 tank, 2 infantry", "3 tank"]),
        ("a.b = [1, 2], [3],", [[1, 2], [3]]),
        ("a.b=1 tank, 2 tank,", ["1 tank", "2 tank"]),
    ],
)
def test_a_sweep_is_read_as_typed(text, values):
    assert parse_sweep(text) == ("a.b", values)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--sweep max_rounds", "key=a,b,c"),
        ("--sweep max_rounds=", "key=a,b,c"),
        ("--sweep max_rounds=1 --sweep max_rounds=2", "a key twice"),
        ("--even max_rounds=1.5..3", "key=low..high"),
    ],
)
def test_bad_input_gives_status_2_and_one_line(warboard, arguments, message):
    outcome = warboard(*STUDY, *arguments.split())
    assert (outcome.status, outcome.out, outcome.err.count("\n")) == (2, "", 1)
    assert message in outcome.err
