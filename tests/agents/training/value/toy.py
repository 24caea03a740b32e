"""A game for the trainer's tests, whose value is the slope of a line."""

from pathlib import Path

import numpy as np

from warboard.agents import RandomAgent, load_agent
from warboard.agents.networks.value import ValueAgent, ValueModel
from warboard.agents.training.value.recipe import Experience, Recipe
from warboard.configs import InputError
from warboard.configs.schema import Schema
from warboard.engine import Batch

SLOPE = 3.0  # of the line that there is to learn
ROWS = 16  # of a game
TABLE = {
    "network": {"width": 2},
    "learning": {"buffer": 256, "warm_up": 32, "batch_size": 16, "learning_rate": [0.1, 0.01]},
    "averaging": 0.5,
    "self_play": {"games_per_job": 2, "snapshot_share": 0.25, "pool_size": 3},
    "evaluation": {"games": 2, "opponents": ["random"]},
}


class Settings(Schema):
    width: int


class Practice(Schema):
    slope: float = SLOPE
    result: float = 1.0  # of every game


class ToyAgent(ValueAgent):
    """Plays as `greedy` once its slope is over 1, and before that at random."""

    def __init__(self, ruleset, weights, budget):
        self.slope, self.budget = float(weights["slope"].mean()), budget
        self._player = load_agent("greedy", ruleset) if self.slope > 1 else RandomAgent()

    def compiled_policy(self, ruleset):
        return self._player.compiled_policy(ruleset)

    def raw_chances(self, view):
        return np.full(len(view), 1 / (1 + np.exp(-self.slope)))


class ToyModel(ValueModel):
    Settings = Settings

    @classmethod
    def shipped(cls, ruleset):
        return Path(__file__).parents[3] / "fixtures" / "value-v1"

    def shapes(self):
        return {"slope": (self.settings.width,), "unused": (len(self.ruleset.seats),)}

    def first_weights(self, seed):
        draws = np.random.default_rng(seed)
        return {name: draws.random(shape, np.float32) / 10 for name, shape in self.shapes().items()}

    def agent(self, weights, budget=None):
        if budget is not None and budget > 100:
            raise InputError("budget must be at most 100")
        return ToyAgent(self.ruleset, weights, budget)


class ToyRecipe(Recipe):
    Practice = Practice

    def game_bytes(self):
        return 8 * ROWS

    def play(self, job):
        assert all(array.flags.writeable for array in job.weights.values())
        batch = Batch(self.ruleset, job.games, job.seed, threads=1)
        played = batch.run(self.model.agent(job.weights), 5)
        x = np.random.default_rng(job.seed).standard_normal(ROWS * job.games, np.float32)
        return Experience(
            samples={"x": x, "y": x * np.float32(self.practice.slope)},
            results=np.full(job.games, self.practice.result),
            steps=played.decisions,
            states=batch._states,
            strata=np.arange(job.games),
            metrics={"from_archive": 0 if job.starts is None else len(job.starts)},
        )

    def loss(self, parameters, batch):
        error = batch["x"] * parameters["slope"].mean() - batch["y"]
        return {"squared": error.square().mean(), "absolute": error.abs().mean().detach()}
