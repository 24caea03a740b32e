"""Monte Carlo tree search for any Warboard game, in every game of a view at once.

    warboard tournament wwii-half examples/mcts.py random

The tree is open-loop: a node stands for a sequence of answers, and each simulation plays that
sequence with new dice and cards. So chance needs no nodes of its own.
"""

import numpy as np

from warboard.agents import Agent, RandomAgent
from warboard.engine import Batch


class MCTS(Agent):
    """`playout` random decisions follow each new node, and then the engine's potential judges."""

    def __init__(self, simulations=16, playout=12, exploration=0.05):
        self.simulations, self.playout, self.exploration = simulations, playout, exploration
        self.batch, self.random = None, RandomAgent()

    def act(self, view):
        if self.batch is None or len(self.batch) < len(view):
            self.batch = Batch(view.ruleset, len(view), threads=view.threads)
        roots, rows = view.save(), np.arange(len(view))
        tree = Tree(view, nodes=self.simulations + 1)
        for number in range(1, self.simulations + 1):
            self.batch.load(roots, rows, seeds=view.seeds ^ number)
            self.simulate(tree, rows, number)
        visits, totals = tree.visits[:, 0], tree.totals[:, 0]
        means = np.where(visits > 0, totals / visits.clip(1), -np.inf)
        return (means + self.exploration * np.log1p(visits) + tree.noise).argmax(axis=1)

    def simulate(self, tree, rows, new_node):
        batch, path = self.batch, []
        results = np.zeros((len(batch), len(batch.ruleset.seats)))
        over = np.zeros(len(batch), bool)

        def note_endings():
            ended = batch.done.nonzero()[0]
            results[ended], over[ended] = batch.rewards[ended], True

        # 1. Go down the tree, until each game ends or reaches a new node.
        games, nodes = rows, np.zeros(len(rows), int)
        while len(games):
            actions = tree.select(games, nodes, batch.masks[games], self.exploration)
            path.append((games, nodes, actions, batch.seats[games]))
            batch.step(actions, games)
            note_endings()
            children = tree.children[games, nodes, actions]
            tree.children[games, nodes, actions] = np.where(children > 0, children, new_node)
            going_on = (children > 0) & ~over[games]
            games, nodes = games[going_on], children[going_on]

        # 2. Play on at random, in compiled code.
        batch.run(self.random, self.playout, rows[~over[rows]], restart=False)
        note_endings()

        # 3. Credit each answer with how things stand for the seat that gave it.
        for games, nodes, actions, seats in path:
            worth = np.where(over[games], results[games, seats], batch.potentials(seats, games))
            tree.visits[games, nodes, actions] += 1
            tree.totals[games, nodes, actions] += worth


class Tree:
    """By game, node and action. Node 0 is the root, and simulation `n` adds node `n`."""

    def __init__(self, view, nodes):
        shape = len(view), nodes, view.ruleset.action_count
        self.visits, self.totals = np.zeros((2, *shape), np.float32)
        self.children = np.zeros(shape, np.int32)
        # Ties are broken by the view's seeds alone, so that games repeat.
        scrambled = view.seeds[:, np.newaxis] * (2 * np.arange(shape[2]) + 1) ** 5
        self.noise = (scrambled >> 32) % 1000 * 1e-9

    def select(self, games, nodes, masks, exploration):
        """By UCB1, after trying each legal action once."""
        visits = self.visits[games, nodes]
        tried = visits.clip(1)
        doubt = np.sqrt(np.log1p(visits.sum(axis=1, keepdims=True)) / tried)
        merit = np.where(visits > 0, self.totals[games, nodes] / tried + exploration * doubt, 9.0)
        return np.where(masks, merit + self.noise[games], -np.inf).argmax(axis=1)
