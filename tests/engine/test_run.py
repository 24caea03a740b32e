"""`Batch.run`: the compiled loop plays the games that `act` and `step` would."""

import _thread
import contextlib
import io
import os
import signal
import subprocess
import sys
import threading

import numpy as np
import pytest

from tests.engine.games import InPython, every_game
from warboard.agents import RandomAgent, load_agent
from warboard.engine import Batch, Game, IllegalActionError, View
from warboard.engine.anniversary.terms import Stage
from warboard.engine.compile.linking import separate
from warboard.engine.play.policies import Compiled, Policy
from warboard.engine.ruleset import sides_of


def line_up(batch):
    names = ["greedy", "random", "random", "greedy"][: len(sides_of(batch.ruleset))]
    return [load_agent(name, batch.ruleset) for name in names]


def step_by_hand(batch, agents):
    sides = [sides_of(batch.ruleset).index(side) for side in batch.ruleset.sides]
    asked, actions = np.array(sides)[batch.seats], np.zeros(len(batch), int)
    for side in np.unique(asked):
        actions[asked == side] = agents[side].act(View(batch, np.flatnonzero(asked == side)))
    batch.step(actions)
    return actions


def assert_alike(batch, other):
    for name in ("observations", "masks", "seats", "seeds", "keys", "turns"):
        assert np.array_equal(getattr(batch, name), getattr(other, name)), name


@every_game
@pytest.mark.parametrize("in_python", [0, 1, 4])
def test_a_run_is_so_many_steps(name, options, steps, in_python):
    batch, by_hand = (Batch(name, 5, 3, threads=2, **options) for _ in range(2))
    agents = line_up(batch)
    rewards, ended = np.zeros_like(batch.rewards), np.zeros(5, int)
    for _ in range(steps):
        step_by_hand(by_hand, agents)
        rewards, ended = rewards + by_hand.rewards, ended + by_hand.done
    played = batch.run([*map(InPython, agents[:in_python]), *agents[in_python:]], steps)
    assert_alike(batch, by_hand)
    assert (played.decisions, played.turns, played.games) == (5 * steps, by_hand.turns, ended.sum())
    assert played.games > 0
    assert np.allclose(batch.rewards, rewards)
    assert np.array_equal(batch.done, ended > 0)
    actions = batch.sample()
    batch.step(actions), by_hand.step(actions)
    assert np.array_equal(batch.rewards, by_hand.rewards)


@every_game
def test_observations_are_right_whenever_they_are_read(name, options, steps):
    class Reader(RandomAgent):
        def act(self, view):
            if random.random() < 0.7:
                assert np.array_equal(view.observations, batch.observe(view.seats, view._games))
            return super().act(view)

    batch, random = Batch(name, 3, **options), np.random.default_rng(0)
    agents = [Reader(), *[RandomAgent()] * (len(sides_of(batch.ruleset)) - 1)]
    for _ in range(steps):
        match random.integers(4):
            case 0:
                batch.run(agents, random.integers(4), random.permutation(3)[:2])
            case 1:
                batch.step(batch.sample()[:2], [0, 1])
            case 2:
                batch.copy(*random.integers(3, size=(2, 1)))
            case 3:
                assert np.array_equal(batch.observations, batch.observe(batch.seats))


@every_game
def test_a_record_holds_each_decision(name, options, steps):
    batch, by_hand, plain = (Batch(name, 2, **options) for _ in range(3))
    agents = line_up(batch)
    played = batch.run(agents, steps, record=True)
    for step in range(steps):
        for array in ("observations", "masks", "seats"):
            assert np.array_equal(getattr(played, array)[step], getattr(by_hand, array))
        assert np.array_equal(played.actions[step], step_by_hand(by_hand, agents))
        assert np.array_equal(played.rewards[step], by_hand.rewards)
        assert np.array_equal(played.done[step], by_hand.done)
    assert plain.run(agents, steps).actions is None
    assert_alike(batch, plain)
    assert np.array_equal(batch.rewards, plain.rewards)
    assert played.done.sum() == played.games > 0


@every_game
@pytest.mark.parametrize("record", [False, True])
def test_without_restarts_each_chosen_game_is_played_to_its_end(name, options, steps, record):
    batch = Batch(name, 3, 7, **options)
    untouched, decisions = batch.keys[1], 0
    played = batch.run("random", 3 * steps, [2, 0], restart=False, record=record)
    for column, index in enumerate([2, 0]):
        game, actions = Game(name, 7 + index, **options), []
        while not game.done:
            actions.append(RandomAgent().act(View.of(game))[0])
            game.step(actions[-1])
        assert batch.game(index, final=True).key == game.key
        assert np.array_equal(batch.rewards[index], game.results)
        decisions += len(actions)
        if record:
            assert played.actions[:, column].tolist() == actions + [-1] * (3 * steps - len(actions))
    assert (played.decisions, played.games, batch.keys[1]) == (decisions, 2, untouched)


