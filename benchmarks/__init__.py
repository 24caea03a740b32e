"""Measurements of playing strength and of speed."""

from warboard.benchmarks.stats.summary import tournament_stats
from warboard.benchmarks.study.run import run_study
from warboard.benchmarks.tournament.run import run_tournament
from warboard.benchmarks.tournament.store import stored_game

__all__ = ["run_study", "run_tournament", "stored_game", "tournament_stats"]
