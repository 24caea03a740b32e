import subprocess
import sys
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest

from tests.envs.drawing.support import GAMES, played
from warboard.engine import Game
from warboard.envs import drawing
from warboard.envs.drawing import palette
from warboard.envs.drawing.chart import Series, line_chart, ticks

SVG = "{http://www.w3.org/2000/svg}"

# Machado, Oliveira and Fernandes (2009), at full severity, for linear RGB.
EYES = {
    "usual": np.eye(3),
    "protan": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deutan": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritan": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}


def lab(colour, eye):
    """CIELAB, in which a distance of about 2 is just noticeable."""
    rgb = np.array(palette.channels(colour)) / 255
    linear = np.where(rgb > 0.04045, ((rgb + 0.055) / 1.055) ** 2.4, rgb / 12.92)
    to_xyz = [[0.434, 0.376, 0.190], [0.213, 0.715, 0.072], [0.018, 0.109, 0.873]]
    xyz = to_xyz @ np.clip(EYES[eye] @ linear, 0, 1)
    x, y, z = np.where(xyz > 0.008856, np.cbrt(xyz), 7.787 * xyz + 16 / 116)
    return np.array([116 * y - 16, 500 * (x - y), 200 * (y - z)])


@pytest.mark.parametrize("eye", EYES)
def test_any_reader_can_tell_the_powers_apart(eye):
    for one, other in combinations([*palette.POWERS.values(), palette.NEUTRAL], 2):
        assert np.linalg.norm(lab(one, eye) - lab(other, eye)) > 15, (one, other)


@pytest.mark.parametrize("name", GAMES)
def test_every_game_has_all_three_forms_and_they_follow_play(name):
    start, later = Game(name), played(name, 400)
    state = later._state.tobytes()
    root = ElementTree.fromstring(drawing.svg(later))
    pixels = drawing.image(later)
    assert pixels.dtype == np.uint8
    assert pixels.shape == (int(root.get("height")), int(root.get("width")), 3)
    assert pixels.shape[0] <= 768
    assert pixels.shape[1] <= 1366
    assert (pixels != drawing.image(start)).any()
    assert drawing.svg(later) != drawing.svg(start)
    assert drawing.text(later).endswith(later.question)
    assert later._state.tobytes() == state


@pytest.fixture
def invaded():
    forces = {"player_0": {"c3": 5, "a1": 10}, "player_1": {"d4": 3, "h7": 10}}
    game = Game("wwii-half", position={"forces": forces, "unseen": {"3": 1}})
    for answer in ("c3", "d4", "5 armies"):
        game.step(answer)
    return game


def test_the_chessboard_as_text(invaded):
    lines = drawing.text(invaded).splitlines()
    assert lines[1].split() == ["8", *".......", "*"]
    assert lines[5].split() == ["4", *"...", "A3", *"...."]
    assert "last move: player_0 invaded from c3 to d4, 5 v 3, and won" in lines
    assert "last card: 3" in lines


def test_the_chessboard_as_a_picture(invaded):
    root = ElementTree.fromstring(drawing.svg(invaded))
    assert "d4\nBlue: 3" in [title.text for title in root.iter(f"{SVG}title")]
    assert [text.text for text in root.iter(f"{SVG}text")][-2:] == ["3", "last card"]
    pixels = drawing.image(invaded)
    assert tuple(pixels[294, 246]) == palette.channels(palette.POWERS["france"])  # d4's piece
    assert tuple(pixels[324, 204]) == palette.channels(palette.ALARM)  # the arrow from c3


def test_without_a_screen_the_window_prints(monkeypatch, capsys, invaded):
    monkeypatch.setitem(sys.modules, "tkinter", None)
    window = drawing.Window()
    window.show(invaded)
    window.close()
    assert capsys.readouterr().out.strip() == drawing.text(invaded)


def test_drawing_is_not_imported_until_it_is_used():
    script = (
        "import sys; from warboard.envs import make; make('wwii-half').reset(); "
        "print([name for name in ('warboard.envs.drawing', 'PIL', 'flask') if name in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"


@pytest.mark.parametrize("character", ["\x00", "\x01", "\x1b", "\x85", "\ufffe", "\uffff"])
def test_a_character_that_cannot_be_shown_is_drawn_as_a_space(character):
    odd, clean = (
        Game("aa-1941", regions={"Germany": {"city": f"Alt{gap}<Berlin>"}})
        for gap in (character, " ")
    )
    assert "Alt <Berlin>" in "".join(ElementTree.fromstring(drawing.svg(odd)).itertext())
    assert drawing.svg(odd) == drawing.svg(clean)
    assert drawing.text(odd) == drawing.text(clean)


def test_a_bitmap_and_a_chart_take_any_text():
    odd, clean = (Game("aa-1941", regions={"Germany": {"city": c}}) for c in ("A\n\0B", "A  B"))
    assert (drawing.image(odd) == drawing.image(clean)).all()
    name, axis = "a\x01\udce9<", {0: "0", 1: "1"}  # as from a file's name that is not UTF-8
    picture = line_chart(name, name, axis, axis, [Series(name, [(0, 0)])]).encode()
    assert "".join(ElementTree.fromstring(picture).itertext()).count("a  <") == 4


@pytest.mark.parametrize(
    ("least", "most", "finest", "labels"),
    [
        (0, 0.7, 0.002, "0 0.2 0.4 0.6 0.8"),
        (-340, 910, 0.002, "-500 0 500 1000"),
        (1, 200, 1, "0 50 100 150 200"),
        (3, 3, 1, "3 4"),
    ],
)
def test_an_axis_has_a_few_round_numbers_that_span_its_range(least, most, finest, labels):
    assert list(ticks(least, most, finest).values()) == labels.split()
