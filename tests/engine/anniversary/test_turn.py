"""The order of play, victory, seats, and China's share of the American turn."""

import pytest

from tests.engine.anniversary.table import Table
from warboard.engine import Ending, Game, load_ruleset
from warboard.envs import make

AXIS = ["germany", "japan", "italy"]
# Allied cities, in an order that leaves the capitals until last.
CITIES_1941 = [
    *("Karelia S.S.R.", "Caucasus", "India", "Australia", "Kwangtung", "Eastern Canada"),
    *("Western United States", "Hawaiian Islands", "Philippine Islands", "Russia"),
    *("United Kingdom", "Eastern United States"),
]
CITIES_1939 = [
    *(city.replace("United Kingdom", "England") for city in CITIES_1941),
    *("Egypt", "Union of South Africa", "Poland"),
]
AT_WAR = {"soviet_union": {"at_war": ["germany"]}, "united_states": {"at_war": AXIS}}


def held_by(owner, territories):
    return {territory: {"owner": owner} for territory in territories}


def turns_begun(table):
    return [line.split(": ")[1] for line in table.log if line.startswith("Round ")]


def end_of_round(game, regions=None, **position):
    return Table(game, regions, turn="united_states", phase="income", **position).game


def results(game):
    return dict(zip(game.ruleset.seats, game.results.tolist(), strict=True))


def winners(game):
    return {seat for seat, result in results(game).items() if result == 1}


def test_sides_are_fixed_and_allies_neither_fight_nor_pay_each_other():
    """B-TURN-1"""
    ruleset = load_ruleset("aa-1941")
    sides = dict(zip(ruleset.seats, ruleset.sides, strict=True))
    assert [power for power in sides if sides[power] == "axis"] == AXIS
    allies = ["soviet_union", "united_kingdom", "china", "united_states"]
    assert [power for power in sides if sides[power] == "allies"] == allies
    table = Table("aa-1941", {"France": "germany: 1 infantry", "Poland": "germany: 1 infantry"})
    table.refuses("France")
    table.end("combat_move").play("France, Italy, infantry")
    assert (table.owner("Italy"), table.units("Italy")) == ("italy", "germany: 1 infantry")
    assert "lend_lease" not in Table("aa-1941", turn="us", phase="purchase", round=5).answers()


@pytest.mark.parametrize(
    ("game", "order"),
    [
        ("aa-1941", "Germany, Soviet Union, Japan, United Kingdom, Italy, United States"),
        ("aa-1942", "Japan, Soviet Union, Germany, United Kingdom, Italy, United States"),
        (
            "aa-1939",
            "Germany, France, Soviet Union, China, Japan, United Kingdom, Italy, United States",
        ),
    ],
)
def test_the_order_of_play(game, order):
    """B-TURN-2, V-SET-1"""
    order = order.split(", ")
    table = Table(game, turn=order[0], phase="research").pass_until("united_states")
    assert table.game.round == 1
    table.pass_until(load_ruleset(game).seats[0])
    assert turns_begun(table) == [*order, order[0]]
    assert (table.game.round, table.game.turns) == (2, len(order))


def test_the_phases_come_in_order_and_all_but_income_may_be_declined():
    """B-TURN-3"""
    table = Table(
        "aa-1941",
        {"Poland": "germany: 1 infantry", "Germany": "germany: 1 factory"},
        phase="research",
        powers={"germany": {"cash": 10, "unplaced": "1 tank"}},
        options={"objectives": False},
    )
    phases = []
    while table.position["turn"] == "germany":
        phases.append(table.position["phase"])
        table.play("done")
    assert phases == ["research", "purchase", "combat_move", "noncombat_move", "mobilise"]
    assert table.power("germany")["cash"] == 10 + 31


def test_a_battle_once_set_up_must_be_fought():
    """B-TURN-3"""
    forces = {"Poland": "germany: 1 infantry", "East Poland": "soviet_union: 1 infantry"}
    table = Table("aa-1941", forces, dice=[6, 6])
    table.play("Poland, East Poland, infantry").end("combat_move")
    assert len(table.rolls()) == 2
    assert table.answers() == ["Poland", "fight"]


def test_the_optional_rules_have_their_defaults_and_switches():
    """B-TURN-4, V-MAP-7"""
    keys = ("research", "objectives", "escorts", "closed_dardanelles")
    for game, defaults in (("aa-1941", "1100"), ("aa-1942", "1100"), ("aa-1939", "1111")):
        assert [load_ruleset(game).config[key] for key in keys] == [d == "1" for d in defaults]
    for game in ("aa-1941", "aa-1939"):
        assert Game(game).position()["phase"] == "research"
        assert Game(game, research=False).position()["phase"] == "purchase"


