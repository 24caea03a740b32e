"""Checking a request to train, and setting up a new or a resumed run. Nothing here writes."""

import math
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch

from warboard.agents.learned import checkpoint
from warboard.agents.learned.network import Network, build_network
from warboard.agents.registry import load_agent, may_run_code
from warboard.agents.training.run import Run
from warboard.agents.training.settings import SELF, Settings, changed, shipped_settings
from warboard.agents.training.state import RunState
from warboard.configs.errors import InputError, within
from warboard.configs.schema import validate
from warboard.engine import revisions
from warboard.engine.checks import MAX_SEED, whole_number
from warboard.engine.ruleset import GameSource, Ruleset, load_ruleset, restore_ruleset

_DEFAULT_MINUTES = 10
_MOST_ROLLOUT_BYTES = 8 * 2**30


def prepare(
    game: GameSource,
    out: str | os.PathLike[str],
    *,
    minutes: float | None = None,
    steps: int | None = None,
    seed: int | None = None,
    self_play: bool = False,
    resume: bool = False,
    config: str | os.PathLike[str] | None = None,
    changes: Mapping[str, Any] | None = None,
    device: str = "cpu",
) -> Run:
    """A run that is ready to `learn` for `minutes` or `steps`, whichever ends first.

    A resumed run goes on for that much more, or without either to its planned end.
    """
    ruleset, folder = load_ruleset(game), Path(out)
    if seed is not None:
        whole_number("seed", seed, 0, MAX_SEED)
    stamp = checkpoint.stamp(folder)  # first, so that a save while this one loads is noticed
    if resume:
        record = checkpoint.read_manifest(folder).game
        with within(f"{folder} cannot be resumed"):
            stored = restore_ruleset(record.name, record.config)
        ruleset = revisions.continuing(stored, ruleset)
        saved = checkpoint.load(folder, ruleset)
        with within(f"{folder} cannot be resumed"):
            state = _resumed_state(saved, stored, seed, self_play)
        state.settings = changed(state.settings, config, changes)
        _refuse_unnamed_code(state.settings, ruleset, config, changes)
        network, weights, optimizer = saved.network, saved.weights, saved.optimizer()
        if build_network(state.settings.network, ruleset).settings != network.settings:
            raise InputError("a resumed run cannot change its network")
    else:
        if os.path.exists(folder / checkpoint.MANIFEST):
            raise InputError(f"{folder} already holds an agent; resume it or choose another folder")
        settings = changed(shipped_settings(ruleset, self_play), config, changes)
        state = RunState(seed=seed or 0, self_play=self_play, settings=settings)
        network = build_network(settings.network, ruleset)
        weights, optimizer = network.first_weights(state.seed), {}
    _plan(state, minutes, steps)
    _check_settings(state.settings, network)
    return Run(folder, stamp, state, network, weights, optimizer, _checked_device(device))


def _resumed_state(
    saved: checkpoint.Checkpoint, stored: Ruleset, seed: int | None, self_play: bool
) -> RunState:
    state = validate(RunState, saved.manifest.training)
    if seed not in (None, state.seed):
        raise InputError(f"its seed is {state.seed}, not {seed}")
    if different := _differences(stored.config, saved.network.ruleset):
        raise InputError(f"its game has another value for {', '.join(different)}")
    state.self_play |= self_play
    return state


def _refuse_unnamed_code(
    settings: Settings,
    ruleset: Ruleset,
    config: str | os.PathLike[str] | None,
    changes: Mapping[str, Any] | None,
) -> None:
    """A checkpoint may be a stranger's, so it never chooses code to run."""
    named = changed(settings.without_agents(), config, changes).agents()
    for agent in sorted(settings.agents() - named - {SELF}):
        if may_run_code(agent, ruleset):
            raise InputError(f"to resume with the agent {agent!r}, name it again as at the start")


def _differences(config: Mapping[str, Any], ruleset: Ruleset) -> list[str]:
    ours = ruleset.config
    return [key for key in sorted({*config, *ours}) if config.get(key) != ours.get(key)]


def _plan(state: RunState, minutes: float | None, steps: int | None) -> None:
    if minutes is None and steps is None:
        if state.planned_seconds or state.planned_steps:
            return
        minutes = _DEFAULT_MINUTES
    state.planned_seconds = state.planned_steps = None
    if minutes is not None:
        if not isinstance(minutes, int | float) or not 0 < 60 * minutes < math.inf:
            raise InputError(f"minutes must be a number above 0, not {minutes!r}")
        state.planned_seconds = state.seconds + 60 * minutes
    if steps is not None:
        state.planned_steps = state.steps + whole_number("steps", steps, 1, 2**62)


def _check_settings(settings: Settings, network: Network) -> None:
    step_bytes = network.input_size + 4 * network.ruleset.action_count
    if settings.ppo.n_envs * settings.ppo.n_steps * step_bytes > _MOST_ROLLOUT_BYTES:
        raise InputError(f"ppo: a rollout would take over {_MOST_ROLLOUT_BYTES >> 30} GB")
    with within("evaluation.opponents"):
        for opponent in settings.evaluation.opponents:
            load_agent(opponent, network.ruleset)


def _checked_device(device: str) -> str:
    if device == "auto":
        return "cuda" if torch.cuda.is_available() else "cpu"
    try:
        torch.zeros(1, device=device).item()
    except (RuntimeError, AssertionError, ImportError) as error:
        reason = str(error).partition("\n")[0][:200]
        raise InputError(f"the device {device!r} cannot be used: {reason}") from None
    return device
