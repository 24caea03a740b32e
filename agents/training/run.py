"""A training run: MaskablePPO, with saving, snapshots and ratings between its updates."""

import time
from collections import deque
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from stable_baselines3.common.callbacks import ConvertCallback
from stable_baselines3.common.logger import Logger, TensorBoardOutputFormat

from warboard.agents.learned import checkpoint
from warboard.agents.learned.agent import Delegation, NetworkAgent
from warboard.agents.learned.network import Network
from warboard.agents.registry import load_agent
from warboard.agents.training.discounting import TimedBuffer
from warboard.agents.training.encoded import EncodedEnv
from warboard.agents.training.imitation import Lesson, WarmStartedPPO
from warboard.agents.training.plot import plot
from warboard.agents.training.policy import NetworkPolicy
from warboard.agents.training.pool import Pool
from warboard.agents.training.settings import SELF, Evaluation
from warboard.agents.training.state import (
    SNAPSHOTS,
    Imitated,
    Rating,
    RunState,
    Score,
    snapshot_name,
)
from warboard.configs.errors import InputError, within
from warboard.configs.files import write_atomically
from warboard.configs.locks import claim_folder
from warboard.engine.core import rng
from warboard.engine.ruleset import Ruleset, load_ruleset
from warboard.envs.controls import DEFAULT_DELEGATE, Controls

_PLOT = "ratings.svg"
_SAVE_SECONDS = 20
_RECENT_GAMES = 500

# Plays a snapshot's folder against the evaluation's opponents.
Rater = Callable[[Path, Evaluation], dict[str, Score]]


