"""Running the workloads side by side and comparing them. docs/speed.md gives the method."""

import tempfile
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from warboard.benchmarks.speed import adapters, calls, graphs, machine, ours, scaling, startup
from warboard.benchmarks.speed import peers as peer_workloads
from warboard.benchmarks.speed.workload import LIBRARY, Row, summarise
from warboard.engine.ruleset import Ruleset

PASS_SECONDS = 0.25  # at least
_CALL_SHARE = 0.1  # of that, for a pass of a single call


class _Comparison(NamedTuple):
    family: str | None  # None for every game
    interface: str
    unit: str
    peer: tuple[str, str, str]  # library, game, interface


_COMPARISONS = (
    _Comparison("wwii-half", "batch", "turns", ("pgx", "othello", "batch")),
    _Comparison("wwii-half", "batch", "turns", ("pgx", "connect_four", "batch")),
    _Comparison(None, "batch", "decisions", ("open_spiel", "chess", "loop")),
    *(
        _Comparison(None, way, "decisions", ("open_spiel", "chess", "loop"))
        for way in adapters.NAMES
    ),
    _Comparison(None, "playout", "decisions", ("open_spiel", "chess", "playout")),
    _Comparison(None, "playout", "decisions", ("open_spiel", "othello", "playout")),
    _Comparison(None, "aec", "decisions", ("pettingzoo", "connect_four", "aec")),
    _Comparison("wwii-half", "search", "simulations", ("open_spiel", "breakthrough", "search")),
)


def run_benchmark(
    rulesets: Sequence[Ruleset],
    peers: bool = False,
    parts: Collection[str] = (),
    passes: int = 3,
    report: Callable[[str], None] = lambda stage: None,
    others: Sequence[Ruleset] = (),
    command: calls.Command | None = None,
) -> dict[str, Any]:
    """Measure each game, and the installed peers if asked, in turn on one core.

    `parts` adds any of scaling, training and startup. With `command`, single calls are timed too.
    `others` are games of which only the environments and those calls are measured.
    """
    with machine.one_core():
        report("compiling")
        workloads = [workload for ruleset in rulesets for workload in ours.workloads(ruleset)]
        workloads += [w for ruleset in (*rulesets, *others) for w in adapters.workloads(ruleset)]
        theirs, missing = peer_workloads.workloads() if peers else ([], [])
        workloads += theirs
        report("warming up")
        for workload in workloads:
            workload.warm_up(4 * PASS_SECONDS)
        tallies = []
        for number in range(passes):
            report(f"pass {number + 1} of {passes}")
            tallies.append([workload.run(PASS_SECONDS) for workload in workloads])
    rows = [summarise(*pair) for pair in zip(workloads, zip(*tallies, strict=True), strict=True)]
    libraries = dict.fromkeys(workload.library for workload in workloads)
    result: dict[str, Any] = {
        "format": 1,
        "machine": machine.describe([*libraries, "numba"]),
        "passes": passes,
        "results": rows,
        "ratios": [ratio for ruleset in rulesets for ratio in _ratios(ruleset, rows)],
        "copying": [_copying(ruleset, rows) for ruleset in rulesets],
        "memory": [_memory(ruleset) for ruleset in rulesets],
        "missing_peers": missing,
    }
    by_name = {ruleset.name: ruleset for ruleset in (*rulesets, *others)}
    if by_name.keys() >= {graphs.TASK, graphs.FULL_GAME}:
        report("graph observations")
        pair = by_name[graphs.TASK], by_name[graphs.FULL_GAME]
        with machine.one_core():
            result["graphs"] = [graphs.against_full_game(*pair, PASS_SECONDS, passes)]
    if command is not None:
        result["calls"], seconds = [], _CALL_SHARE * PASS_SECONDS
        with machine.one_core(), tempfile.TemporaryDirectory() as folder:
            for ruleset in (*rulesets, *others):
                report(f"single calls in {ruleset.name}")
                result["calls"] += calls.measure(ruleset, command, Path(folder), seconds, passes)
            result["peer_calls"] = peer_workloads.calls(seconds, passes) if peers else []
    if "scaling" in parts:
        report("scaling")
        result["scaling"] = [row for r in rulesets for row in scaling.by_size(r, PASS_SECONDS)]
        result["threads"] = [scaling.by_threads(r, PASS_SECONDS / 5, passes) for r in rulesets]
        result["run_threads"] = [
            scaling.run_by_threads(r, PASS_SECONDS / 5, passes) for r in rulesets
        ]
        result["growth"] = [scaling.memory(ruleset) for ruleset in rulesets]
    if "startup" in parts:
        report("starting with an empty cache, and with a full one")
        result["startup"] = [startup.first_step(ruleset, passes) for ruleset in rulesets]
        result["startup"] += [startup.first_tournament(ruleset, passes) for ruleset in rulesets]
        result["startup"].append(startup.help_text(passes))
    if "training" in parts:
        from warboard.benchmarks.speed import training

        report("training")
        with machine.one_core():
            result["training"] = [training.ours(ruleset) for ruleset in rulesets]
            if peers and "pygame" not in missing:
                result["training"].append(training.usual())
    return result


def _fastest(rows: Sequence[Row], key: tuple[str, str, str], unit: str) -> float:
    """At the batch size that suits it best. 0 for what was not measured."""
    matching = (r for r in rows if (r["library"], r["game"], r["interface"]) == key)
    return max((row[f"{unit}_per_second"] for row in matching), default=0)


def _copying(ruleset: Ruleset, rows: Sequence[Row]) -> Row:
    copy, step = (
        _fastest(rows, (LIBRARY, ruleset.name, way), "decisions") for way in ("copy", "batch")
    )
    return {"game": ruleset.name, "share": copy / step}


def _ratios(ruleset: Ruleset, rows: Sequence[Row]) -> list[Row]:
    ratios = []
    for family, interface, unit, peer in _COMPARISONS:
        mine, theirs = (
            _fastest(rows, key, unit) for key in ((LIBRARY, ruleset.name, interface), peer)
        )
        if family in (None, ruleset.family) and mine and theirs:
            ratios.append(
                {
                    "game": ruleset.name,
                    "interface": interface,
                    "unit": unit,
                    "peer": f"{peer[0]} {peer[1]}",
                    "peer_interface": peer[2],
                    "ratio": mine / theirs,
                }
            )
    return ratios


def _memory(ruleset: Ruleset) -> Row:
    state = ruleset.state_type.itemsize
    return {"game": ruleset.name, "state_bytes": state, "batch_bytes": ours.batch_bytes(ruleset)}
