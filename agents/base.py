"""The interface of every player."""

from abc import ABC, abstractmethod

from numpy.typing import ArrayLike

from warboard.engine.play.policies import Uniform
from warboard.engine.view import View


class Agent(ABC):
    """A player that answers many games' questions at once."""

    @abstractmethod
    def act(self, view: View) -> ArrayLike:
        """One legal action for each row of `view`."""


class RandomAgent(Uniform, Agent):
    """Picks uniformly among the legal actions."""
