"""Running the workloads side by side and comparing them. docs/speed.md gives the method."""

from collections.abc import Callable, Sequence
from statistics import median
from typing import Any, NamedTuple

from warboard.benchmarks.speed import machine, ours
from warboard.benchmarks.speed import peers as peer_workloads
from warboard.benchmarks.speed.workload import Tally, Workload
from warboard.engine import threads
from warboard.engine.core.stepping import SLOT
from warboard.engine.ruleset import Ruleset

Row = dict[str, Any]

PASS_SECONDS = 0.5  # at least

_UNITS = ("decisions", "turns", "games", "simulations")
_SCALING_SIZES = (1, 16, 256, 4096, 65_536)
_MOST_SCALING_BYTES = 100 * 2**20


class _Comparison(NamedTuple):
    family: str | None  # None for every game
    interface: str
    unit: str
    peer: tuple[str, str, str]  # library, game, interface


_COMPARISONS = (
    _Comparison("wwii-half", "batch", "turns", ("pgx", "othello", "batch")),
    _Comparison("wwii-half", "batch", "turns", ("pgx", "connect_four", "batch")),
    _Comparison(None, "batch", "decisions", ("open_spiel", "chess", "loop")),
    _Comparison(None, "aec", "decisions", ("pettingzoo", "connect_four", "aec")),
    _Comparison("wwii-half", "search", "simulations", ("open_spiel", "breakthrough", "search")),
)


def run_benchmark(
    rulesets: Sequence[Ruleset],
    peers: bool = False,
    scaling: bool = False,
    passes: int = 3,
    report: Callable[[str], None] = lambda stage: None,
) -> dict[str, Any]:
    """Measure each game, and the installed peers if asked, in turn on one core."""
    with machine.one_core():
        report("compiling")
        workloads = [workload for ruleset in rulesets for workload in ours.workloads(ruleset)]
        theirs, missing = peer_workloads.workloads() if peers else ([], [])
        workloads += theirs
        report("warming up")
        for workload in workloads:
            workload.run(0)  # also takes a batch past the openings that all its games start in
        tallies = []
        for number in range(passes):
            report(f"pass {number + 1} of {passes}")
            tallies.append([workload.run(PASS_SECONDS) for workload in workloads])
    rows = [_row(*pair) for pair in zip(workloads, zip(*tallies, strict=True), strict=True)]
    libraries = dict.fromkeys(workload.library for workload in workloads)
    result = {
        "format": 1,
        "machine": machine.describe([*libraries, "numba"]),
        "passes": passes,
        "results": rows,
        "ratios": [ratio for ruleset in rulesets for ratio in _ratios(ruleset, rows)],
        "memory": [_memory(ruleset) for ruleset in rulesets],
        "missing_peers": missing,
    }
    if scaling:
        report("scaling")
        result["scaling"] = [row for ruleset in rulesets for row in _scaling(ruleset)]
    return result


def _row(workload: Workload, tallies: Sequence[Tally]) -> Row:
    row: Row = {key: getattr(workload, key) for key in ("library", "game", "interface", "size")}
    for unit in _UNITS:
        row[f"{unit}_per_second"] = median(getattr(t, unit) / t.seconds for t in tallies)
    row["choosing_ns"] = median(1e9 * t.choosing_seconds / t.decisions for t in tallies)
    row["games"] = sum(tally.games for tally in tallies)
    return row


def _ratios(ruleset: Ruleset, rows: Sequence[Row]) -> list[Row]:
    """Each side at the batch size that suits it best."""

    def fastest(key: tuple[str, str, str], unit: str) -> float | None:
        matching = (r for r in rows if (r["library"], r["game"], r["interface"]) == key)
        return max((row[f"{unit}_per_second"] for row in matching), default=None)

    ratios = []
    for family, interface, unit, peer in _COMPARISONS:
        mine, theirs = fastest((ours.LIBRARY, ruleset.name, interface), unit), fastest(peer, unit)
        if family in (None, ruleset.family) and mine and theirs:
            ratios.append(
                {
                    "game": ruleset.name,
                    "interface": interface,
                    "unit": unit,
                    "peer": f"{peer[0]} {peer[1]}",
                    "ratio": mine / theirs,
                }
            )
    return ratios


def _memory(ruleset: Ruleset) -> Row:
    state = ruleset.state_type.itemsize
    # A batch also keeps each game's final state, and an index of 8 bytes.
    in_batch = 2 * state + SLOT.itemsize + ours.written_bytes(ruleset) + 8
    return {"game": ruleset.name, "state_bytes": state, "batch_bytes": in_batch}


def _scaling(ruleset: Ruleset) -> list[Row]:
    """One pass of whole games for each batch size, on one thread and, where they are used, all."""
    bandwidth, rows = machine.write_bandwidth(), []
    for size in _SCALING_SIZES:
        if size * _memory(ruleset)["batch_bytes"] > _MOST_SCALING_BYTES:
            break
        most = max(1, min(threads.available(), size // ruleset.games_per_thread))
        for count in sorted({1, most}):
            workload = ours.batch_workload(ruleset, size, count)
            row = _row(workload, [workload.run(PASS_SECONDS)])
            written = row["decisions_per_second"] * ours.written_bytes(ruleset)
            rows.append(row | {"threads": count, "bandwidth_share": written / bandwidth})
    return rows
