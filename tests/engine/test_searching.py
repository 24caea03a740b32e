"""What a user's search needs of a batch: positions, copies, saved games and keys."""

import copy
import pickle

import numpy as np
import pytest

from tests.engine.games import every_game
from warboard.engine import Batch, Game, InputError, View
from warboard.engine.anniversary.script import play

ENDGAME = {"forces": {"player_0": {"a1": 2, "d4": 3}, "player_1": {"e5": 1}}, "round": 199}


def scrambled(name, options, size, steps, seed=0):
    batch = Batch(name, size, seed, **options)
    batch.run("random", steps)
    return batch


def shown(batch, games=slice(None)):
    arrays = batch.observations, batch.masks, batch.seats, batch.seeds, batch.keys
    return [array[games].tolist() for array in arrays]


@pytest.mark.parametrize(
    ("name", "position"),
    [("wwii-half", ENDGAME), ("aa-1939", {"round": 40, "turn": "united_states"})],
)
def test_games_start_and_restart_from_the_position(name, position):
    options = {"max_rounds": position["round"]}
    batch, restarts = Batch(name, 4, 3, position=position, **options), 0
    for _ in range(400):
        for game in np.flatnonzero(batch.done):
            alone = Game(name, batch.seeds[game], position=position, **options)
            assert batch.game(game).position() == alone.position()
            assert np.array_equal(batch.observations[game], alone.observe())
            restarts += 1
        batch.step(batch.sample())
    assert restarts >= 4


def test_a_position_that_chance_may_end_at_once_starts_from_a_seed_that_it_does_not():
    forces = {"player_0": {"a1": 2, "d4": 1}, "player_1": {"e5": 1}}
    position = {"forces": forces, "question": "amount", "source": "d4", "target": "e5"}
    batch = Batch("wwii-half", 40, position=position)
    assert any(Game("wwii-half", seed, position=position).done for seed in range(40))
    assert batch.masks.any(axis=1).all()
    assert not any(Game("wwii-half", seed, position=position).done for seed in batch.seeds)
    with pytest.raises(InputError, match="over before anyone is asked"):
        Batch("wwii-half", position={"forces": {"player_0": {"a1": 2}}, "question": "none"})


@every_game
def test_a_copy_plays_as_its_source_whatever_it_replaced(name, options, steps):
    """Each step is made in a record full of another game, with its unused part spoilt."""
    batch, alone = Batch(name, 2, 5, **options), Batch(name, 1, 5, **options)
    for step in range(steps):
        source, target = step % 2, 1 - step % 2
        batch._states[target : target + 1].view(np.uint8)[:] = 0x55
        batch.copy([source], [target])
        actions = alone.sample()
        batch.step(actions, [target])
        alone.step(actions)
        assert batch.keys[target] == alone.keys[0]
        assert np.array_equal(batch.observations[target], alone.observations[0])
        assert np.array_equal(batch.masks[target], alone.masks[0])
        assert np.array_equal(batch.rewards[target], alone.rewards[0])


@every_game
def test_copies_with_seeds_have_the_position_and_luck_of_a_reseeded_clone(name, options, steps):
    batch = scrambled(name, options, 4, 30)
    clones = [batch.game(0).clone(seed) for seed in (7, 7, 8)]
    batch.copy(0, [1, 2, 3], seeds=[7, 7, 8])
    assert len(set(batch.keys.tolist())) == 1
    for _ in range(steps):
        actions = batch.sample()
        batch.step(actions)
        for clone, action in zip(clones, actions[1:], strict=True):
            clone.step(action)
        if batch.done[1:].any():
            break
        assert batch.keys[1:].tolist() == [clone.key for clone in clones]
    assert clones[0].key == clones[1].key != clones[2].key


@every_game
def test_overlapping_copies_are_made_all_at_once(name, options, steps):
    batch = scrambled(name, options, 4, 20)
    before = shown(batch, [1, 2, 0, 3])
    batch.copy([1, 2, 0, 3], [0, 1, 2, 3])
    assert shown(batch) == before


