"""A run of PPO: a rollout, an update, and the opponents and starts of the next games."""

import time
from collections import deque
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from stable_baselines3.common.type_aliases import MaybeCallback

from warboard.agents.base import Agent
from warboard.agents.networks.agent import DelegatingAgent, Delegation, network_agent
from warboard.agents.networks.graph import Tensors
from warboard.agents.networks.policy import PolicyNetwork
from warboard.agents.registry import load_agent
from warboard.agents.training.buffer import RolloutBuffer
from warboard.agents.training.callbacks import Callbacks
from warboard.agents.training.imitation import Lesson
from warboard.agents.training.pool import Pool
from warboard.agents.training.rollouts import Episode, Opponent, Rollouts
from warboard.agents.training.run import Rater, Run, shortened
from warboard.agents.training.settings import SELF
from warboard.agents.training.state import PPOState
from warboard.agents.training.trainee import as_arrays
from warboard.agents.training.updates import PolicyLearner
from warboard.configs.errors import InputError, within
from warboard.engine.batch import Batch
from warboard.engine.core.state import Indices
from warboard.engine.ruleset import Ruleset
from warboard.envs.controls import DEFAULT_DELEGATE, Controls

_GAMES_TRIED = 64  # for the archive, as a game cannot start from every position
_RECENT_GAMES = 100


