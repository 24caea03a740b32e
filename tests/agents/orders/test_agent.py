"""An agent in whole orders: its delegate, its refusals, and the places where it plays."""

import pickle
from pathlib import Path

import pytest

from tests.engine.anniversary.table import Table
from warboard.agents import Agent, load_agent
from warboard.agents.orders import (
    AnswerDeal,
    Buy,
    Declare,
    Done,
    Move,
    OfferDeal,
    OrderAgent,
    RefusedOrderError,
    Retreat,
)
from warboard.benchmarks import run_tournament, stored_game
from warboard.engine import Batch, Game, InputError, View, load_ruleset
from warboard.envs import GymVectorEnv
from warboard.envs.replays import Replay
from warboard.web.session import Session

EXAMPLE = Path(__file__).parents[3] / "examples/orders_bot.py"


class Passive(Agent):
    """Declines everything, and keeps the questions that it was asked."""

    def __init__(self):
        self.questions = []

    def act(self, view):
        games = [view.game(row) for row in range(len(view))]
        self.questions += [game.question for game in games]
        return [
            max(game.legal_actions(), key=lambda action: game.describe(action) in ("done", "no"))
            for game in games
        ]


def agent_with(**methods):
    return type("Mine", (OrderAgent,), methods)(Passive())


def play(agent, game, until):
    log = []
    while not until(game):
        game.step(agent.act(View.of(game))[0])
        log += game.log
    return log


def one_turn(game):
    return game.turns == 1


def bought(log):
    return [(event.power, event.units) for event in log if event.kind == "bought"]


def test_what_it_does_not_decide_goes_to_the_delegate():
    agent = agent_with(purchase=lambda self, s: [Buy("2 tank")])
    assert bought(play(agent, Game("aa-1941"), one_turn)) == [("germany", {"tank": 2})]
    assert agent.delegate.questions[:3] == [
        "Germany: buy how many research tokens (at most 6)?",
        "Germany: buy what, with 21 IPCs?",
        "Germany: combat move from where?",
    ]


def test_the_situation_is_current_after_each_order_and_notes_last_the_game():
    seen = []

    def purchase(self, s):
        s.notes["turns"] = s.notes.get("turns", 0) + 1
        for _ in range(2):
            yield Buy("1 infantry")
            seen.append((s.power, s.notes["turns"], s.unplaced["infantry"]))

    play(agent_with(purchase=purchase), Game("aa-1941"), lambda game: game.turns == 7)
    assert [told[1:] for told in seen if told[0] == "germany"] == [(1, 1), (1, 2), (2, 3), (2, 4)]


@pytest.mark.parametrize("ending", [Done(), Buy("2 infantry, 5 tank")], ids=str)
def test_leftover_orders_reach_no_later_phase_or_power(ending):
    def purchase(self, s):
        return [ending, Buy("1 artillery"), Done()] if s.power == "germany" else None

    agent = agent_with(purchase=purchase)
    log = play(agent, Game("aa-1941"), lambda game: game.turns == 3)
    assert all(power == "germany" and "artillery" not in units for power, units in bought(log))
    assert "Germany: combat move from where?" in agent.delegate.questions


def test_a_refusal_is_raised_where_the_order_was_given():
    reasons = []

    def purchase(self, s):
        try:
            yield Buy("1 infantry, 2 battleship")
        except RefusedOrderError as error:
            reasons.append(str(error))
        yield Buy("1 battleship")

    log = play(agent_with(purchase=purchase), Game("aa-1941"), one_turn)
    assert bought(log) == [("germany", {"battleship": 1})]
    assert "Germany cannot afford one with 8 IPCs" in reasons[0]


@pytest.mark.parametrize(
    ("name", "meant"),
    [
        *((name, "mobilise") for name in ("mobilize", "Mobilise", "mobilization", "place")),
        *((name, "purchase") for name in ("purchases", "purchse", "buy", "on_purchase")),
        *((name, "noncombat_move") for name in ("non_combat_move", "noncombat", "noncombatMove")),
        *((name, "combat_move") for name in ("combat_moves", "combat_move_phase")),
        *((name, "battle") for name in ("battles", "combat")),
        ("reserach", "research"),
    ],
)
def test_a_method_that_just_misses_a_phases_name_is_refused(name, meant):
    method = {name: lambda self, s: Done()}
    with pytest.raises(InputError, match=f"Mine.{name} would never be called.*'{meant}'"):
        agent_with(**method)
    with pytest.raises(InputError, match=f"Mixin.{name} would never be called"):
        type("Mine", (type("Mixin", (), method), Thrifty), {})


def test_a_helper_may_have_any_name():
    agent = agent_with(
        purchase=lambda self, s: [self.buy(kind) for kind in self.search()],
        buy=lambda self, kind: Buy(kind),
        search=lambda self: ["tank"],
        summary=lambda self: "",
        _mobilize=lambda self: None,
    )
    assert bought(play(agent, Game("aa-1941"), one_turn)) == [("germany", {"tank": 1})]


def test_it_may_give_its_orders_as_text_or_dicts():
    def purchase(self, s):
        assert "cannot afford" in s.refusal("buy 1 battleship; buy 1 battleship")
        yield {"order": "buy", "force": "2 infantry"}
        yield "buy 2 tanks; buy 3 tanks; done"  # the cash runs out, which ends the phase

    agent = agent_with(purchase=purchase)
    assert [units for _, units in bought(play(agent, Game("aa-1941"), one_turn))] == [
        {"infantry": 2},
        {"tank": 2},
        {"tank": 3},
    ]
    agent = agent_with(purchase=lambda self, s: "done, done")
    with pytest.raises(RefusedOrderError, match="nothing more is possible in this phase"):
        play(agent, Game("aa-1941"), one_turn)


