"""A training run of any method: saving, snapshots, the gate and ratings between its updates."""

import os
import re
import time
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Collection
from concurrent.futures import FIRST_COMPLETED, Future, wait
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from stable_baselines3.common.logger import Logger, TensorBoardOutputFormat
from stable_baselines3.common.type_aliases import MaybeCallback

from warboard.agents.base import Agent
from warboard.agents.networks import checkpoint
from warboard.agents.training import gate
from warboard.agents.training.memory import Archive
from warboard.agents.training.plot import plot
from warboard.agents.training.pool import Pool
from warboard.agents.training.settings import Evaluation
from warboard.agents.training.state import SNAPSHOTS, Rating, RunState, Score, snapshot_name
from warboard.agents.training.trainee import Trainee
from warboard.agents.training.workers import Threads, Workers
from warboard.configs.errors import InputError
from warboard.configs.files import write_atomically
from warboard.configs.locks import claim_folder
from warboard.engine.core import rng
from warboard.engine.ruleset import Ruleset, load_ruleset

_PLOT = "ratings.svg"
_NO_MEMORY = re.compile("allocate memory|out of memory")  # torch raises a RuntimeError
_SAVE_SECONDS = 20
_RECENT_GAMES = 500
_HEED_SECONDS = 0.1  # between looks at `stopping`, while games are awaited

# Plays a snapshot's folder against the evaluation's opponents.
Rater = Callable[[Path, Evaluation], dict[str, Score]]


