"""A run of MaskablePPO."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from stable_baselines3.common.callbacks import ConvertCallback
from stable_baselines3.common.type_aliases import MaybeCallback

from warboard.agents.networks.agent import Delegation, NetworkAgent
from warboard.agents.networks.checkpoint import Tensors
from warboard.agents.networks.network import Network
from warboard.agents.registry import load_agent
from warboard.agents.training.callbacks import Relay
from warboard.agents.training.discounting import TimedBuffer
from warboard.agents.training.encoded import EncodedEnv
from warboard.agents.training.imitation import Lesson, WarmStartedPPO
from warboard.agents.training.policy import NetworkPolicy
from warboard.agents.training.pool import Pool
from warboard.agents.training.run import Rater, Run, shortened
from warboard.agents.training.settings import SELF
from warboard.agents.training.state import PPOState
from warboard.agents.training.trainee import Trainee
from warboard.configs.errors import InputError, within
from warboard.engine.ruleset import Ruleset
from warboard.envs.controls import DEFAULT_DELEGATE, Controls

_GAMES_TRIED = 64  # for the archive: no game can start part-way through an Anniversary phase


class PPORun(Run):
    method = "ppo"
    state: PPOState

    def __init__(
        self,
        folder: Path,
        stamp: bytes | None,
        state: PPOState,
        network: Network,
        weights: Tensors,
        optimizer: Tensors,
        device: str,
        threads: int,
    ) -> None:
        super().__init__(folder, stamp, state, network, weights, threads)
        self._rollout_was_cut = False
        settings, ppo = state.settings, state.settings.ppo
        delegation = _delegation(state, network.ruleset)
        if settings.delegate and delegation:
            self.agent_options["delegate"] = settings.delegate
        self._player = partial(NetworkAgent, network, exact=False, delegation=delegation)
        self._twin = self._player(weights)
        self._rivals: dict[str, NetworkAgent] = {}  # the pool's, by snapshot
        if state.self_play:
            league = settings.self_play
            self._pool = Pool(state.pool, folder, network, league.pool_size, league.focus)
        shares = {SELF: 1.0} if state.self_play else settings.opponents
        self._env = EncodedEnv(
            network,
            shortened(network.ruleset, settings.max_rounds),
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
            seed=self._seed,
            device=device,
        )
        self._model.num_timesteps = state.steps
        assert isinstance(self._model.policy, NetworkPolicy)
        self.policy = policy = self._model.policy
        self._trainee = Trainee(dict(policy.weights.items()), policy.optimizer, settings.averaging)
        self._trainee.restore(optimizer)
        self._twin.set_weights(policy.export_weights())
        self._lesson = None
        if settings.imitation:
            with within("imitation.teacher"):
                teacher = load_agent(settings.imitation.teacher, network.ruleset)
            self._lesson = Lesson(settings.imitation, teacher, self._env.games, self._generator)
        self._begin_stage()

    def status(self) -> str:
        status = f"{self.state.steps:,} decisions" + ", imitating" * self.state.imitating
        result = self.recent_result
        return status if result is None else f"{status}, mean result {result:+.2f}"

    def _attach(self, callback: MaybeCallback) -> None:
        self._relay = Relay(callback, self.stop)

    def _begin(self, rate: Rater | None) -> None:
        self._model.set_logger(self._logger)
        if self._pool is not None:
            self._draw_opponents(self._pool)
            if not self.state.ratings:
                self._rate(rate)
        self._model.learn(0, reset_num_timesteps=False)  # starts the games
        if self._lesson is not None:
            self._model.give_head_start(self._lesson)

    def _update(self) -> None:
        """One rollout, and the training on it."""
        state, model, ppo = self.state, self._model, self.state.settings.ppo
        model.ent_coef = self._scheduled(ppo.ent_coef)
        if model.lesson is not None:
            shares = model.lesson.settings.own_moves
            model.lesson.own_moves = self._scheduled(shares) if state.imitating else 1.0
        if state.settings.archive.size:
            self._vary_start()
        started = time.monotonic()
        callbacks = [self._relay, ConvertCallback(self._after_step)]
        model.learn(1, callbacks, log_interval=None, reset_num_timesteps=False)  # type: ignore[arg-type]
        if self._rollout_was_cut:
            return
        steps, state.steps = model.num_timesteps - state.steps, model.num_timesteps
        self.losses = {
            name.removeprefix("train/").replace("/", "_"): float(value)
            for name, value in model.logger.name_to_value.items()
            if name.endswith("loss")
        }
        figures = {"time/fps": steps / max(time.monotonic() - started, 1e-9)}
        if self.recent_result is not None:
            lengths = [episode["l"] for episode in model.ep_info_buffer or ()]
            figures["rollout/result"] = self.recent_result
            figures["rollout/ep_len_mean"] = float(np.mean(lengths))
        self._log(figures)
        self._trainee.mean.update()
        self._twin.set_weights(self.policy.export_weights())

    def _after_update(self, rate: Rater | None) -> None:
        state, pool = self.state, self._pool
        if pool is not None:
            last = state.offered.steps if state.offered else int(pool.members[-1].snapshot)
            if state.steps - last >= state.settings.self_play.snapshot_steps:
                self._offer(pool)
                self._draw_opponents(pool)
        if state.imitating and state.stage_progress() == 1:
            state.imitated = state.now()
            self._begin_stage()
            self._snapshot()
            self._rate(rate)

    def _end(self) -> None:
        self._relay.finish()

    def _gate_player(self) -> Callable[[Tensors], NetworkAgent]:
        return partial(self._player, temperature=self._twin.network.temperature)

    def _after_step(self, rollout: dict[str, Any], _: object) -> bool:
        buffer = self._model.rollout_buffer
        if isinstance(buffer, TimedBuffer):
            buffer.elapsed[buffer.pos] = [info["rounds"] for info in rollout["infos"]]
        for episode in self._env._episodes:
            self._results.append(episode.result)
            for snapshot, rival in self._rivals.items():
                if self._pool is not None and rival in episode.opponents:
                    self._pool.record(snapshot, episode.result)
        self._rollout_was_cut = self.stopping
        return not self._rollout_was_cut

    def _vary_start(self) -> None:
        """Keep one game's position, and choose where the games that begin in this rollout start."""
        for index in self._generator.permutation(self._env.num_envs)[:_GAMES_TRIED].tolist():
            game = self._env.game(index)
            position = game.position()
            if position.get("resumable", True):
                # A stratum for each doubling of the round, as late positions are the rare ones.
                self._archive.add(np.array([position]), np.array([game.round.bit_length()]))
                break
        starts = self._archive.draw(self._generator, 1)
        self._env.games.start_from(None if starts is None else starts[0])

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
        self.policy.temperature = self._twin.temperature = state.stage_temperature()

    def _draw_opponents(self, pool: Pool) -> None:
        """They are few, so that each moves in large batches."""
        league, known = self.state.settings.self_play, self._rivals
        self._rivals = {
            name: known.get(name) or self._player(weights) for name, weights in pool.weights.items()
        }
        drawn = [self._rivals[name] for name in pool.draw(self._generator, league.active)]
        shares = [(1 - league.latest_share) / league.active] * league.active
        self._env.set_opponents([self._twin, *drawn], [league.latest_share, *shares])


def _delegation(state: PPOState, ruleset: Ruleset) -> Delegation | None:
    settings = state.settings
    if settings.controls is None:
        return None
    controls = Controls(ruleset, settings.controls)
    if state.self_play and controls.sides != set(ruleset.sides):
        raise InputError("controls: self-play needs a power of each side")
    with within("delegate"):
        return Delegation(controls, load_agent(settings.delegate or DEFAULT_DELEGATE, ruleset))