@pytest.mark.parametrize(("needed", "options"), [(15, {}), (13, None), (18, None)])
def test_a_side_wins_with_enough_cities(needed, options):
    """B-WIN-1. The Axis starts with 6."""
    options = {"victory_cities": needed} if options is None else options
    won = end_of_round("aa-1941", held_by("japan", CITIES_1941[: needed - 6]), options=options)
    assert (won.ending, won.round, winners(won)) == (Ending.RULES, 1, set(AXIS))
    assert all(won.terminated)
    assert sorted(won.results) == [-1] * 4 + [1] * 3
    short = end_of_round("aa-1941", held_by("japan", CITIES_1941[: needed - 7]), options=options)
    assert (short.done, short.round) == (False, 2)


def test_the_allies_win_with_a_city_that_china_holds():
    """B-WIN-1"""
    regions = held_by("united_kingdom", ["France", "Poland"]) | held_by("china", ["Kiangsu"])
    game = end_of_round("aa-1941", regions)
    assert winners(game) == {"soviet_union", "united_kingdom", "china", "united_states"}


def test_victory_waits_for_the_end_of_the_american_turn():
    """B-WIN-1"""
    regions = held_by("japan", CITIES_1941[:9]) | {"Western Canada": "united_states: 1 infantry"}
    table = Table("aa-1941", regions, phase="income").pass_until("united_states", "combat_move")
    assert not table.game.done
    table.play("Western Canada, Eastern Canada, infantry").pass_until("germany")
    assert (table.game.done, table.game.round) == (False, 2)


def test_where_the_cities_and_capitals_lie():
    """B-WIN-2"""
    regions = Game("aa-1941").position()["regions"]
    axis = ["Germany", "France", "Poland", "Italy", "Japan", "Kiangsu"]
    assert {name for name in regions if "city" in regions[name]} == {*axis, *CITIES_1941}
    powers = load_ruleset("aa-1941").config["powers"]
    capitals = {"Germany", "Italy", "Japan", "Russia", "United Kingdom", "Eastern United States"}
    assert {power.get("capital") for power in powers.values()} == capitals | {None}


@pytest.mark.parametrize(("needed", "options"), [(17, {}), (15, None), (21, None)])
def test_victory_in_1939_also_pays_a_fallen_france(needed, options):
    """V-WIN-1, V-WIN-3. With Paris the Axis has 6 cities."""
    setting = {"options": {"victory_cities": needed} if options is None else options}
    setting |= {"france_fallen": True, "powers": AT_WAR}
    won = end_of_round("aa-1939", held_by("japan", CITIES_1939[: needed - 6]), **setting)
    assert (won.ending, winners(won), results(won)["france"]) == (Ending.RULES, set(AXIS), -1)
    assert not end_of_round("aa-1939", held_by("japan", CITIES_1939[: needed - 7]), **setting).done


def test_only_the_cities_of_powers_at_war_count():
    """V-WIN-2"""
    short = {"victory_cities": 15}
    assert not end_of_round("aa-1939", options=short).done
    for power in AT_WAR:
        assert not end_of_round("aa-1939", options=short, powers={power: AT_WAR[power]}).done
    won = end_of_round("aa-1939", options=short, powers=AT_WAR)
    assert winners(won) == set(won.ruleset.seats) - set(AXIS)


def test_the_limit_is_thirty_rounds():
    """V-WIN-3"""
    for game in ("aa-1939", "aa-1941"):
        assert not end_of_round(game, round=29).done
        last = end_of_round(game, round=30)
        assert (last.ending, last.round) == (Ending.TIEBREAK, 30)


def test_at_the_limit_cities_decide_and_then_income():
    """V-WIN-3. The set-up has 6 cities against 12, and land worth 58 against 120."""

    def axis_result(*territories):
        game = end_of_round("aa-1941", held_by("japan", territories), options={"max_rounds": 1})
        assert game.ending == Ending.TIEBREAK
        assert results(game)["china"] == -results(game)["italy"]
        return results(game)["italy"]

    assert axis_result("Kwangtung", "Hawaiian Islands", "Australia", "India") == 1  # but poorer
    level = ("Eastern United States", "Western United States", "Russia")  # worth 28
    assert axis_result(*level, "Alaska") == -1
    assert axis_result(*level, "Brazil") == 0
    assert axis_result(*level, "Borneo") == 1


def test_without_a_tiebreak_the_limit_truncates():
    """V-WIN-3"""
    options = {"max_rounds": 1, "tiebreak": "none"}
    game = end_of_round("aa-1941", options=options)
    assert (game.ending, any(game.results), any(game.terminated)) == (Ending.TRUNCATED, 0, 0)
    assert end_of_round("aa-1941", held_by("japan", CITIES_1941), options=options).ending == 1