class PPORun(Run):
    method = "ppo"
    state: PPOState
    _network: PolicyNetwork

    def __init__(
        self,
        folder: Path,
        stamp: bytes | None,
        state: PPOState,
        network: PolicyNetwork,
        weights: Tensors,
        optimizer: Tensors,
        device: str,
        threads: int,
    ) -> None:
        super().__init__(folder, stamp, state, network, weights, threads)
        settings, generator = state.settings, self._generator
        self.rollout_seconds = 0.0
        self._lengths: deque[int] = deque(maxlen=_RECENT_GAMES)
        self._delegation = _delegation(state, network.ruleset)
        if settings.delegate:
            self.agent_options["delegate"] = settings.delegate
        batch = Batch(shortened(self.ruleset, settings.max_rounds), settings.ppo.n_envs, 0, threads)
        self._buffer = buffer = RolloutBuffer(network, weights, batch, settings)
        self._rollouts = Rollouts(batch, buffer, settings, self._delegation, generator)
        self._learner = PolicyLearner(network, weights, settings, buffer, generator, device)
        self._trainee = self._learner.trainee
        self._trainee.restore(optimizer)
        self._twin = network_agent(network, weights)
        if state.self_play:
            league = settings.self_play
            self._pool = Pool(state.pool, folder, network, league.pool_size, league.focus)
        else:
            opponents = [self._opponent(name) for name in settings.opponents]
            self._rollouts.set_opponents(opponents, list(settings.opponents.values()))
        self._lesson = None
        if settings.imitation:
            with within("imitation.teacher"):
                teacher = load_agent(settings.imitation.teacher, network.ruleset)
            self._lesson = Lesson(teacher, batch, buffer, generator)

    def status(self) -> str:
        status = f"{self.state.steps:,} decisions" + ", imitating" * self.state.imitating
        result = self.recent_result
        return status if result is None else f"{status}, mean result {result:+.2f}"

    def _attach(self, callback: MaybeCallback) -> None:
        self._callbacks = Callbacks(callback, self.state.settings.ppo.n_envs)

    def _begin(self, rate: Rater | None) -> None:
        imitation = self.state.settings.imitation
        if self._pool is not None:
            self._draw_opponents(self._pool)
            if not self.state.ratings:
                self._rate(rate)
        self._rollouts.begin()
        if self._lesson and imitation:
            self._lesson.give_head_start(imitation.head_start)
        self._callbacks.begin(self.state.steps, self._logger)

    def _update(self) -> None:
        state, started = self.state, time.monotonic()
        episodes = self._collect()
        self.rollout_seconds += time.monotonic() - started
        actions = self._buffer.actions()
        if not self._callbacks.hear(actions, episodes):
            self.stop()
        if self.stopping:
            return
        figures = self._learn_from(self._buffer.finish())
        state.steps += actions.size
        self._trainee.mean.update()
        self.losses = {name: figure for name, figure in figures.items() if name.endswith("loss")}
        figures = {f"train/{name}": figure for name, figure in figures.items()}
        figures["time/fps"] = actions.size / max(time.monotonic() - started, 1e-9)
        if self.recent_result is not None:
            figures["rollout/result"] = self.recent_result
            figures["rollout/ep_len_mean"] = float(np.mean(self._lengths))
        self._log(figures)

    def _collect(self) -> list[Episode]:
        state, imitation = self.state, self.state.settings.imitation
        weights, temperature = as_arrays(self._trainee.parameters), state.stage_temperature()
        self._buffer.set_weights(weights, temperature)
        self._twin.set_weights(weights, temperature)
        self._rollouts.guide = None
        if self._lesson and imitation and (state.imitating or imitation.goes_on_during_ppo):
            self._lesson.own_moves = self._scheduled(imitation.own_moves) if state.imitating else 1
            self._rollouts.guide = self._lesson.guide
        if state.settings.archive.size:
            self._vary_start()
        episodes = self._rollouts.collect()
        for episode in episodes:
            self._results.append(episode.result)
            self._lengths.append(episode.length)
            if self._pool is not None:
                for snapshot in set(episode.opponents):
                    self._pool.record(snapshot, episode.result)
        return episodes

    def _learn_from(self, rows: Indices) -> dict[str, float]:
        """While it has a teacher it imitates: alone at first, and later by turns with PPO."""
        state, ppo, imitation = self.state, self.state.settings.ppo, self.state.settings.imitation
        if imitation and state.imitating:
            rate = self._scheduled(imitation.learning_rate)
            return self._learner.imitate(rows, rate, imitation.batch_size, imitation.n_epochs)
        rate, ent_coef = self._scheduled(ppo.learning_rate), self._scheduled(ppo.ent_coef)
        figures = self._learner.reinforce(rows, rate, ent_coef, state.stage_temperature())
        if imitation and imitation.goes_on_during_ppo:
            return self._learner.imitate(rows, rate, imitation.batch_size, 1) | figures
        return figures

    def _after_update(self, rate: Rater | None) -> None:
        state, pool = self.state, self._pool
        if pool is not None:
            last = state.offered.steps if state.offered else int(pool.members[-1].snapshot)
            if state.steps - last >= state.settings.self_play.snapshot_steps:
                self._offer(pool)
                self._draw_opponents(pool)
        if state.imitating and state.stage_progress() == 1:
            state.imitated = state.now()
            self._snapshot()
            self._rate(rate)

    def _end(self) -> None:
        self._callbacks.end()

    def _gate_player(self) -> Callable[[Tensors], Agent]:
        return partial(_player, self._network, self._delegation)

    def _vary_start(self) -> None:
        """Keep one game's position, and choose where the games that begin in this rollout start."""
        batch = self._rollouts.batch
        for index in self._generator.permutation(len(batch))[:_GAMES_TRIED].tolist():
            game = batch.game(index)
            position = game.position()
            if position.get("resumable", True):
                # A stratum for each doubling of the round, as late positions are the rare ones.
                self._archive.add(np.array([position]), np.array([game.round.bit_length()]))
                break
        starts = self._archive.draw(self._generator, 1)
        self._rollouts.start_from(None if starts is None else starts[0])

    def _scheduled(self, ends: tuple[float, float]) -> float:
        return ends[0] + (ends[1] - ends[0]) * self.state.stage_progress()

    def _opponent(self, name: str) -> Opponent:
        if name != SELF:
            return Opponent(name, load_agent(name, self._rollouts.batch.ruleset))
        if len(self._rollouts.learned_sides) == 1:  # so the other sides' decisions are not learned
            return Opponent(name, self._twin, delegates=True)
        return Opponent(name, None)

    def _draw_opponents(self, pool: Pool) -> None:
        """They are few, so that their weights stay in the processor's cache."""
        league = self.state.settings.self_play
        names = pool.draw(self._generator, league.active)
        agents = {name: network_agent(self._network, pool.weights[name]) for name in set(names)}
        drawn = [Opponent(name, agents[name], delegates=True) for name in names]
        shares = [(1 - league.latest_share) / league.active] * league.active
        self._rollouts.set_opponents([self._opponent(SELF), *drawn], [league.latest_share, *shares])


def _player(network: PolicyNetwork, delegation: Delegation | None, weights: Tensors) -> Agent:
    agent = network_agent(network, weights, network.temperature)
    return agent if delegation is None else DelegatingAgent(agent, delegation)


def _delegation(state: PPOState, ruleset: Ruleset) -> Delegation | None:
    settings = state.settings
    if settings.controls is None:
        if settings.delegate:
            raise InputError("a delegate needs controls, which say what is left to the learner")
        return None
    controls = Controls(ruleset, settings.controls)
    if state.self_play and controls.sides != set(ruleset.sides):
        raise InputError("controls: self-play needs a power of each side")
    with within("delegate"):
        return Delegation(controls, load_agent(settings.delegate or DEFAULT_DELEGATE, ruleset))
