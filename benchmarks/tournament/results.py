"""From stored games to the JSON-ready results."""

import copy
from collections import Counter, defaultdict, deque
from collections.abc import Mapping, Sequence
from itertools import permutations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from warboard.benchmarks.tournament.ratings import Estimate, Floats, Scores, rate, share
from warboard.benchmarks.tournament.referee import ENDINGS
from warboard.benchmarks.tournament.schedule import Lineup
from warboard.benchmarks.tournament.store import Store
from warboard.configs.files import shipped
from warboard.configs.settings import differences
from warboard.engine.ruleset import Ruleset, load_ruleset

VERSION = 1
_MOST_REASONS = 10  # listed for one agent's forfeits


def of_game(ruleset: Ruleset, version: int, **findings: Any) -> dict[str, Any]:
    """The results of a tournament or a study, with the rules that were played."""
    # A variant's results must not pass for those of the shipped game whose name it has.
    usual = load_ruleset(ruleset.name) if ruleset.name in shipped("games") else ruleset
    changes = differences(usual.config, ruleset.config)
    return {
        "version": version,
        "game": ruleset.name,
        "revision": ruleset.revision,
        "latest_revision": ruleset.latest_revision,
        **findings,
        "changes": {key: value for key, (_, value) in changes.items() if key != "revision"},
        "config": copy.deepcopy(ruleset.config),
    }


def count_endings(outcomes: NDArray[np.void]) -> dict[str, int]:
    return {name: int((outcomes["ending"] == i).sum()) for i, name in enumerate(ENDINGS)}


def shares_of(winners: NDArray[np.uint8], sides: int) -> NDArray[np.float32]:
    """(games, sides): each side's part of the point."""
    won = np.unpackbits(winners[:, None], axis=1, count=sides, bitorder="little")
    return np.divide(won, won.sum(1, keepdims=True, dtype=np.uint8), dtype=np.float32)


def sides_held(lineup: Lineup, agent: int, start: int, stop: int) -> NDArray[np.bool_]:
    """(games, sides): where `agent` sits in the line-up's games from `start` up to `stop`."""
    held = np.array(lineup.seatings) == agent
    return held[np.arange(start, stop) % len(held)]


def summarise(
    store: Store,
    lineups: Sequence[Lineup],
    games: int,
    names: Sequence[str],
    sides: Sequence[str],
    anchor: int | None,
) -> dict[str, Any]:
    """What the first `games` games of each line-up show."""
    outcomes = [store.all_outcomes(lineup, games) for lineup in lineups]
    scores = [
        Scores(
            np.array(lineup.seatings),
            shares_of(outcome["winners"], len(sides)),
            count_distinct(outcome["digest"]),
        )
        for lineup, outcome in zip(lineups, outcomes, strict=True)
    ]
    every = np.concatenate(outcomes) if len(outcomes) > 1 else outcomes[0]
    endings = count_endings(every)
    ratings, advantages, anchor = rate(scores, len(names), anchor)
    forfeits, counts = forfeits_by_agent(store, lineups, games), store.counts(lineups, games)
    standings = [
        {
            "agent": name,
            **_record(agent, lineups, scores, sides),
            **reported("rating", ratings[agent], 1),
            "forfeits": sum(entry["games"] for entry in forfeits[name]),
            "forfeit_reasons": forfeits[name][:_MOST_REASONS],
            "counts": dict(sorted(counts[name].items())),
        }
        for agent, name in enumerate(names)
    ]
    standings.sort(key=lambda row: (-row["rating"], -row["score"]))
    cross_table = _cross_table(lineups, scores, names)
    return {
        "anchor": names[anchor],
        "games": len(every),
        "distinct_games": count_distinct(every["digest"]),
        "ended_by_rules": endings["rules"],
        "standings": standings,
        "cross_table": cross_table,
        "cycles": cycles(cross_table),
        "sides": _by_side(scores, sides, advantages),
        "endings": endings,
        "rounds": _lengths(every["rounds"]),
        "lineups": [
            {"id": lineup.id, "agents": [names[agent] for agent in lineup.agents]}
            for lineup in lineups
        ],
    }


def cycles(cross_table: Mapping[str, Mapping[str, Any]]) -> list[list[str]]:
    """Agents that each clearly beat the next, and the last the first: the shortest such rings."""
    beats = {
        name: [other for other, cell in row.items() if cell["score_interval"][0] > 0.5]
        for name, row in cross_table.items()
    }
    found: dict[frozenset[str], list[str]] = {}
    for start in beats:
        paths, reached = deque([[start]]), {start}
        while paths and start not in beats[paths[0][-1]]:
            path = paths.popleft()
            paths.extend([*path, other] for other in beats[path[-1]] if other not in reached)
            reached.update(beats[path[-1]])
        if paths:
            found.setdefault(frozenset(paths[0]), paths[0])
    return list(found.values())


