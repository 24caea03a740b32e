"""The suite's results: their format, and the figures that sum up the runs."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field, model_validator
from scipy.special import stdtrit

from warboard.benchmarks.suite.aggregate import Measure, Stratum, interquartile_mean
from warboard.benchmarks.suite.playing import Match
from warboard.benchmarks.suite.runs import MAX_RUNS, Run
from warboard.benchmarks.suite.tasks import SUITE_VERSION, TASKS, Task, normalised
from warboard.benchmarks.tournament.ratings import Estimate, share
from warboard.benchmarks.tournament.results import reported
from warboard.configs.errors import InputError, brief, within
from warboard.configs.files import parse_json, read_text
from warboard.configs.schema import Schema, validate
from warboard.engine.ruleset import sides_of

KIND, VERSION = "warboard suite", 1
_MOST_REASONS = 10
_MOST_BYTES = 32 * 2**20

Interval = tuple[float, float]
Share = Annotated[float, Field(ge=0, le=1)]
Count = Annotated[int, Field(ge=0, le=2**63)]


class Point(Schema):
    steps: Count
    score: Share


class RunResult(Schema):
    run: str
    seed: int | None
    steps: Count | None
    games: int = Field(ge=1, le=2**63)
    score: Share
    normalised: float
    train_score: Share | None
    curve: list[Point]  # its snapshots, and then itself
    lineups: list[int]


class TaskResult(Schema):
    task: str
    opponent: str
    games: int
    distinct_games: int
    score: Share
    score_interval: Interval
    normalised: float
    normalised_interval: Interval
    references: dict[str, Share]
    by_side: dict[str, Share]
    train_score: Share | None
    gap: float | None
    forfeits: int
    forfeit_reasons: list[str]
    counts: dict[str, int]
    runs: list[RunResult] = Field(min_length=1, max_length=MAX_RUNS)

    @model_validator(mode="after")
    def _has_a_scale(self) -> Self:
        if self.references.get("random", 1) >= max(self.references.values(), default=0):
            raise ValueError("references must have `random`, and a higher score")
        return self


class Comparison(Schema):
    """Another method, on the same tasks."""

    name: str
    tasks: dict[str, float]
    aggregate: float
    aggregate_interval: Interval
    lead: float  # over it
    lead_interval: Interval


class Results(Schema):
    kind: str = KIND
    version: int = VERSION
    suite: int = SUITE_VERSION
    name: str
    seed: int
    tasks: list[TaskResult] = Field(min_length=1, max_length=len(TASKS))
    aggregate: float
    aggregate_interval: Interval
    gap: float | None = None
    gap_interval: Interval | None = None
    compared: list[Comparison]


def run_result(
    task: Task, run: Run, matches: Sequence[Match], earlier: Mapping[int, Match]
) -> RunResult:
    """`matches` are by split, and `earlier` are its snapshots' by their steps."""
    test = matches[0]
    curve = {**earlier, run.steps or 0: test} if earlier else {}
    return RunResult(
        run=run.name,
        seed=run.seed,
        steps=run.steps,
        games=test.points.size,
        score=test.score,
        normalised=_rounded(normalised(test.score, task.references())),
        train_score=matches[1].score if task.generated else None,
        curve=[Point(steps=steps, score=match.score) for steps, match in curve.items()],
        lineups=test.lineups,
    )


