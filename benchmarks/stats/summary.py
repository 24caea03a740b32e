"""From stored games to the JSON-ready statistics."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import combinations
from pkgutil import resolve_name
from typing import Any

import numpy as np

from warboard.benchmarks.stats import differences
from warboard.benchmarks.stats.matchups import Matchup
from warboard.benchmarks.stats.replaying import Replayer
from warboard.benchmarks.stats.sums import Floats, Games, LuckSums, Moments, PowerSums
from warboard.benchmarks.tournament.starts import Start
from warboard.benchmarks.tournament.store import GameRow, read_games
from warboard.engine import checks
from warboard.engine.play.ledger import BY_KIND, Ledger, Measure
from warboard.engine.ruleset import sides_of
from warboard.engine.tally import Tallier
from warboard.envs.drawing import palette
from warboard.families import family_of

VERSION = 2
FLOWS = ("income", "bought", "lost", "destroyed", "attacks", "captures", "luck")
STOCKS = ("cities", "forces")


def tournament_stats(db: str | os.PathLike[str], early: int | None = None) -> dict[str, Any]:
    """The statistics of every game in a tournament's SQLite file, as JSON-ready data.

    Won and lost games are compared over their first `early` rounds: a sixth of the round limit
    unless given.
    """
    if early is not None:
        checks.whole_number("early", early, 1, 10**6)
    with read_games(db) as (start, games):
        return summarise(start, games, early)


def summarise(start: Start, games: Iterable[GameRow], early: int | None = None) -> dict[str, Any]:
    tallier = Tallier(start.ruleset, start.position)
    early = early or max(tallier.max_rounds // 6, 1)
    replayer, totals = Replayer(tallier, early), _Totals(tallier)
    for batch, ledger in replayer.replay(games):
        totals.add(batch, ledger, replayer.seeds_repeat)
    return {
        "version": VERSION,
        "game": start.ruleset.name,
        "games": replayer.played,
        "forfeits": replayer.forfeits,
        "worth": totals.headings.worth,
        "labels": dict(resolve_name(family_of(start.ruleset).measures)),
        "colours": palette.colours_of(start.ruleset),
        "early": early,
        "scores": totals.scores(),
        "matchups": totals.matchups(),
        "rows": list(totals.rows()),
        "totals": list(totals.totals()),
        "luck": list(totals.luck()),
        "capitals": list(totals.capitals()),
        "differences": list(totals.differences()),
    }


def _figures(rows: Floats, names: tuple[str, ...]) -> list[dict[str, float]]:
    """Those measures, for each row of a ledger's columns."""
    columns = {measure.name.lower(): rows[:, measure] for measure in Measure}
    columns["luck"] = columns["hits"] - columns["expected"]
    table = np.stack([columns[name] for name in names], axis=1).round(3) + 0.0
    return [dict(zip(names, row, strict=True)) for row in table.tolist()]


