"""Playing stored games again, a batch at a time, for their ledgers."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from operator import attrgetter

import numpy as np

from warboard.benchmarks.stats import differences
from warboard.benchmarks.stats.sums import Floats, Games, Integers
from warboard.benchmarks.tournament.store import GameRow
from warboard.configs.errors import InputError, within
from warboard.engine.play import threads
from warboard.engine.play.ledger import Ledger, Measure
from warboard.engine.ruleset import sides_of
from warboard.engine.tally import Tallier

_DICE = slice(Measure.HITS, Measure.VARIANCE + 1)
_BATCH_BYTES = 2**24  # of ledgers
_MOST_IN_A_BATCH = 1024


class Replayer:
    def __init__(self, tallier: Tallier, early: int) -> None:
        self._tallier, self._early = tallier, early
        ruleset, names = tallier.ruleset, tallier.headings
        sides = sides_of(ruleset)
        self._first_seats = [ruleset.sides.index(side) for side in sides]
        self._membership = np.array([[float(its == s) for its in names.sides] for s in sides])
        fitting = _BATCH_BYTES // (8 * math.prod(tallier.shape))
        self._batch_size = min(max(fitting, threads.available()), _MOST_IN_A_BATCH)
        self.played = self.forfeits = 0
        self.seeds_repeat = False  # as in the files of older releases, where a set has one seed

    def replay(self, games: Iterable[GameRow]) -> Iterator[tuple[Games, Ledger]]:
        """Batches of one seating, each with the sum of its ledgers. Forfeits are left out."""
        first_seed = None
        for _, lineup in groupby(games, attrgetter("lineup")):
            waiting = defaultdict(list)
            for game in lineup:
                self.seeds_repeat |= game.seed == first_seed
                first_seed = game.seed if first_seed is None else first_seed
                if game.ending == "forfeit":
                    self.forfeits += 1
                    continue
                self.played += 1
                waiting[seating := tuple(game.agents)].append(game)
                if len(waiting[seating]) == self._batch_size:
                    yield self._replay_batch(waiting.pop(seating))
            yield from map(self._replay_batch, waiting.values())

    def _replay_batch(self, games: Sequence[GameRow]) -> tuple[Games, Ledger]:
        ledgers, won, rounds = self._tally(games)
        fell = ledgers[..., Measure.CAPITAL_FALLS] > 0
        skipped = self._tallier.first_round - 1

        def features(sums: Floats, until: Integers) -> Floats:
            last = ledgers[np.arange(len(games)), until - 1]
            return differences.features(sums, last, until - skipped, self._tallier.headings)

        sums, early = np.einsum("grpc->gpc", ledgers), skipped + self._early
        reduced = Games(
            agents=tuple(games[0].agents),
            seeds=[game.seed for game in games],
            points=won / won.sum(1, keepdims=True),
            rounds=rounds,
            first_falls=(fell.argmax(1) + 1) * fell.any(1),
            dice=self._membership @ sums[..., _DICE],
            early=features(ledgers[:, :early].sum(1), np.minimum(rounds, early)),
            whole=features(sums, rounds),
        )
        return reduced, ledgers.sum(0)

    def _tally(self, games: Sequence[GameRow]) -> tuple[Ledger, Integers, Integers]:
        """By game: its ledger, 1 for each side that won, and its rounds."""
        seeds, actions = [game.seed for game in games], [game.actions for game in games]
        ledgers, results, rounds = self._tallier.tally_all(seeds, actions)
        for row in np.flatnonzero(rounds == 0).tolist():
            with within(_damaged(games[row])):
                ledger, results[row] = self._tallier.tally(seeds[row], actions[row])
            ledgers[row, : len(ledger)], rounds[row] = ledger, len(ledger)
        won = 1 * (results[:, self._first_seats] == results.max(1, keepdims=True))
        wrong = won @ (1 << np.arange(won.shape[1])) != [game.winners for game in games]
        if wrong.any():
            raise InputError(
                f"{_damaged(games[wrong.argmax()])}: its actions lead to another result"
            )
        return ledgers[:, : rounds.max()], won, rounds


def _damaged(game: GameRow) -> str:
    return f"game {game.number} of line-up {game.lineup} is damaged"
