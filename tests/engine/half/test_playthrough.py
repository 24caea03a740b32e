"""Seeded games that must never change, unless the environment's version does.

To rewrite the fixture: `python -m tests.engine.half.test_playthrough`.
"""

import hashlib
from pathlib import Path

import pytest

from warboard.engine import Batch

FIXTURE = Path(__file__).parents[2] / "fixtures" / "wwii-half-v0-playthrough.txt"


def playthrough():
    batch = Batch("wwii-half-4p", seed=4, max_rounds=16)
    game, lines = batch.game(0), []
    while not game.done:
        actions = batch.sample()
        asked = f"{game.round} {game.ruleset.seats[game.seat]}: {game.question}"
        lines.append(f"{asked} {game.describe(actions[0])} ({actions[0]})")
        batch.step(actions)
        game.step(actions[0])
        lines += [f"    {event}" for event in game.events]
    return "\n".join([*lines, str(game.position()["forces"]), ""])


def signature(name):
    batch, digest = Batch(name, 16), hashlib.sha256()
    for _ in range(3000):
        batch.step(batch.sample())
        for array in (batch.observations, batch.masks, batch.seats, batch.rewards, batch.endings):
            digest.update(array.tobytes())
    return digest.hexdigest()[:16]


def test_the_golden_playthrough():
    assert playthrough() == FIXTURE.read_text()


@pytest.mark.parametrize(
    ("name", "expected"), [("wwii-half", "a73d255d0f5c7982"), ("wwii-half-4p", "203ec02af4469de6")]
)
def test_the_seeded_signature(name, expected):
    assert signature(name) == expected


if __name__ == "__main__":
    FIXTURE.write_text(playthrough())
    print(signature("wwii-half"), signature("wwii-half-4p"))
