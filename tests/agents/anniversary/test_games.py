"""The bots over whole games: legal, reproducible, blind to the dice, and in order of strength."""

import zlib

import numpy as np
import pytest

from warboard.agents import load_agent
from warboard.benchmarks import run_tournament
from warboard.benchmarks.bots import audit
from warboard.engine import Batch, Game, View, load_ruleset

BOTS = ["greedy", "general"]
GAMES = [
    ("aa-1939", {}),
    ("aa-1939", {"casualties": "choose", "two_hit_units": False, "seats": "sides"}),
    ("aa-1941", {"casualties": "choose", "escorts": True}),
    ("aa-1942", {"research": False, "objectives": False}),
]


@pytest.mark.parametrize("bot", BOTS)
@pytest.mark.parametrize(("game", "options"), GAMES)
def test_whole_games_are_legal_and_end(bot, game, options):
    batch = Batch(game, 2, seed=5, max_rounds=10, **options)
    agent, ended = load_agent(bot, batch.ruleset), np.zeros(2, bool)
    for _ in range(20_000):
        batch.step(agent.act(View(batch)))  # refuses an illegal action
        ended |= batch.done
        if ended.all():
            break
    assert ended.all()


@pytest.mark.parametrize("bot", BOTS)
@pytest.mark.parametrize(("game", "options"), GAMES)
def test_a_bot_takes_over_at_any_question_and_remembers_nothing(bot, game, options):
    batch = Batch(game, 8, seed=11, **options)
    agent, fresh = load_agent(bot, batch.ruleset), load_agent(bot, batch.ruleset)
    random = np.random.default_rng(0)
    for step in range(1500):
        actions = agent.act(View(batch))
        fresh.compiled_policy(batch.ruleset).memory(batch).view(np.uint8)[:] = 0
        before = batch._states.tobytes() if step % 10 == 0 else None
        assert (fresh.act(View(batch)) == actions).all()
        assert before in (None, batch._states.tobytes() if before else None)
        batch.step(np.where(random.random(8) < 0.15, batch.sample(), actions))


@pytest.mark.parametrize("bot", BOTS)
def test_choices_depend_on_neither_the_batch_nor_the_dice_to_come(bot):
    batch, game = Batch("aa-1939", 70, seed=0, threads=2), Game("aa-1939", 69)
    agent = load_agent(bot, batch.ruleset)
    for step in range(600):
        before = batch._states.tobytes() if step % 20 == 0 else None
        actions = agent.act(View(batch))
        if before is not None:
            assert batch._states.tobytes() == before
            assert agent.act(View.of(game.clone(seed=step)))[0] == actions[69]
        batch.step(actions)
        game.step(actions[69])
    assert game.position() == batch.game(69).position()


@pytest.mark.parametrize(
    ("stronger", "weaker", "least"), [("greedy", "random", 0.9), ("general", "greedy", 0.6)]
)
def test_each_rung_beats_the_one_below(stronger, weaker, least):
    results = run_tournament(load_ruleset("aa-1939"), [stronger, weaker], games=24, seed=0)
    assert results["cross_table"][stronger][weaker]["score"] >= least


def test_greedy_plays_as_it_did_when_agents_were_measured_against_it():
    batch, actions = Batch("aa-1939", 2, seed=0), []
    agent = load_agent("greedy", batch.ruleset)
    for _ in range(4000):
        actions.append(agent.act(View(batch)))
        batch.step(actions[-1])
    assert zlib.crc32(np.array(actions, np.uint8)) == 235762063


def test_general_opens_the_war_as_history_did():
    found = audit("general", 6)
    assert min(share for what, share in found.items() if "falls" in what or "landing" in what) > 0.5
