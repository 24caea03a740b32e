"""Checking a request to train, and setting up a new or a resumed run. Nothing here writes."""

import math
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import torch

from warboard.agents.networks import checkpoint, saved_policy, value
from warboard.agents.networks.own_value import OwnValue
from warboard.agents.networks.policy import OWN, OwnClass, PolicyNetwork, build_network
from warboard.agents.registry import load_agent, may_run_code
from warboard.agents.training import buffer, initial
from warboard.agents.training.ppo import PPORun
from warboard.agents.training.run import Run
from warboard.agents.training.settings import (
    SELF,
    RunSettings,
    S,
    Settings,
    changed,
    shipped_settings,
    shipped_table,
)
from warboard.agents.training.state import PPOState, RunState
from warboard.agents.training.value.own import OwnRecipe
from warboard.agents.training.value.recipe import build_recipe
from warboard.agents.training.value.run import ValueRun, ValueState
from warboard.agents.training.value.settings import ValueSettings
from warboard.configs.errors import InputError, within
from warboard.configs.files import locate, read_config
from warboard.configs.names import Names, fold
from warboard.configs.schema import validate
from warboard.engine import revisions
from warboard.engine.checks import MAX_SEED, whole_number
from warboard.engine.play.threads import available
from warboard.engine.ruleset import GameSource, Ruleset, load_ruleset, restore_ruleset

_DEFAULT_MINUTES = 10

FilePath = str | os.PathLike[str]
State = TypeVar("State", bound=RunState)


@dataclass(frozen=True)
class _Request:
    ruleset: Ruleset
    folder: Path
    stamp: bytes | None
    resumed: checkpoint.Manifest | None
    minutes: float | None
    steps: int | None
    seed: int | None
    config: FilePath | None
    changes: Mapping[str, Any] | None
    init: FilePath | None
    device: str


def prepare(
    game: GameSource,
    out: FilePath,
    *,
    minutes: float | None = None,
    steps: int | None = None,
    seed: int | None = None,
    self_play: bool = False,
    resume: bool = False,
    config: FilePath | None = None,
    changes: Mapping[str, Any] | None = None,
    device: str = "cpu",
    method: str | None = None,
    init: FilePath | None = None,
    network: OwnClass | None = None,
    threads: int | None = None,
) -> Run:
    """A run that is ready to `learn` for `minutes` or `steps`, whichever ends first.

    A resumed run goes on for that much more, or without either to its planned end. `method` is
    "ppo", the default for a new run, or "value". `threads` play the games and rate the
    snapshots, by default on every core.
    """
    ruleset, folder = load_ruleset(game), Path(out)
    if seed is not None:
        whole_number("seed", seed, 0, MAX_SEED)
    if threads is not None:
        threads = whole_number("threads", threads, 1, 1024)
    if method is not None:
        method = Names("method", [PPORun.method, ValueRun.method]).spelt(str(method))
    stamp = checkpoint.stamp(folder)  # first, so that a save while this one loads is noticed
    resumed = None
    if resume:
        if init is not None:
            raise InputError("a resumed run goes on from its own weights; leave out init")
        resumed = checkpoint.read_manifest(folder)
        found = ValueRun.method if value.holds_value(folder) else PPORun.method
        with within(f"{folder} cannot be resumed"):
            if method not in (None, found):
                raise InputError(f"its method is {found}, not {method}")
            begun = restore_ruleset(resumed.game.name, resumed.game.config)
        method, ruleset = found, revisions.continuing(begun, ruleset)
    elif os.path.exists(folder / checkpoint.MANIFEST):
        raise InputError(f"{folder} already holds an agent; resume it or choose another folder")
    device = _checked_device(device)
    request = _Request(
        ruleset, folder, stamp, resumed, minutes, steps, seed, config, changes, init, device
    )
    if method != ValueRun.method:
        return _ppo_run(request, self_play, network, threads or available())
    return _value_run(request, network, threads or available())


def _ppo_run(request: _Request, self_play: bool, own: OwnClass | None, threads: int) -> Run:
    ruleset, first = request.ruleset, None
    if request.resumed is not None:
        saved = saved_policy.load(request.folder, ruleset, own=own)
        state = _resumed_state(PPOState, request, request.resumed)
        state.self_play |= self_play
        network, weights, optimizer = saved.network, saved.weights, saved.optimizer()
        if build_network(state.settings.network, ruleset, own).settings != network.settings:
            raise InputError("a resumed run cannot change its network")
    else:
        settings = shipped_settings(ruleset)
        if request.init is not None:
            first = initial.for_ppo(request.init, ruleset, own)
            settings = settings.model_copy(update={"network": first.network})
        elif own is not None:
            settings = settings.model_copy(update={"network": {"kind": OWN}})
        settings = changed(settings, request.config, request.changes)
        state = PPOState(seed=request.seed or 0, self_play=self_play, settings=settings)
        network = build_network(settings.network, ruleset, own)
        weights, optimizer = network.first_weights(state.seed), {}
        if first is not None:
            weights, state.temperature = first.weights_for(network), first.temperature
    _check_ppo(state.settings, network, state.self_play)
    _finish(state, request)
    run = PPORun(
        request.folder, request.stamp, state, network, weights, optimizer, request.device, threads
    )
    if own is not None:
        run.agent_options["network"] = own
    return run


