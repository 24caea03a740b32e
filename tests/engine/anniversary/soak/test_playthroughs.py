"""Seeded games that must never change, unless the environment's version does.

To rewrite the fixtures: `python -m tests.engine.anniversary.soak.test_playthroughs`.
"""

import hashlib
from pathlib import Path

import pytest

from tests.engine.anniversary.soak.run import next_actions
from warboard.engine import Batch

FIXTURES = Path(__file__).parents[3] / "fixtures"
# Each game's seed, which makes both sides attack-happy, and how many of its rounds are told.
# That of 1939 was chosen for showing the most special rules.
GAMES = {"aa-1939": (180, 4), "aa-1941": (0, 1), "aa-1942": (0, 1)}


def fixture(name):
    return FIXTURES / f"{name}-v0-playthrough.txt"


def playthrough(name):
    """The first rounds in words: each question with its answer, and under it what happened."""
    seed, rounds = GAMES[name]
    batch = Batch(name, 1, seed)
    game = batch.game(0)
    lines = [f"{name}, seed {seed}", *(f"    {event}" for event in game.events)]
    while game.round <= rounds:
        actions = next_actions(batch)
        lines.append(f"{game.question} {game.describe(actions[0])}")
        batch.step(actions)
        game = batch.game(0, final=batch.done[0])
        lines += [f"    {event}" for event in game.events]
    return "\n".join([*lines, "", signature(name), ""])


def signature(name):
    """All that an agent sees of four whole games, one for each line-up of players."""
    batch, digest = Batch(name, 4, GAMES[name][0], threads=1), hashlib.sha256()
    ended = batch.done.copy()
    while not ended.all():
        batch.step(next_actions(batch))
        ended |= batch.done
        for array in (batch.observations, batch.masks, batch.seats, batch.rewards, batch.endings):
            digest.update(array.tobytes())
    return f"Signature of whole games: {digest.hexdigest()[:16]}"


@pytest.mark.parametrize("name", GAMES)
def test_the_golden_playthrough(name):
    assert playthrough(name).splitlines() == fixture(name).read_text().splitlines()


if __name__ == "__main__":
    for name in GAMES:
        fixture(name).write_text(playthrough(name))
