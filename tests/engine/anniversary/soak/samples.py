"""Checks that are too slow for every decision. Each returns what is wrong, or None."""

import json

import numpy as np

from warboard.configs.names import fold
from warboard.engine.anniversary.data.records import fields
from warboard.engine.anniversary.layout import Column, Fact
from warboard.engine.anniversary.terms import Stage
from warboard.engine.compile.sets import each
from warboard.engine.core.state import duplicate


def _block(layout, offset):
    start = max(member for member in layout if member <= offset)
    return f"{start.name} + {offset - start}"


def stale_observation(batch, game):
    """The observation that steps have updated must equal one written afresh."""
    fresh = batch.observe(batch.seats[game : game + 1], [game])[0]
    if np.array_equal(fresh, batch.observations[game]):
        return None
    regions, offset = batch.ruleset.regions, np.flatnonzero(fresh != batch.observations[game])[0]
    row, column = divmod(offset, Column.END)
    if row < len(regions):
        return f"stale observation: {_block(Column, column)} of {regions[row]}"
    return f"stale observation: {_block(Fact, offset - len(regions) * Column.END)}"


def stale_sources(batch, game):
    """Asked again with nothing cached, "from where?" must have the same answers."""
    if batch._states["stage"][game] != Stage.FROM:
        return None
    ruleset, copy = batch.ruleset, duplicate(batch._states[game : game + 1])
    s = fields(copy)
    places, choices = s.places, s.choices
    s.stale = fields(ruleset.tables).everywhere
    ruleset.kernels.stepping.begin_one(ruleset.tables, copy, duplicate(copy), 0)
    if (s.stage, s.places, s.choices) == (Stage.FROM, places, choices):
        return None
    if s.stage != Stage.FROM:
        return "stale sources: afresh there is no choice"
    missing = [ruleset.regions[region] for region in each(s.places & ~places)]
    extra = [ruleset.regions[region] for region in each(places & ~s.places)]
    return f"stale sources: missing {missing}, extra {extra}"


def bad_words(game):
    """Everything can be put in words, and no two legal actions have one name."""
    legal, actions = game.legal_actions(), game.ruleset.action_count
    names = [fold(game.describe(action)) for action in legal]
    if len(set(names)) < len(names):
        return f"two legal actions have one name: {names}"
    # Each verb and power, and a changing few of the regions, kinds and numbers.
    tried = {*range(game.turns % 13, actions, 13), *range(actions - 21, actions)} - set(legal)
    texts = [game.question, *game.events, *map(game._refusal, sorted(tried)), *names]
    json.dumps(game.position())
    if not all(texts) or any("{" in text or text.endswith(": ") for text in texts):
        return f"unfinished words among {texts}"
    return None
