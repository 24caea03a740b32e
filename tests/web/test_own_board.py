"""The pages on a board with its own powers and goal."""

import pytest

from tests.test_docs import ROOT, write_files
from warboard.engine import Game


@pytest.mark.parametrize("screen", ["laptop"])
def test_a_sea_zone_is_fought_for_and_won(tab, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_files(ROOT / "docs" / "boards.md")
    goal = {"side": "axis", "zones": ["Strait"]}
    game = Game("strait.toml", position={"phase": "combat_move", "dice": [1, 1, 6]}, goal=goal)
    tab.play(game, opponent="general")
    assert "The Axis must hold Strait at the end of a round" in tab.text("#goal")
    assert tab.text("#mover").startswith("Red (you)")
    assert "Axis: 0 of 1 needed" in tab.text("#status")
    tab.press("Finish the combat move")
    assert "Red attacks Strait: defenders destroyed" in tab.text("#log")
    assert "Axis: 1 of 1 needed" in tab.text("#status")


@pytest.mark.parametrize("screen", ["laptop"])
def test_a_generated_task_is_played_on_its_own_board(tab):
    game = Game("landing", 5)
    first, second, third = game.ruleset.config["goal"]["territories"]
    tab.play(game, opponent="general")
    assert f"must hold 2 of {first}, {second} and {third}" in tab.text("#goal")
    tab.press("Finish the combat move")
    assert "Axis: 0 of 2 needed" in tab.text("#status")
