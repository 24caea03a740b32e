"""From a match's games to the JSON-ready results."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from warboard.benchmarks.tournament.ratings import share
from warboard.benchmarks.triplea.record import SIDES, Played

ENDINGS = ("rules", "tiebreak")


def summarise(games: Sequence[Played]) -> dict[str, Any]:
    """`games` are whole sets: one as the Axis, then one as the Allies."""
    count = len(SIDES)
    return {
        **_scored(games, count),
        "by_side": {side: _scored(games[first::count], 1) for first, side in enumerate(SIDES)},
        "by_ending": {
            ending: _tally([game for game in games if game.ending == ending]) for ending in ENDINGS
        },
        "seconds_a_turn": {
            "agent": _timed([turn for game in games for turn in game.agent_seconds]),
            "triplea": _timed([turn for game in games for turn in game.triplea_seconds]),
        },
        "income_mismatches": sum(game.income_mismatches for game in games),
        "played": [
            {"side": SIDES[number % count]}
            | game.model_dump(include={"result", "ending", "rounds", "cities"})
            for number, game in enumerate(games)
        ],
    }


def _tally(games: Sequence[Played]) -> dict[str, int]:
    results: list[int] = [game.result for game in games]
    wins, draws, losses = map(results.count, (1, 0, -1))
    return {"games": len(games), "wins": wins, "draws": draws, "losses": losses}


def _scored(games: Sequence[Played], set_size: int) -> dict[str, Any]:
    won = np.array([(game.result + 1) / 2 for game in games]).reshape(-1, set_size).sum(1)
    estimate = share(won, np.full(len(won), float(set_size)), 1)
    score, low, high = (round(float(number), 4) for number in estimate)
    return _tally(games) | {"score": score, "score_interval": [low, high]}


def _timed(seconds: Sequence[float]) -> dict[str, float]:
    median, mean = (round(float(average(seconds or [0])), 4) for average in (np.median, np.mean))
    return {"turns": len(seconds), "median": median, "mean": mean}
