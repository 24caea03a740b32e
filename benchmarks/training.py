"""Rating training runs, and repeating one over several seeds. This needs the `train` extra."""

import os
import uuid
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import starmap
from pathlib import Path
from typing import Any

import torch

from warboard.agents.learned import checkpoint
from warboard.agents.training import Run, Score, prepare
from warboard.agents.training.settings import Evaluation
from warboard.benchmarks import cluster, run_tournament
from warboard.configs.locks import claim_folder
from warboard.engine.ruleset import Ruleset

_EVALUATION_SEED = 1_000_003  # so that a tournament with the usual seeds plays other games


def rate(ruleset: Ruleset, snapshot: Path, evaluation: Evaluation) -> dict[str, Score]:
    scores = {}
    for opponent in evaluation.opponents:
        results = run_tournament(
            ruleset,
            {"snapshot": os.fspath(snapshot), "opponent": opponent},
            games=evaluation.games,
            seed=_EVALUATION_SEED,
            anchor="opponent",
            threads=1,
        )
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
        "out": run.folder,
        **state,
        "interrupted": run.stopping,
        "plot": run.plot_path,
    }


def train_seeds(
    ruleset: Ruleset, out: Path, seeds: Sequence[int], options: Mapping[str, Any], ray: str | None
) -> Iterator[dict[str, Any]]:
    """Train into `out/seed-N` with `prepare`'s `options`, and yield each run's summary."""
    tasks = []
    for seed in seeds:
        folder = out / f"seed-{seed}"
        stamp, mark = checkpoint.stamp(folder), folder / f".begun-{uuid.uuid4().hex}"
        own = {**options, "seed": seed, "resume": options["resume"] and stamp is not None}
        prepare(ruleset, folder, **own)  # refuses bad input before any run has started
        tasks.append((ruleset, folder, own, stamp, mark, torch.get_num_threads()))
    if ray is None:
        yield from starmap(_train, tasks)
    else:
        with cluster.connect(ray):
            yield from cluster.spread(_train, tasks)


def _train(
    ruleset: Ruleset,
    folder: Path,
    options: dict[str, Any],
    stamp: bytes | None,
    mark: Path,
    threads: int,
) -> dict[str, Any]:
    """`mark` outlives a killed worker, and tells the run that it began from another command's."""
    torch.set_num_threads(threads)
    if os.path.exists(mark) and checkpoint.stamp(folder) != stamp:
        kept = {key: options[key] for key in ("config", "changes", "device")}
        run = prepare(ruleset, folder, resume=True, **kept)
    else:
        run = prepare(ruleset, folder, **options)
    with claim_folder(folder):
        mark.touch()
    try:
        run.learn(partial(rate, run.ruleset))
    finally:
        mark.unlink(missing_ok=True)
    return summary(run)
