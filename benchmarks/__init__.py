"""Measurements of playing strength and of speed."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from warboard.benchmarks.stats.summary import tournament_stats
    from warboard.benchmarks.study.run import run_study
    from warboard.benchmarks.suite.run import run_suite
    from warboard.benchmarks.tournament.run import run_tournament
    from warboard.benchmarks.tournament.store import stored_game

__all__ = ["run_study", "run_suite", "run_tournament", "stored_game", "tournament_stats"]
_MODULES = {
    "run_study": "study.run",
    "run_suite": "suite.run",
    "run_tournament": "tournament.run",
    "stored_game": "tournament.store",
    "tournament_stats": "stats.summary",
}


def __getattr__(name: str) -> Any:
    """Each is imported when it is first used, as reading a stored game needs no statistics."""
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)
