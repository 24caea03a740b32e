import json
import os
import random
import shutil
import signal
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from warboard.benchmarks import run_study, run_tournament, stored_game, tournament_stats
from warboard.configs import InputError
from warboard.engine import load_ruleset

ROOT = Path(__file__).parents[3]
FIXTURES = ROOT / "tests/fixtures"
SLOW = f"{Path(__file__).with_name('players.py')}:Slow"


def query(db, statement):
    with closing(sqlite3.connect(db, timeout=30)) as connection, connection:
        return connection.execute(statement).fetchall()


def count(db):
    try:
        return query(db, "SELECT count(*) FROM games")[0][0]
    except sqlite3.OperationalError:  # it has no tables yet
        return 0


@pytest.fixture
def db(tmp_path):
    path = tmp_path / "a?b #1.sqlite"
    run_tournament("wwii-half", ["random", "random"], games=2, db=path)
    return path


def test_a_tournament_killed_at_random_moments_ends_as_an_undisturbed_one(tmp_path, warboard):
    command = ["tournament", "wwii-half", SLOW, "random", "greedy", "--games", "300"]
    command += ["--set", "max_rounds=8", "--json", "--db"]
    killed, undisturbed = tmp_path / "killed.sqlite", tmp_path / "undisturbed.sqlite"
    moments, counts = random.Random(0), [0]
    for _ in range(3):
        with subprocess.Popen([sys.executable, "-m", "warboard.cli", *command, killed]) as process:
            while process.poll() is None and count(killed) == counts[-1]:
                time.sleep(0.01)
            time.sleep(moments.uniform(0, 0.15))
            process.kill()
        assert process.returncode == -signal.SIGKILL
        counts.append(count(killed))
    assert 0 < counts[1] < counts[2] < counts[3] < 900

    assert warboard(*command, killed).json == warboard(*command, undisturbed).json
    every_game = "SELECT * FROM games ORDER BY lineup, number"
    assert query(killed, every_game) == query(undisturbed, every_game)


def test_a_file_of_format_1_is_read_and_continued(tmp_path):
    db = shutil.copy(ROOT / "tests/fixtures/tournament-1.sqlite", tmp_path)
    stored = stored_game(db, 1)
    assert stored.agents == {"player_0": "second", "player_1": "first"}
    assert stored.replay().done
    results = run_tournament(stored.ruleset, ["random", "greedy"], games=2, db=db)
    assert results["lineups"] == [{"id": 2, "agents": ["random", "greedy"]}]


def test_a_file_of_format_1_keeps_its_games_its_users_tables_and_its_seeds(tmp_path):
    db = shutil.copy(ROOT / "tests/fixtures/tournament-1.sqlite", tmp_path)
    query(db, "CREATE TABLE times (note)")
    before, ruleset, twin = (
        query(db, "SELECT * FROM games"),
        stored_game(db, 0).ruleset,
        "random:name=twin",
    )
    assert query(db, "PRAGMA user_version") == [(1,)]
    with pytest.raises(InputError, match="without --own-seeds"):
        run_tournament(ruleset, [twin, twin], games=2, db=db, own_seeds=True)
    assert query(db, "PRAGMA user_version") == [(1,)]
    for games in (2, 6):
        run_tournament(ruleset, [twin, twin], games=games, db=db)
    assert query(db, "PRAGMA user_version") == [(3,)]
    assert sorted(query(db, "SELECT * FROM games WHERE lineup = 1")) == sorted(before)
    assert query(db, "SELECT count(DISTINCT seed), count(*) FROM games WHERE lineup = 2") == [
        (3, 6)
    ]


