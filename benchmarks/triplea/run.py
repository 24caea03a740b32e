"""A match: checking its terms, playing the games that are missing, and keeping each."""

import hashlib
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from warboard.benchmarks.tournament.entrants import load_entrant
from warboard.benchmarks.tournament.store import say_reused
from warboard.benchmarks.triplea.bridge import open_bridge
from warboard.benchmarks.triplea.installation import Installation, find_jars, find_java, read_map
from warboard.benchmarks.triplea.record import Played, Record, Terms, kept_games, write_record
from warboard.benchmarks.triplea.referee import play_game
from warboard.benchmarks.triplea.results import summarise
from warboard.configs.errors import InputError
from warboard.configs.locks import claim_file
from warboard.configs.schema import validate
from warboard.engine.anniversary.ruleset import anniversary_rules
from warboard.engine.checks import whole_number
from warboard.engine.ruleset import load_ruleset, varied

GAME, VERSION = "aa-1941", 1
_MOST_GAMES, _MOST_ROUNDS, _MOST_SECONDS = 1000, 100, 86_400


def run_match(
    agent: str,
    map_file: Path,
    jars: Sequence[Path],
    *,
    java: str,
    ai: str,
    games: int,
    rounds: int,
    seed: int,
    timeout: int,
    out: Path | None,
    progress: Callable[[int, Played], None],
) -> dict[str, Any]:
    """The results of the match's first `games` games, of which `out` may already hold some."""
    if whole_number("games", games, 2, _MOST_GAMES) % 2:
        raise InputError(f"games must be even, for half on each side, not {games}")
    whole_number("timeout", timeout, 1, _MOST_SECONDS)
    # TripleA's AIs know nothing of objectives, and the bridge carries no technologies.
    ruleset = load_ruleset(GAME, research=False, objectives=False)
    xml = read_map(map_file, anniversary_rules(ruleset).regions)
    installation = Installation(find_java(java), find_jars(jars), xml)
    ruleset = varied(ruleset, {"max_rounds": whole_number("rounds", rounds, 1, _MOST_ROUNDS)})
    entrant = load_entrant(agent, ruleset)
    given = {"agent": entrant.identity.fingerprint, "ai": ai, "rounds": rounds, "seed": seed}
    digest = hashlib.sha256(xml.encode()).hexdigest()[:20]
    terms = validate(Terms, given | {"revision": ruleset.revision, "map": digest})
    with claim_file(out) if out else nullcontext():
        played = kept_games(out, terms) if out else []
        say_reused(out, min(len(played), games), games)
        for number in range(len(played), games):
            with open_bridge(installation, timeout) as bridge:
                played.append(play_game(ruleset, entrant.agent, bridge, terms, number))
                if out:
                    write_record(out, Record(terms=terms, games=played))
            progress(number, played[-1])
    heading = {"version": VERSION, "game": GAME, **terms.model_dump(), "agent": entrant.name}
    return heading | summarise(played[:games])