def test_agents_may_be_given_by_side():
    by_name, in_order = Batch("aa-1939", 2), Batch("aa-1939", 2)
    by_name.run({"Allies": "random", "axis": "greedy"}, 300)
    in_order.run(["greedy", "random"], 300)
    assert_alike(by_name, in_order)


def test_an_illegal_answer_names_the_agent_and_leaves_the_batch_playable():
    class Stubborn:
        def act(self, view):
            return [70] * len(view)

    batch = Batch("wwii-half", 3)
    with pytest.raises(IllegalActionError, match=r"agent Stubborn in wwii-half, game 0: action 70"):
        batch.run(["random", Stubborn()], 50)
    assert batch.seats.tolist() == [1, 1, 1]
    assert batch.run("random", 5).decisions == 15


@separate
def faulty(t, s, settings, memory, seed, identity):
    if s.round_number == 3:
        raise ValueError("out of ideas")
    return 74 + (s.round_number == 9)  # a pass, and then no action at all


class Faulty(Compiled):
    policy = Policy(faulty, effort=1000)

    def compiled_policy(self, ruleset):
        return self.policy


@pytest.mark.parametrize("threads", [1, 2])
def test_an_error_in_a_compiled_policy_reaches_the_caller(threads):
    batch = Batch("wwii-half", 8, threads=threads)
    with pytest.raises(ValueError, match="out of ideas"):
        batch.run(Faulty(), 100)
    for game in map(batch.game, range(8)):
        assert game.round in (1, 3)
    assert np.array_equal(batch.observations, batch.observe(batch.seats))
    late = Batch(
        "wwii-half", 8, threads=threads, position=Game("wwii-half").position() | {"round": 9}
    )
    with pytest.raises(RuntimeError, match="illegal action"):
        late.run(Faulty(), 1)


def test_a_question_without_answers_is_an_error_and_not_a_hang():
    batch = Batch("aa-1941", 1, position={"phase": "combat_move"})
    action = batch.sample()
    batch._states["stage"] = Stage.CARRY_OUT  # takes no answer, and leads to the next line's
    batch._states["order"]["transport"] = 0  # a voyage of something that cannot sail
    batch._states["units"]["spent"][0, 0] = 9
    with pytest.raises(RuntimeError, match="no answers"):
        batch.step(action)


@pytest.fixture
def ctrl_c():
    """A shell starts background jobs deaf to it."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield threading.Timer(0.1, _thread.interrupt_main)
    signal.signal(signal.SIGINT, before)


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize(
    ("name", "agent"),
    [("wwii-half", "random"), ("wwii-half", "search:simulations=1000000"), ("aa-1939", "search")],
)
def test_ctrl_c_ends_an_endless_run_and_leaves_the_batch_playable(name, agent, threads, ctrl_c):
    batch = Batch(name, 4, threads=threads)
    agent = load_agent(agent, batch.ruleset)
    agent.compiled_policy(batch.ruleset).seated(batch), batch.run("random", 1)  # all is compiled
    ctrl_c.start()
    with pytest.raises(KeyboardInterrupt):
        batch.run(agent, 10**15)
    assert all(np.array_equal(batch.masks[i], batch.game(i).mask()) for i in range(4))
    assert np.array_equal(batch.observations, batch.observe(batch.seats))
    assert batch.run("random", 3).decisions == 12


def test_the_loop_plays_the_same_games_with_compilation_off():
    script = """
from warboard.engine import Batch
cases = [("wwii-half", "search", 12), ("war-in-china", "general", 20), ("wwii-half", "trained", 9)]
for name, agent, steps in cases:
    batch = Batch(name, 2, threads=1)
    batch.run(agent, steps, [0])
    batch.copy(0, 1, seeds=5)
    batch.run("random", 10)
    print(batch.keys, batch.observations.tobytes())
"""
    environment, compiled = os.environ | {"NUMBA_DISABLE_JIT": "1"}, io.StringIO()
    plain = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    with contextlib.redirect_stdout(compiled):
        exec(script)
    assert plain == compiled.getvalue()
