"""Rating training runs, and repeating one over several seeds. This needs the `train` extra."""

import os
import threading
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from functools import partial
from itertools import starmap, takewhile
from pathlib import Path
from typing import Any

import torch

from warboard.agents.networks import checkpoint
from warboard.agents.registry import Spec
from warboard.agents.training import Run, Score, prepare
from warboard.agents.training.settings import Evaluation
from warboard.benchmarks import cluster, run_tournament
from warboard.configs.locks import claim_folder
from warboard.engine.ruleset import Ruleset

_EVALUATION_SEED = 1_000_003  # so that a tournament with the usual seeds plays other games
_KEPT = "config", "changes", "device", "network", "threads"  # options that a retry needs again
_WATCH_SECONDS = 0.1


class _Stopping(Exception):
    pass


def learn(run: Run, report: Callable[[Run], None] | None = None, ray: str | None = None) -> None:
    """Train with ratings. `ray` is where the games are played, as for a tournament."""
    with nullcontext() if ray is None else cluster.connect(ray):
        if ray is not None:
            run.workers = cluster.Workers()
        run.learn(partial(_rate, run), report)


def _rate(run: Run, snapshot: Path, evaluation: Evaluation) -> dict[str, Score]:
    """Nothing, if the run is told to stop meanwhile."""

    def heed(finished: int, scheduled: int) -> None:
        if run.stopping:
            raise _Stopping

    scores, spec = {}, Spec(os.fspath(snapshot.absolute()), run.agent_options, "snapshot", Path())
    for opponent in evaluation.opponents:
        try:
            results = run_tournament(
                run.ruleset,
                {"snapshot": spec, "opponent": opponent},
                games=evaluation.games,
                seed=_EVALUATION_SEED,
                anchor="opponent",
                threads=run.threads,
                progress=heed,
            )
        except _Stopping:
            return {}
        row = next(row for row in results["standings"] if row["agent"] == "snapshot")
        low, high = row["rating_interval"]
        scores[opponent] = Score(
            games=row["games"], score=row["score"], elo=row["rating"], low=low, high=high
        )
    return scores


def summary(run: Run) -> dict[str, Any]:
    state = run.state.model_dump(include={"seed", "self_play", "steps", "seconds", "ratings"})
    return {
        "game": run.ruleset.name,
        "revision": run.ruleset.revision,
        "method": run.method,
        "out": run.folder,
        **state,
        "interrupted": run.stopping,
        "plot": run.plot_path,
    }


def seed_folder(out: Path, seed: int) -> Path:
    return out / f"seed-{seed}"


class SeedRuns:
    """Runs that train into `out/seed-N` with `prepare`'s `options`. It yields their summaries."""

    def __init__(
        self,
        ruleset: Ruleset,
        out: Path,
        seeds: Sequence[int],
        options: Mapping[str, Any],
        ray: str | None,
    ) -> None:
        self.stopping, self._ray, self._tasks = False, ray, []
        self._stop_file = out / f".stop-{uuid.uuid4().hex}"  # a file, so that Ray's workers see it
        for seed in seeds:
            folder = seed_folder(out, seed)
            stamp, mark = checkpoint.stamp(folder), folder / f".begun-{uuid.uuid4().hex}"
            own = {**options, "seed": seed, "resume": options["resume"] and stamp is not None}
            if own["resume"]:
                own.pop("init", None)
            if ray is not None:
                own["threads"] = 1  # each run has one core
            prepare(ruleset, folder, **own)  # refuses bad input before any run has started
            threads = torch.get_num_threads()
            self._tasks.append((ruleset, folder, own, stamp, mark, self._stop_file, threads))

    def stop(self) -> None:
        """Make the runs under way save and end, and begin no more."""
        self.stopping = True
        self._stop_file.parent.mkdir(parents=True, exist_ok=True)
        self._stop_file.touch()

    def __iter__(self) -> Iterator[dict[str, Any]]:
        tasks = takewhile(lambda _: not self.stopping, self._tasks)
        try:
            if self._ray is None:
                yield from starmap(_train, tasks)
            else:
                with cluster.connect(self._ray):
                    yield from cluster.spread(_train, tasks)
        finally:
            self._stop_file.unlink(missing_ok=True)


def _train(
    ruleset: Ruleset,
    folder: Path,
    options: dict[str, Any],
    stamp: bytes | None,
    mark: Path,
    stop_file: Path,
    threads: int,
) -> dict[str, Any]:
    """`mark` outlives a killed worker, and tells the run that it began from another command's."""
    torch.set_num_threads(threads)
    if os.path.exists(mark) and checkpoint.stamp(folder) != stamp:
        kept = {key: options[key] for key in _KEPT if key in options}
        run = prepare(ruleset, folder, resume=True, **kept)
    else:
        run = prepare(ruleset, folder, **options)
    with claim_folder(folder):
        mark.touch()
    ended = threading.Event()

    def watch() -> None:
        while not ended.wait(_WATCH_SECONDS):
            if os.path.exists(stop_file):
                run.stop()

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        learn(run)
    finally:
        ended.set()
        watcher.join()  # a thread that frees tensors as Python exits aborts the process
        mark.unlink(missing_ok=True)
    return summary(run)
