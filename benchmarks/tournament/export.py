"""Results as CSV and as one self-contained HTML page. Users' text stays text in both."""

import csv
import io
import math
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from warboard.benchmarks.tournament import wording
from warboard.benchmarks.tournament.store import GameRow

MOST_LISTED = 50  # of each line-up's games
_MOST_BARS = 40


def standings_csv(results: Mapping[str, Any]) -> bytes:
    """A row an agent: its standing, its score on each side and its row of the cross table."""
    standings = results["standings"]
    names = [row["agent"] for row in standings]
    counts = ["games", "wins", "draws", "losses", "forfeits"]
    timed = ["seconds_per_turn"] if "seconds_per_turn" in standings[0] else []
    own_counts = wording.count_names(results)
    header = [
        *("agent", "rating", "rating_low", "rating_high", "score", "score_low", "score_high"),
        *counts,
        *(f"as {side['side']}" for side in results["sides"]),
        *(f"against {name}" for name in names),
        *timed,
        *(f"count of {name}" for name in own_counts),
    ]
    rows = [
        [
            *(row["agent"], row["rating"], *row["rating_interval"]),
            *(row["score"], *row["score_interval"]),
            *(row[count] for count in counts),
            *(side["score"] for side in row["by_side"].values()),
            *(results["cross_table"][row["agent"]].get(name, {}).get("score") for name in names),
            *(row[key] for key in timed),
            *map(row["counts"].get, own_counts),
        ]
        for row in standings
    ]
    return table_csv(header, rows)


def games_csv(games: Iterable[GameRow], sides: Sequence[str]) -> bytes:
    """A row a game."""

    def row(game: GameRow) -> list[Any]:
        points = [(game.winners >> bit & 1) / game.winners.bit_count() for bit in range(len(sides))]
        ending = game.ending, game.rounds, game.offender, game.reason
        return [game.lineup, game.number, game.seed, *game.agents, *points, *ending]

    header = ["lineup", "number", "seed", *sides, *(f"{side} score" for side in sides)]
    return table_csv([*header, "ending", "rounds", "offender", "reason"], map(row, games))


def table_csv(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> bytes:
    text = io.TextIOWrapper(io.BytesIO(), encoding="utf-8", newline="", write_through=True)
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(map(_inert, header))
    writer.writerows(map(_inert, row) for row in rows)
    return text.buffer.getvalue()


def _inert(value: Any) -> Any:
    """A spreadsheet would run text that starts like a formula, unless an apostrophe leads it."""
    if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
        return f"'{value}"
    return value


def report(
    results: Mapping[str, Any],
    stats: Mapping[str, Any],
    lineups: Sequence[Mapping[str, Any]],
    db: Path | None,
) -> bytes:
    """`stats` has the values of the template `stats.html`, and `lineups` the games to list."""
    import tomli_w

    from warboard.benchmarks.templates import render

    ends = [end for row in results["standings"] for end in row["rating_interval"]]
    lowest, span = min(ends), max(max(ends) - min(ends), 1)
    return render(
        "report.html",
        results=results,
        config=tomli_w.dumps(results["config"]),
        wording=wording,
        bars=_length_bars(results["rounds"]["games"]),
        place=lambda rating: round(100 * (rating - lowest) / span, 2),
        lineups=lineups,
        command=db and partial(wording.replay_command, db),
        **stats,
    )


def _length_bars(games_by_rounds: Mapping[str, int]) -> list[dict[str, int]]:
    """The games' lengths in equal ranges of rounds."""
    longest = max(1, *map(int, games_by_rounds))
    width = math.ceil(longest / _MOST_BARS)
    bars = [
        {"first": first, "last": first + width - 1, "games": 0}
        for first in range(1, longest + 1, width)
    ]
    for rounds, games in games_by_rounds.items():
        bars[max(int(rounds) - 1, 0) // width]["games"] += games
    return bars
