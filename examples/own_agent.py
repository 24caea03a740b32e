"""An agent of your own.

warboard tournament wwii-half examples/own_agent.py random
"""

import numpy as np

from warboard.agents import Agent, RandomAgent


class Restless(Agent):
    """Plays at random, but never passes if it can do something else."""

    def act(self, view):
        actions = RandomAgent().act(view)
        for row in np.flatnonzero(actions == view.ruleset.action_count - 1):  # "pass" is last
            others = np.flatnonzero(view.masks[row, :-1])
            actions[row] = others[view.seeds[row] % len(others)]
        return actions
