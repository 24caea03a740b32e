"""`warboard stats`."""

import csv
import re
import shutil
import sqlite3
from collections import Counter
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from tests.test_docs import ROOT, write_files
from warboard.benchmarks import run_tournament, stored_game
from warboard.benchmarks.stats.differences import FEATURES, largest
from warboard.benchmarks.stats.replaying import Replayer
from warboard.benchmarks.stats.sums import Moments
from warboard.benchmarks.tournament.store import read_games
from warboard.engine import Game, load_ruleset
from warboard.engine.tally import Tallier

RELEASED = Path(__file__).parents[1] / "fixtures/tournament-1.sqlite"
ODD_NAME = "=<script>1</script>"


@pytest.fixture
def db(tmp_path):
    return shutil.copy(RELEASED, tmp_path / "cup.sqlite")


def test_the_means_agree_with_the_positions_of_the_replayed_games(warboard, tmp_path):
    db, games = tmp_path / "cup.sqlite", 4
    run_tournament(load_ruleset("aa-1939", max_rounds=4), ["general", "greedy"], games=games, db=db)
    sums, fallen = Counter(), Counter()
    for stored in (stored_game(db, number) for number in range(games)):
        game, number = Game(stored.ruleset, stored.seed), 1
        powers = game.position()["powers"]
        agent = {power: stored.agents[facts["side"]] for power, facts in powers.items()}
        for action in stored.actions:
            game.step(action)
            for event in game.log:
                if event.kind in ("cash", "income"):
                    powers[event.power]["cash"] += event.amount * (event.kind == "cash")
            if game.round != number or game.done:
                for power, facts in game.position()["powers"].items():
                    sums[agent[power], power, number] += facts["cities"]
                number = game.round
        for power, facts in game.position()["powers"].items():
            sums[agent[power], power] += facts["cash"] - powers[power]["cash"]
        fallen[agent["france"]] += game.position()["france_fallen"]

    stats = warboard("stats", db, "--json").json
    assert len(stats["rows"]) == 2 * 8 * 4
    for row in stats["rows"]:
        assert row["cities"] * row["games"] == sums[row["agent"], row["power"], row["round"]]
    for row in stats["totals"]:
        assert row["income"] * row["games"] == sums[row["agent"], row["power"]]
    paris = {
        r["agent"]: r["fell"] * r["games"] for r in stats["capitals"] if r["power"] == "france"
    }
    assert paris == fallen
    assert fallen.total() > 0


def test_a_released_file_as_a_table_and_as_json(warboard, db):
    rows = warboard("stats", db, "--json").json["rows"]
    assert {"agent", "power", "round", "income", "bought", "lost", "destroyed", "cities"} < {
        *rows[0]
    }
    for number in range(2):
        stored = stored_game(db, number)
        for player, forces in stored.replay().position()["forces"].items():
            own = [r for r in rows if (r["agent"], r["power"]) == (stored.agents[player], player)]
            assert 6 + sum(r["bought"] - r["lost"] for r in own) == sum(forces.values())
            assert own[-1]["forces"] == sum(forces.values())
    assert "2 games of wwii-half" in warboard("stats", db).out
    assert warboard("stats", db, "--by-round").out.count("player_1") >= len(rows) / 2


def test_games_from_a_position_are_counted_from_its_round(warboard, tmp_path):
    db, position = tmp_path / "cup.sqlite", {"round": 3, "phase": "combat_move"}
    rules = load_ruleset("aa-1941", max_rounds=4)
    run_tournament(
        rules, ["random"] * 2, games=2, db=db, position=position, html=tmp_path / "cup.html"
    )
    rows = warboard("stats", db, "--json").json["rows"]
    assert {row["round"] for row in rows} == {3, 4}
    assert all(row["income"] > 0 for row in rows if row["power"] == "germany")


