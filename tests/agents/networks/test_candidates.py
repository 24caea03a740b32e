"""`expert.candidates`: different whole turns, and the positions that they lead to."""

from functools import cache

import numpy as np
import pytest

from warboard.agents import load_agent
from warboard.agents.networks import choosing
from warboard.agents.orders import carry_out
from warboard.engine import Batch, Game, InputError, View, turns
from warboard.engine.game import same_luck

GAMES = ["wwii-half", "wwii-half-4p", "skirmish", "aa-1939"]


def expert(name):
    return load_agent("expert:budget=40", name)


@cache
def played(name):
    """Games at all sorts of questions: one after another, the first starts later."""
    batch = Batch(name, 6, seed=1, threads=1)
    for game in range(6):
        batch.run("greedy", 37 * game + (150 if "half" in name else 1), [game])
    return batch


@cache
def found(name):
    return expert(name).candidates(View(played(name)), 4, dice=3)


def summary(candidates):
    return [[(c.actions, [p.key for p in c.positions]) for c in each] for each in candidates]


@pytest.mark.parametrize("name", GAMES)
def test_the_first_is_what_the_agent_plays(name):
    batch, agent = Batch(name, 6), expert(name)
    batch.load(played(name).save())
    for game, (first, *_) in enumerate(found(name)):
        run = batch.run(agent, len(first.actions), [game], record=True)
        assert run.actions[:, 0].tolist() == first.actions


@pytest.mark.parametrize("name", GAMES)
def test_actions_stop_at_chance_another_seat_or_the_end_of_the_turn(name):
    for index, candidates in enumerate(found(name)):
        for candidate in candidates:
            start = played(name).game(index)
            game, stops = start.clone(), []
            for action in candidate.actions:
                game.step(action)
                moved_on = (game.seat, game.turns) != (start.seat, start.turns)
                stops.append(moved_on or game.done or not same_luck(start, game))
            assert stops == [False] * (len(stops) - 1) + [True]


@pytest.mark.parametrize("name", GAMES)
def test_the_orders_lead_to_the_positions_with_the_same_dice_for_each(name):
    counts = set()
    for index, candidates in enumerate(found(name)):
        start, seeds = played(name).game(index), set()
        for candidate in candidates:
            seeds |= set(enumerate(position.seed for position in candidate.positions))
            for position, later in zip(candidate.positions, candidate.later_orders, strict=True):
                game = start.clone(position.seed)
                carry_out(game, candidate.orders, later)
                assert game.key == position.key
                assert position.done or position.turns > start.turns
                lucky = not same_luck(start.clone(position.seed), position)
                assert len(candidate.positions) == (3 if lucky else 1)
            counts.add(len(candidate.positions))
        assert len(seeds) == len(dict(seeds)) == len({seed for _, seed in seeds})
    assert 3 in counts or name == "wwii-half-4p"  # four players keep the peace


@pytest.mark.parametrize("name", GAMES)
def test_they_differ_and_a_lower_count_gives_the_first_of_them(name):
    assert max(map(len, found(name))) == 4
    for candidates in found(name):
        assert len({candidate.orders for candidate in candidates}) == len(candidates)
        certain = [c.positions[0].key for c in candidates if len(c.positions) == 1]
        assert len(set(certain)) == len(certain)
    fewer = expert(name).candidates(View(played(name)), 2, dice=3)
    assert summary(fewer) == [each[:2] for each in summary(found(name))]


@pytest.mark.parametrize("name", ["wwii-half", "skirmish"])
def test_they_tell_nothing_of_the_real_dice_and_change_nothing(name):
    batch = Batch(name, 6, threads=2)
    batch.load(played(name).save())
    batch._states["stream"] += 12345
    before = batch._states.tobytes()
    assert summary(expert(name).candidates(View(batch), 4, 3)) == summary(found(name))
    assert batch._states.tobytes() == before


def test_a_row_gets_the_same_alone_in_parts_and_past_the_logs_length(monkeypatch):
    monkeypatch.setattr(choosing, "_MOST_BYTES", 1)
    monkeypatch.setattr(turns, "_FIRST_LOG", 2)
    view, wanted = View(played("skirmish")), summary(found("skirmish"))
    assert summary(expert("skirmish").candidates(view.select([4, 2]), 4, 3)) == wanted[4:1:-2]
    assert expert("skirmish").candidates(view.select([])) == []


def test_a_turn_that_ends_the_game_leads_to_finished_games():
    game = Game("wwii-half", max_rounds=1)
    carry_out(game, "pass; pass")
    (candidates,) = expert("wwii-half").candidates(View.of(game))
    assert {position.done for each in candidates for position in each.positions} == {True}
    assert np.any(candidates[0].positions[0].results)


def test_the_varied_turns_of_the_small_game_are_good_ones():
    agent, batch = expert("wwii-half"), Batch("wwii-half", 20, max_rounds=30)
    varied = expert("wwii-half")
    varied.compiled_policy = agent.varied_policy
    batch.run([varied, "random"], 10**6, restart=False)
    assert (batch.rewards[:, 0] == 1).all()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [((0,), "count must be from 1 to 64"), ((2, 0), "dice must be"), ((1.5,), "whole number")],
)
def test_bad_numbers_are_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        expert("wwii-half").candidates(View.of(Game("wwii-half")), *arguments)


def test_it_needs_a_view_of_its_own_rules():
    with pytest.raises(InputError, match=r"View\.of\(game\)"):
        expert("wwii-half").candidates(Game("wwii-half"))
    with pytest.raises(InputError, match="land"):
        expert("wwii-half").candidates(View.of(Game("land")))
