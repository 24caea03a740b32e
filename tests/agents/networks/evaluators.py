"""Evaluators that a user might write."""

import numpy as np


class Level:
    def __init__(self, chance=0.5, other=None):
        self.chance, self.other, self.asked = chance, other, []

    def win_chances(self, view):
        self.asked.append(len(view))
        return np.full(len(view), self.chance)


class Scrambled:
    """Any fixed function of the position, for any number of sides."""

    def win_chances(self, view):
        return np.array([scrambled(view.game(row)) for row in range(len(view))])


class ForTheFirst(Scrambled):
    def win_chances(self, view):
        return super().win_chances(view)[:, 0]


def scrambled(game):
    return np.random.default_rng(game.key).dirichlet(np.ones(len(set(game.ruleset.sides))))
