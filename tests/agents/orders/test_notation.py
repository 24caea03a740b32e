"""Orders as text and as dicts: reading them, printing them, and telling them from actions."""

import json
from collections import Counter
from pathlib import Path

import pytest

from tests.engine.anniversary.table import Table
from tests.fuzz.cases import run_case
from warboard.agents import load_agent
from warboard.agents.orders import (
    Airlift,
    Answer,
    AnswerDeal,
    Barrage,
    Buy,
    Chart,
    Declare,
    Done,
    Fight,
    Land,
    Lend,
    Mend,
    Move,
    OfferDeal,
    Place,
    Raid,
    RefusedOrderError,
    Repair,
    Research,
    Retreat,
    carry_out,
    order_schema,
    orders_of,
    read_orders,
)
from warboard.benchmarks.tournament.starts import Start
from warboard.engine import Game, View, load_ruleset
from warboard.engine.anniversary.orders.standing import Habit, RetreatWhen
from warboard.envs import Replay
from warboard.families import language_of

DOCS = Path(__file__).parents[3] / "docs"
ARMY = {"infantry": 3, "aa_gun": 1}
PRINTED = {
    "research 1 token": Research(1),
    "chart 2": Chart(2),
    "buy 3 infantry, 1 AA gun": Buy(ARMY),
    "buy nothing": Buy({}),
    "mend Germany for 4 IPCs": Mend("Germany", 4),
    "lend 5 IPCs to Soviet Union": Lend("Soviet Union", 5),
    "declare war on China": Declare("China"),
    "offer the deal for Borneo": OfferDeal("Borneo"),
    "refuse the deal": AnswerDeal(False),
    "move all from Germany to Karelia S.S.R.": Move("Germany", "Karelia S.S.R."),
    "move 1 tank from Germany to Poland via France": Move(
        "Germany", "Poland", {"tank": 1}, "France"
    ),
    "land 3 infantry, 1 AA gun from Germany in Norway via SZ 5": Land(
        "Germany", "Norway", ARMY, "SZ 5"
    ),
    "raid England from Germany with 2 bombers": Raid("Germany", "England", {"bomber": 2}),
    "barrage France from Germany": Barrage("Germany", "France"),
    "airlift all from Germany to Norway": Airlift("Germany", "Norway"),
    "fight": Fight(),
    "fight in SZ 7": Fight("SZ 7"),
    "retreat": Retreat(),
    "retreat to Poland": Retreat("Poland"),
    "place 1 cruiser in SZ 5 from Germany": Place("SZ 5", {"cruiser": 1}, "Germany"),
    "repair 2 damaged tanks in Germany": Repair("Germany", {"tank_damaged": 2}),
    "retreat from Poland to Germany below 30%": RetreatWhen(30, None, "Poland", "Germany"),
    "retreat after 1 round": RetreatWhen(rounds=1),
    "never engage": Habit("engage", False),
    "end the phase": Done(),
    "answer Germany, Poland, all": Answer(("Germany", "Poland", "all")),
}


@pytest.mark.parametrize("text", PRINTED)
def test_every_order_prints_and_reads_back(text):
    order = PRINTED[text]
    assert str(order) == text
    assert read_orders("aa-1939", text) == [order]
    (again,) = read_orders("aa-1939", json.dumps({"orders": [order.as_dict()]}))
    assert str(again) == text


def test_the_schema_allows_just_the_orders():
    jsonschema = pytest.importorskip("jsonschema")
    schema = order_schema("aa-1939")
    jsonschema.validate({"orders": [order.as_dict() for order in PRINTED.values()]}, schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"orders": [{"order": "move", "origin": "Germany"}]}, schema)


def test_those_are_all_the_orders():
    assert set(map(type, PRINTED.values())) == set(language_of(load_ruleset("aa-1939")).orders)


@pytest.mark.parametrize(
    "text",
    [
        "done; buy 1 tank, 3 infantry; done; done; move 3 infantry from Germany to Poland",
        "\ufeffDone\r\n\r\n  BUY a Tank and 3 inf.\r\ndone\r\nend phase\r\n"
        "Attack poland from germany with inf x3\r\n",
        "done; 1 tank,\n3 inf; done; done; Move 3\u00a0inf to Poland from Germany;",
        "done; infantry, 3; tank, 1; done; done; Germany, Poland, infantry, 3",
        [
            Research(0),
            {"order": "buy", "force": "tank, 3 inf"},
            "done; done",
            Move("Germany", "Poland", "3 inf"),
        ],
    ],
)
def test_each_way_of_writing_orders_plays_alike(text):
    game, plain = Game("aa-1939"), Game("aa-1939")
    carry_out(game, text)
    carry_out(
        plain, Done(), Buy("3 inf, 1 tank"), Done(), Done(), Move("Germany", "Poland", "3 inf")
    )
    assert game.key == plain.key