def test_with_seats_by_side_one_agent_answers_for_all_its_powers():
    options = {"seats": "sides", "max_rounds": 1}
    table = Table("aa-1939", phase="research", options=options)
    assert table.game.ruleset.seats == table.game.ruleset.sides == ("axis", "allies")
    assert table.asked == "axis"
    assert table.pass_until("france").asked == "allies"
    assert table.pass_until("japan", "diplomacy").asked == "axis"
    assert table.play("Borneo").asked == "allies"
    assert table.play("no").pass_until("italy").asked == "axis"
    assert results(end_of_round("aa-1939", options=options)) == {"axis": -1, "allies": 1}


def test_a_fallen_france_stays_an_agent_and_shares_the_result():
    """V-WIN-3, V-FRA-1"""
    env = make("aa-1939", max_rounds=1)
    env.reset(seed=0, options={"position": {"empty": True, "france_fallen": True}})
    asked, rewards = set(), {}
    for agent in env.agent_iter():
        _, reward, terminated, _, _ = env.last(observe=False)
        if terminated:
            rewards[agent] = reward
            env.step(None)
            continue
        assert "france_0" in env.agents
        asked.add(agent)
        env.step(env.game.legal_actions()[-1])
    assert asked == set(env.possible_agents) - {"france_0"}
    assert rewards["france_0"] == rewards["china_0"] == -rewards["germany_0"] != 0


def test_china_plays_within_the_american_turn_and_has_no_economy():
    """B-CHN-1"""
    table = Table("aa-1941", {"Hupeh": "china: 1 infantry"}, turn="italy", phase="income")
    questions = []
    while table.position["turn"] != "germany":
        questions.append((table.asked, table.position["phase"]))
        table.play("china" if table.position["phase"] == "diplomacy" else "done")
    chinese = [phase for power, phase in questions if power == "china"]
    assert chinese == ["combat_move", "noncombat_move", "mobilise"]
    assert turns_begun(table) == ["Italy", "United States", "Germany"]
    assert table.power("china")["cash"] == 0


@pytest.mark.parametrize(("first", "second"), [("china", "us"), ("us", "china")])
def test_china_and_america_attack_one_after_the_other(first, second):
    """B-CHN-2"""
    forces = {"Hupeh": "china: 1 infantry; us: 1 infantry", "Kiangsu": "japan: 2 infantry"}
    table = Table("aa-1941", forces, turn="us", phase="diplomacy", dice=[1, 1, 6, 1, 6])
    assert (table.asked, table.answers()) == ("united_states", ["china", "united_states"])
    names = {"china": "china", "us": "united_states"}
    table.play(first)
    assert table.asked == names[first]
    table.play("Hupeh, Kiangsu, infantry")
    assert (table.asked, table.position["phase"]) == (names[second], "combat_move")
    assert table.units("Kiangsu") == "japan: 1 infantry"
    table.play("Hupeh, Kiangsu, infantry")
    assert table.units("Kiangsu") == f"{names[second]}: 1 infantry"
    assert table.owner("Kiangsu") == "china"  # B-CHN-3


@pytest.mark.parametrize(("ally", "name"), [("ussr", "Soviet Union"), ("uk", "United Kingdom")])
def test_chinese_land_pays_only_the_axis_and_any_ally_frees_it(ally, name):
    """B-CHN-3"""
    plain = {"objectives": False}
    table = Table("aa-1941", {"Buryatia": f"{ally}: 1 tank"}, turn=ally, options=plain)
    income = table.power(name.lower().replace(" ", "_"))["income"]
    table.play("Buryatia, Manchuria, tank").pass_until("germany")
    assert table.owner("Manchuria") == "china"
    assert f"{name} collects {income} IPCs" in table.log
    assert table.power("china")["cash"] == 0
    table = Table(
        "aa-1941", held_by("japan", ["Hupeh"]), turn="japan", phase="income", options=plain
    )
    assert "Japan collects 18 IPCs" in table.log


@pytest.mark.parametrize(
    ("regions", "recruits"),
    [
        ({}, 3),
        (held_by("china", ["Kiangsu"]), 4),
        (held_by("japan", ["Hupeh"]), 3),
        (held_by("japan", ["Hupeh", "Yunnan"]), 2),
        (held_by("japan", ["Eastern United States"]), 3),
    ],
)
def test_china_recruits_in_the_american_purchase_phase(regions, recruits):
    """B-CHN-4"""
    table = Table("aa-1941", regions, turn="us", phase="purchase").end("purchase")
    assert table.position["phase"] == "diplomacy"
    assert table.power("china")["unplaced"] == {"infantry": recruits}