def test_exports_keep_names_as_text(warboard, tmp_path):
    db, page, table, report = (tmp_path / name for name in ("c.db", "s.html", "s.csv", "t.html"))
    agents = {ODD_NAME: "greedy", "other": "greedy"}
    run_tournament(load_ruleset("wwii-half", max_rounds=90), agents, games=60, db=db, html=report)
    stats = warboard("stats", db, "--html", page, "--csv", table, "--early", 40, "--json").json
    rows = list(csv.DictReader(table.read_text().splitlines()))
    assert [float(row["lost"]) for row in rows] == [row["lost"] for row in stats["rows"]]
    assert rows[0]["agent"] == f"'{ODD_NAME}"
    for text in (page.read_text(), report.read_text()):
        assert "<script" not in text
        assert text.count("<polyline") == 2 * 6 * 2
    assert "In losses" in page.read_text()
    lucky, unlucky = (stats["luck"][0][key] for key in ("lucky", "unlucky"))
    assert lucky["games"] + unlucky["games"] == 60
    assert lucky["score"] > unlucky["score"]


def test_a_real_difference_is_found_and_chance_is_seldom_called_clear():
    chance, powers = np.random.default_rng(0), ["a", "b", "c"]
    false = 0
    for _ in range(100):
        won, lost = Moments(), Moments()
        for games, gap in ((won, 2), (lost, 0)):
            figures = chance.normal(size=(30, 3, 9))
            figures[:, 1, 2] += gap
            games.add(figures)
        first, *rest = largest({"won": won, "lost": lost}, powers, FEATURES)
        assert (first["power"], first["measure"], first["clear"]) == ("b", "lost", True)
        false += any(row["clear"] for row in rest)
    assert false <= 10


def test_luck_allows_for_shared_seeds_only_in_a_file_that_has_them(db, tmp_path):
    run_tournament("wwii-half", ["random"] * 2, games=4, db=tmp_path / "new")
    for file, shared in ((db, True), (tmp_path / "new", False)):
        with read_games(file) as (start, games):
            replayer = Replayer(Tallier(start.ruleset), 1)
            assert list(replayer.replay(games))
        assert replayer.seeds_repeat == shared


def change(db, assignment):
    with closing(sqlite3.connect(db)) as connection, connection:
        connection.execute(f"UPDATE games SET {assignment} WHERE number = 1")


def test_forfeited_games_are_left_out(warboard, db, tmp_path):
    change(db, "ending = 'forfeit', actions = substr(actions, 1, 5)")
    assert "1 game of wwii-half, leaving out 1 forfeited" in warboard("stats", db).out
    with closing(sqlite3.connect(db)) as connection, connection:
        connection.execute("DELETE FROM games")
    assert warboard("stats", db, "--html", tmp_path / "s.html", "--json").json["rows"] == []


@pytest.mark.parametrize(
    "assignment",
    [
        "actions = substr(actions, 1, 5)",
        "actions = x'ff'",
        "actions = 7",
        "seed = 'x'",
        "seed = -1",
        "winners = 3 - winners",
        "agents = '[1, 2]'",
        "agents = '[\"a\"]'",
        "agents = '{'",
    ],
)
def test_a_damaged_game_is_named(warboard, db, assignment):
    change(db, assignment)
    outcome = warboard("stats", db)
    assert outcome.status == 2
    assert "game 1 of line-up 1 is damaged" in outcome.err


def test_bad_arguments_are_refused_and_the_file_is_kept(warboard, db, tmp_path):
    before = Path(db).read_bytes()
    for arguments, message in [
        ([tmp_path / "none.sqlite"], "no such file"),
        ([__file__], "not a database"),
        ([db, "--csv", db], "holds a database of games"),
        ([db, "--early", 0], "early must be from 1"),
    ]:
        outcome = warboard("stats", *arguments)
        assert outcome.status == 2
        assert message in outcome.err
    assert Path(db).read_bytes() == before


@pytest.mark.parametrize(
    ("game", "name", "colour"),
    [
        ("strait.toml", "Red", "#b5400a"),
        ("aa-1941", "Italy", "#df94bd"),
        ("wwii-half-4p", "Blue", "#0060b0"),
    ],
)
def test_a_powers_lines_have_its_colour_on_the_board(game, name, colour, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_files(ROOT / "docs/boards.md")
    ruleset = load_ruleset(game, max_rounds=2)
    run_tournament(ruleset, ["random"] * 2, games=2, db="db", html="report.html")
    lines = re.findall(r'stroke="(.{7})"[^>]*><title>(.*?)<', Path("report.html").read_text())
    assert {stroke for stroke, title in lines if title == name} == {colour}
