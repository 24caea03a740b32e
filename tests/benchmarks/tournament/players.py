"""Agents for the tests, also loaded by name as `tests.benchmarks.tournament.players:Class`."""

import contextlib
import os
import re
import signal
import time
from pathlib import Path

import numpy as np

from warboard.agents import Agent, RandomAgent


class Passer(Agent):
    """Always passes, so that two of them play one game over and over."""

    def act(self, view):
        return view.masks.shape[1] - 1 - view.masks[:, ::-1].argmax(1)


class Counter(RandomAgent):
    def __init__(self, baggage=None):
        self.decisions, self.baggage = 0, baggage

    def act(self, view):
        self.decisions += len(view)
        return super().act(view)


class Counting(RandomAgent):
    def __init__(self):
        self.decisions = {}

    def act(self, view):
        for game in view.ids.tolist():
            self.decisions[game] = self.decisions.get(game, 0) + 1
        return super().act(view)

    def take_counts(self, game):
        return {"decisions": self.decisions.pop(game, 0), "<b>": 0}


class Faulty(RandomAgent):
    """Goes wrong in about one decision in `rarity`."""

    def __init__(self, fault="raises", rarity=100):
        self.fault, self.rarity = fault, rarity

    def act(self, view):
        actions, wrong = super().act(view), view.seeds % self.rarity == 0
        if not wrong.any():
            return actions
        match self.fault:
            case "raises":
                raise RuntimeError("<i>lost</i>\x1b[2J")
            case "exits":
                raise SystemExit(3)
            case "illegal":
                return np.where(wrong, view.masks.argmin(1), actions)
            case "negative":
                return np.where(wrong, -1, actions)
            case "floats":
                return actions / 1
            case "nothing":
                return None
            case "short":
                return actions[1:]


class Hanging(RandomAgent):
    """Hangs where `Faulty` goes wrong."""

    def __init__(self, how="loops", rarity=100):
        self.how, self.rarity = how, rarity

    def act(self, view):
        while (view.seeds % self.rarity == 0).any():
            with contextlib.suppress(BaseException):
                if self.how == "holds the GIL":
                    re.match("(a+)+b", "a" * 100)
                elif self.how == "dies":
                    os._exit(7)
        return super().act(view)


class Spy(RandomAgent):
    """Fails if it meets two games of one seed. It reads the seeds, where a real one reads cards."""

    def __init__(self):
        self.games = {}

    def act(self, view):
        seeds = view._batch.seeds[view._games]
        for seed, game in zip(seeds.tolist(), view.ids.tolist(), strict=True):
            assert self.games.setdefault(seed, game) == game
        return super().act(view)


class Noisy(RandomAgent):
    def act(self, view):
        print("thinking")
        os.write(1, b"hard\n")
        return super().act(view)


class Slow(RandomAgent):
    def act(self, view):
        time.sleep(len(view) * 0.0001)
        return super().act(view)


class Fatal(RandomAgent):
    """Kills its own process in mid-game, if the file `once` is there to delete."""

    def __init__(self, once):
        self.once, self.calls = Path(once), 0

    def act(self, view):
        self.calls += 1
        if self.calls == 100:
            try:
                self.once.unlink()
            except FileNotFoundError:
                return super().act(view)
            os.kill(os.getpid(), signal.SIGKILL)
        return super().act(view)
