"""Different ways to play the turn of each game in a view, and the positions that they lead to.

All is played in copies, whose dice and cards come from the view's seeds.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from warboard.engine.batch import Batch
from warboard.engine.compile.templates import instantiate
from warboard.engine.core import rng
from warboard.engine.core.state import Ending, Indices, allocate
from warboard.engine.game import Game
from warboard.engine.play import threads, trying
from warboard.engine.play.places import Log
from warboard.engine.play.policies import WORTH_A_THREAD, Planner, Policy
from warboard.engine.play.slots import Mark
from warboard.engine.ruleset import Ruleset, sides_of
from warboard.engine.view import View

_PATIENCE = 4  # tries in a row that find no new turn, after which a game gets no more
_FIRST_LOG = 256  # actions. It doubles for a longer turn
_SHARES = 8  # parts of the games for each thread, as some turns take longer than others

Chances = NDArray[np.float64]


class Opening(NamedTuple):
    """A turn as far as it is certain: up to its first dice or card, or another seat's question."""

    actions: tuple[int, ...]
    keys: tuple[int, ...]  # of the position before each action
    leads_to: tuple[int, ...]  # equal for two ways of giving the same orders
    memory: NDArray[np.uint8]  # of the policy that played it, which has its plan for the rest


def _kernels(ruleset: Ruleset) -> Any:
    return instantiate(trying, rules=ruleset.rules)


def keys_of(view: View) -> list[int]:
    """`Game.key` for each row."""
    batch, keys = view._batch, np.empty(len(view), np.uint64)
    with batch._guard:
        _kernels(view.ruleset).keys_of(view.ruleset.tables, batch._states, view._games, keys)
    return keys.tolist()


def shares_of_win(ruleset: Ruleset, results: NDArray[np.floating[Any]]) -> Chances:
    """By game and side, from the seats' results: the sides that did best share one win."""
    by_side = results[:, [ruleset.sides.index(side) for side in sides_of(ruleset)]]
    best = by_side == by_side.max(axis=1, keepdims=True)
    return best / best.sum(axis=1, keepdims=True)


class _Copies:
    """Games in which policies play on to the end of a turn. One that ends does not restart."""

    def __init__(self, view: View, size: int, openings_only: bool, longest: int = 0) -> None:
        self.batch = Batch.__new__(Batch)
        self.batch._allocate(view.ruleset, size, view.threads, None)
        self.states, self.trials = self.batch._states, allocate(trying.TRIAL, size)
        self.log: Log = np.zeros((size, _FIRST_LOG + longest), np.uint16)
        self.keys: trying.Keys = np.zeros((size, self.log.shape[1] * openings_only), np.uint64)
        self._view = view

    def copy(self, rows: Indices, games: Indices, salts: Indices) -> None:
        """Rows of the view, each with a seed that comes from its own and a salt."""
        source, pairs = self._view._batch, zip(self._view.seeds[rows], salts, strict=True)
        seeds = np.array([rng.derive(seed, salt) for seed, salt in pairs], np.int64)
        with source._guard:
            sources = self._view._games[rows]
            self.batch._copy_from(source._states, source._slots, sources, games, seeds)
        for field in ("stream", "turns", "seat"):
            self.trials[field][games] = self.states[field][games]
        self.trials["played"][games] = 0

    def play(self, policy: Policy, games: Indices) -> None:
        batch, kernel = self.batch, _kernels(self.batch.ruleset).play_on
        records = batch.ruleset.tables, self.states, batch._slots, self.trials, policy.seated(batch)
        least = 1 + int(WORTH_A_THREAD / policy.effort)

        def work(part: slice) -> None:
            kernel(*records, self.log, self.keys, games[part])

        while len(games):
            threads.split(work, len(games), batch.threads, least, _SHARES)
            games = games[self.trials["played"][games] == self.log.shape[1]]
            if len(games):
                self.log, self.keys = np.tile(self.log, 2), np.tile(self.keys, 2)

    def met_chance(self, games: Indices) -> NDArray[np.bool_]:
        return np.asarray(self.states["stream"][games, 0] != self.trials["stream"][games, 0])

    def openings(self, policy: Planner, games: Indices) -> list[Opening]:
        found, played = [], self.trials["played"][games].tolist()
        ends = keys_of(View._of_checked(self.batch, games))
        for game, count, end, chance in zip(
            games.tolist(), played, ends, self.met_chance(games).tolist(), strict=True
        ):
            actions, keys = (tuple(array[game, :count].tolist()) for array in (self.log, self.keys))
            leads_to = (keys[-1], actions[-1]) if chance else (end,)
            found.append(Opening(actions, keys, leads_to, policy.bytes_of(self.batch)[game].copy()))
        return found


