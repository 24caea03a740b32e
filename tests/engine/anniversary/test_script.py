"""Playing by names."""

import re
from pathlib import Path

import pytest

from tests.engine.anniversary.table import Table
from warboard.engine import Game, IllegalActionError, InputError
from warboard.engine.anniversary.script import play

MANUAL = Path(__file__).parents[3] / "docs/positions.md"


def army(units):
    return Table("aa-1941", {"Poland": f"germany: {units}", "Finland": "germany: 1 tank"})


@pytest.mark.parametrize("amount", [1, 15, 16, 30, 31, 39, 40])
def test_any_amount_is_one_word(amount):
    table = army("40 infantry").play(f"Poland, East Poland, infantry, {amount}")
    assert table.units("East Poland") == f"germany: {amount} infantry"


@pytest.mark.parametrize(
    "script", ["Poland, East Poland", "poland,EAST-POLAND, inf", " Poland, East Poland, all;;"]
)
def test_names_are_loose_and_sole_answers_may_be_left_out(script):
    assert army("1 infantry").play(script).units("East Poland") == "germany: 1 infantry"


def test_units_that_differ_are_told_apart_by_a_word_or_a_number():
    for which in ("barred", "2"):
        region = {"units": "germany: 3 infantry", "barred": {"germany": "1 infantry"}}
        table = Table("aa-1939", {"Germany": region, "France": "france: 1 infantry"})
        table.play(f"Germany, France, infantry, {which}")
        assert table.region("France")["barred"] == {"germany": {"infantry": 1}}


@pytest.mark.parametrize(
    ("word", "message"),
    [
        ("41", "more than the question allows"),
        *((word, "not an amount") for word in ("0", "-3", "1.5", "9" * 5000)),
        ("several", "no action is named 'several'"),
        ("?", "no action is named"),
        ("Egypt", "does not answer the question"),
    ],
    ids=lambda value: value[:20],
)
def test_a_refused_script_changes_nothing(word, message):
    table = army("40 infantry")
    before = table.position
    with pytest.raises(IllegalActionError, match=message):
        table.play(f"Finland, Karelia, Finland; Poland, East Poland, infantry, {word}")
    assert table.position == before


@pytest.mark.parametrize(
    ("unfinished", "following", "asked"),
    [
        ("Germany, Poland, tank, 1", "Germany, Poland, infantry, 3", "enter Poland from where"),
        ("Germany, Poland, tank, 1", "Germany, Czechoslovakia/Hungary", "enter Poland from where"),
        ("Germany, Poland", "Germany, Poland, infantry, 3", "move what from Germany to Poland"),
        ("Germany, Poland, tank", "done", "send how many tank"),
    ],
)
def test_an_unfinished_order_is_blamed_and_not_the_next(unfinished, following, asked):
    game = Game("aa-1939")
    with pytest.raises(IllegalActionError, match=f"order '{unfinished}' is incomplete .*{asked}"):
        play(game, f"done; done; done; {unfinished}; {following}")
    assert game.position()["phase"] == "research"


def test_an_order_may_be_finished_after_a_semicolon():
    table = army("4 infantry").play("Poland, East Poland; infantry; 2")
    assert table.units("East Poland") == "germany: 2 infantry"


def test_only_text_and_only_anniversary_games():
    with pytest.raises(InputError, match="a script is text"):
        play(Game("aa-1941"), ["done"])
    with pytest.raises(InputError, match="not an Anniversary game"):
        play(Game("wwii-half"), "a1")


def test_the_manuals_example_prints_what_it_says(capsys):
    code, output = re.search(
        r"```python\n(.*?)```\s+```text\n(.*?)```", MANUAL.read_text(), re.S
    ).groups()
    exec(code, {})
    assert capsys.readouterr().out == output