def count_distinct(digests: NDArray[np.int64]) -> int:
    ordered = np.sort(digests)
    return 1 + int(np.count_nonzero(ordered[1:] != ordered[:-1]))


def reported(key: str, estimate: Estimate, digits: int = 4) -> dict[str, Any]:
    value, low, high = (round(number, digits) + 0.0 for number in estimate)  # never -0.0
    return {key: value, f"{key}_interval": [low, high]}


def _by_set(by_game: NDArray[Any], sides: int) -> Floats:
    return by_game.reshape(-1, sides).sum(1, dtype=np.float64)


def _record(
    agent: int, lineups: Sequence[Lineup], scores: Sequence[Scores], sides: Sequence[str]
) -> dict[str, Any]:
    """One agent's games and points, in all and on each side."""
    size, count = scores[0].shares.shape
    won = np.zeros(size // count)
    side_games, side_points = np.zeros(count, np.int64), np.zeros(count)
    games = distinct = wins = losses = 0
    for lineup, score in zip(lineups, scores, strict=True):
        if agent in lineup.agents:
            held = sides_held(lineup, agent, 0, size)
            points = score.shares * held
            won += _by_set(points.sum(1), count)
            side_games += held.sum(0)
            side_points += points.sum(0, dtype=np.float64)
            wins += int((points == score.shares).all(1).sum())
            losses += int((points == 0).all(1).sum())
            games, distinct = games + size, distinct + score.distinct
    return {
        "games": games,
        **reported("score", share(won, np.full_like(won, games / len(won)), distinct / games)),
        "wins": wins,
        "draws": games - wins - losses,
        "losses": losses,
        "by_side": {
            side: {"games": played, "score": round(points / played, 4)}
            for side, played, points in zip(
                sides, side_games.tolist(), side_points.tolist(), strict=True
            )
        },
    }


def _cross_table(
    lineups: Sequence[Lineup], scores: Sequence[Scores], names: Sequence[str]
) -> dict[str, dict[str, Any]]:
    """An agent's part of the points that it and another won in the games where they met."""
    size, sides = scores[0].shares.shape
    met = defaultdict(list)
    for lineup, score in zip(lineups, scores, strict=True):
        points = {
            agent: _by_set((score.shares * sides_held(lineup, agent, 0, size)).sum(1), sides)
            for agent in lineup.agents
        }
        for agent, other in permutations(lineup.agents, 2):
            met[agent, other].append((points[agent], points[other], score.weight))
    table: dict[str, dict[str, Any]] = {name: {} for name in names}
    for (agent, other), meetings in sorted(met.items()):
        won, lost, weight = (np.sum(column, axis=0) for column in zip(*meetings, strict=True))
        undecided = not (won + lost).any()  # a third agent won every game
        estimate = (
            Estimate(0.5, 0, 1) if undecided else share(won, won + lost, weight / len(meetings))
        )
        cell = {"games": size * len(meetings), **reported("score", estimate)}
        table[names[agent]][names[other]] = cell
    return table


def _by_side(
    scores: Sequence[Scores], sides: Sequence[str], advantages: Sequence[Estimate]
) -> list[dict[str, Any]]:
    weight = sum(score.weight for score in scores) / len(scores)
    rows = []
    for side, name in enumerate(sides):
        won = np.zeros(len(scores[0].shares) // len(sides))
        for score in scores:
            won += _by_set(score.shares[:, side], len(sides))
        estimate = share(won, np.full_like(won, len(scores) * len(sides)), weight)
        advantage = reported("advantage", advantages[side], 1)
        rows.append({"side": name, **reported("score", estimate), **advantage})
    return rows


def _lengths(rounds: NDArray[np.uint32]) -> dict[str, Any]:
    lengths, counts = np.unique(rounds, return_counts=True)
    return {
        "mean": round(float(rounds.mean()), 1),
        "median": float(np.median(rounds)),
        "games": dict(zip(map(str, lengths.tolist()), counts.tolist(), strict=True)),
    }


def forfeits_by_agent(store: Store, lineups: Sequence[Lineup], games: int) -> dict[str, list[Any]]:
    """For each agent its reasons, the commonest first, each with a game that shows it."""
    counts: Counter[tuple[str, str]] = Counter()
    examples: dict[tuple[str, str], dict[str, int]] = {}
    for lineup in lineups:
        for offender, reason, count, first in store.forfeits(lineup, games):
            counts[offender, reason] += count
            examples.setdefault((offender, reason), {"lineup": lineup.id, "number": first})
    forfeits = defaultdict(list)
    for (offender, reason), count in counts.most_common():
        forfeits[offender].append({"reason": reason, "games": count, **examples[offender, reason]})
    return forfeits