class Run:
    """Trains `weights` into `folder`, from where `state` says that the run stands."""

    def __init__(
        self,
        folder: Path,
        stamp: bytes | None,
        state: RunState,
        network: Network,
        weights: checkpoint.Tensors,
        optimizer: checkpoint.Tensors,
        device: str,
    ) -> None:
        self.folder = folder
        self._stamp = stamp  # of the save in `folder` that this run goes on from
        self.state = state
        self.ruleset = network.ruleset
        self.stopping = self._rollout_was_cut = False
        self._network = network
        self._results: deque[float] = deque(maxlen=_RECENT_GAMES)
        settings, ppo = state.settings, state.settings.ppo
        seed = rng.derive(state.seed, state.steps) % 2**32  # a resumed run plays new games
        self._generator = np.random.default_rng(seed)
        delegation = _delegation(state, network.ruleset)
        self._twin = NetworkAgent(network, weights, exact=False, delegation=delegation)
        self._pool = None
        if state.self_play:
            self._pool = Pool(settings.self_play, state.pool, folder, self._twin)
        shares = {SELF: 1.0} if state.self_play else settings.opponents
        self._env = EncodedEnv(
            network,
            _shortened(network.ruleset, settings.max_rounds),
            ppo.n_envs,
            [self._twin if name == SELF else name for name in shares],
            weights=list(shares.values()),
            side=settings.side,
            controls=settings.controls,
            delegate=delegation.delegate if delegation else settings.delegate,
            shaping=settings.shaping.scale,
            gamma=settings.shaping.gamma,
            keep_lead=settings.shaping.keep_lead,
            discount=settings.discount,
        )
        self._model = WarmStartedPPO(
            NetworkPolicy,
            self._env,
            learning_rate=lambda _: self._learning_rate(),
            **ppo.model_dump(exclude={"n_envs", "learning_rate", "ent_coef"}),
            rollout_buffer_class=TimedBuffer if settings.discount == "round" else None,
            policy_kwargs={"network": network, "weights": weights},
            seed=seed,
            device=device,
        )
        self._model.num_timesteps = state.steps
        assert isinstance(self._model.policy, NetworkPolicy)
        self.policy = self._model.policy
        self.policy.restore_optimizer(optimizer)
        self._lesson = None
        if settings.imitation:
            with within("imitation.teacher"):
                teacher = load_agent(settings.imitation.teacher, network.ruleset)
            self._lesson = Lesson(settings.imitation, teacher, self._env.games, self._generator)
        self._begin_stage()

    @property
    def recent_result(self) -> float | None:
        """The mean reward of the last training games, without shaping."""
        return float(np.mean(self._results)) if self._results else None

    @property
    def plot_path(self) -> Path | None:
        """The picture of the ratings over time, once there is one."""
        return self.folder / _PLOT if self.state.ratings else None

    def stop(self) -> None:
        """Make `learn` save and return soon. A signal handler or another thread may call this."""
        self.stopping = True

    def learn(
        self, rate: Rater | None = None, report: Callable[["Run"], None] | None = None
    ) -> None:
        """Train to the planned end. `report` is called after each update and rating."""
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

    def _learn_with_logs(self, rate: Rater | None, report: Callable[["Run"], None]) -> None:
        self._save()
        logger = Logger(None, [TensorBoardOutputFormat(str(self.folder / "tensorboard"))])
        self._model.set_logger(logger)
        try:
            self._learn(rate, report)
        except KeyboardInterrupt:
            self._save()
            raise
        finally:
            logger.close()

    def _learn(self, rate: Rater | None, report: Callable[["Run"], None]) -> None:
        state = self.state
        if self._pool is not None:
            self._draw_opponents(self._pool)
            if not state.ratings:
                self._rate(rate)
        self._model.learn(0, reset_num_timesteps=False)  # starts the games before the clock
        if self._lesson is not None:
            self._model.give_head_start(self._lesson)
        started = time.monotonic() - state.seconds
        saved_at = state.seconds
        while state.progress() < 1 and not self.stopping:
            rated_at = state.ratings[-1].seconds if state.ratings else 0
            if state.seconds - rated_at >= 60 * state.settings.evaluation.every_minutes:
                self._rate(rate)
            self._update()
            state.seconds = time.monotonic() - started
            if state.imitating and state.stage_progress() == 1:
                state.imitated = Imitated(steps=state.steps, seconds=state.seconds)
                self._begin_stage()
                self._snapshot()
                self._rate(rate)
            if state.seconds - saved_at >= _SAVE_SECONDS:
                self._save()
                saved_at = state.seconds
            report(self)
        self._save()
        if not self.stopping:
            self._rate(rate)
            report(self)

    def _update(self) -> None:
        """One rollout, and the training on it."""
        state, model, ppo = self.state, self._model, self.state.settings.ppo
        model.ent_coef = self._scheduled(ppo.ent_coef)
        if model.lesson is not None:
            shares = model.lesson.settings.own_moves
            model.lesson.own_moves = self._scheduled(shares) if state.imitating else 1.0
        started = time.monotonic()
        callback = ConvertCallback(self._after_step)
        model.learn(1, callback, log_interval=None, reset_num_timesteps=False)  # type: ignore[arg-type]
        if self._rollout_was_cut:
            return
        steps, state.steps = model.num_timesteps - state.steps, model.num_timesteps
        model.logger.record("time/fps", steps / max(time.monotonic() - started, 1e-9))
        if self._results:
            model.logger.record("rollout/result", self.recent_result)
            lengths = [episode["l"] for episode in model.ep_info_buffer or ()]
            model.logger.record("rollout/ep_len_mean", np.mean(lengths))
        model.logger.dump(state.steps)
        self._twin.set_weights(self.policy.export_weights())
        if self._pool is not None:
            newest = int(self._pool.members[-1].snapshot)
            if state.steps - newest >= state.settings.self_play.snapshot_steps:
                self._pool.add(self._snapshot().name)
                self._draw_opponents(self._pool)

    def _after_step(self, rollout: dict[str, Any], _: object) -> bool:
        buffer = self._model.rollout_buffer
        if isinstance(buffer, TimedBuffer):
            buffer.elapsed[buffer.pos] = [info["rounds"] for info in rollout["infos"]]
        self._results.extend(episode.result for episode in self._env._episodes)
        if self._pool is not None:
            self._pool.record(self._env._episodes)
        self._rollout_was_cut = self.stopping
        return not self._rollout_was_cut

    def _scheduled(self, ends: tuple[float, float]) -> float:
        return ends[0] + (ends[1] - ends[0]) * self.state.stage_progress()

    def _learning_rate(self) -> float:
        settings = self.state.settings
        stage = settings.imitation if self.state.imitating and settings.imitation else settings.ppo
        return self._scheduled(stage.learning_rate)

    def _begin_stage(self) -> None:
        state, model, imitation = self.state, self._model, self.state.settings.imitation
        taught = imitation is not None and (state.imitating or imitation.goes_on_during_ppo)
        model.lesson, model.reinforcing = self._lesson if taught else None, not state.imitating
        self._env.guide = None if model.lesson is None else model.lesson.guide
        # An imitator's doubts are mostly mistakes, so PPO explores less than they would make it.
        cooled = imitation.temperature if imitation and state.imitated else 1.0
        self.policy.temperature = self._twin.temperature = cooled

    def _draw_opponents(self, pool: Pool) -> None:
        if not pool.members:
            pool.add(self._snapshot().name)
        self._env.set_opponents(*pool.draw(self._generator))

    def _rate(self, rate: Rater | None) -> None:
        state, evaluation = self.state, self.state.settings.evaluation
        already = state.ratings and state.ratings[-1].steps == state.steps
        if rate is None or already or not (evaluation.games and evaluation.opponents):
            return
        snapshot = self._snapshot()
        scores = rate(snapshot, evaluation)
        state.ratings.append(
            Rating(snapshot=snapshot.name, steps=state.steps, seconds=state.seconds, against=scores)
        )
        for name, score in scores.items():
            self._model.logger.record(f"score/{name}", score.score)
            self._model.logger.record(f"elo/{name}", score.elo)
        self._model.logger.dump(state.steps)
        self._save()
        picture = plot(self._network.ruleset.name, state.ratings)
        write_atomically(self.folder / _PLOT, picture.encode())

    def _snapshot(self) -> Path:
        folder = self.folder / SNAPSHOTS / snapshot_name(self.state.steps)
        record = self.state.model_dump(
            include={"seed", "steps", "seconds", "self_play", "settings"}
        )
        checkpoint.save(folder, self._network, self.policy.export_weights(), record)
        return folder

    def _save(self) -> None:
        weights, optimizer = self.policy.export_weights(), self.policy.export_optimizer()
        checkpoint.save(self.folder, self._network, weights, self.state.model_dump(), optimizer)


def _delegation(state: RunState, ruleset: Ruleset) -> Delegation | None:
    settings = state.settings
    if settings.controls is None:
        return None
    controls = Controls(ruleset, settings.controls)
    if state.self_play and controls.sides != set(ruleset.sides):
        raise InputError("controls: self-play needs a power of each side")
    with within("delegate"):
        return Delegation(controls, load_agent(settings.delegate or DEFAULT_DELEGATE, ruleset))


def _shortened(ruleset: Ruleset, max_rounds: int | None) -> Ruleset:
    if max_rounds is None or max_rounds >= ruleset.config["max_rounds"]:
        return ruleset
    return load_ruleset(ruleset, max_rounds=max_rounds)
