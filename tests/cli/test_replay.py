import base64
import gzip
import json
import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from tests.envs.drawing.support import played
from warboard.benchmarks import stored_game
from warboard.engine import Game
from warboard.envs import Replay, drawing


@pytest.fixture
def four_rounds(tmp_path):
    Replay.of(played("wwii-half", 1000, max_rounds=4), ["one", "two"]).save(tmp_path / "game.json")
    return tmp_path / "game.json"


def test_the_log(warboard, tmp_path):
    forces = {"player_0": {"c3": 5}, "player_1": {"d4": 3}}
    game = Game("wwii-half", position={"forces": forces, "unseen": {"3": 1}})
    for answer in ("c3", "d4", "5 armies"):
        game.step(answer)
    Replay.of(game).save(tmp_path / "game.json")
    lines = warboard("replay", tmp_path / "game.json").out.splitlines()
    assert lines[:3] == ["wwii-half, seed 0", "", "Round 1: player_0"]
    assert lines[3:] == [*(f"  {event}" for event in game.events), "", "Winner: player_0."]
    decisions = warboard("replay", tmp_path / "game.json", "--every", "decision").out
    assert "> player_0: move from c3 to where? d4" in decisions


def test_json(warboard, four_rounds):
    summary = warboard("replay", four_rounds, "--json").json
    assert summary["players"] == {"player_0": "one", "player_1": "two"}
    assert summary["done"]
    assert summary["position"] == Replay.load(four_rounds).game().position()
    assert sum(line.startswith("Round") for line in summary["log"]) == 8


@pytest.mark.parametrize(
    ("options", "frames"), [((), 9), (("--every", "round"), 5), (("--rounds", 1), 3)]
)
def test_a_gif_has_a_frame_for_each_step(warboard, four_rounds, tmp_path, options, frames):
    assert warboard("replay", four_rounds, "--out", tmp_path / "a.gif", *options).status == 0
    with Image.open(tmp_path / "a.gif") as gif:
        assert gif.n_frames == frames
        first = np.array(gif.convert("RGB"), int)
    assert np.abs(first - drawing.image(Game("wwii-half"))).mean() < 3


def test_a_tournament_game_becomes_a_replay(warboard, tmp_path):
    database, out = tmp_path / "games.sqlite", tmp_path / "one.json"
    warboard("tournament", "wwii-half", "random", "greedy", "--games", 2, "--db", database)
    assert "--game N" in warboard("replay", database, "--out", out).err
    assert "no game 7" in warboard("replay", database, "--game", 7).err
    assert warboard("replay", database, "--game", 1, "--out", out).status == 0
    stored, replay = stored_game(database, 1), Replay.load(out)
    assert replay.game().position() == stored.replay().position()
    assert replay.players == (stored.agents["player_0"], stored.agents["player_1"])


def test_a_database_lists_its_games(warboard, tmp_path):
    database, agents = tmp_path / "games.sqlite", ["random", "greedy", "random:name=[b]x"]
    warboard(
        "tournament", "wwii-half", *agents, "--games", 12, "--set", "max_rounds=5", "--db", database
    )
    text = warboard("replay", database).out
    assert "Line-up 2: random v [b]x" in text
    assert "--lineup 3 lists 2 more" in text
    assert "more" not in warboard("replay", database, "--lineup", 3).out
    assert "no games of line-up 4" in warboard("replay", database, "--lineup", 4).err
    lineups = warboard("replay", database, "--json").json["lineups"]
    assert [len(lineup["games"]) for lineup in lineups] == [12, 12, 12]
    for listed in lineups[2]["games"]:
        stored = stored_game(database, listed["number"], 3)
        results = dict(zip(stored.agents, stored.replay().results, strict=True))
        assert listed["agents"] == stored.agents
        assert listed["winners"] == [side for side, result in results.items() if result >= 0]

    with closing(sqlite3.connect(database)) as connection, connection:
        connection.execute("UPDATE games SET agents = '[1' WHERE lineup = 2")
    assert "game 0 of line-up 2 is damaged" in warboard("replay", database).err


@pytest.mark.parametrize("name", ["study-1.sqlite", "tournament-1.sqlite"])
def test_studies_and_old_tournaments_are_listed(warboard, tmp_path, name):
    database = shutil.copy(Path(__file__).parents[1] / "fixtures" / name, tmp_path)
    lineup = warboard("replay", database, "--json").json["lineups"][-1]
    assert lineup["games"][0]["agents"] == stored_game(database, 0, lineup["id"]).agents


def test_a_page_takes_an_analyst_of_ones_own(warboard, four_rounds, tmp_path):
    page, analyst = tmp_path / "a.html", "tests.web.support:ArmyCounter"

    def analysis(spec):
        assert warboard("replay", four_rounds, "--out", page, "--analyst", spec).status == 0
        packed = re.search(r'application/gzip">(.*?)<', page.read_text(encoding="utf-8"))[1]
        return json.loads(gzip.decompress(base64.b64decode(packed)))["analysis"]

    assert analysis(analyst)["points"][0] == [0, 0.5]
    assert analysis("none") is None


def test_bad_input_changes_nothing(warboard, four_rounds, tmp_path):
    before = four_rounds.read_bytes()
    (tmp_path / "cut.json").write_bytes(before[:300])
    for arguments, message in [
        ((tmp_path / "cut.json",), "cut short"),
        ((tmp_path / "missing.json",), "No such file"),
        ((four_rounds, "--game", 0), "holds one game"),
        ((four_rounds, "--analyst", "none"), "is for a page"),
        (
            (four_rounds, "--out", tmp_path / "a.html", "--analyst", "greedy"),
            "no method win_chances",
        ),
        ((four_rounds, "--out", tmp_path / "a.mp4"), "must end in"),
        ((four_rounds, "--rounds", 1, "--out", four_rounds), "is an input as well"),
    ]:
        outcome = warboard("replay", *arguments)
        assert (outcome.status, outcome.out) == (2, "")
        assert message in outcome.err
    assert four_rounds.read_bytes() == before
