"""Two agents in the games where they met: their scores, and how their play differs.

Each is compared with the other on the same sides, which needs no wins of the weaker.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.special import bdtr, stdtr

from warboard.benchmarks.stats import differences
from warboard.benchmarks.stats.differences import FEATURES, FEWEST_GAMES, SIGNIFICANCE
from warboard.benchmarks.stats.sums import Floats, Games, Moments
from warboard.engine.play.ledger import Headings

# A lead in forces is the sum of the leads in the first three, so their sizes can be compared.
MATERIAL = ("income", "unspent", "lost")
# Over a whole game, cities would only say who won.
REASONS = {"early": (*MATERIAL, "cities", "luck"), "whole": (*MATERIAL, "luck")}
LESS_IS_BETTER = ("unspent", "lost")

Sides = tuple[int, ...]


class Matchup:
    def __init__(self, agents: tuple[str, str], sides: Sequence[str], headings: Headings) -> None:
        self._agents, self._sides, self._headings = agents, sides, headings
        self._members = [
            [power for power, its in enumerate(headings.sides) if its == side] for side in sides
        ]
        self._games = self._neither = 0
        self._points = dict.fromkeys(agents, 0.0)
        self._wins: Counter[str] = Counter()
        # By span and the sides that each agent had: the figures of each, and their difference.
        self._by_seating: dict[str, dict[tuple[Sides, Sides], Moments]] = {
            span: defaultdict(Moments) for span in REASONS
        }
        # By agent and side.
        self._early: defaultdict[tuple[str, int], Moments] = defaultdict(Moments)
        self._falls: defaultdict[tuple[str, int], Moments] = defaultdict(Moments)

    def add(self, games: Games) -> None:
        held = [tuple(s for s, its in enumerate(games.agents) if its == a) for a in self._agents]
        points = [games.points[:, sides].sum(1) for sides in held]
        self._games += len(games.points)
        self._neither += int((points[0] + points[1] == 0).sum())
        for agent, sides, own, other in zip(self._agents, held, points, points[::-1], strict=True):
            self._points[agent] += float(own.sum())
            self._wins[agent] += int((own > other + 1e-9).sum())
            for side in sides:
                powers = self._members[side]
                self._early[agent, side].add(games.early[:, powers])
                self._falls[agent, side].add((games.first_falls[:, powers, None] > 0).astype(float))
        for span, features in {"early": games.early, "whole": games.whole}.items():
            first, second = (self._figures(features, sides, REASONS[span]) for sides in held)
            figures = np.stack([first, second, first - second], axis=1)
            self._by_seating[span][held[0], held[1]].add(figures)

    def _figures(self, features: Floats, sides: Sides, reasons: Sequence[str]) -> Floats:
        """(games, reasons): totals for a side, or their mean if the agent had several."""
        powers = [power for side in sides for power in self._members[side]]
        totals = dict(zip(FEATURES, features[:, powers].sum(1).T / len(sides), strict=False))
        totals["unspent"] = totals["income"] - totals["bought"]
        return np.stack([totals[reason] for reason in reasons], axis=1)

    def summary(self) -> dict[str, Any]:
        """From the side of the agent with more points."""
        agent, opponent = sorted(self._agents, key=lambda name: -round(self._points[name], 6))
        wins, losses = self._wins[agent], self._wins[opponent]
        contested = sum(self._points.values())
        capitals = dict(zip(self._headings.powers, self._headings.capitals, strict=True))
        falls = self._gaps(self._falls, agent, opponent, ["fell"])
        measures = differences.feature_names(self._headings)
        return {
            "agent": agent,
            "opponent": opponent,
            "games": self._games,
            "score": round(self._points[agent] / contested, 4) if contested else 0.5,
            "wins": wins,
            "draws": self._games - wins - losses - self._neither,
            "losses": losses,
            "neither": self._neither,
            "clear": bool(wins > losses and 2 * bdtr(losses, wins + losses, 0.5) < SIGNIFICANCE),
            "reasons": {span: self._reasons(span, agent != self._agents[0]) for span in REASONS},
            "capitals": [
                {"capital": capitals[gap["power"]], **gap}
                for gaps in falls.values()
                for gap in gaps
            ],
            "sides": [
                {"side": side, "largest": gaps}
                for side, gaps in self._gaps(self._early, agent, opponent, measures).items()
            ],
        }

    def _gaps(
        self, sums: dict[tuple[str, int], Moments], agent: str, opponent: str, measures: list[str]
    ) -> dict[str, list[dict[str, Any]]]:
        return {
            name: differences.largest(
                {"own": sums[agent, side], "other": sums[opponent, side]},
                [self._headings.powers[power] for power in self._members[side]],
                measures,
            )
            for side, name in enumerate(self._sides)
        }

    def _reasons(self, span: str, swapped: bool) -> list[dict[str, Any]]:
        """Every seating weighs the same, so that the sides' own differences cancel."""
        reasons, seatings = REASONS[span], list(self._by_seating[span].values())
        if self._games < 2 * FEWEST_GAMES or not self._sides_were_shared_equally():
            return []
        first, second, gap = np.mean([games.mean for games in seatings], axis=0)
        squares = np.sum([games.squares[2] for games in seatings], axis=0)
        freedom = self._games - len(seatings)
        if freedom < FEWEST_GAMES:  # too few games a seating, so what seatings differ by is noise
            squares += np.sum([g.count * (g.mean[2] - gap) ** 2 for g in seatings], axis=0)
            freedom = self._games - 1
        variance = squares / freedom
        error = np.sqrt(variance * sum(1 / games.count for games in seatings)) / len(seatings)
        chances = 2 * stdtr(freedom, -abs(gap) / np.maximum(error, 1e-9))
        own, other = (second, first) if swapped else (first, second)
        material = np.argsort(-abs(gap[: len(MATERIAL)]).round(9), kind="stable").tolist()
        return [
            {
                "measure": reasons[i],
                "own": round(float(own[i]), 3) + 0.0,
                "other": round(float(other[i]), 3) + 0.0,
                "clear": bool(chances[i] * len(reasons) < SIGNIFICANCE),
            }
            for i in (*material, *range(len(MATERIAL), len(reasons)))
        ]

    def _sides_were_shared_equally(self) -> bool:
        weights = np.zeros((2, len(self._sides)))
        for seating in self._by_seating["early"]:
            for row, sides in zip(weights, seating, strict=True):
                row[list(sides)] += 1 / len(sides)
        return np.allclose(*weights)