class Run(ABC):
    """Trains `weights` into `folder`, from where `state` says that the run stands."""

    method: ClassVar[str]
    _trainee: Trainee
    _logger: Logger

    def __init__(
        self,
        folder: Path,
        stamp: bytes | None,
        state: RunState,
        network: checkpoint.Shape,
        weights: checkpoint.Tensors,
        threads: int,
    ) -> None:
        self.folder = folder
        self._stamp = stamp  # of the save in `folder` that this run goes on from
        self.state = state
        self.ruleset = network.ruleset
        self.threads = threads  # for games and ratings
        self.workers: Workers = Threads(threads)
        self.stopping = False
        self.losses: dict[str, float] = {}  # the means over the last update
        self.agent_options: dict[str, Any] = {}  # that a snapshot needs, to be loaded and rated
        self._network = network
        self._champion = weights  # the last to pass the gate
        self._pool: Pool | None = None
        self._archive = Archive(state.settings.archive)
        self._results: deque[float] = deque(maxlen=_RECENT_GAMES)
        self._rating_seconds = 0.0  # that the last one took
        self._seed = rng.derive(state.seed, state.steps) % 2**32  # a resumed run plays new games
        self._generator = np.random.default_rng(self._seed)

    @property
    def recent_result(self) -> float | None:
        """The mean reward of the last training games, without shaping."""
        return float(np.mean(self._results)) if self._results else None

    @property
    def plot_path(self) -> Path | None:
        """The picture of the ratings over time, once there is one."""
        return self.folder / _PLOT if self.state.ratings else None

    @abstractmethod
    def status(self) -> str:
        """How far it is, for a progress bar."""

    def stop(self) -> None:
        """Make `learn` save and return soon. A signal handler or another thread may call this."""
        self.stopping = True

    def learn(
        self,
        rate: Rater | None = None,
        report: Callable[["Run"], None] | None = None,
        *,
        callback: MaybeCallback = None,
    ) -> None:
        """Train to the planned end. `report` is called after each update and rating.

        `callback` is SB3's, for PPO.
        """
        self._attach(callback)
        with claim_folder(self.folder):
            if checkpoint.stamp(self.folder) != self._stamp:
                raise InputError(
                    f"{self.folder}: another run has saved an agent there since this one was "
                    "prepared; resume that or choose another folder"
                )
            try:
                self._learn_with_logs(rate, report or (lambda run: None))
            finally:
                self._stamp = checkpoint.stamp(self.folder)
                self.workers.abandon()

    @abstractmethod
    def _attach(self, callback: MaybeCallback) -> None: ...

    @abstractmethod
    def _begin(self, rate: Rater | None) -> None:
        """What comes before the clock starts."""

    @abstractmethod
    def _update(self) -> None:
        """Play, learn, and count the steps. It may come back early if the run is stopping."""

    @abstractmethod
    def _after_update(self, rate: Rater | None) -> None:
        """What is due, now that the clock has been read."""

    @abstractmethod
    def _end(self) -> None:
        """What comes before the last save and rating."""

    @abstractmethod
    def _gate_player(self) -> Callable[[checkpoint.Tensors], Agent]: ...

    def _learn_with_logs(self, rate: Rater | None, report: Callable[["Run"], None]) -> None:
        logs = self.folder / "tensorboard"
        if os.path.lexists(logs) and not (logs.is_dir() and os.access(logs, os.W_OK)):
            raise InputError(f"{logs}: the logs go there, but it is no folder that can be written")
        self._save()
        self._logger = Logger(None, [TensorBoardOutputFormat(str(logs))])
        try:
            self._learn(rate, report)
        except KeyboardInterrupt:
            self._save()
            raise
        except (MemoryError, RuntimeError) as error:
            if not isinstance(error, MemoryError) and not _NO_MEMORY.search(str(error)):
                raise
            self.workers.abandon()
            self._save()
            raise InputError(
                f"memory ran out; {self.folder} is saved, so resume it with fewer threads, or with "
                "smaller batches and buffers"
            ) from None
        finally:
            self._logger.close()

    def _learn(self, rate: Rater | None, report: Callable[["Run"], None]) -> None:
        state = self.state
        if self._pool is not None and not self._pool.members:
            self._pool.add(self._snapshot().name)
            state.offered = state.now()
        self._begin(rate)
        started = time.monotonic() - state.seconds
        saved_at = state.seconds
        while state.progress() < 1 and not self.stopping:
            rated_at = state.ratings[-1].seconds if state.ratings else 0
            if state.seconds - rated_at >= self._seconds_between_ratings():
                self._rate(rate)
            self._update()
            state.seconds = time.monotonic() - started
            self._after_update(rate)
            if state.seconds - saved_at >= _SAVE_SECONDS:
                self._save()
                saved_at = state.seconds
            report(self)
        self._end()
        if self._pool is not None and state.settings.gate.games:
            self._offer(self._pool)
        self._save()
        if not self.stopping:
            self._rate(rate)
            report(self)

    def _seconds_between_ratings(self) -> float:
        return 60 * self.state.settings.evaluation.every_minutes

    def _await(self, futures: Collection[Future[Any]]) -> bool:
        """Until one of them is done. False if the run is stopping."""
        while not self.stopping:
            if wait(futures, _HEED_SECONDS, FIRST_COMPLETED).done:
                return True
        return False

    def _offer(self, pool: Pool) -> None:
        """Put the learner's weights into the pool, if they are new and pass the gate."""
        state = self.state
        if state.offered is not None and state.offered.steps == state.steps:
            return
        weights, passed = self._trainee.mean.weights(), True
        if state.settings.gate.games:
            score = self._score_against(pool, weights)
            if score is None:
                return
            passed = score >= state.settings.gate.score
            self._log({"gate/score": score, "gate/passed": float(passed)})
        state.offered = state.now()
        if passed:
            self._champion = weights
            pool.add(self._snapshot().name)

    def _score_against(self, pool: Pool, weights: checkpoint.Tensors) -> float | None:
        """None if the run is stopping."""
        if self.stopping:
            return None
        rivals = [pool.weights[member.snapshot] for member in reversed(pool.members)]
        games, workers = self.state.settings.gate.games, self.workers
        futures = [
            workers.submit(gate.scores, self.ruleset, self._gate_player(), duel)
            for duel in gate.duels(weights, rivals, games, self._new_seed(), workers.size)
        ]
        if not all(self._await([future]) for future in futures):
            return None
        return float(np.mean([score for future in futures for score in future.result()]))

    def _new_seed(self) -> int:
        """Far from the small ones that tournaments use."""
        return int(self._generator.integers(2**40, 2**61))

    def _rate(self, rate: Rater | None) -> None:
        state, evaluation = self.state, self.state.settings.evaluation
        already = state.ratings and state.ratings[-1].steps == state.steps
        if rate is None or already or not (evaluation.games and evaluation.opponents):
            return
        snapshot, started = self._snapshot(), time.monotonic()
        scores = rate(snapshot, evaluation)
        if not scores:  # it was cut short
            return
        self._rating_seconds = time.monotonic() - started
        state.ratings.append(
            Rating(snapshot=snapshot.name, steps=state.steps, seconds=state.seconds, against=scores)
        )
        for name, score in scores.items():
            self._log({f"score/{name}": score.score, f"elo/{name}": score.elo})
        self._save()
        write_atomically(self.folder / _PLOT, plot(self.ruleset.name, state.ratings).encode())

    def _log(self, figures: dict[str, float]) -> None:
        for name, figure in figures.items():
            self._logger.record(name, figure)
        self._logger.dump(self.state.steps)

    def _agent_weights(self) -> checkpoint.Tensors:
        return self._champion if self.state.settings.gate.games else self._trainee.mean.weights()

    def _snapshot(self) -> Path:
        folder = self.folder / SNAPSHOTS / snapshot_name(self.state.steps)
        kept = {"seed", "steps", "seconds", "self_play", "settings", "imitated", "temperature"}
        record = self.state.model_dump(include=kept)
        checkpoint.save(folder, self._network, self._agent_weights(), record)
        return folder

    def _save(self) -> None:
        settings, record = self.state.settings, self.state.model_dump()
        optimizer = self._trainee.export(bool(settings.averaging or settings.gate.games))
        checkpoint.save(self.folder, self._network, self._agent_weights(), record, optimizer)


def shortened(ruleset: Ruleset, max_rounds: int | None) -> Ruleset:
    if max_rounds is None or max_rounds >= ruleset.config["max_rounds"]:
        return ruleset
    return load_ruleset(ruleset, max_rounds=max_rounds)
