"""Playing stored games again, a batch at a time, for their ledgers."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from warboard.benchmarks.stats import differences
from warboard.benchmarks.stats.sums import Floats, Games, Integers
from warboard.benchmarks.tournament.store import GameRow
from warboard.configs.errors import InputError
from warboard.engine.play import threads
from warboard.engine.play.ledger import BY_KIND, Ledger, Measure
from warboard.engine.ruleset import sides_of
from warboard.engine.tally import Tallier

_DICE = slice(Measure.HITS, Measure.VARIANCE + 1)
_BATCH_BYTES = 2**23  # of ledgers
_MOST_IN_A_BATCH = 512
_LARGE_STATE = 4096  # bytes. A smaller game spends most of its time in Python, where threads wait


class Replayer:
    def __init__(self, tallier: Tallier, early: int) -> None:
        self._tallier, self._early = tallier, early
        ruleset, names = tallier.ruleset, tallier.headings
        sides = sides_of(ruleset)
        self._first_seats = [ruleset.sides.index(side) for side in sides]
        self._membership = np.array([[float(its == s) for its in names.sides] for s in sides])
        self._threads = threads.available() if ruleset.state_type.itemsize > _LARGE_STATE else 1
        ledger = 8 * tallier.max_rounds * len(names.powers) * (BY_KIND + 2 * len(names.kinds))
        self.batch_size = max(min(_BATCH_BYTES // ledger, _MOST_IN_A_BATCH), self._threads)

    def replay(self, batch: Sequence[GameRow]) -> Iterator[tuple[Games, Ledger]]:
        """For each seating, its games and the sum of their ledgers."""
        parts = threads.split(
            lambda part: list(map(self._ledger, batch[part])), len(batch), self._threads, shares=8
        )
        by_seating = defaultdict(list)
        for game, ledger in zip(batch, (each for part in parts for each in part), strict=True):
            by_seating[tuple(game.agents)].append((game, ledger))
        for played in by_seating.values():
            yield self._reduced(*zip(*played, strict=True))

    def _ledger(self, game: GameRow) -> Ledger:
        try:
            ledger, results = self._tallier.tally(game.seed, game.actions)
            by_seat = results.tolist()
            won = (by_seat[seat] == max(by_seat) for seat in self._first_seats)
            if sum(flag << side for side, flag in enumerate(won)) != game.winners:
                raise InputError("its actions lead to another result")
        except InputError as error:
            damaged = f"game {game.number} of line-up {game.lineup} is damaged"
            raise InputError(f"{damaged}: {error}") from None
        return ledger

    def _reduced(self, games: Sequence[GameRow], ledgers: Sequence[Ledger]) -> tuple[Games, Ledger]:
        rounds = np.array([len(ledger) for ledger in ledgers])
        padded: Floats = np.zeros((len(games), rounds.max(), *ledgers[0].shape[1:]))
        for row, ledger in zip(padded, ledgers, strict=True):
            row[: len(ledger)] = ledger
        winners = np.array([game.winners for game in games])
        won = winners[:, None] >> np.arange(len(self._membership)) & 1
        fell = padded[..., Measure.CAPITAL_FALLS] > 0
        skipped = self._tallier.first_round - 1

        def features(sums: Floats, until: Integers) -> Floats:
            last = padded[np.arange(len(games)), until - 1]
            return differences.features(sums, last, until - skipped, self._tallier.headings)

        sums, early = padded.sum(1), skipped + self._early
        reduced = Games(
            agents=tuple(games[0].agents),
            seeds=[game.seed for game in games],
            points=won / won.sum(1, keepdims=True),
            rounds=rounds,
            first_falls=(fell.argmax(1) + 1) * fell.any(1),
            dice=self._membership @ sums[..., _DICE],
            early=features(padded[:, :early].sum(1), np.minimum(rounds, early)),
            whole=features(sums, rounds),
        )
        return reduced, padded.sum(0)