@every_game
def test_saved_games_load_into_another_batch_and_do_not_follow_their_source(name, options, steps):
    batch, other = scrambled(name, options, 3, 25), Batch(name, 4, 99, **options)
    before, saved = shown(batch, [2, 0]), pickle.loads(pickle.dumps(batch.save([2, 1, 0])))
    batch.run("random", 9)
    other.load(saved[[0, 2]], [3, 1])
    batch.load(saved[::2], [0, 1])
    assert shown(other, [3, 1]) == shown(batch, [0, 1]) == before
    batch.run("random", steps), other.run("random", steps)
    assert shown(other, [3, 1]) == shown(batch, [0, 1])
    other.load(saved[2])
    assert other.keys.tolist() == [before[-1][1]] * 4


@pytest.mark.parametrize(
    ("misuse", "cause"),
    [
        (lambda b: b.copy([0, 1], [2, 2]), "targets must not name a game twice"),
        (lambda b: b.copy([0, 1], [1, 2, 3]), "sources must have 1 game or 3"),
        (lambda b: b.copy([4], [0]), "sources must be from 0 to 3"),
        (lambda b: b.copy([0], [-1]), "targets must be from 0 to 3"),
        (lambda b: b.copy([0.5], [1]), "sources must be integers"),
        (lambda b: b.copy([0, 1], [1, 0], seeds=[1]), "seeds must have shape"),
        (lambda b: b.copy([0], [1], seeds=[-1]), "seeds must be from 0"),
        (lambda b: b.save([9]), "games must be from 0 to 3"),
        (lambda b: b.save()[7], "rows must be from 0 to 3"),
        (lambda b: b.load(b.save([0, 1])), "saved must have 1 game or 4"),
        (lambda b: b.load(b.save([0, 1]), [1, 1]), "twice"),
        (lambda b: b.load("saved"), "expected a Saved, a Game"),
        (lambda b: b.load(Batch("wwii-half-4p").save()), "are of wwii-half-4p"),
        (lambda b: b.load(Batch("wwii-half", max_rounds=3).save()), "other options"),
        (lambda b: b.load(Game("aa-1939")), "are of aa-1939"),
        (lambda b: b.run("random", -1), "steps must be from 0"),
        (lambda b: b.run(["random"] * 3), "one for each of player_0, player_1"),
        (lambda b: b.run({"player_0": "random"}), "one for each of"),
        (lambda b: b.run({"axis": "random"}), "side"),
        (lambda b: b.run([print, "random"]), "an object with act"),
        (lambda b: b.run("genral"), "unknown agent"),
        (lambda b: b.run("random", 5, [1, 1]), "twice"),
        (lambda b: b.run("random", 10**9, record=True), "past the limit"),
    ],
)
def test_misuse_is_refused_and_changes_nothing(misuse, cause):
    batch = scrambled("wwii-half", {}, 4, 9)
    before = shown(batch), batch._states.tobytes(), batch._slots.tobytes()
    with pytest.raises(InputError, match=cause):
        misuse(batch)
    assert (shown(batch), batch._states.tobytes(), batch._slots.tobytes()) == before


