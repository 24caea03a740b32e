"""A run of value learning. Workers play on while this thread learns from their last games."""

import time
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from pathlib import Path

from pydantic import Field
from stable_baselines3.common.type_aliases import MaybeCallback

from warboard.agents.networks.checkpoint import Tensors
from warboard.agents.networks.value import ValueAgent, ValueModel
from warboard.agents.training.pool import Pool
from warboard.agents.training.run import Rater, Run, shortened
from warboard.agents.training.state import RunState
from warboard.agents.training.value.learner import Learner
from warboard.agents.training.value.recipe import Experience, Job, build_recipe
from warboard.agents.training.value.settings import ValueSettings
from warboard.configs.errors import InputError
from warboard.engine.ruleset import sides_of

_JOBS_A_WORKER = 2  # one at work and one waiting, so that no worker waits for the learner
_LOG_SECONDS = 2.0


class ValueState(RunState):
    settings: ValueSettings
    games: int = Field(default=0, ge=0)


class ValueRun(Run):
    method = "value"
    state: ValueState
    _pool: Pool

    def __init__(
        self,
        folder: Path,
        stamp: bytes | None,
        state: ValueState,
        model: ValueModel,
        weights: Tensors,
        optimizer: Tensors,
        device: str,
        threads: int,
    ) -> None:
        super().__init__(folder, stamp, state, model, weights, threads)
        settings, league = state.settings, state.settings.self_play
        if settings.evaluation.budget is not None:
            self.agent_options["budget"] = settings.evaluation.budget
        self._model = model
        self._recipe = build_recipe(
            shortened(model.ruleset, settings.max_rounds), settings, model.own
        )
        self._learner = Learner(self._recipe, settings, weights, optimizer, device)
        self._trainee = self._learner.trainee
        self._pool = Pool(state.pool, folder, model, league.pool_size, league.focus)
        self._jobs: dict[
            Future[Experience], str | None
        ] = {}  # oldest first, each with its opponent
        self._next_side = 0
        self._logged, self._learning_seconds = state.now(), 0.0

    def status(self) -> str:
        status, result = f"{self.state.games:,} games", self.recent_result
        return status if result is None else f"{status}, {result:+.2f} against the pool"

    def _attach(self, callback: MaybeCallback) -> None:
        if callback is not None:
            raise InputError("SB3's callbacks are for PPO; give value learning a `report`")

    def _begin(self, rate: Rater | None) -> None:
        """The first job may have to compile."""
        self._jobs.clear()
        if self.state.progress() < 1:
            self._hand_out()
            self._await(self._jobs)

    def _update(self) -> None:
        """Learn from one job."""
        state = self.state
        # A run of so many steps takes its jobs in order, so that timing cannot change it.
        awaited = list(self._jobs)[: None if state.planned_seconds else 1]
        if not self._await(awaited):
            return
        job = next(job for job in awaited if job.done())
        self._take_in(job.result(), self._jobs.pop(job))
        self._hand_out()
        started = time.monotonic()
        losses = self._learner.catch_up(self._generator, state.progress(), lambda: self.stopping)
        self._learning_seconds += time.monotonic() - started
        self.losses = losses or self.losses
        for name, loss in losses.items():
            self._logger.record_mean(f"train/{name}", loss)

    def _after_update(self, rate: Rater | None) -> None:
        state = self.state
        if state.seconds - self._logged.seconds >= _LOG_SECONDS:
            self._log_pace()
        since = state.progress() - (state.progress(state.offered) if state.offered else 0)
        if since >= state.settings.self_play.snapshot_share:
            self._offer(self._pool)

    def _end(self) -> None:
        self.workers.abandon()
        self._log_pace()

    def _gate_player(self) -> Callable[[Tensors], ValueAgent]:
        return partial(self._model.agent, budget=self.state.settings.gate.budget)

    def _seconds_between_ratings(self) -> float:
        least = self._rating_seconds / self.state.settings.evaluation.share
        return max(super()._seconds_between_ratings(), least)

    def _hand_out(self) -> None:
        league, draws = self.state.settings.self_play, self._generator
        weights, games = self._learner.playing.weights(), league.games_per_job
        while len(self._jobs) < _JOBS_A_WORKER * self.workers.size:
            alone = draws.random() < league.latest_share
            opponent = None if alone else self._pool.draw(draws, 1)[0]
            job = Job(
                weights=weights,
                opponent=None if opponent is None else self._pool.weights[opponent],
                games=games,
                seed=self._new_seed(),
                first_side=self._next_side,
                progress=self.state.progress(),
                starts=self._archive.draw(draws, games),
            )
            if not alone:
                self._next_side = (self._next_side + games) % len(sides_of(self.ruleset))
            self._jobs[self.workers.submit(self._recipe.play, job)] = opponent

    def _take_in(self, experience: Experience, opponent: str | None) -> None:
        self._learner.add(experience.samples)
        self._learner.nudge(experience.nudges)
        self.state.steps += max(int(experience.steps), 1)
        self.state.games += len(experience.results)
        if experience.states is not None:
            self._archive.add(experience.states, experience.strata)
        if opponent is not None:
            for result in experience.results.tolist():
                self._results.append(result)
                self._pool.record(opponent, result)
        for name, metric in experience.metrics.items():
            self._logger.record_mean(f"games/{name}", float(metric))

    def _log_pace(self) -> None:
        state, last = self.state, self._logged
        if state.steps == last.steps:
            return
        seconds = max(state.seconds - last.seconds, 1e-9)
        figures = {
            "time/fps": (state.steps - last.steps) / seconds,
            "time/learning_share": self._learning_seconds / seconds,
            "rollout/games": state.games,
            "rollout/buffer": len(self._learner.buffer),
            "rollout/archive": len(self._archive),
        }
        if self.recent_result is not None:
            figures["rollout/result"] = self.recent_result
        self._log(figures)
        self._logged, self._learning_seconds = state.now(), 0.0
