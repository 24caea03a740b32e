"""Training by PPO, or by value and search. This needs the `train` extra."""

from warboard.agents.training.run import Run
from warboard.agents.training.start import prepare
from warboard.agents.training.state import Score

__all__ = ["Run", "Score", "prepare"]