@every_game
def test_a_key_is_shared_only_by_positions_that_look_and_play_alike(name, options, steps):
    batch, seen, shared = Batch(name, 48, **options), {}, 0
    for _ in range(steps // 3):
        for key, mask, seat in zip(batch.keys.tolist(), batch.masks, batch.seats, strict=True):
            shared += key in seen
            assert seen.setdefault(key, (mask.tobytes(), seat)) == (mask.tobytes(), seat)
        before = batch.keys
        batch.step(batch.sample())
        assert (batch.keys != before).all()
    assert 48 < shared < len(seen)


def test_a_key_ignores_the_dice_and_how_play_got_there():
    def after(script, seed=0):
        game = Game("aa-1941", seed, research=False)
        play(game, script)
        return game.key

    assert after("tank, 2; infantry, 3") == after("infantry, 1; tank, 2; infantry, 2", seed=1)
    assert after("tank, 2; infantry, 3") != after("tank, 2; infantry, 2")
    one, other = "Poland, East Poland, infantry, 1", "Poland, Baltic States, tank, 1"
    assert after(f"done; {one}; {other}") == after(f"done; {other}; {one}") != after(f"done; {one}")
    assert after(f"done; {one}; Poland") == after(f"done; {one}; Poland", seed=1)


@every_game
def test_a_position_that_is_loaded_again_has_its_key(name, options, steps):
    batch, checked = Batch(name, 1, **options | {"max_rounds": 3}), 0
    for _ in range(steps):
        turns = batch.turns
        batch.step(batch.sample())
        position = batch.game(0).position() if batch.turns > turns else {"resumable": False}
        if position.get("resumable", True):
            assert Game(batch.ruleset, 1, position=position).key == batch.keys[0]
            checked += 1
    assert checked > 5


@every_game
def test_a_view_of_several_games(name, options, steps):
    games = [scrambled(name, options, 1, 20, seed).game(0) for seed in range(3)]
    view = View.of(games)
    for row, game in enumerate(games):
        alone = View.of(game)
        assert np.array_equal(view.observations[row], game.observe())
        assert np.array_equal(view.masks[row], game.mask())
        assert (view.seeds[row], view.ids[row]) == (alone.seeds[0], alone.ids[0])
    assert view.select([2, 0]).seeds.tolist() == view.seeds[[2, 0]].tolist()
    with pytest.raises(InputError, match="cannot be played as"):
        View.of([games[0], Game(name, max_rounds=77)])
    with pytest.raises(InputError, match="expected a Game"):
        View.of([])


def test_what_a_view_saves_tells_nothing_of_the_cards():
    batch = scrambled("wwii-half", {}, 3, 20)
    saved = View(batch).save()
    batch._states["stream"] += 1
    assert saved._states.tobytes() == View(batch).save()._states.tobytes()


def test_an_id_lasts_as_long_as_its_game():
    batch = Batch("wwii-half", 8, max_rounds=2)
    used = {*View(batch).ids.tolist(), *View(Batch("wwii-half", 8, max_rounds=2)).ids.tolist()}
    assert len(used) == 16
    for _ in range(60):
        before = View(batch).ids
        batch.step(batch.sample())
        ids = View(batch).ids
        assert np.array_equal(ids != before, batch.done)
        assert used.isdisjoint(ids[batch.done].tolist())
        used.update(ids.tolist())
    batch.copy(0, 1), batch.reset([0], [2])
    assert np.flatnonzero(View(batch).ids != ids).tolist() == [1, 2]


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda b: pickle.loads(pickle.dumps(b))])
def test_a_duplicate_of_a_batch_steps_by_itself(duplicate):
    batch = Batch("wwii-half", 4)
    batch.step(batch.sample())
    twin, before = duplicate(batch), shown(batch)
    twin.step(twin.sample())
    assert shown(batch) == before
    batch.step(batch.sample())
    assert shown(batch) == shown(twin)


def test_a_saved_game_pickles_without_those_saved_beside_it():
    batch = Batch("wwii-half", 1000)
    batch.run("random", 20)
    saved = batch.save()
    data = pickle.dumps(saved[7])
    assert len(data) == len(pickle.dumps(batch.save(7))) < len(pickle.dumps(saved)) / 50
    other = Batch("wwii-half", 1)
    other.load(pickle.loads(data))
    assert (other.keys[0], other.seeds[0]) == (batch.keys[7], batch.seeds[7])


def test_load_takes_a_list_of_saved_games_and_games():
    batch, other = Batch("wwii-half", 6), Batch("wwii-half", 4, seed=100)
    batch.run("random", 20)
    saved = batch.save()
    other.load([saved[5], batch.game(0), saved[2:4]])
    assert other.keys.tolist() == batch.keys[[5, 0, 2, 3]].tolist()
    assert other.seeds.tolist() == batch.seeds[[5, 0, 2, 3]].tolist()
    with pytest.raises(InputError, match="wwii-half-4p"):
        other.load([saved[:3], Batch("wwii-half-4p").save()])
    with pytest.raises(InputError, match="a Saved, a Game or a list"):
        other.load([saved[:3], 3])