def test_a_file_of_format_2_is_read_and_continued(tmp_path):
    db = shutil.copy(ROOT / "tests/fixtures/tournament-2.sqlite", tmp_path)
    position = ROOT / "tests/fixtures/half/position-1.json"
    stored = stored_game(db, 1)
    assert stored.replay().done
    terms = {"position": position, "own_seeds": True, "games": 4}
    agents = ["greedy:name=a", "random:name=b"]
    results = run_tournament(stored.ruleset, agents, db=db, **terms)
    assert results == run_tournament(stored.ruleset, agents, **terms)
    assert results["position"] == stored.position is not None
    assert results == run_tournament(stored.ruleset, agents, db=db, position=position, games=4)
    with pytest.raises(InputError, match="from a given position"):
        run_tournament(stored.ruleset, agents, db=db, games=4)


def test_statistics_begin_at_the_tournaments_position(tmp_path):
    db, position = (
        tmp_path / "games",
        json.loads((ROOT / "tests/fixtures/half/position-1.json").read_text()),
    )
    agents, page = ["greedy", "random"], tmp_path / "page.html"
    run_tournament("wwii-half", agents, games=2, position=position, db=db, html=page)
    stats = tournament_stats(db)
    assert (stats["games"], stats["rows"][0]["round"]) == (2, position["round"])


def test_games_on_other_terms_are_never_mixed_in(db):
    before = query(db, "SELECT * FROM games")
    for game, agents, seed, message in [
        ("wwii-half", ["random", "random"], 1, "seed 0, not 1"),
        (load_ruleset("wwii-half", max_rounds=9), ["random", "random"], 0, "in max_rounds"),
        ("wwii-half-4p", ["random", "random"], 0, "its games are of wwii-half,"),
        ("wwii-half", ["greedy", "greedy:name=random"], 0, "agent random has changed"),
    ]:
        with pytest.raises(InputError, match=message):
            run_tournament(game, agents, seed=seed, db=db)
    assert query(db, "SELECT * FROM games") == before
    assert query(db, "SELECT name FROM agents ORDER BY id") == [("random",), ("random#2",)]


def test_a_run_says_how_many_games_it_reused(db, capsys):
    assert not capsys.readouterr().err
    run_tournament("wwii-half", ["random", "random"], games=6, db=db)
    assert capsys.readouterr().err == f"Reused 2 of 6 games from {db}.\n"
    for games in (2, 3):
        run_study("wwii-half", "random", games=games, db=db.with_name("study"))
    assert capsys.readouterr().err == f"Reused 2 of 3 games from {db.with_name('study')}.\n"


def test_a_new_lineup_inherits_no_games_from_a_deleted_one(db):
    query(db, "DELETE FROM lineups")
    results = run_tournament("wwii-half", ["greedy", "random"], games=2, db=db)
    assert results["lineups"][0]["id"] == 2
    assert set(stored_game(db, 0, 2).agents.values()) == {"greedy", "random"}


@contextmanager
def read_only(folder):
    """Permissions do not bind root, which therefore passes for another user meanwhile."""
    folder.chmod(0o555)
    ids = os.getresuid()
    os.setresuid(*(ids if ids[1] else (65534, 65534, 0)))
    try:
        yield
    finally:
        os.setresuid(*ids)
        folder.chmod(0o755)


@pytest.mark.skipif(sys.platform != "linux", reason="it needs setresuid")
def test_finished_files_are_read_from_a_read_only_folder():
    with tempfile.TemporaryDirectory() as name:
        cup, study, rules = Path(name, "cup"), Path(name, "study"), load_ruleset("wwii-half")
        old = shutil.copy(FIXTURES / "tournament-2-sets.sqlite", name)  # left in WAL mode

        def everything(games=2):
            results = run_tournament(rules, ["random", "greedy"], games=games, db=cup)
            arms = run_study(rules, "random", games=2, db=study)
            return results, arms, tournament_stats(cup), stored_game(old, 0).actions

        expected = everything()
        with read_only(Path(name)):
            assert everything() == expected
            assert count(cup) == count(study) == 2  # as any other program reads them
            with pytest.raises(InputError, match="cup: games are missing, and it or its folder"):
                everything(games=4)