def test_endless_idle_orders_are_an_error():
    agent = agent_with(purchase=lambda self, s: iter(lambda: Buy(""), None))
    with pytest.raises(InputError, match="in a row were refused or did nothing"):
        play(agent, Game("aa-1941"), one_turn)


def test_its_orders_go_on_after_another_power_has_answered():
    def diplomacy(self, s):
        yield OfferDeal("Borneo")
        yield Declare("uk")

    agent = agent_with(diplomacy=diplomacy, deal=lambda self, s: AnswerDeal(s.focus != "Borneo"))
    table = Table("aa-1939", {"Japan": "japan: 1 bomber"}, turn="japan", phase="diplomacy")
    log = play(agent, table.game, lambda game: game.position()["phase"] != "diplomacy")
    assert [event.kind for event in log][:3] == ["deal_offered", "deal_refused", "war"]


def test_it_is_asked_after_each_round_of_a_battle():
    regions = {"Poland": "germany: 2 infantry", "East Poland": "soviet_union: 1 infantry"}
    agent = agent_with(
        combat_move=lambda self, s: Move("Poland", "East Poland"), battle=lambda self, s: Retreat()
    )
    log = play(agent, Table("aa-1941", regions, dice=[6] * 3).game, one_turn)
    assert [event.region for event in log if event.kind == "retreated"] == ["Poland"]


def test_a_question_asked_twice_has_one_answer_and_play_may_take_another_course():
    agent = agent_with(purchase=lambda self, s: [Buy("2 tank"), Buy("1 infantry"), Done()])
    game = Game("aa-1941")
    game.step("done")
    hints = [game.describe(agent.act(View.of(game))[0]) for _ in range(3)]
    assert hints == ["tank"] * 3
    game.step("artillery")
    assert bought(play(agent, game, one_turn)) == [
        ("germany", {kind: count})
        for kind, count in (("artillery", 1), ("tank", 2), ("infantry", 1))
    ]


class Spendthrift(OrderAgent):
    delegate = "random"

    def purchase(self, s):
        if s.power == "japan" and s.seed % 2:
            yield Buy("40 tank")


def test_a_refusal_that_is_not_caught_forfeits_only_that_game(tmp_path):
    rules, db = load_ruleset("aa-1941", max_rounds=1), tmp_path / "cup.sqlite"
    results = run_tournament(rules, {"mine": Spendthrift(), "other": "random"}, games=24, db=db)
    (mine,) = (row for row in results["standings"] if row["agent"] == "mine")
    assert 0 < mine["forfeits"] < 12
    reason = mine["forfeit_reasons"][0]
    assert "buy 40 tanks is refused" in reason["reason"]
    assert "(test_agent.py, line" in reason["reason"]
    assert stored_game(db, reason["number"]).replay().question.startswith("Japan: buy what")


def test_the_example_plays_a_tournament_alike_in_any_batch(tmp_path):
    assert len(EXAMPLE.read_text().splitlines()) <= 60
    rules, games = load_ruleset("aa-1939", max_rounds=2), []
    for count in (2, 4):
        db = tmp_path / f"{count}.sqlite"
        results = run_tournament(rules, [EXAMPLE, "random"], games=count, db=db)
        assert results["endings"]["forfeit"] == 0
        games.append([stored_game(db, number).actions for number in range(2)])
    assert games[0] == games[1]


def test_each_game_of_a_batch_has_its_own_notes_which_end_with_it():
    turns = []

    def research(self, s):
        if s.power == "germany":
            s.notes["turns"] = s.notes.get("turns", 0) + 1
            turns.append(s.notes["turns"])

    agent, batch = agent_with(research=research), Batch("aa-1941", 2, max_rounds=2)
    while len(turns) < 6:
        batch.step(agent.act(View(batch)))
    assert turns == [1, 1, 2, 2, 1, 1]


def test_it_is_an_opponent_and_can_be_pickled_in_mid_game():
    agent = Thrifty()
    env = GymVectorEnv("aa-1939", 2, agent, side="allies")
    env.reset(seed=0)
    assert agent.buyers == ["germany"] * 2
    assert pickle.loads(pickle.dumps(agent)).buyers == agent.buyers


class Thrifty(OrderAgent):
    delegate = "random"

    def __init__(self):
        self.buyers = []

    def purchase(self, s):
        self.buyers.append(s.power)
        yield Done()


def test_it_plays_and_advises_on_the_play_page(tmp_path):
    game = Game("aa-1941")
    mine = [seat == "germany" for seat in game.ruleset.seats]
    session = Session(Replay.of(game), mine, str(EXAMPLE), str(EXAMPLE), tmp_path / "war.json")
    session.hint()
    session.follow_hint()
    first = session.hint()
    session.follow_hint()
    session.take_back()
    assert session.hint() == first
    while session.game.turns < 2:
        if session.agent_to_move:
            session.advance()
        else:
            session.hint()
            session.follow_hint()
    assert "Soviet Union buys" in str(session.state()["record"])


@pytest.mark.parametrize(
    ("game", "options", "message"),
    [
        ("wwii-half", "", "not an Anniversary game"),
        ("aa-1939", ":delegate=genral", "delegate: unknown agent 'genral'"),
        ("aa-1939", ":delegate=3", "delegate: it is a name or an object with act"),
    ],
)
def test_a_wrong_game_or_delegate_is_refused_when_it_is_loaded(game, options, message):
    with pytest.raises(InputError, match=message):
        load_agent(f"{EXAMPLE}{options}", game)
