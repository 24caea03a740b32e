"""The interface of every player."""

from abc import ABC, abstractmethod

import numpy as np
from numpy.typing import ArrayLike

from warboard.engine.core import stepping
from warboard.engine.core.state import Indices
from warboard.engine.view import View


class Agent(ABC):
    """A player that answers many games' questions at once."""

    @abstractmethod
    def act(self, view: View) -> ArrayLike:
        """One legal action for each row of `view`."""


class RandomAgent(Agent):
    """Picks uniformly among the legal actions."""

    def act(self, view: View) -> Indices:
        actions = np.empty(len(view), np.int64)
        stepping.sample_seeded(view.masks.view(np.uint8), view.seeds, actions)
        return actions
