"""From the agents that a user names to the runs of one method, and the tasks that each plays."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from warboard.agents.networks.checkpoint import MANIFEST, Manifest, read_manifest
from warboard.agents.registry import Spec, is_built_in, source_path
from warboard.benchmarks.suite.tasks import TASKS, TEST, Task, named_tasks, usual_tasks
from warboard.benchmarks.tournament.entrants import AgentSource, name_of, unused_name
from warboard.configs.errors import InputError, brief
from warboard.engine import checks

MAX_RUNS = 1000
_TASK, _SEED = "{task}", "{seed}"
_SNAPSHOTS = "snapshots"

# One or several agents, or those of each task by its name.
Agents = AgentSource | Sequence[AgentSource] | Mapping[str, AgentSource | Sequence[AgentSource]]


@dataclass(frozen=True)
class Run:
    name: str
    source: AgentSource
    task: str | None = None  # the one that it is for. Without one, it plays them all
    folder: Path | None = None  # if it is a checkpoint, which may also record the next two
    seed: int | None = None
    steps: int | None = None

    def snapshots(self, most: int) -> list["Run"]:
        """Its earlier weights, spread evenly over its training."""
        if self.folder is None or self.steps is None or not isinstance(self.source, Spec):
            return []
        saved = {
            int(manifest.parent.name): manifest.parent
            for manifest in self.folder.glob(f"{_SNAPSHOTS}/*/{MANIFEST}")
            if manifest.parent.name.isdecimal() and int(manifest.parent.name) < self.steps
        }
        marks = np.linspace(0, self.steps, most, endpoint=False).tolist() if saved else []
        nearest = {min(saved, key=lambda steps: (abs(steps - mark), steps)) for mark in marks}
        return [
            replace(
                self,
                name=f"{self.name} at {steps}",
                source=_in_folder(self.source, saved[steps]),
                steps=steps,
            )
            for steps in sorted(saved if len(saved) <= most else nearest)
        ]


def plan(agents: Agents, tasks: Sequence[str], seeds: int | None) -> dict[Task, list[Run]]:
    """Each task that is to be played, with its runs in order of their seeds."""
    if seeds is not None:
        checks.whole_number("seeds", seeds, 1, MAX_RUNS)
    chosen = named_tasks([tasks] if isinstance(tasks, str) else tasks)
    given: list[tuple[AgentSource, Task | None]]
    if isinstance(agents, Mapping):
        given = [(each, named_tasks([key])[0]) for key in agents for each in _listed(agents[key])]
    else:
        given = [(each, None) for each in _listed(agents)]
    if seeds is not None and not any(_SEED in _text(source) for source, _ in given):
        raise InputError(f"--seeds fills in {_SEED}, which no agent has; a folder needs neither")
    runs = _distinct(
        run
        for source, task in given
        for filled, own in _filled(source, task, chosen or usual_tasks(), seeds)
        for run in _runs_of(filled, own)
    )
    if not runs:
        raise InputError("name an agent, a training run or a folder of runs")
    if not chosen:
        usual = [task.name for task in usual_tasks()]
        chosen = named_tasks(name for run in runs for name in ([run.task] if run.task else usual))
    runs.sort(key=lambda run: run.seed or 0)
    planned = {task: [run for run in runs if run.task in (None, task.name)] for task in chosen}
    for task, own in planned.items():
        _check(task, own)
    return planned


def _check(task: Task, runs: Sequence[Run]) -> None:
    if not runs:
        raise InputError(
            f"no run was trained on {task.name}; with the option any_game=true, one plays any task"
        )
    specs = [run.source for run in runs if isinstance(run.source, Spec)]
    bots = [spec.name for spec in specs if is_built_in(spec.source, task.rules())]
    if bots and len(runs) > 1:
        other = next(run.name for run in runs if run.name != bots[0])
        raise InputError(
            f"the agents are pooled as the runs of one method, which {bots[0]} and {other} are "
            "not; save the results of one with --json, and give that file to --compare"
        )
    if len({run.task for run in runs}) > 1:
        raise InputError(f"some runs are for {task.name} alone, and others for every task")


def _listed(agents: Any) -> list[AgentSource]:
    several = isinstance(agents, Sequence) and not isinstance(agents, str)
    return list(agents) if several else [agents]


def _text(source: AgentSource) -> str:
    return os.fspath(source) if isinstance(source, str | os.PathLike) else ""


def _filled(
    source: AgentSource, task: Task | None, tasks: Sequence[Task], seeds: int | None
) -> Iterator[tuple[AgentSource, Task | None]]:
    """A spec for each task and seed, if it has places for them."""
    if not isinstance(source, str | os.PathLike):
        yield source, task
        return
    text = os.fspath(source)
    if _SEED in text and seeds is None:
        raise InputError(f"{brief(text)} has {_SEED}; say how many there are with --seeds")
    for own in tasks if _TASK in text and task is None else (task,):
        for seed in range(seeds if seeds and _SEED in text else 1):
            filled = text.replace(_TASK, own.name if own else "").replace(_SEED, str(seed))
            yield Spec.parse(filled), own


def _runs_of(source: AgentSource, task: Task | None) -> Iterator[Run]:
    """The agent, or else every training run in a folder."""
    top = source_path(source, usual_tasks()[0].rules()) if isinstance(source, Spec) else None
    if not isinstance(source, Spec) or top is None or not top.is_dir():
        yield Run(name_of(source), source, task and task.name)
        return
    folders = list(_checkpoints(top))
    if not folders:
        raise InputError(f"{top}: no training run is in this folder, or in those below it")
    for folder in folders:
        manifest, spec = read_manifest(folder), _in_folder(source, folder)
        if manifest.game.config.get("split") == TEST:
            raise InputError(f"{folder}: it was trained on the test split, so it cannot be scored")
        own = manifest.game.name if manifest.game.name in TASKS else None
        if task is not None or spec.options.get("any_game") is True:
            own = task and task.name
        if manifest.network.get("kind") == "value":  # which plays any game without being told
            spec = replace(spec, options={k: v for k, v in spec.options.items() if k != "any_game"})
        seed, steps = (_number(manifest, key) for key in ("seed", "steps"))
        yield Run(spec.name, spec, own, folder, seed, steps)


def _checkpoints(top: Path) -> Iterator[Path]:
    """A run's snapshots are no runs of their own."""
    seen = set()
    for folder, below, files in os.walk(top, followlinks=True):
        first_visit = (real := os.path.realpath(folder)) not in seen
        seen.add(real)
        if MANIFEST in files:
            yield Path(folder)
        going_on = first_visit and MANIFEST not in files
        below[:] = sorted(name for name in below if going_on and not name.startswith("."))


def _in_folder(spec: Spec, folder: Path) -> Spec:
    return Spec(os.fspath(folder.absolute()), spec.options, os.fspath(folder), Path())


def _number(manifest: Manifest, key: str) -> int | None:
    with suppress(InputError):
        return checks.whole_number(key, manifest.training.get(key), 0, checks.MAX_SEED)
    return None


def _distinct(runs: Iterator[Run]) -> list[Run]:
    """A run that is named twice counts once, or the interval would be too narrow."""
    found: dict[object, Run] = {}
    names: set[str] = set()
    for run in runs:
        source = run.source
        key: object = id(source), run.task
        if isinstance(source, Spec):
            place = os.path.realpath(run.folder) if run.folder else source.source
            key = place, repr(sorted(source.options.items())), run.task
        if key not in found:
            found[key] = replace(run, name=unused_name(run.name, names))
            names.add(found[key].name)
        if len(found) > MAX_RUNS:
            raise InputError(f"more than {MAX_RUNS:,} runs are past the limit")
    return list(found.values())
