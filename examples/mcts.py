"""Monte Carlo tree search for any Warboard game, in every game of a view at once.

    warboard tournament wwii-half examples/mcts.py random

The tree is open-loop: a node stands for a sequence of answers, so chance needs no nodes of its own.
All the simulations of a decision draw the same dice and cards, which are not the real ones, so that
luck does not swamp what the answers differ by.
"""

import numpy as np

from warboard.agents import Agent, load_agent
from warboard.engine import Batch


class MCTS(Agent):
    """`policy` makes `playout` decisions from each new node. Then the engine's potential judges.

    Random playouts seldom reach a battle of 1939, which is a turn's orders away.
    """

    def __init__(self, ruleset, simulations=8, playout=50, exploration=0.3, policy="greedy"):
        self.simulations, self.playout, self.exploration = simulations, playout, exploration
        self.batch, self.policy = None, load_agent(policy, ruleset)

    def act(self, view):
        if self.batch is None or len(self.batch) < len(view):
            self.batch = Batch(view.ruleset, len(view), threads=view.threads)
        roots, rows = view.save(), np.arange(len(view))
        tree = Tree(view, nodes=self.simulations + 1)
        for number in range(1, self.simulations + 1):
            self.batch.load(roots, rows, seeds=view.seeds)
            self.simulate(tree, rows, number)
        merits = tree.root_means() + self.exploration * tree.spread() * np.log1p(tree.visits[:, 0])
        return np.nanargmax(merits + tree.noise, axis=1)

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

        # 2. Play on, in compiled code.
        batch.run(self.policy, self.playout, rows[~over[rows]], restart=False)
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

    def root_means(self):
        visits = self.visits[:, 0]
        return np.where(visits > 0, self.totals[:, 0] / visits.clip(1), np.nan)

    def spread(self):
        """How far the root's answers differ: the scale of exploration, whatever the game."""
        means = self.root_means()
        highest, lowest = (pick.reduce(means, 1, keepdims=True) for pick in (np.fmax, np.fmin))
        return np.fmax(highest - lowest, 1e-4)

    def select(self, games, nodes, masks, exploration):
        """By UCB1, after trying each legal action once."""
        visits = self.visits[games, nodes]
        tried = visits.clip(1)
        doubt = np.sqrt(np.log1p(visits.sum(axis=1, keepdims=True)) / tried) * self.spread()[games]
        merit = np.where(visits > 0, self.totals[games, nodes] / tried + exploration * doubt, 9.0)
        return np.where(masks, merit + self.noise[games], -np.inf).argmax(axis=1)
