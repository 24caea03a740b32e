"""What an agent counts of its own play."""

import csv
import shutil
from pathlib import Path

import pytest

from tests.benchmarks.tournament.players import Counting
from tests.benchmarks.tournament.test_store import FIXTURES, query
from warboard.benchmarks import run_study, run_tournament, stored_game
from warboard.configs import InputError
from warboard.engine import Game, load_ruleset

COUNTING = f"{Path(__file__).with_name('players.py')}:Counting"


def short():
    return load_ruleset("wwii-half", max_rounds=3)


def counts(results):
    return {row["agent"]: row["counts"] for row in results["standings"]}


def decisions(db, agent, games):
    total = 0
    for stored in (stored_game(db, number) for number in range(games)):
        game = Game(stored.ruleset, stored.seed)
        for action in stored.actions:
            total += stored.agents[stored.ruleset.sides[game.seat]] == agent
            game.step(action)
    return total


@pytest.mark.parametrize("limit", [None, 60])
def test_counts_are_summed_stored_and_resumed_with_their_games(limit, tmp_path):
    db, agents = tmp_path / "games", {"mine": COUNTING, "other": "random"}
    for games in (6, 2):
        results = run_tournament(short(), agents, games=games, db=db, time_limit=limit)
        mine = {"<b>": 0, "decisions": decisions(db, "mine", games)}
        assert counts(results) == {"mine": mine, "other": {}}


def test_they_are_in_the_table_the_report_and_the_csv(warboard, tmp_path):
    page, table = tmp_path / "cup.html", tmp_path / "cup.csv"
    command = ["tournament", "wwii-half", f"{COUNTING}:name=mine", "random", "--games", 2]
    command += ["--set", "max_rounds=3"]
    total = counts(warboard(*command, "--json").json)["mine"]["decisions"]
    out = warboard(*command, "--html", page, "--csv", table).out
    assert f"mine 0 {total}" in " ".join(out.partition("Counts of")[2].split())
    assert "<th>&lt;b&gt;</th>" in page.read_text()
    assert f"mine</td><td>0</td><td>{total}</td>" in page.read_text()
    rows = csv.DictReader(table.read_text().splitlines())
    found = {row["agent"]: row["count of decisions"] for row in rows}
    assert found == {"mine": str(total), "random": ""}


def test_a_study_gives_them_by_arm(tmp_path):
    db = tmp_path / "study"
    (arm,) = run_study(short(), Counting(), against="random", games=3, db=db)["arms"]
    assert arm["counts"] == {"Counting": {"<b>": 0, "decisions": decisions(db, "Counting", 3)}}


@pytest.mark.parametrize(
    ("answer", "message"),
    [(None, "TypeError"), ({"calls": 0.5}, "calls must be"), ({1: 1}, "printable text")],
)
def test_counts_of_another_kind_are_refused(answer, message):
    class Odd(Counting):
        def take_counts(self, game):
            return answer

    with pytest.raises(InputError, match=f"the counts of Odd: .*{message}"):
        run_tournament(short(), [Odd(), "random"], games=2)


def test_the_files_of_the_formats_with_counts_are_read_and_continued(tmp_path):
    cup = shutil.copy(FIXTURES / "tournament-3.sqlite", tmp_path)
    study = shutil.copy(FIXTURES / "study-2.sqlite", tmp_path)
    assert stored_game(cup, 1).replay().done
    assert stored_game(study, 1).replay().done
    results = run_tournament(short(), ["random", "greedy"], games=4, db=cup)
    assert (
        results["standings"] == run_tournament(short(), ["random", "greedy"], games=4)["standings"]
    )
    assert run_study(short(), "greedy", games=4, db=study) == run_study(short(), "greedy", games=4)
    for db in (cup, study):
        assert query(db, "SELECT count(*) FROM games WHERE lineup = 1") == [(4,)]
        assert query(db, "SELECT count(*) FROM warboard_counts") == [(2,)]
