"""The suite's results as one self-contained page, with learning curves and a profile."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

from warboard.benchmarks.suite import wording
from warboard.benchmarks.suite.results import Results
from warboard.benchmarks.suite.tasks import normalised
from warboard.benchmarks.templates import render
from warboard.benchmarks.tournament.wording import replay_command
from warboard.envs.drawing.chart import Series, coloured, plot, ticks

_BOX = 36, 8, 286, 132  # in a picture of 300 by 170
_WIDE_BOX = 36, 8, 586, 182  # of 600 by 220
_UNITS = (10**6, "millions of steps"), (10**3, "thousands of steps"), (1, "steps")


def page(results: Results, others: Sequence[Results], db: Path | None) -> bytes:
    methods = [results, *others]
    key = coloured([Series(method.name, []) for method in methods])
    colours = [line.colour for line in key]
    ends = [0, 1, *(end for task in results.tasks for end in task.normalised_interval)]
    return render(
        "suite.html",
        results=results,
        wording=wording,
        key=key,
        profile=_profile(methods, colours),
        curves=_curves(methods, colours),
        place=lambda score: round(100 * (score - min(ends)) / (max(ends) - min(ends)), 2),
        command=db and partial(replay_command, db),
    )


def _profile(methods: Sequence[Results], colours: Sequence[str]) -> str:
    """The share of runs above each normalised score. Every task weighs the same."""
    scores = [run.normalised for each in methods for task in each.tasks for run in task.runs]
    xs, lines = ticks(min(0, *scores), max(1, *scores)), []
    for method, colour in zip(methods, colours, strict=True):
        drops = sorted(
            (run.normalised, 1 / len(task.runs) / len(method.tasks))
            for task in method.tasks
            for run in task.runs
        )
        points = [(min(xs), 1.0)]
        for score, drop in drops:
            points += [(score, points[-1][1]), (score, points[-1][1] - drop)]
        lines.append(Series(method.name, [*points, (max(xs), 0)], colour=colour))
    return plot(_WIDE_BOX, "normalised score", xs, ticks(0, 1), lines, dots=False)


def _curves(methods: Sequence[Results], colours: Sequence[str]) -> dict[str, str]:
    """By task, a line for each run that has snapshots."""
    charts = {}
    for same in zip(*(method.tasks for method in methods), strict=True):
        lines = [
            Series(
                run.run,
                [(point.steps, normalised(point.score, task.references)) for point in run.curve],
                colour=colour,
            )
            for task, colour in zip(same, colours, strict=True)
            for run in task.runs
            if run.curve
        ]
        if lines:
            steps, scores = np.concatenate([line.points for line in lines]).T
            unit, words = next((each for each in _UNITS if steps.max() >= each[0]), _UNITS[-1])
            lines = [s._replace(points=[(x / unit, y) for x, y in s.points]) for s in lines]
            axes = ticks(0, steps.max() / unit), ticks(min(0, *scores), max(1, *scores))
            charts[same[0].task] = plot(_BOX, words, *axes, lines, dots=True)
    return charts