def task_result(task: Task, runs: Sequence[RunResult], tests: Sequence[Match]) -> TaskResult:
    references, points = task.references(), np.array([match.points for match in tests])
    distinct = sum(match.distinct for match in tests)
    pairs = points.sum(1).ravel()  # a game on each side
    score = share(pairs, np.full_like(pairs, points.shape[1]), distinct / points.size)
    if len(runs) > 1:  # the runs differ too
        error = points.mean((1, 2)).std(ddof=1) / len(runs) ** 0.5
        margin = float(stdtrit(len(runs) - 1, 0.975) * error)
        low, high = min(score.low, score.value - margin), max(score.high, score.value + margin)
        score = Estimate(score.value, max(low, 0), min(high, 1))
    scaled = Estimate(*(normalised(each, references) for each in score))
    train = float(np.mean([run.train_score or 0 for run in runs]))
    reasons, counts = Counter[str](), Counter[str]()
    for match in tests:
        reasons.update(match.reasons)
        counts.update(match.counts)
    return TaskResult(
        task=task.name,
        opponent=task.opponent,
        games=points.size,
        distinct_games=distinct,
        **reported("score", score),
        **reported("normalised", scaled),
        references=references,
        by_side=dict(zip(sides_of(task.rules()), map(_rounded, points.mean((0, 2))), strict=True)),
        train_score=_rounded(train) if task.generated else None,
        gap=_rounded(normalised(train, references) - scaled.value) if task.generated else None,
        forfeits=sum(match.forfeits for match in tests),
        forfeit_reasons=[reason for reason, _ in reasons.most_common(_MOST_REASONS)],
        counts=dict(sorted(counts.items())),
        runs=list(runs),
    )


def summarise(name: str, seed: int, tasks: list[TaskResult], others: Sequence[Results]) -> Results:
    aggregate, gap = _measure(tasks), {}
    if generated := [task for task in tasks if task.train_score is not None]:
        gap = reported("gap", _measure(generated, gap=True).estimate())
    compared = []
    for other in others:
        theirs = _measure(other.tasks)
        compared.append(
            Comparison(
                name=other.name,
                tasks={task.task: task.normalised for task in other.tasks},
                **reported("aggregate", theirs.estimate()),
                **reported("lead", aggregate.less(theirs).estimate()),
            )
        )
    figures: dict[str, Any] = reported("aggregate", aggregate.estimate()) | gap
    return Results(name=name, seed=seed, tasks=tasks, **figures, compared=compared)


def _measure(tasks: Sequence[TaskResult], gap: bool = False) -> Measure:
    """The interquartile mean on the test split, or that of the training split less it."""
    by_runs = defaultdict(list)
    for task in tasks:
        splits = [[run.score for run in task.runs]]
        splits += [[run.train_score or 0 for run in task.runs]] if gap else []
        scores, games = np.array(splits), task.runs[0].games
        # Agresti and Coull's two wins and two losses keep a clean sweep from seeming certain.
        chances = (scores[:, 0] * games + 2) / (games + 4)
        errors = np.sqrt(chances * (1 - chances) / (games + 4))
        slope = normalised(1, task.references) - normalised(0, task.references)
        names = tuple(run.run for run in task.runs)
        by_runs[names].append((normalised(scores, task.references), errors * slope))
    strata = [
        Stratum(*(np.stack(column, -1) for column in zip(*each, strict=True)))
        for each in by_runs.values()
    ]
    return interquartile_mean(strata, (-1, 1) if gap else (1,))


def read_results(source: Mapping[str, Any] | str | Path, tasks: Sequence[Task]) -> Results:
    """Stored results, with only these tasks."""
    text = None if isinstance(source, Mapping) else read_text(Path(source), _MOST_BYTES)
    with within("compare" if text is None else str(source)):
        data = source if text is None else parse_json(text)
        if not isinstance(data, Mapping) or data.get("kind") != KIND:
            raise InputError("not the results of `warboard suite --json`")
        if data.get("version") != VERSION:
            found = brief(data.get("version"))
            raise InputError(f"its format is version {found}, and this Warboard reads {VERSION}")
        results = validate(Results, dict(data))
        if results.suite != SUITE_VERSION:
            raise InputError(f"its scores are of suite {results.suite}, not {SUITE_VERSION}")
        stored = {each.task: each for each in results.tasks}
        if missing := [task.name for task in tasks if task.name not in stored]:
            raise InputError(f"it has no score on {missing[0]}; choose those of both with --task")
        return results.model_copy(update={"tasks": [stored[task.name] for task in tasks]})


def _rounded(number: float) -> float:
    return round(float(number), 4) + 0.0  # never -0.0
