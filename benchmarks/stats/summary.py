"""From stored games to the JSON-ready statistics."""

import math
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from warboard.benchmarks.stats import differences
from warboard.benchmarks.stats.sums import Floats, LuckSums, Moments, PowerSums
from warboard.benchmarks.tournament.starts import Start
from warboard.benchmarks.tournament.store import GameRow, read_games
from warboard.configs.errors import InputError, within
from warboard.engine import checks
from warboard.engine.play.ledger import BY_KIND, Ledger, Measure
from warboard.engine.ruleset import sides_of
from warboard.engine.tally import Tallier

VERSION = 1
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
    totals = _Totals(Tallier(start.ruleset, start.position), early)
    for game in games:
        with within(f"game {game.number} of line-up {game.lineup} is damaged"):
            totals.add(game)
    return {
        "version": VERSION,
        "game": start.ruleset.name,
        "games": totals.games,
        "forfeits": totals.forfeits,
        "worth": totals.headings.worth,
        "early": totals.early,
        "rows": list(totals.rows()),
        "totals": list(totals.totals()),
        "luck": list(totals.luck()),
        "capitals": list(totals.capitals()),
        "differences": list(totals.differences()),
    }


def _figures(columns: Floats, names: Iterable[str]) -> dict[str, float]:
    values = {measure.name.lower(): columns[measure] for measure in Measure}
    values["luck"] = values["hits"] - values["expected"]
    return {name: round(float(values[name]), 3) + 0.0 for name in names}


class _Totals:
    def __init__(self, tallier: Tallier, early: int | None) -> None:
        self._tallier, self.headings = tallier, tallier.headings
        self.early = early or max(tallier.max_rounds // 6, 1)
        self.games = self.forfeits = 0
        self._skipped = tallier.first_round - 1
        ruleset = tallier.ruleset
        self._sides = sides_of(ruleset)
        self._first_seats = [ruleset.sides.index(side) for side in self._sides]
        self._members = [
            [power for power, its in enumerate(self.headings.sides) if its == side]
            for side in self._sides
        ]
        self._powers: dict[tuple[str, int], PowerSums] = {}
        self._luck: defaultdict[str, LuckSums] = defaultdict(LuckSums)
        self._outcomes: defaultdict[tuple[str, int], dict[bool, Moments]] = defaultdict(
            lambda: {True: Moments(), False: Moments()}
        )

    def add(self, game: GameRow) -> None:
        if game.ending == "forfeit":
            self.forfeits += 1
            return
        ledger, results = self._tallier.tally(game.seed, game.actions)
        won = (results[self._first_seats] == results.max()).tolist()
        if sum(flag << side for side, flag in enumerate(won)) != game.winners:
            raise InputError("its actions lead to another result")
        self.games += 1
        early = differences.features(ledger[self._skipped :][: self.early], self.headings)
        for side, agent in enumerate(game.agents):
            for power in self._members[side]:
                if (agent, power) not in self._powers:
                    self._powers[agent, power] = PowerSums(np.zeros((0, ledger.shape[2])))
                self._powers[agent, power].add(ledger[:, power])
            if not won[side] or sum(won) == 1:
                self._outcomes[agent, side][won[side]].add(early)
        self._add_luck(game.agents, ledger, [flag / sum(won) for flag in won])

    def _add_luck(self, agents: list[str], ledger: Ledger, points: list[float]) -> None:
        by_power = ledger[:, :, Measure.HITS : Measure.VARIANCE + 1].sum(0)
        dice = [by_power[powers].sum(0).tolist() for powers in self._members]
        luck = [hits - expected for hits, expected, _ in dice]
        for side, agent in enumerate(agents):
            sums, (hits, expected, variance) = self._luck[agent], dice[side]
            sums.hits += hits
            sums.expected += expected
            sums.variance += variance
            lucky = luck[side] > sum(luck) / len(luck)
            sums.games[lucky] += 1
            sums.points[lucky] += points[side]

    def _by_power(self) -> Iterator[tuple[dict[str, Any], int, PowerSums]]:
        for (agent, power), sums in sorted(self._powers.items()):
            yield {"agent": agent, "power": self.headings.powers[power]}, power, sums

    def rows(self) -> Iterator[dict[str, Any]]:
        for label, _, sums in self._by_power():
            for index, games in list(enumerate(sums.reaching().tolist()))[self._skipped :]:
                means = _figures(sums.by_round[index] / games, (*FLOWS, *STOCKS))
                yield {**label, "round": index + 1, "games": games, **means}

    def totals(self) -> Iterator[dict[str, Any]]:
        kinds = self.headings.kinds
        for label, _, sums in self._by_power():
            means = sums.by_round.sum(0) / sums.games
            bought, lost = (
                {kind: round(count, 3) for kind, count in zip(kinds, row, strict=True) if count}
                for row in means[BY_KIND:].reshape(2, -1).tolist()
            )
            units = {"units_bought": bought, "units_lost": lost}
            yield {**label, "games": sums.games, **_figures(means, FLOWS), **units}

    def luck(self) -> Iterator[dict[str, Any]]:
        for agent, sums in sorted(self._luck.items()):
            excess = sums.hits - sums.expected
            row = {
                "agent": agent,
                "hits": round(sums.hits),
                "expected": round(sums.expected, 1),
                "deviations": round(excess / math.sqrt(sums.variance), 2) if sums.variance else 0.0,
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
        for (agent, side), games in sorted(self._outcomes.items()):
            yield {
                "agent": agent,
                "side": self._sides[side],
                "won": games[True].count,
                "lost": games[False].count,
                "largest": differences.largest(games[True], games[False], self.headings),
            }
