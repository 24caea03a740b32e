"""What the environments' tests share."""

import numpy as np
import pytest

# Every shipped game, with options that keep it short.
GAMES = [
    ("wwii-half", {"max_rounds": 6}),
    ("wwii-half-4p", {"max_rounds": 6}),
    ("aa-1939", {"max_rounds": 1}),
    ("aa-1941", {"max_rounds": 1}),
    ("aa-1942", {"max_rounds": 1, "seats": "sides"}),
]
every_game = pytest.mark.parametrize(
    ("game", "options"), GAMES, ids=[f"{name} {options}" for name, options in GAMES]
)
no_warnings = pytest.mark.filterwarnings("error")


def sample(masks, generator):
    """A random legal action for one mask, or for each of several."""
    return np.argmax(masks * (1 + generator.random(np.shape(masks))), axis=-1)


def by_position(observations, masks):
    """A varied legal action for each row, which depends on nothing but the row."""
    seeds = np.asarray(observations, np.int64).reshape(len(masks), -1).cumsum(axis=1).sum(axis=1)
    rows = zip(masks, seeds, strict=True)
    return np.array([sample(mask, np.random.default_rng(seed)) for mask, seed in rows])


class Passer:
    """Passes whenever it may, in WWII 1/2. It counts the rows of each call."""

    def __init__(self):
        self.calls = []

    def act(self, view):
        self.calls.append(len(view))
        return passes(view.masks)


def passes(masks):
    return masks.shape[-1] - 1 - np.argmax(masks[..., ::-1], axis=-1)


class Raiser:
    """Never moves and always raises, in WWII 1/2, so it outnumbers a Passer at the round limit."""

    def act(self, view):
        return raises(view.masks)


def raises(masks):
    is_raise = masks.sum(axis=-1) > 20
    return np.where(is_raise, np.argmax(masks, axis=-1), passes(masks))
