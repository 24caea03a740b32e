"""The cases for the stored games of tournaments, studies and TripleA, and the suite's results."""

import json
import sqlite3
from contextlib import closing, suppress

from tests.fuzz.games import ANNIVERSARY, FIXTURES, HALF, accepted, shipped_rules
from tests.fuzz.mutations import NUMBERS, ODD_VALUES, damaged, mutated, write
from warboard.benchmarks import run_study, run_suite, run_tournament, stored_game, tournament_stats
from warboard.benchmarks.stats import outputs
from warboard.benchmarks.tournament import wording
from warboard.benchmarks.tournament.store import ALL, list_games
from warboard.benchmarks.triplea.record import read_record
from warboard.benchmarks.triplea.results import summarise
from warboard.engine import InputError, load_ruleset
from warboard.envs import Replay


def database(random, folder):
    path = _new_file(folder)
    agents, seed = ["random", "greedy", "random:name=other"], 3
    arguments = load_ruleset(shipped_rules("wwii-half"), max_rounds=3), agents
    with accepted():
        run_tournament(*arguments, games=2, seed=seed, db=path)
    _spoil(path, random)
    _look_up_games(path, random)
    files = {"html": folder / "cup.html", "games_csv": folder / "games.csv"}
    results = run_tournament(*arguments, games=random.choice([2, 6]), seed=seed, db=path, **files)
    json.dumps(results, allow_nan=False)


def study(random, folder):
    path, ruleset = _new_file(folder), shipped_rules("wwii-half")
    options = {"sweep": {"max_rounds": [2, 3]}, "against": "random", "db": path}
    with accepted():
        run_study(ruleset, "greedy", games=2, **options)
    _spoil(path, random)
    _look_up_games(path, random)
    json.dumps(
        run_study(ruleset, "greedy", games=random.choice([2, 6]), **options), allow_nan=False
    )


def statistics(random, folder):
    path = _new_file(folder)
    ruleset = load_ruleset(shipped_rules(random.choice(HALF + ANNIVERSARY)), max_rounds=2)
    with accepted():
        run_tournament(ruleset, ["random", "random"], games=4, db=path)
    _spoil(path, random)
    found = tournament_stats(path)
    with accepted():
        json.dumps(found, allow_nan=False)
        assert outputs.rows_csv(found)
        assert outputs.page(found)


def triplea_match(random, folder):
    match = json.loads((FIXTURES / "triplea-match-1.json").read_text())
    games = read_record(write(folder / "match.json", mutated(match, random), random)).games
    if len(games) >= 2:  # a match plays on until it has whole sets
        json.dumps(summarise(games[:2]), allow_nan=False)


def suite(random, folder):
    stored = json.loads((FIXTURES / "suite-1.json").read_text())
    other = write(folder / "other.json", mutated(stored, random), random)
    page = folder / "suite.html"
    results = run_suite("random", tasks=["economy"], games=2, compare=[other], html=page)
    json.dumps(results, allow_nan=False)


def _new_file(folder):
    for old in folder.glob("games.sqlite*"):
        old.unlink()
    return folder / "games.sqlite"


def _spoil(path, random):
    if random.random() < 0.7:
        with closing(sqlite3.connect(path, isolation_level=None)) as connection:
            _spoil_cell(connection, random)
    else:
        data = path.read_bytes()
        used = [place for place in range(0, len(data), 64) if any(data[place : place + 64])]
        place = random.choice(used)
        piece = damaged(data[place : place + 64], random)[:64].ljust(64, b"\0")
        path.write_bytes(data[:place] + piece + data[place + 64 :])


def _look_up_games(path, random):
    with suppress(InputError):
        stored = stored_game(path, random.randrange(2))
        Replay.of(stored.replay(), [stored.agents[side] for side in stored.ruleset.sides])
    for only, most in ((None, ALL), (random.randint(1, 4), 1)):
        with suppress(InputError):
            _use_listing(list_games(path, only, most))


def _use_listing(lineups):
    """As `warboard replay` does, for its table and for `--json`."""
    json.dumps(lineups, allow_nan=False)
    for lineup in lineups:
        assert 0 < len(lineup["games"]) <= lineup["stored"]
        assert all(wording.winner(game).isprintable() for game in lineup["games"])


def _spoil_cell(connection, random):
    tables = connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
    filled = [name for (name,) in tables if connection.execute(f"SELECT * FROM {name}").fetchall()]
    table = random.choice([*filled, "games", "games"])
    column = random.choice([row[1] for row in connection.execute(f"PRAGMA table_info({table})")])
    row, old = random.choice(connection.execute(f"SELECT rowid, {column} FROM {table}").fetchall())
    values = [value for value in (*ODD_VALUES, *NUMBERS) if not isinstance(value, dict | list)]
    new = random.choice([*values, b"", b"\xff", "forfeit", "random", "[1, 2]", '"ab"'])
    if isinstance(old, bytes):
        new = random.choice([new, damaged(old, random)])
    elif isinstance(old, str) and old.startswith(("[", "{")):
        new = random.choice([new, json.dumps(mutated(json.loads(old), random))])
    with suppress(sqlite3.IntegrityError, OverflowError):
        connection.execute(f"UPDATE {table} SET {column} = ? WHERE rowid = ?", (new, row))