@pytest.mark.parametrize(
    ("orders", "reason"),
    [
        ("buy 1 tank; buy 9 tanks", "order 2: buy 9 tanks is refused: only 2 tanks"),
        ("buy 3 tnaks", "did you mean 'tank'"),
        ("buy -3 tanks", "buy -3 tanks"),
        ("move 3 infantry to Poland", "write 'move FORCE from ORIGIN to DESTINATION"),
        ("mend Germany for 1.5", "'1.5' is not a number such as '3 IPCs'"),
        ("buy " + "1 tank, " * 200, "longer than an order can be"),
        ({"order": "by", "force": "1 tank"}, "did you mean 'buy'"),
        ({"order": "buy", "forces": "1 tank"}, "did you mean 'force'"),
        ({"order": "buy"}, "lacks 'force'"),
        ({"force": "1 tank"}, "needs the key 'order'"),
        ({"order": "answer", "answers": "tank"}, "a list of names"),
        ('[{"order": "buy"', "not sound JSON"),
        (None, "is not an order of this game"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_refusal_says_what_would_do_and_nothing_changes(orders, reason):
    game = Game("aa-1939")
    game.step("done")
    key = game.key
    with pytest.raises(RefusedOrderError, match=reason):
        carry_out(game, orders)
    assert game.key == key


def test_a_region_may_have_the_notations_words_in_its_name():
    regions = {
        "Land of Oz": {"ipc": 1, "borders": ["Germany", "Road to Rome"]},
        "Road to Rome": {"ipc": 1, "borders": ["Land of Oz"]},
        "Germany": {
            "borders": [*Game("aa-1941").position()["regions"]["Germany"]["borders"], "Land of Oz"]
        },
    }
    owners = {"Land of Oz": {"owner": "germany", "units": "germany: 3 tank"}}
    owners["Road to Rome"] = {"owner": "germany"}
    land = Game("aa-1941").ruleset.config["powers"]["germany"]["territories"]
    powers = {"germany": {"territories": [*land, *owners]}}
    table = Table(
        "aa-1941",
        owners,
        options={"regions": regions, "powers": powers, "map": ""},
        phase="noncombat_move",
    )
    table.play("move 1 tank from land of oz to Road to Rome; Land of Oz, Road to Rome, 1")
    assert table.units("Road to Rome") == "germany: 2 tank"


def test_done_is_one_answer_as_it_is_in_stored_openings():
    table = Table("aa-1939", {"Japan": "japan: 1 bomber"}, turn="japan", phase="diplomacy")
    assert "united_kingdom" in table.play("done; uk").power("japan")["at_war"]


def test_an_opening_is_any_orders():
    openings = "done; 3 tanks, 1 inf", "done; buy 1 infantry, 3 tanks", "done; inf, 1; tank, 3"
    assert len({Start(load_ruleset("aa-1939"), None, o).opened(0)[1] for o in openings}) == 1
    openings = "a1, b2, 4 armies; g7", "move 4 armies from a1 to b2\nraise g7"
    assert len({Start(load_ruleset("wwii-half"), None, o).opened(0)[1] for o in openings}) == 1


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("move 2 from a1 to a2", "only 1 army can make that move"),
        ("move 1 from a1 to c3", "c3 is not a neighbour of a1"),
        ("move 1 from h1 to g1", "armies on h1 can move only to g2"),
        ("move 4 from d4 to d5", "d4 holds only 3 armies"),
        ("move 0 from d4 to d5", "armies must be from 1 to 10"),
        ("raise d5", "does not answer the question"),
        ("pass; raise d4", "d4 is not empty"),
        ("send to a1", "does not answer the question"),
        (Buy("1 tank"), "not an order of this game"),
    ],
    ids=str,
)
def test_wwii_half_refuses_what_the_game_would_answer_otherwise(text, reason):
    mine = {"a1": 1, "d4": 3, "h1": 2, "g1": 10, "h2": 10}
    game = Game("wwii-half", position={"forces": {"player_0": mine, "player_1": {"h8": 1}}})
    with pytest.raises(RefusedOrderError, match=reason):
        carry_out(game, text)


@pytest.mark.parametrize(
    ("name", "agent", "options"),
    [
        ("wwii-half", "greedy", {"max_rounds": 60}),
        ("wwii-half-4p", "random", {"max_rounds": 40}),
        ("aa-1939", "random", {"max_rounds": 4, "casualties": "choose"}),
        ("aa-1942", "general", {"max_rounds": 5}),  # the order of its ships decides a bombardment
        ("fall-of-france", "general", {}),
    ],
)
def test_a_game_printed_as_orders_reads_back_to_the_same_position(name, agent, options):
    game, player = Game(name, **options), load_agent(agent, name)
    start = game.clone()
    while not game.done:
        game.step(player.act(View.of(game))[0])
    orders = orders_of(start, Replay.of(game).actions)
    for written in ("\n".join(map(str, orders)), json.dumps([o.as_dict() for o in orders])):
        again = start.clone()
        carry_out(again, written)
        assert again.position() == game.position()
    assert Counter(map(type, orders))[Answer] < len(orders) / 4


def test_the_parts_of_one_order_are_printed_as_one():
    game = Game("aa-1939")
    start = game.clone()
    carry_out(game, "done; infantry, 2; tank, 1; done; done; Germany, Poland, infantry, 3")
    carry_out(game, "Germany, Poland, artillery, all; Germany")
    assert list(map(str, orders_of(start, Replay.of(game).actions)))[1::3] == [
        "buy 2 infantry, 1 tank",
        "move 3 infantry, 2 artillery from Germany to Poland",
    ]


@pytest.mark.parametrize(("name", "file"), [("aa-1939", "anniversary"), ("wwii-half", "wwii-half")])
def test_the_published_schema_is_current(name, file):
    assert json.loads((DOCS / f"schemas/orders-{file}.json").read_text()) == order_schema(name)


def test_any_text_is_carried_out_in_full_or_refused_with_nothing_changed():
    accepted = Counter(run_case("orders", 1, number, None) for number in range(400))
    assert min(accepted[True], accepted[False]) > 80
