"""`expert:evaluator=`: a user's judge chooses among the expert's turns."""

import pickle
import runpy
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

from tests.agents.networks import evaluators
from tests.agents.networks.evaluators import ForTheFirst, Level, Scrambled, scrambled
from tests.agents.networks.test_candidates import GAMES, expert, found, played
from warboard.agents import load_agent
from warboard.agents.identity.fingerprint import identify
from warboard.agents.orders import carry_out
from warboard.agents.registry import Spec, may_run_code
from warboard.benchmarks import run_suite, run_tournament
from warboard.engine import Batch, Game, InputError, View, load_ruleset
from warboard.engine.anniversary.terms import Stage
from warboard.engine.ruleset import sides_of

ROOT = Path(__file__).parents[3]
SHORT = load_ruleset("wwii-half", max_rounds=12)
MINE = "expert:budget=20,evaluator=mine.py:ForTheFirst"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path[:])
    shutil.copy(evaluators.__file__, "mine.py")


def actions(game, agent, size=3, threads=1):
    batch = Batch(game, size, 5, threads)
    return batch.run(agent, 250, record=True, restart=False).actions.T.tolist()


@pytest.mark.parametrize("name", GAMES)
def test_it_plays_the_candidate_that_is_rated_best_for_the_side_asked(name):
    agent, batch = expert(name).with_evaluator(Scrambled(), 4, dice=3), Batch(name, 6)
    batch.load(played(name).save())
    firsts, places = agent.candidates(View(batch), 1), set()
    for game, candidates in enumerate(found(name)):
        side = sides_of(batch.ruleset).index(batch.ruleset.sides[batch.seats[game]])
        means = [np.mean([scrambled(p)[side] for p in c.positions]) for c in candidates]
        best = candidates[np.argmax(means)].actions
        assert firsts[game][0].actions == best
        assert batch.run(agent, len(best), [game], record=True).actions[:, 0].tolist() == best
        places.add(np.argmax(means))
    assert len(places) > 1


def test_an_evaluator_without_a_preference_leaves_the_experts_play():
    """Until a turn that can end the game."""
    agent = expert("wwii-half")
    assert actions("wwii-half", agent.with_evaluator(Level())) == actions("wwii-half", agent)


def test_it_leaves_the_retreats_too_as_it_keeps_the_plan_of_the_turn():
    own, retreats = expert("skirmish"), 0
    chooser = pickle.loads(pickle.dumps(own)).with_evaluator(Level())  # with a memory of its own
    for game in (Game("skirmish", seed) for seed in range(7, 11)):
        while not game.done and game.round < 6:
            view = View.of(game)
            asked = game._state["stage"].item() == Stage.RETREAT
            first = own.candidates(view, 1, 1)[0][0].actions[0] if asked else None
            action = own.act(view)[0]
            assert chooser.act(view) == [action]
            assert first in (None, action)
            game.step(action)
            retreats += asked
    assert retreats > 10


@pytest.mark.parametrize("game", [SHORT, "land"], ids=["wwii-half", "land"])
def test_games_repeat_from_a_seed_however_they_are_played(game):
    agent = expert(game).with_evaluator(ForTheFirst())
    first = actions(game, agent)
    assert first != actions(game, expert(game))
    assert first[:2] == actions(game, pickle.loads(pickle.dumps(agent)), size=2, threads=2)
    assert first == actions(game, expert(game).with_evaluator(Scrambled()))
    alone = Game(game, 5)
    for action in filter(lambda action: action >= 0, first[0]):
        assert agent.act(View.of(alone)) == agent.act(View.of(alone)) == [action]
        alone.step(action)


def test_it_is_asked_once_about_all_positions_and_again_after_a_card():
    judge, batch = Level(), Batch("wwii-half", 6)
    batch.load(played("wwii-half").save())
    agent = expert("wwii-half").with_evaluator(judge, 4, 3)
    agent.act(View(batch))
    contested = [each for each in found("wwii-half") if len(each) > 1]
    assert judge.asked == [sum(len(one.positions) for each in contested for one in each)]
    game = next(k for k, each in enumerate(found("wwii-half")) if len(each[0].positions) > 1)
    turn = batch.game(game).turns
    batch.run(agent, len(found("wwii-half")[game][0].actions), [game])
    assert (len(judge.asked), batch.game(game).turns) == (1, turn)
    while batch.game(game).turns == turn:
        batch.run(agent, 1, [game])
    assert len(judge.asked) > 1


def test_it_chooses_again_where_someone_else_has_answered():
    agent, game = expert(SHORT).with_evaluator(ForTheFirst()), Game(SHORT)
    while not game.done:
        (action,) = agent.act(View.of(game))
        game.step(game.legal_actions()[-1] if game.key % 3 == 0 else action)
    assert game.round == 12


def test_a_finished_game_counts_by_its_result_and_is_never_shown():
    game, judge = Game("wwii-half", max_rounds=1), Level(np.nan)
    carry_out(game, "pass; pass")
    agent = expert("wwii-half").with_evaluator(judge, 16)
    while not game.done:
        game.step(agent.act(View.of(game))[0])
    assert (game.results.tolist(), judge.asked) == ([-1, 1], [])


def test_a_spec_gives_options_to_the_agent_and_the_rest_to_the_evaluator():
    spec = "expert:evaluator=mine.py:Level:chance=0.25,candidates=3,other=x,dice=2,budget=9"
    agent = load_agent(spec, SHORT)
    assert (agent.count, agent.dice, agent.budget, agent.evaluator.other) == (3, 2, 9, "x")
    assert agent.win_chances(View.of(Game(SHORT))).tolist() == [0.25]
    assert not agent.calibrated_for(load_ruleset("wwii-half"))
    assert may_run_code(spec, SHORT)


