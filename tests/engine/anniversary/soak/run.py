"""Playing a batch of games under the checker, and reporting the first failure."""

import contextvars
import threading
import time
import traceback

import numba
import numpy as np

from tests.engine.anniversary.soak import samples
from tests.engine.anniversary.soak.books import BOOKS, TALLY, Breach
from tests.engine.anniversary.soak.checker import check_games
from tests.engine.anniversary.soak.counts import occurrences
from tests.engine.anniversary.soak.players import LINE_UPS, choose
from warboard.engine import Batch
from warboard.engine.anniversary.data.records import fields
from warboard.engine.anniversary.terms import LAND_UNITS, NONE, NOWHERE, Kind, Power, Revision
from warboard.engine.compile.sets import each
from warboard.engine.core.state import Ending, allocate

PATIENCE = 20.0  # seconds of processor time that one step of the batch may take
ENDLESS = "the step never ends"
_WORDS_EVERY = 200  # samples
_FROM_THE_CHECKER = ("samples", "longest_turn", "most_units", "occurrences")


class SoakError(Exception):
    """The game with this seed went wrong at its `decisions`-th decision."""

    def __init__(self, problem, seed, decisions):
        super().__init__(f"seed {seed} ({LINE_UPS[seed % 4]}), decision {decisions}: {problem}")
        self.problem, self.seed, self.decisions = problem, seed, decisions


def _distances(adjacency):
    distances = np.where(adjacency, 1, 99)
    np.fill_diagonal(distances, 0)
    for way in range(len(distances)):
        distances = np.minimum(distances, distances[:, way, None] + distances[way])
    return distances.astype(np.uint8)


def _forgiven(ruleset):
    """B-CBT-15: revision 0 leaves stalemated attackers on hostile land. They take it by marching
    out to an attack, which a raid on it may then follow.
    """
    t = fields(ruleset.tables)
    harmless = any(not t.attack[kind] for kind in each(t.combatants & LAND_UNITS))
    if harmless and t.revision < Revision.STALEMATE_RETREATS:
        return [Breach.ON_FOREIGN_LAND, Breach.ILLEGAL_DAMAGE]
    return []


def next_actions(batch):
    actions = np.empty(batch.size, np.int64)
    choose(batch.ruleset.tables, batch._states, batch._slots, actions)
    return actions


class Soak:
    """`size` games at a time. Every `sample`-th decision of each also gets the slow checks."""

    def __init__(self, ruleset, size=64, seed=0, sample=500):
        self.batch = Batch(ruleset, size, seed, threads=1)
        self.books, self.tally = allocate(BOOKS, size), allocate(TALLY, 1)
        self.books["forgiven"] = sum(1 << breach for breach in _forgiven(ruleset))
        self.sample, self.steps, self.samples = sample, 0, 0
        self._distances = _distances(ruleset.adjacency)
        self._before = self._seeds_and_decisions()  # as they were before the last step
        self._step_began = None
        self._played = 0
        self.check()

    def _seeds_and_decisions(self):
        return self.batch.seeds.copy(), self.batch._states["decisions"].copy()

    def step(self):
        self.play()
        self.check()

    def play(self):
        actions = next_actions(self.batch)
        self._before = self._seeds_and_decisions()
        self._played = 1
        self._step_began = time.process_time() if self.steps else None  # the first may compile
        try:
            self.batch.step(actions)
        except Exception:
            raise self._error(self._unfinished_game(), traceback.format_exc()) from None
        finally:
            self._step_began = None
        self.steps += 1

    def check(self):
        batch, thorough = self.batch, self.steps % self.sample == 0
        records = batch._states, batch._final_states, batch._slots, batch._masks, self.books
        wanted = check_games(batch.ruleset.tables, *records, self.tally, self._distances, thorough)
        if not wanted and not thorough:
            return
        for game in np.flatnonzero(self.books["breach"]):
            raise self._error(game, self._breach(game))
        for game in range(batch.size) if thorough else np.flatnonzero(self.books["sampled"]):
            try:
                problem = self._look_closely(game)
            except Exception:
                problem = traceback.format_exc()
            if problem:
                raise self._error(game, problem)

    def run(self, decisions):
        """Play in another thread, so that this one can report a step that never ends."""
        errors, steps = [], self.steps - (-decisions // self.batch.size)

        def work():
            try:
                while self.steps < steps:
                    self.step()
            except Exception as error:
                errors.append(error)

        worker = threading.Thread(target=contextvars.copy_context().run, args=[work], daemon=True)
        worker.start()
        while worker.is_alive():
            worker.join(min(PATIENCE, 1))
            began = self._step_began
            if began is not None and time.process_time() - began > PATIENCE:
                raise self._error(self._unfinished_game(), ENDLESS)
        if errors:
            raise errors[0]

    def report(self):
        endings = self.tally["endings"][0]
        return {
            "game": self.batch.ruleset.name,
            "bounds_checks": bool(numba.config.BOUNDSCHECK),
            "decisions": self.steps * self.batch.size,
            "turns": self.batch.turns,
            "endings": {ending.name.lower(): int(endings[ending]) for ending in Ending if ending},
            "samples": self.samples,
            "longest_turn": int(self.tally["longest_turn"][0]),
            "most_units": int(self.tally["most_units"][0]),
            "occurrences": occurrences(self.tally),
        }

    def _look_closely(self, game):
        batch = self.batch
        self.samples += 1
        problem = samples.stale_observation(batch, game) or samples.stale_sources(batch, game)
        if self.books["sampled"][game] or self.samples % _WORDS_EVERY == 0:
            problem = problem or samples.bad_words(batch.game(game, final=batch.done[game]))
        return problem

    def _unfinished_game(self):
        """Games are stepped in order, and each counts its decision only once that is made."""
        waiting = self.batch._states["decisions"] == self._before[1]
        return int(np.argmax(waiting))

    def _breach(self, game):
        b = self.books[game]
        details = [Power(b["culprit"]).name.lower()] if b["culprit"] != NONE else []
        details += [Kind(b["kind"]).name.lower()] if b["kind"] != NONE else []
        details += [self.batch.ruleset.regions[b["region"]]] if b["region"] != NOWHERE else []
        return f"{Breach(b['breach']).name.lower().replace('_', ' ')} ({', '.join(details)})"

    def _error(self, game, problem):
        seeds, decisions = self._before
        return SoakError(problem, int(seeds[game]), int(decisions[game]) + self._played)


class LightSoak(Soak):
    """Quicker, as it finds only errors, endless steps and questions without a choice."""

    def check(self):
        batch = self.batch
        for game in np.flatnonzero(batch.masks.sum(axis=1, dtype=np.uint16) < 2):
            raise self._error(game, "fewer than two answers")
        for ending in batch.endings[batch.done]:
            self.tally["endings"][0, ending] += 1

    def report(self):
        report = super().report()
        return {key: report[key] for key in report if key not in _FROM_THE_CHECKER}


def last_decisions(ruleset, error, count):
    """The decisions that led to an error, in words, by playing its game again."""
    batch, lines = Batch(ruleset, 1, error.seed, threads=1), []
    for decision in range(1, error.decisions + 1):
        actions, shown = next_actions(batch), decision > error.decisions - count
        if shown:
            game = batch.game(0)
            lines.append(f"{decision}. {game.question} {game.describe(actions[0])}")
        if decision == error.decisions and ("never" in error.problem or "Error" in error.problem):
            break
        batch.step(actions)
        if shown:
            lines += [f"    {event}" for event in batch.game(0, final=batch.done[0]).events]
    return lines
