"""Finding a run's line-ups in a file, so that games played on other terms never mix in."""

import hashlib
import json
import re
import zlib
from collections.abc import Sequence
from sqlite3 import Connection

from warboard.benchmarks.tournament import database
from warboard.benchmarks.tournament.entrants import WITHIN, Entrant
from warboard.benchmarks.tournament.schedule import Lineup, Seating, Seeds
from warboard.benchmarks.tournament.starts import Start
from warboard.configs.errors import InputError
from warboard.configs.settings import differences
from warboard.engine.ruleset import sides_of


def join(
    start: Start,
    seed: int,
    own_seeds: bool,
    time_limit: float | None,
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
        execute("INSERT INTO warboard_terms VALUES (?, ?)", (json.dumps(start.position), Seeds.OWN))
    elif version == 1:
        execute("INSERT INTO warboard_terms VALUES ('null', ?)", (Seeds.WHOLE_SETS,))
    if difference := _difference(connection, start, seed, own_seeds):
        raise InputError(f"its games {difference}; use another file")
    if version in (1, 2):
        _recover_time_limits(connection)
    for entrant in entrants:
        _enrol(connection, entrant, time_limit)


def _enrol(connection: Connection, entrant: Entrant, time_limit: float | None) -> None:
    name, terms, execute = entrant.name, entrant.terms(time_limit), connection.execute
    stored = execute("SELECT fingerprint FROM agents WHERE name = ?", (name,)).fetchone()
    if stored is None:
        its_games = (
            "SELECT 1 FROM lineups, json_each(lineups.agents) WHERE value = ? "
            "AND EXISTS (SELECT 1 FROM games WHERE lineup = lineups.id)"
        )
        if not execute(its_games, (name,)).fetchone():
            execute("INSERT INTO agents VALUES (NULL, ?, ?)", (name, terms))
            return
    elif stored[0] == terms:
        return
    cause = _change(str(stored[0]), entrant) if stored else "has games, but no row in `agents`"
    raise InputError(
        f"agent {name} {cause}; give it a new name with the option name=..., or use another file"
    )


def _change(stored: str, entrant: Entrant) -> str:
    fingerprint, _, limit = stored.partition(WITHIN)
    if fingerprint == entrant.identity.fingerprint:
        how = f"under a time limit of {limit}" if limit else "with no time limit on record"
        return f"played its games {how}, and this run differs"
    files = ", ".join(sorted(file.name for file in entrant.identity.files)[:10])
    parts = ["its options" if entrant.spec else "what it holds", *filter(None, [files])]
    return f"has changed since it joined, in {', '.join(parts)} or the version of Warboard"


def _recover_time_limits(connection: Connection) -> None:
    """Formats 1 and 2 kept no time limit, but a forfeit names it."""
    forfeits = "SELECT DISTINCT offender, reason FROM games WHERE ending = 'forfeit'"
    limits = {
        (found[1], offender)
        for offender, reason in connection.execute(forfeits)
        if (found := re.match(r"it took more than (\S+ s) for a decision", str(reason)))
    }
    update = f"UPDATE agents SET fingerprint = fingerprint || '{WITHIN}' || ? WHERE name = ?"
    connection.executemany(update, sorted(limits, key=str))


def _difference(connection: Connection, start: Start, seed: int, own_seeds: bool) -> str | None:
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
    if seeds_of(connection) != Seeds.OWN and own_seeds:
        return "were played without --own-seeds"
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
            ids = repr([joined[names[agent]] for agent in agents])
            lineups.append(Lineup(number, agents, sides, zlib.crc32(ids.encode()), _key(ids)))
    return lineups


def study_lineup(
    connection: Connection,
    label: str,
    start: Start,
    entrants: Sequence[Entrant],
    seating: Seating,
    seed: int,
    time_limit: float | None,
) -> Lineup:
    """A study's arm is known by all that decides its games."""
    terms = json.dumps(start.ruleset.config), json.dumps(start.position), start.opening, seed
    agents = [(entrant.name, entrant.terms(time_limit)) for entrant in entrants]
    known_by: list[object] = [terms, agents, seating]
    key = 0
    # A user's agent could remember the cards and dice of another arm, so its arms share no seeds.
    if not all(entrant.shipped for entrant in entrants):
        key = _key(json.dumps([terms, [entrant.name for entrant in entrants], seating]))
        known_by.append(key)
    fingerprint = hashlib.sha256(json.dumps(known_by).encode()).hexdigest()[:32]
    row = fingerprint, label.encode(errors="replace").decode(), start.ruleset.name, *terms
    return Lineup(_lineup_id(connection, "fingerprint", *row), (0, 1), len(seating), key=key)


def _key(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=7).digest())


def _lineup_id(connection: Connection, key: str, *row: object) -> int:
    """The id of a row of `lineups`, which is added if it is new. `key` is its first column."""
    # Games may outlive their line-up's row, and a new one must not inherit them by its id.
    ids = (
        "SELECT 0 AS id UNION SELECT max(id) FROM lineups UNION SELECT max(lineup) FROM games "
        "UNION SELECT max(lineup) FROM warboard_counts"
    )
    values = f"(SELECT 1 + max(id) FROM ({ids}) WHERE typeof(id) = 'integer'){', ?' * len(row)}"
    connection.execute(f"INSERT OR IGNORE INTO lineups VALUES ({values})", row)
    return int(connection.execute(f"SELECT id FROM lineups WHERE {key} = ?", row[:1]).fetchone()[0])
