import contextlib
import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from warboard.engine import Batch, Game, IllegalActionError
from warboard.engine.play import threads


def test_the_parts_cover_the_work_and_are_no_smaller_than_asked():
    assert threads.split(lambda part: part, 10, 4, least=3) == [
        slice(0, 3),
        slice(3, 6),
        slice(6, 10),
    ]
    assert threads.split(lambda part: part, 2, 4, least=3) == [slice(0, 2)]


def test_an_error_on_another_thread_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        threads.split(lambda part: 1 / (part.start - 1), 2, 2)


@pytest.mark.parametrize("name", ["wwii-half", "aa-1939"])
def test_threads_that_share_a_game_take_turns(name):
    game, batch, played = Game(name), Batch(name, 1), []

    def play(seed):
        chooser = random.Random(seed)
        for _ in range(400):
            with contextlib.suppress(IllegalActionError):  # the other thread was first
                game.step(chooser.choice(game.legal_actions() or [0]))
                game.observe()
            with contextlib.suppress(IllegalActionError):
                batch.step(batch.sample())
                played.append(batch.observe(batch.seats))

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(play, range(3)))
    alone = Game(name)
    for action in game._actions:
        alone.step(action)
    assert alone.position() == game.position()
    assert len(played) >= 400
    assert (batch.observations == batch.observe(batch.seats)).all()