def test_an_edited_agent_must_take_a_new_name(db, tmp_path):
    agent = Path(shutil.copy(ROOT / "examples/own_agent.py", tmp_path))
    run_tournament("wwii-half", [agent, "random"], games=2, db=db)
    agent.write_text(agent.read_text().replace("% len(others)", "% 1"))
    with pytest.raises(InputError, match="has changed since it joined"):
        run_tournament("wwii-half", [agent, "random"], games=2, db=db)
    assert (
        run_tournament("wwii-half", [f"{agent}:name=new", "random"], games=2, db=db)["games"] == 2
    )


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        ("PRAGMA user_version = 4", "version 4"),
        ("UPDATE warboard_terms SET position = '7'", "`warboard_terms` is damaged"),
        ("UPDATE warboard_terms SET seeds = 'some'", "`warboard_terms` is damaged"),
        ("DROP TABLE warboard_times", "`warboard_times` is missing"),
        ("PRAGMA application_id = 0", "not a Warboard tournament"),
        ("UPDATE tournament SET config = json_set(config, '$.revision', 99)", "no revision 99"),
        ("UPDATE tournament SET config = '{'", "damaged"),
        ("DELETE FROM tournament", "damaged"),
        ("UPDATE games SET winners = 0", "damaged"),
        ("UPDATE games SET rounds = 'many'", "damaged"),
        ("UPDATE games SET offender = x'ff', reason = 'slow'", "forfeit is damaged"),
        ("UPDATE games SET reason = x'ff'", "forfeit is damaged"),
        ("INSERT INTO warboard_counts VALUES (1, 0, 'random', '[1]')", "counts are damaged"),
        ("DELETE FROM agents WHERE id = 1", "agent random has games, but no row"),
        ("DROP TABLE games", "table `games` is missing or altered"),
        ("CREATE UNIQUE INDEX mine ON agents (id)", "table `agents` is missing or altered"),
        ("CREATE TRIGGER mine AFTER INSERT ON LINEUPS BEGIN SELECT 1; END", "table `lineups`"),
    ],
)
def test_a_damaged_file_is_refused_by_name(db, damage, message):
    query(db, damage)
    with pytest.raises(InputError, match=f"#1.sqlite.*{message}"):
        run_tournament("wwii-half", ["random", "random"], games=2, db=db)


def test_a_damaged_table_definition_is_refused(db):
    # SQLite's own check passes this file, in which new agents would get no id.
    db.write_bytes(
        db.read_bytes().replace(b"INTEGER PRIMARY KEY, name", b"INTEGER RIMARY  KEY, name")
    )
    assert query(db, "PRAGMA quick_check") == [("ok",)]
    with pytest.raises(InputError, match="table `agents` is missing or altered"):
        run_tournament("wwii-half", ["greedy", "search"], games=2, db=db)


def test_a_user_may_add_tables_views_and_plain_indexes(db):
    query(db, "create table notes (text)")
    query(db, "create view wins as select winners from games")
    query(db, "create  index by_ending on games (ending)")
    query(db, "ANALYZE")
    run_tournament("wwii-half", ["random", "random"], games=20, db=db)
    assert query(db, "SELECT count(*) FROM wins") == [(20,)]


def test_other_files_are_left_as_they_are(tmp_path):
    (tmp_path / "notes").write_text("my notes\n" * 100)
    query(tmp_path / "accounts", "CREATE TABLE accounts (name)")
    for path in list(tmp_path.iterdir()):
        before = path.read_bytes()
        with pytest.raises(InputError, match=r"not a (database|Warboard tournament)"):
            run_tournament("wwii-half", ["random", "random"], db=path)
        assert path.read_bytes() == before


def test_a_stored_game_that_is_missing_or_altered_is_refused(db):
    with pytest.raises(InputError, match="line-up 1 has no game 2"):
        stored_game(db, 2)
    with pytest.raises(InputError, match="no such file"):
        stored_game(db.with_name("other"), 0)
    query(db, "UPDATE games SET actions = x'FF'")
    with pytest.raises(InputError, match="out of range"):
        stored_game(db, 0).replay()
