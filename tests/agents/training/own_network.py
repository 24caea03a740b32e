"""Modules that a user might write."""

import math

import torch
from torch import nn


class Mine(nn.Module):
    def __init__(self, ruleset, width=8):
        super().__init__()
        size = math.prod(ruleset.observation_shape)
        self.body = nn.Sequential(nn.Flatten(), nn.Linear(size, width), nn.Tanh())
        self.logits, self.values = nn.Linear(width, ruleset.action_count), nn.Linear(width, 1)
        self.unused = nn.Parameter(torch.zeros(1))
        self.register_buffer("offsets", torch.rand(width))

    def forward(self, observations):
        hidden = self.body(observations / 255) + self.offsets
        return self.logits(hidden), self.values(hidden)


class WithoutValues(Mine):
    def forward(self, observations):
        return super().forward(observations)[0]


class Broken(Mine):
    def forward(self, observations):
        return 1 / 0


class Value(nn.Module):
    def __init__(self, ruleset, width=4):
        super().__init__()
        size = math.prod(ruleset.observation_shape)
        self.body = nn.Sequential(nn.Flatten(), nn.Linear(size, width), nn.Tanh())
        self.logit = nn.Linear(width, 1)

    def forward(self, observations):
        return self.logit(self.body(observations / 16))


class GraphValue(nn.Module):
    observation = "graph"

    def __init__(self, ruleset):
        super().__init__()
        self.region = nn.Linear(len(ruleset.features.regions), 1)
        self.globals = nn.Linear(len(ruleset.features.globals), 1)

    def forward(self, graph):
        regions = self.region(graph["regions"])[..., 0] * graph["exists"]
        return regions.sum(1) + 10 * self.globals(graph["globals"])[:, 0]


class NotANumber(Value):
    def forward(self, observations):
        return super().forward(observations) * math.nan


class Sideways(Value):
    observation = "sideways"