def openings(view: View, own: Planner, varied: Planner, count: int) -> list[list[Opening]]:
    """For each row, up to `count` that differ: that of `own`, and then those of `varied`.

    A lower `count` gives the first of the same ones.
    """
    if not len(view):
        return []
    copies, rows = _Copies(view, len(view), openings_only=True), np.arange(len(view))
    slots = copies.batch._slots

    # 1. With the real games' decision seeds and memory, so that it plays as it would there.
    copies.copy(rows, rows, np.full(len(rows), -1))
    for field in ("seed", "salt"):
        slots[field] = view._batch._slots[field][view._games]
    own.bytes_of(copies.batch)[:] = own.recall(view)
    copies.play(own, rows)
    found = [{opening.leads_to: opening} for opening in copies.openings(own, rows)]

    # 2. With other seeds. Negative salts keep these apart from the seeds of `Outcomes`.
    slots["salt"], misses, salt = 0, [0] * len(rows), -1
    while left := [r for r in rows.tolist() if len(found[r]) < count and misses[r] < _PATIENCE]:
        rows, salt = np.array(left), salt - 1
        copies.copy(rows, rows, np.full(len(rows), salt))
        varied.bytes_of(copies.batch)[:] = 0  # or it would follow its last plan
        copies.play(varied, rows)
        for row, opening in zip(left, copies.openings(varied, rows), strict=True):
            known = found[row].setdefault(opening.leads_to, opening) is not opening
            misses[row] = misses[row] + 1 if known else 0
    return [list(each.values()) for each in found]


class Outcomes:
    """The positions at the end of the turn, once `policy` has played on from each opening.

    `found` has some openings for each row of `view`. One with chance in its turn has `dice`
    outcomes, and the others have one. The nth outcomes of a row's openings share their dice.
    """

    def __init__(
        self, view: View, found: Sequence[Sequence[Opening]], policy: Planner, dice: int
    ) -> None:
        given = [opening for each in found for opening in each]
        longest = max(len(opening.actions) for opening in given)
        rows = np.repeat(np.arange(len(view)), [len(each) for each in found])
        self._copies = copies = _Copies(view, len(given) * dice, False, longest)
        for number, (actions, _, _, memory) in enumerate(given):
            own = slice(number * dice, (number + 1) * dice)
            copies.log[own, : len(actions)], copies.trials["given"][own] = actions, len(actions)
            policy.bytes_of(copies.batch)[own] = memory

        def played(games: Indices) -> Indices:
            copies.copy(rows[games // dice], games, games % dice)
            copies.play(policy, games)
            return games

        first = played(np.arange(len(given)) * dice)
        others = played((first[copies.met_chance(first), None] + np.arange(1, dice)).ravel())
        self._games = np.sort(np.concatenate([first, others]))
        self.openings = self._games // dice  # for each outcome, its opening's number among all
        self.live = np.asarray(copies.states["ending"][self._games] == Ending.NONE)

    def view(self) -> View:
        """Of the outcomes that are `live`."""
        batch, games = self._copies.batch, self._games[self.live]
        batch._write_masks(games)
        batch._marks[games], batch._behind = int(Mark.STALE), True
        return View._of_checked(batch, games)

    def chances(self, of_live: Chances) -> Chances:
        """By outcome and side. Those that are given count only where the result is still open."""
        ruleset, states = self._copies.batch.ruleset, self._copies.states
        chances = shares_of_win(ruleset, states["results"][self._games])
        seats = np.array([ruleset.sides.index(side) for side in sides_of(ruleset)])
        eliminated = states["paid"][self._games[self.live], None] >> seats & 1
        chances[self.live] = of_live * (1 - eliminated)
        return chances

    def game(self, outcome: int) -> Game:
        return self._copies.batch.game(self._games[outcome])

    def later_actions(self, outcome: int) -> list[int]:
        """Those after the opening."""
        game = self._games[outcome]
        trial = self._copies.trials[game]
        return self._copies.log[game, trial["given"] : trial["played"]].tolist()
