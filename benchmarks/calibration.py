"""Whether an analyst's chances of winning come true, in a tournament's stored games.

python -m warboard.benchmarks.calibration FILE.sqlite AGENT [--record]
"""

import argparse
import os
from collections.abc import Iterator
from functools import partial

import numpy as np
from numpy.typing import NDArray

from warboard.agents import load_agent
from warboard.agents.networks import calibration, checkpoint
from warboard.agents.networks.calibration import Band, Measurement
from warboard.agents.networks.value import ValueAgent
from warboard.benchmarks.tournament.store import read_games
from warboard.configs.errors import InputError
from warboard.engine import Game, View

_BANDS = 5
_SLOPES = [step / 20 for step in range(5, 81)]
_SHIFTS = sorted((step / 20 for step in range(-60, 61)), key=abs)
_SWEEPS = 8
_LEAST_GAMES = 100  # in a band, to tell whether its chance comes true
_LEAST_TOLD = 0.9  # the share of the positions that must lie in such bands
_MOST_ERROR = 0.08  # between such a band's chance and its score
_MOST_BRIER = 0.75  # as a share of the Brier score of always giving the mean

# A row for each position: the game's number, the first side's chance, and the points that it got.
FORECAST = np.dtype([("game", np.int64), ("chance", np.float64), ("points", np.float64)])
Forecasts = NDArray[np.void]


def forecasts(db: str | os.PathLike[str], spec: str, method: str = "win_chances") -> Forecasts:
    """For the start of each round."""
    rows = []
    with read_games(db) as (start, games):
        judge = getattr(load_agent(spec, start.ruleset), method, None)
        if judge is None:
            raise InputError(f"agent {spec}: it has no method {method}(view)")
        for number, stored in enumerate(games):
            if stored.ending != "forfeit":
                game = Game(start.ruleset, stored.seed, position=start.position)
                chances = judge(View.of(list(_rounds(game, stored.actions))))
                points = (stored.winners & 1) / max(stored.winners.bit_count(), 1)
                rows += [(number, chance, points) for chance in chances]
    if not rows:
        raise InputError(f"{db}: it has no finished game")
    return np.array(rows, FORECAST)


def _rounds(game: Game, actions: NDArray[np.unsignedinteger]) -> Iterator[Game]:
    seen = 0
    for action in actions:
        if game.round != seen:
            seen = game.round
            yield game.clone()
        game.step(action)


def bands(rows: Forecasts) -> list[Band]:
    """One for each fifth of the scale that is used."""
    fifths = np.minimum(rows["chance"] * _BANDS, _BANDS - 1).astype(int)
    return [
        Band(
            games=len(np.unique(part["game"])),
            positions=len(part),
            chance=round(part["chance"].mean(), 4),
            score=round(part["points"].mean(), 4),
        )
        for part in (rows[fifths == fifth] for fifth in np.unique(fifths))
    ]


def brier_scores(rows: Forecasts) -> tuple[float, float]:
    """Of the chances, and of always giving the mean."""
    return np.mean((rows["chance"] - rows["points"]) ** 2), rows["points"].var()


def fault(rows: Forecasts) -> str | None:
    """Why the chances do not count as calibrated, or None if they do."""
    told = [band for band in bands(rows) if band.games >= _LEAST_GAMES]
    if sum(band.positions for band in told) < _LEAST_TOLD * len(rows):
        return f"too many positions lie in bands of fewer than {_LEAST_GAMES} games"
    for band in told:
        if abs(band.chance - band.score) > _MOST_ERROR:
            return f"it gives {band.chance:.0%} where the score is {band.score:.0%}"
    error, blind = brier_scores(rows)
    return None if error < _MOST_BRIER * blind else "it does too little better than the mean"


def _corrected(rows: Forecasts, slope: float, shift: float) -> Forecasts:
    rows = rows.copy()
    rows["chance"] = calibration.corrected(rows["chance"], slope, shift)
    return rows


def _fit(rows: Forecasts) -> tuple[float, float]:
    """The slope and the shift with the least Brier score, found by turns."""

    def brier(slope: float, shift: float) -> float:
        return brier_scores(_corrected(rows, slope, shift))[0]

    slope, shift = 1.0, 0.0
    for _ in range(_SWEEPS):
        slope = min(_SLOPES, key=partial(brier, shift=shift))
        shift = min(_SHIFTS, key=partial(brier, slope))
    return slope, shift


def record(db: str | os.PathLike[str], spec: str) -> Forecasts:
    """Test a value's chances, corrected if they need it, and return the forecasts that were tested.

    Its checkpoint then counts as calibrated for this game if those come true, and otherwise not.
    """
    with read_games(db) as (start, _):
        ruleset, agent = start.ruleset, load_agent(spec, start.ruleset)
    if not isinstance(agent, ValueAgent) or agent.folder is None or start.position is not None:
        raise InputError("--record is for a learned value, and for games from the set-up")
    rows = forecasts(db, spec, "raw_chances")
    first = rows["game"] < np.unique(rows["game"]).mean()
    if not first.any():
        raise InputError(f"{db}: --record needs more than one game")
    slope, shift = 1.0, 0.0
    if fault(rows):  # otherwise a fit would only add the luck of the games that it saw
        slope, shift = _fit(rows[first])
        rows = _corrected(rows[~first], slope, shift)
    kept = [old for old in agent.measurements if not old.is_of(ruleset)]
    if fault(rows) is None:
        game, config, found = ruleset.name, ruleset.config, bands(rows)
        kept.append(Measurement(game=game, config=config, slope=slope, shift=shift, bands=found))
    if kept != list(agent.measurements):  # a new file would bar adding games to the store
        calibration.write(agent.folder, checkpoint.read_manifest(agent.folder).weights, kept)
    return rows


def main(words: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser("python -m warboard.benchmarks.calibration")
    parser.add_argument("db", help="a tournament's games")
    parser.add_argument("agent")
    parser.add_argument("--record", action="store_true", help="calibrate a value for this game")
    given = parser.parse_args(words)
    try:
        rows = (record if given.record else forecasts)(given.db, given.agent)
    except InputError as error:
        parser.error(str(error))
    for band in bands(rows):
        size = f"{band.positions} positions of {band.games} games"
        print(f"{size}: given {band.chance:.1%}, scored {band.score:.1%}")
    print("Brier score {:.3f}, and {:.3f} for always giving the mean".format(*brier_scores(rows)))
    print(f"Not calibrated: {fault(rows)}" if fault(rows) else "Calibrated")


if __name__ == "__main__":
    main()