def test_a_trained_value_takes_an_evaluator_and_can_be_one():
    folder, view = ROOT / "tests/fixtures/value-half-v1", View.of(Game(SHORT))
    assert load_agent(f"{folder}:evaluator=mine.py:Level", SHORT).win_chances(view) == [0.5]
    agent = load_agent(f"expert:evaluator={folder}", SHORT)
    assert agent.win_chances(view) == load_agent(folder, SHORT).win_chances(view)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("evaluator=gone.py:Judge", "evaluator gone.py:Judge: no such file"),
        ("evaluator=mine.py:Levle", "did you mean 'Level'"),
        ("evaluator=mine.py", "choose one of ForTheFirst, Level, Scrambled"),
        ("evaluator=greedy", r"evaluator greedy: it has no method win_chances\(view\)"),
        ("evaluator=mine.py:Level,chanse=1", "did you mean 'chance'"),
        ("evaluator=mine.py:Level,chance=2", "Level.win_chances must return chances from 0 to 1"),
        ("evaluator=mine.py:Level,chance=[1, 2]", "ValueError"),
        ("evaluator=mine.py:Level,candidates=0", "candidates must be from 1 to 64"),
        ("evaluator=mine.py:Level,dice=65", "dice must be from 1 to 64"),
        ("dice=2", "are for an evaluator"),
        ("evaluater=mine.py:Level", "did you mean 'evaluator'"),
        ("network=mine.py:Level", "takes no class of your own"),
    ],
)
def test_a_bad_spec_is_refused_before_any_game(options, message):
    with pytest.raises(InputError, match=message):
        load_agent(f"expert:{options}", SHORT)


@pytest.mark.parametrize(
    ("name", "answer", "message"),
    [
        ("wwii-half", lambda rows: np.full(rows, np.nan), "from 0 to 1, not nan"),
        ("wwii-half", lambda rows: np.full(rows, -0.5), "from 0 to 1, not -0.5"),
        ("wwii-half", lambda rows: np.ones((rows, 1)), r"each row, as shape \(4,\), not \(4, 1\)"),
        ("wwii-half", lambda rows: 0.5, r"not \(\)"),
        ("wwii-half", lambda rows: None, "an array of numbers, not"),
        ("wwii-half", lambda rows: [[1], [1, 0]], "an array of numbers"),
        ("wwii-half-4p", lambda rows: np.ones(rows), r"each of the 4 sides, as shape \(4, 4\)"),
    ],
)
def test_a_bad_answer_is_refused(name, answer, message):
    judge = Level()
    judge.win_chances = lambda view: answer(len(view))
    with pytest.raises(InputError, match=f"Level.win_chances must return .*{message}"):
        expert(name).with_evaluator(judge).act(View.of(Game(name)))


def test_an_evaluator_is_an_object():
    with pytest.raises(InputError, match="an object with win_chances"):
        expert(SHORT).with_evaluator(Level)


def known(source):
    return identify(Spec.parse(source) if isinstance(source, str) else source, SHORT)[1].fingerprint


def test_a_store_knows_the_evaluators_code_options_and_state():
    specs = [MINE, f"{MINE},dice=2", f"{MINE},candidates=2", "expert:evaluator=mine.py:Level"]
    before = [known(spec) for spec in [*specs, f"{specs[-1]},chance=0.1"]]
    assert (len(set(before)), known(MINE)) == (5, before[0])
    Path("mine.py").write_text(Path("mine.py").read_text().replace("[:, 0]", "[:, 1]"))
    assert known(MINE) != before[0]

    objects = [expert(SHORT).with_evaluator(Level(chance)) for chance in (0.5, 0.5, 0.1)]
    objects += [expert(SHORT).with_evaluator(Level(), 2), load_agent("expert", SHORT)]
    objects.append(objects[-1].with_evaluator(Level()))
    first, same, *others = map(known, objects)
    assert (first, len({first, *others})) == (same, 5)
    agent = expert(SHORT).with_evaluator(ForTheFirst())
    before = known(agent)
    actions(SHORT, agent)
    assert known(agent) == before


def test_it_plays_in_tournaments_and_the_suite():
    def tournament(db, **options):
        results = run_tournament(SHORT, [f"{MINE},name=mine", "greedy"], games=4, db=db, **options)
        return {row["agent"]: (row["score"], row["forfeits"]) for row in results["standings"]}

    assert tournament("one.sqlite") == tournament("two.sqlite", time_limit=60)
    assert tournament("one.sqlite")["mine"][1] == 0
    (row,) = run_suite(MINE, tasks=["land"], games=2)["tasks"]
    assert (row["games"], row["forfeits"]) == (2, 0)
    Path("mine.py").write_text(Path("mine.py").read_text() + "# edited\n")
    with pytest.raises(InputError, match="mine"):
        tournament("one.sqlite")


def test_the_example_learns_a_value_and_plays_expert_with_it(monkeypatch, capsys):
    example = ROOT / "examples/own_value.py"
    monkeypatch.setattr(sys, "argv", [example.name, "--updates=1", "--games=2", "--budget=50"])
    runpy.run_path(str(example), run_name="__main__")
    assert "%) against expert" in capsys.readouterr().out
    agent = load_agent(f"expert:evaluator={example}:Judge,weights=runs/value/sea.pt", "sea")
    assert len(set(agent.win_chances(View(Batch("sea", 4))))) == 4
