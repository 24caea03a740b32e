"""The suite's results in words, for the terminal and the page."""

from collections import Counter

from warboard.benchmarks.suite.results import Comparison, Interval, Results
from warboard.benchmarks.suite.tasks import usual_tasks


def figure(value: float, interval: Interval | None = None, signed: bool = False) -> str:
    form = "+z.2f" if signed else "z.2f"
    bounds = f" ({interval[0]:{form}} to {interval[1]:{form}})" if interval else ""
    return f"{value:{form}}{bounds}"


def title(results: Results) -> str:
    return f"{results.name} on suite {results.suite}"


def findings(results: Results) -> list[str]:
    lines = [f"Interquartile mean: {figure(results.aggregate, results.aggregate_interval)}"]
    if results.gap is not None:
        gap = figure(results.gap, results.gap_interval, signed=True)
        lines.append(f"Gap, training split less test split: {gap}")
    return lines + [_verdict(other) for other in results.compared]


def _verdict(other: Comparison) -> str:
    low, high = other.lead_interval
    words = (
        "Clearly above" if low > 0 else "Clearly below" if high < 0 else "Not clearly apart from"
    )
    theirs = figure(other.aggregate, other.aggregate_interval)
    lead = figure(other.lead, other.lead_interval, signed=True)
    return f"{words} {other.name}, which has {theirs}: a lead of {lead}"


def scale(results: Results) -> str:
    games = results.tasks[0].runs[0].games
    return (
        "Normalised, random is 0 and the better of general and greedy is 1. Intervals are 95%. "
        f"A run plays {games:,} games a task and split, half on each side; seed {results.seed}."
    )


def remarks(results: Results) -> list[str]:
    """What a reader must know before citing the figures."""
    lines, played = [], [task.task for task in results.tasks]
    if played != [task.name for task in usual_tasks()]:
        lines.append(f"This is the mean of {', '.join(played)}, and not of the suite's six tasks.")
    if lone := [task.task for task in results.tasks if len(task.runs) == 1]:
        where = "" if lone == played else f" on {', '.join(lone)}"
        lines.append(
            f"With one run{where}, the intervals allow for the games' luck, not training's."
        )
    for task in results.tasks:
        seeds = Counter(run.seed for run in task.runs if run.seed is not None)
        if repeated := [seed for seed, count in seeds.items() if count > 1]:
            lines.append(
                f"{task.task}: several runs have the seed {repeated[0]}. All are pooled, so check "
                "that they are of one method."
            )
        if task.distinct_games < 0.9 * task.games and not task.forfeits:
            lines.append(f"{task.task}: only {task.distinct_games:,} games are distinct.")
        if task.forfeits:
            count, reason = task.forfeits, task.forfeit_reasons[0]
            lines.append(f"{task.task}: {count:,} games were forfeited, as with: {reason}")
    return lines


def count_names(results: Results) -> list[str]:
    return sorted({name for task in results.tasks for name in task.counts})
