"""The games on which the shared parts of the engine are tested."""

import pytest

# A game, options that keep it short, and enough steps for most games of a batch to end.
GAMES = [
    ("wwii-half", {"max_rounds": 12}, 200),
    ("wwii-half-4p", {"max_rounds": 8}, 250),
    ("aa-1939", {"max_rounds": 1}, 900),
    ("aa-1942", {"max_rounds": 1, "casualties": "choose", "seats": "sides"}, 900),
]

every_game = pytest.mark.parametrize(
    ("name", "options", "steps"), GAMES, ids=[game[0] for game in GAMES]
)


class InPython:
    """Hides that an agent is compiled, so that it is asked one question at a time."""

    def __init__(self, agent):
        self.agent = agent

    def act(self, view):
        return self.agent.act(view)