def _value_run(request: _Request, own: OwnClass | None, threads: int) -> Run:
    ruleset = request.ruleset
    if request.resumed is not None:
        begun, weights = value.load(request.folder, ruleset, own)
        state = _resumed_state(ValueState, request, request.resumed)
        model = value.build_model(ruleset, state.settings.network, own)
        if model.settings != begun.settings:
            raise InputError("a resumed run cannot change its network")
        optimizer = checkpoint.read_optimizer(request.folder, request.resumed)
    else:
        settings = _shipped_value_settings(ruleset, own is not None)
        first = None if request.init is None else initial.for_value(request.init, ruleset, own)
        if first is not None:
            settings = settings.model_copy(update={"network": first.network})
        settings = changed(settings, request.config, request.changes)
        state = ValueState(seed=request.seed or 0, self_play=True, settings=settings)
        model = value.build_model(ruleset, settings.network, own)
        weights = first.weights_for(model) if first else model.first_weights(state.seed)
        optimizer = {}
    for name in ("gate", "evaluation"):
        with within(name):
            model.agent(weights, getattr(state.settings, name).budget)
    if own is not None and state.settings.archive.size:
        raise InputError("archive: the games of a network of your own all start from the set-up")
    _finish(state, request)
    run = ValueRun(
        request.folder, request.stamp, state, model, weights, optimizer, request.device, threads
    )
    if own is not None:
        run.agent_options["network"] = own
    return run


def checked_config(path: Path, ruleset: Ruleset) -> tuple[RunSettings, RunSettings]:
    """A file's settings, and the shipped ones under them. Its keys tell the method."""
    table = read_config(path, "training")
    only_for_value = ValueSettings.model_fields.keys() - Settings.model_fields.keys()
    says_value = fold(str(table.get("method"))) == ValueRun.method
    if not says_value and only_for_value.isdisjoint(map(fold, table)):
        usual = shipped_settings(ruleset)
        settings = changed(usual, path, None)
        with within(path):
            build_network(settings.network, ruleset)
        return settings, usual
    network = table.get("network")
    is_own = isinstance(network, Mapping) and network.get("kind") == value.OWN_KIND
    usual_value = _shipped_value_settings(ruleset, is_own)
    given = changed(usual_value, path, None)
    with within(path):
        if is_own:  # its class is not named here
            with within("network"):
                validate(OwnValue.Settings, given.network)
            with within("practice"):
                validate(OwnRecipe.Practice, given.practice)
        else:
            build_recipe(ruleset, given)
    return given, usual_value


def _shipped_value_settings(ruleset: Ruleset, own: bool) -> ValueSettings:
    if own:
        return validate(ValueSettings, read_config(locate("training", "own-value"), "training"))
    return validate(ValueSettings, shipped_table(ruleset, "-value"))


def _resumed_state(kind: type[State], request: _Request, saved: checkpoint.Manifest) -> State:
    ruleset = request.ruleset
    with within(f"{request.folder} cannot be resumed"):
        state = validate(kind, saved.training)
        if request.seed not in (None, state.seed):
            raise InputError(f"its seed is {state.seed}, not {request.seed}")
        if saved.game.name != ruleset.name:
            raise InputError(f"it was trained on {saved.game.name}, not {ruleset.name}")
        begun = restore_ruleset(saved.game.name, saved.game.config)
        if different := _differences(begun.config, ruleset):
            raise InputError(f"its game has another value for {', '.join(different)}")
    state.settings = _changed_safely(state.settings, request)
    return state


def _changed_safely(settings: S, request: _Request) -> S:
    """A checkpoint may be a stranger's, so it never chooses code to run."""
    settings = changed(settings, request.config, request.changes)
    named = changed(settings.without_agents(), request.config, request.changes).agents()
    for agent in sorted(settings.agents() - named - {SELF}):
        if may_run_code(agent, request.ruleset):
            raise InputError(f"to resume with the agent {agent!r}, name it again as at the start")
    return settings


def _differences(config: Mapping[str, Any], ruleset: Ruleset) -> list[str]:
    ours = ruleset.config
    return [key for key in sorted({*config, *ours}) if config.get(key) != ours.get(key)]


def _finish(state: RunState, request: _Request) -> None:
    _plan(state, request.minutes, request.steps)
    with within("evaluation.opponents"):
        for opponent in state.settings.evaluation.opponents:
            load_agent(opponent, request.ruleset)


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


def _check_ppo(settings: Settings, network: PolicyNetwork, self_play: bool) -> None:
    buffer.check_size(network, settings)
    if settings.gate.games and not self_play:
        raise InputError("gate: it needs the pool that only self-play has")


def _checked_device(device: str) -> str:
    if device == "auto":
        return "cuda" if torch.cuda.is_available() else "cpu"
    try:
        torch.zeros(1, device=device).item()
    except (RuntimeError, AssertionError, ImportError) as error:
        reason = str(error).partition("\n")[0][:200]
        raise InputError(f"the device {device!r} cannot be used: {reason}") from None
    return device
