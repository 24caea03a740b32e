import copy
import pickle
import tracemalloc

import numpy as np
import pytest

from tests.engine.games import every_game
from warboard.engine import Batch, Ending, Game, IllegalActionError, InputError, View

REPORTS = ("observations", "masks", "seats", "seeds", "rewards", "terminated", "done", "endings")


def reports(batch, games=slice(None)):
    return [getattr(batch, name)[games].tobytes() for name in REPORTS]


@every_game
def test_each_game_is_the_one_that_its_seed_and_actions_give(name, options, steps):
    batch = Batch(name, 3, seed=5, **options)
    games, ended = [Game(name, 5 + i, **options) for i in range(3)], 0
    for _ in range(steps):
        actions, turns = batch.sample(), batch.turns
        batch.step(actions)
        for i, game in enumerate(games):
            results, paid, turns = game.results, np.array(game.terminated), turns - game.turns
            game.step(actions[i])
            turns += game.turns
            assert (batch.rewards[i] == game.results - results).all()
            assert (batch.terminated[i] == np.array(game.terminated) ^ paid).all()
            assert (batch.done[i], batch.endings[i]) == (game.done, game.ending)
            if game.done:
                ended += 1
                assert (batch.final_observations[i] == game.observe()).all()
                assert (batch.observe([1], [i], final=True)[0] == game.observe(1)).all()
                assert batch.game(i, final=True).position() == game.position()
                assert batch.seeds[i] != game.seed
                game = games[i] = Game(name, batch.seeds[i], **options)
            assert batch.seats[i] == game.seat
            assert (batch.masks[i] == game.mask()).all()
            assert (batch.observations[i] == game.observe()).all()
        assert batch.turns == turns
    assert ended


@every_game
def test_games_do_not_depend_on_batch_size_or_threads(name, options, steps):
    large = Batch(name, 50, seed=0, threads=3, **options)
    small = Batch(name, 2, seed=47, threads=1, **options)
    large._games_per_thread = 1
    for _ in range(min(steps, 500)):
        large.step(large.sample())
        small.step(small.sample())
        assert reports(large, slice(47, 49)) == reports(small)


@every_game
def test_a_bad_action_changes_no_game(name, options, steps):
    batch = Batch(name, 4, **options)
    good = batch.sample()
    illegal = int(np.flatnonzero(~batch.masks[2])[0])
    before = reports(batch), batch._states.tobytes(), batch.turns
    for actions, message in [
        ([*good[:2], illegal, good[3]], rf"game 2: action {illegal} \(.+\) is illegal: \w+"),
        ([*good[:3], -1], "game 3: action -1 is out of range"),
        ([*good[:3], batch.ruleset.action_count], "game 3: action .* is out of range"),
        (np.full(4, 2**63, np.uint64), "out of range"),
        (good[:3], r"shape \(4,\)"),
        (good.reshape(4, 1), r"shape \(4,\)"),
        (good.astype(float), "must be integers"),
        ([True] * 4, "must be integers"),
        ([[1], [1, 2], 3, 4], "flat array"),
        (None, "shape"),
    ]:
        with pytest.raises(IllegalActionError, match=f"{name}.*{message}"):
            batch.step(actions)
        assert (reports(batch), batch._states.tobytes(), batch.turns) == before


@every_game
def test_stepping_some_games_leaves_the_others(name, options, steps):
    batch, alone = Batch(name, 3, **options), Batch(name, 1, seed=1, **options)
    waiting = reports(batch, [0, 2])
    for _ in range(min(steps, 100)):
        actions = alone.sample()
        alone.step(actions)
        batch.step(actions, games=[1])
    assert (reports(batch, [1]), reports(batch, [0, 2])) == (reports(alone), waiting)


def test_a_partial_step_clears_what_the_last_step_reported():
    batch = Batch("wwii-half", 2, max_rounds=1)
    for actions in ([74, 74], [9, 9], [74, 74], [74, 74]):
        batch.step(actions)
    assert batch.rewards.tolist() == [[1, -1], [1, -1]]
    assert batch.endings.tolist() == [Ending.TIEBREAK] * 2
    batch.step([74], games=[0])
    assert not any(report.any() for report in (batch.rewards, batch.terminated, batch.done))


@every_game
def test_a_step_allocates_nothing_that_grows_with_the_games(name, options, steps):
    batch = Batch(name, 64, threads=1, **options)
    batch.step(batch.sample())
    tracemalloc.start()  # it sees compiled code's allocations too
    for _ in range(min(steps, 300)):
        batch.step(batch.sample())
    kept, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert kept < 1000
    assert peak < 64 * 16 + 3000  # the actions, their checked copy, and a few Python objects


@every_game
@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_a_copy_plays_on_alike(name, options, steps, duplicate):
    batch = Batch(name, 3, **options)
    batch.step(batch.sample())
    twin = duplicate(batch)
    for _ in range(min(steps, 200)):
        batch.step(batch.sample())
        twin.step(twin.sample())
    assert reports(twin) == reports(batch)


@every_game
def test_reset_restarts_the_chosen_games(name, options, steps):
    batch = Batch(name, 2, **options)
    for _ in range(9):
        batch.step(batch.sample())
    other = reports(batch, [0])
    batch.reset([77], games=[1])
    assert (reports(batch, [0]), reports(batch, [1])) == (
        other,
        reports(Batch(name, 1, 77, **options)),
    )


def test_sampling_is_uniform():
    batch = Batch("wwii-half", 12_600)
    batch.step(np.full(len(batch), 74))
    counts = np.bincount(batch.sample(), minlength=75)
    assert (counts > 0).tolist() == batch.masks[0].tolist()
    assert counts[batch.masks[0]] == pytest.approx(200, abs=55)


@pytest.mark.parametrize("name", REPORTS)
def test_the_buffers_are_read_only(name):
    with pytest.raises(ValueError, match="read-only"):
        getattr(Batch("wwii-half"), name)[0] = 1


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda b: Batch("wwii-half", 0), "size"),
        (lambda b: Batch("wwii-half", 10**12), "size"),
        (lambda b: Batch("wwii-half", seed=-1), "seed"),
        (lambda b: Batch("wwii-half", threads=0), "threads"),
        (lambda b: b.step([74, 74], games=[1, 1]), "twice"),
        (lambda b: b.step([74], games=[2]), "games must be from 0 to 1"),
        (lambda b: b.observe([2, 0]), "seats must be from 0 to 1"),
        (lambda b: b.potentials([0], [-1]), "games must be from 0 to 1"),
        (lambda b: b.game(0, final=True), "final position"),
        (lambda b: b.reset([-1, 0]), "seeds"),
        (lambda b: View(b, [5]), "games"),
    ],
)
def test_bad_arguments_are_refused(call, message):
    with pytest.raises(InputError, match=message):
        call(Batch("wwii-half", 2))


@every_game
def test_a_view_shows_its_rows_and_hides_the_future(name, options, steps):
    batch = Batch(name, 3, **options)
    batch.step(batch.sample())
    view = View(batch, [2, 0])
    assert (view.observations == batch.observations[[2, 0]]).all()
    assert (view.masks == batch.masks[[2, 0]]).all()
    assert view.game(0).position() == batch.game(2).position()
    assert view.game(0)._state["stream"] != batch._states["stream"][2]
    seeds = view.seeds
    batch.step(batch.sample())
    assert len({*seeds, *View(batch, [2, 0]).seeds}) == 4
