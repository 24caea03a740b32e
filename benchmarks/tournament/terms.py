"""Finding a run's line-ups in a file, so that games played on other terms never mix in."""

import hashlib
import json
import zlib
from collections.abc import Sequence
from sqlite3 import Connection

from warboard.benchmarks.tournament import database
from warboard.benchmarks.tournament.entrants import Entrant
from warboard.benchmarks.tournament.schedule import Lineup, Seating, Seeds
from warboard.benchmarks.tournament.starts import Start
from warboard.configs.errors import InputError
from warboard.configs.settings import differences
from warboard.engine.ruleset import sides_of


def join(
    start: Start,
    seed: int,
    seeds: Seeds,
    entrants: Sequence[Entrant],
    connection: Connection,
    version: int,
) -> None:
    """Begin a tournament's file, or refuse one whose terms or agents are not these."""
    ruleset, execute = start.ruleset, connection.execute
    if version == 0:
        config, sides = json.dumps(ruleset.config), json.dumps(sides_of(ruleset))
        row = (ruleset.name, config, ruleset.version, sides, seed)
        execute("INSERT INTO tournament VALUES (?, ?, ?, ?, ?)", row)
        execute("INSERT INTO warboard_terms VALUES (?, ?)", (json.dumps(start.position), seeds))
    elif version == 1:
        execute("INSERT INTO warboard_terms VALUES ('null', ?)", (Seeds.WHOLE_SETS,))
    if difference := _difference(connection, start, seed, seeds):
        raise InputError(f"its games {difference}; use another file")
    for entrant in entrants:
        name, fingerprint = entrant.name, entrant.fingerprint
        execute("INSERT OR IGNORE INTO agents VALUES (NULL, ?, ?)", (name, fingerprint))
        (known,) = execute("SELECT fingerprint FROM agents WHERE name = ?", (name,)).fetchone()
        if known != fingerprint:
            raise InputError(
                f"agent {name} has changed since it joined; give it a new name with the "
                "option name=..., or use another file"
            )


def _difference(connection: Connection, start: Start, seed: int, seeds: Seeds) -> str | None:
    stored = database.start_of(connection)
    (stored_seed,) = connection.execute("SELECT seed FROM tournament").fetchone()
    if stored.ruleset.config != start.ruleset.config:
        keys = ", ".join(list(differences(stored.ruleset.config, start.ruleset.config))[:5])
        return f"are of {stored.ruleset.name}, with a config that differs from this one in {keys}"
    if stored_seed != seed:
        return f"have seed {stored_seed}, not {seed}"
    if stored.position != start.position:
        given = "another position" if start.position else "a given position"
        return f"began from {'the set-up' if stored.position is None else given}"
    if (seeds_of(connection) == Seeds.OWN) != (seeds == Seeds.OWN):
        return f"were played {'without' if seeds == Seeds.OWN else 'with'} --own-seeds"
    return None


def seeds_of(connection: Connection) -> Seeds:
    try:
        return Seeds(*connection.execute("SELECT seeds FROM warboard_terms").fetchone())
    except ValueError:
        raise InputError("its table `warboard_terms` is damaged") from None


def tournament_lineups(
    connection: Connection, meetings: Sequence[tuple[int, ...]], names: Sequence[str], sides: int
) -> list[Lineup]:
    """The line-ups, with the agents in the order in which they first joined this file."""
    joined = dict(connection.execute("SELECT name, id FROM agents"))
    lineups = []
    with database.transaction(connection):
        for meeting in meetings:
            agents = tuple(sorted(meeting, key=lambda agent: joined[names[agent]]))
            number = _lineup_id(connection, "agents", json.dumps([names[i] for i in agents]))
            # Not from the names or the line-up's id: renaming or adding an agent changes those.
            ids = repr([joined[names[agent]] for agent in agents]).encode()
            key = int.from_bytes(hashlib.blake2b(ids, digest_size=7).digest())
            lineups.append(Lineup(number, agents, sides, zlib.crc32(ids), key))
    return lineups


def study_lineup(
    connection: Connection,
    label: str,
    start: Start,
    entrants: Sequence[Entrant],
    seating: Seating,
    seed: int,
) -> Lineup:
    """A study's arm is known by all that decides its games."""
    terms = json.dumps(start.ruleset.config), json.dumps(start.position), start.opening, seed
    agents = [(entrant.name, entrant.fingerprint) for entrant in entrants]
    fingerprint = hashlib.sha256(json.dumps([terms, agents, seating]).encode()).hexdigest()[:32]
    row = fingerprint, label.encode(errors="replace").decode(), start.ruleset.name, *terms
    return Lineup(_lineup_id(connection, "fingerprint", *row), (0, 1), len(seating))


def _lineup_id(connection: Connection, key: str, *row: object) -> int:
    """The id of a row of `lineups`, which is added if it is new. `key` is its first column."""
    connection.execute(f"INSERT OR IGNORE INTO lineups VALUES (NULL{', ?' * len(row)})", row)
    return int(connection.execute(f"SELECT id FROM lineups WHERE {key} = ?", row[:1]).fetchone()[0])