class _Totals:
    def __init__(self, tallier: Tallier) -> None:
        self.headings = tallier.headings
        self._skipped = tallier.first_round - 1
        self._sides = sides_of(tallier.ruleset)
        self._powers: dict[tuple[str, int], PowerSums] = {}
        self._luck: defaultdict[str, LuckSums] = defaultdict(LuckSums)
        self._games: Counter[str] = Counter()
        self._matchups: dict[tuple[str, str], Matchup] = {}
        # By agent, side and opponents.
        self._outcomes: dict[tuple[str, int, tuple[str, ...]], dict[str, Moments]] = defaultdict(
            lambda: {"won": Moments(), "lost": Moments()}
        )

    def add(self, games: Games, ledger: Ledger, seeds_repeat: bool) -> None:
        """`ledger` is the sum of those of the games."""
        agents = sorted(set(games.agents))
        self._games.update(dict.fromkeys(agents, len(games.rounds)))
        for side, agent in enumerate(games.agents):
            for power, its in enumerate(self.headings.sides):
                if its == self._sides[side]:
                    sums = self._powers.setdefault((agent, power), PowerSums(ledger[:0, power]))
                    sums.add(ledger[:, power], games.rounds, games.first_falls[:, power])
            self._luck[agent].add(games, side, seeds_repeat)
            outcomes = self._outcomes[agent, side, tuple(a for a in agents if a != agent)]
            outcomes["won"].add(games.early[games.points[:, side] == 1])
            outcomes["lost"].add(games.early[games.points[:, side] == 0])
        for pair in combinations(agents, 2):
            if pair not in self._matchups:
                self._matchups[pair] = Matchup(pair, self._sides, self.headings)
            self._matchups[pair].add(games)

    def scores(self) -> list[dict[str, Any]]:
        """The highest first."""
        scores = {
            agent: round(sum(self._luck[agent].points.values()) / games, 4)
            for agent, games in sorted(self._games.items())
        }
        return [
            {"agent": agent, "games": self._games[agent], "score": scores[agent]}
            for agent in sorted(scores, key=lambda agent: -scores[agent])
        ]

    def matchups(self) -> list[dict[str, Any]]:
        """In the order of their agents' scores."""
        ranks = {row["agent"]: rank for rank, row in enumerate(self.scores())}
        pairs = sorted(self._matchups, key=lambda pair: sorted(ranks[agent] for agent in pair))
        return [self._matchups[pair].summary() for pair in pairs]

    def _by_power(self) -> Iterator[tuple[dict[str, Any], int, PowerSums]]:
        for (agent, power), sums in sorted(self._powers.items()):
            yield {"agent": agent, "power": self.headings.powers[power]}, power, sums

    def rows(self) -> Iterator[dict[str, Any]]:
        for label, _, sums in self._by_power():
            games = sums.reaching()
            means = _figures(sums.by_round / games[:, None], (*FLOWS, *STOCKS))
            for index in range(self._skipped, len(games)):
                yield {**label, "round": index + 1, "games": int(games[index]), **means[index]}

    def totals(self) -> Iterator[dict[str, Any]]:
        kinds = self.headings.kinds
        for label, _, sums in self._by_power():
            means = sums.by_round.sum(0) / sums.games
            bought, lost = (
                {kind: round(count, 3) for kind, count in zip(kinds, row, strict=True) if count}
                for row in means[BY_KIND:].reshape(2, -1).tolist()
            )
            units = {"units_bought": bought, "units_lost": lost}
            yield {**label, "games": sums.games, **_figures(means[None], FLOWS)[0], **units}

    def luck(self) -> Iterator[dict[str, Any]]:
        for agent, sums in sorted(self._luck.items()):
            hits, expected, _ = sums.dice.tolist()
            row = {
                "agent": agent,
                "hits": round(hits),
                "expected": round(expected, 1),
                "deviations": round(sums.deviations, 2),
            }
            for name, lucky in (("lucky", True), ("unlucky", False)):
                games = sums.games[lucky]
                score = round(sums.points[lucky] / games, 4) if games else None
                row[name] = {"games": games, "score": score}
            yield row

    def capitals(self) -> Iterator[dict[str, Any]]:
        for label, power, sums in self._by_power():
            if capital := self.headings.capitals[power]:
                rounds, games = np.array(sorted(sums.falls.items()), np.int64).reshape(-1, 2).T
                middle = np.searchsorted(games.cumsum(), games.sum() / 2)
                yield {
                    **label,
                    "capital": capital,
                    "games": sums.games,
                    "fell": round(int(games.sum()) / sums.games, 4),
                    "median_round": int(rounds[middle]) if len(rounds) else None,
                    "by_round": dict(zip(map(str, rounds), games.tolist(), strict=True)),
                }

    def differences(self) -> Iterator[dict[str, Any]]:
        measures = differences.feature_names(self.headings)
        for (agent, side, opponents), games in sorted(self._outcomes.items()):
            yield {
                "agent": agent,
                "side": self._sides[side],
                "opponents": list(opponents),
                "won": games["won"].count,
                "lost": games["lost"].count,
                "largest": differences.largest(games, self.headings.powers, measures),
            }
