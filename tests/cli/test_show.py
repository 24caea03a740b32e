import json
from xml.etree import ElementTree

import pytest
from PIL import Image

from tests.envs.drawing.support import GAMES, played
from warboard.cli.show import write_position
from warboard.engine import Game


@pytest.mark.parametrize("name", GAMES)
def test_json_is_the_position(warboard, name):
    assert warboard("show", name, "--json").json == Game(name).position()


def test_text_follows_settings(warboard):
    assert "player_3" not in warboard("show", "wwii-half").out
    assert "D player_3: 6 armies" in warboard("show", "wwii-half", "--set", "players=4").out


def test_pictures(warboard, tmp_path):
    assert warboard("show", "wwii-half", "--out", tmp_path / "a.PNG").status == 0
    assert warboard("show", "wwii-half", "--out", tmp_path / "a.svg", "--json").json["round"] == 1
    with Image.open(tmp_path / "a.PNG") as picture:
        assert (picture.format, picture.size) == ("PNG", (528, 640))
    assert ElementTree.parse(tmp_path / "a.svg").getroot().get("width") == "528"


@pytest.mark.parametrize("name", GAMES)
@pytest.mark.parametrize("suffix", ["toml", "json"])
def test_a_saved_position_is_shown_again(warboard, tmp_path, name, suffix):
    game, path = played(name, 40), tmp_path / f"position.{suffix}"
    turns = game.turns
    while game.turns == turns:
        game.step(game.legal_actions()[-1])
    write_position(game, path)
    assert warboard("show", name, "--position", path, "--json").json == game.position()


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("p.toml", "forces = ", "not valid TOML"),
        ("p.json", "{", "not valid JSON"),
        ("p.json", "[]", "must be a JSON object"),
        ("p.json", json.dumps({"forces": {"player_0": {"z9": 1}}}), "unknown square 'z9'"),
    ],
)
def test_a_bad_position(warboard, tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    outcome = warboard("show", "wwii-half", "--position", tmp_path / name)
    assert (outcome.status, outcome.out) == (2, "")
    assert name in outcome.err
    assert message in outcome.err


@pytest.mark.parametrize(
    ("out", "message"), [("a.bmp", "must end in"), ("no/a.png", "cannot write")]
)
def test_a_bad_output(warboard, tmp_path, out, message):
    outcome = warboard("show", "wwii-half", "--out", tmp_path / out)
    assert outcome.status == 2
    assert message in outcome.err
    assert not list(tmp_path.iterdir())
