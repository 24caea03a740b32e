from collections import Counter

import pytest

from tests.envs.drawing.support import played
from tests.web.support import ArmyCounter, world
from warboard.agents.orders import Airlift, Land, carry_out
from warboard.configs.errors import InputError
from warboard.engine import EventKind, Game
from warboard.engine.anniversary.script import play
from warboard.envs import Replay
from warboard.envs.drawing import pictures, vector
from warboard.web.analysis import Analyst, analyse
from warboard.web.record import Record


def slots_at_each_moment(news):
    shown = {}
    for changed in news["changes"]:
        for slot, content in zip(changed[::2], changed[1::2], strict=True):
            shown[slot] = news["contents"][content]
        yield [shown[slot] for slot in sorted(shown)]


@pytest.mark.parametrize(("name", "decisions"), [("wwii-half-4p", 200), ("aa-1939", 700)])
def test_the_stored_changes_give_the_picture_of_every_decision(name, decisions):
    replay = Replay.of(played(name, decisions))
    record = Record(replay)
    for game, slots in zip(replay.steps(), slots_at_each_moment(record.since()), strict=True):
        layers = pictures.scene(game).board.layers
        drawn = [(vector.markup(layer), record.guide.plain(layer.note)) for layer in layers]
        assert slots[: len(layers)] == drawn
        powers = game.position().get("powers", {}).values()
        for power, (line, *_) in zip(powers, slots[len(layers) + 1 :], strict=False):
            cash = "1 IPC" if power["cash"] == 1 else f"{power['cash']} IPCs"
            assert line == f"{cash}, +{power['income']}, ★{power['cities']}"


def test_the_turns_hold_every_battle_and_every_loss():
    replay = Replay.of(played("aa-1939", 1200))
    events = [event for game in replay.steps() for event in game.log]
    entries = [entry for turn in Record(replay).turns() for entry in turn["entries"]]
    lost, told = Counter(), Counter()
    for event in (event for event in events if event.kind == EventKind.LOST):
        lost.update({(event.power, kind): count for kind, count in event.units.items()})
    for power, units in (pair for entry in entries for pair in entry.get("lost", {}).items()):
        told.update({(power, kind): count for kind, count in units.items()})
    assert told == lost != Counter()
    attacked = [event.region for event in events if event.kind == EventKind.ATTACKERS]
    assert [entry["region"] for entry in entries if " attacks " in entry["text"]] == attacked


def test_each_defender_is_named():
    defenders = {"soviet_union": "2 infantry", "united_kingdom": "1 infantry, 1 tank"}
    game = world({"Poland": {"germany": "1 tank"}, "East Poland": defenders})
    for answer in ("Poland", "East Poland"):
        game.step(answer)
    while not any(event.kind == EventKind.DEFENDERS for event in game.log):
        game.step(game.legal_actions()[-1])
    (battle,) = (
        entry for entry in Record(Replay.of(game)).turns()[0]["entries"] if "lines" in entry
    )
    assert battle["lines"][1:3] == [
        "Soviet Union defends with 2 infantry",
        "United Kingdom defends with 1 infantry, 1 tank",
    ]


def test_a_battle_of_dropped_paratroopers_has_its_forces_and_its_outcome():
    ours = {"germany": "1 paratrooper, 1 transport_plane"}
    regions = {"Germany": ours, "France": {"france": "1 infantry"}}
    game = world(regions, name="aa-1939", dice=[6, 1])
    carry_out(game, Airlift("Germany", "France"))
    while game.position()["phase"] in ("combat_move", "combat"):
        game.step(game.legal_actions()[-1])
    (battle,) = (
        entry for entry in Record(Replay.of(game)).turns()[0]["entries"] if "lines" in entry
    )
    assert battle["text"] == "Germany attacks France: attackers destroyed"
    assert battle["lines"][0] == "Germany attacks with 1 paratrooper"


def test_a_hit_that_only_damages_is_told():
    regions = {"Germany": {"germany": "1 tank"}, "France": {"france": "1 infantry"}}
    game = world(regions, name="aa-1939", dice=[1, 1])
    for answer in ("Germany", "France"):
        game.step(answer)
    while not any(event.kind == EventKind.CAPTURED for event in game.log):
        game.step(game.legal_actions()[-1])
    (battle,) = (
        entry for entry in Record(Replay.of(game)).turns()[0]["entries"] if "lines" in entry
    )
    assert battle["lines"][2:4] == ["France loses 1 infantry", "Germany takes damage to 1 tank"]


def invasion(unseen, seed):
    forces = {"player_0": {"c3": 9, "a1": 1}, "player_1": {"d4": 9, "h8": 1}}
    game = Game("wwii-half", seed, position={"forces": forces, "unseen": unseen})
    for answer in ("c3", "d4", "9 armies"):
        game.step(answer)
    return Record(Replay.of(game))


def swings_of(record):
    swings = analyse(record, Analyst("counter", ArmyCounter()))["swings"]
    return {swing["cause"]: swing["change"] for swing in swings}


def test_an_even_invasion_swings_by_luck_and_a_hopeless_one_by_decision():
    """The loser keeps 2 armies and the winner 7, so the chance goes from a half to 2 or 7 in 9."""
    assert swings_of(invasion({"A": 4}, 0)) == {"decision": pytest.approx(2 / 9 - 0.5, abs=0.001)}
    even = [swings_of(invasion({"2": 4, "A": 4}, seed)) for seed in range(6)]
    assert {swings["luck"] > 0 for swings in even} == {True, False}
    assert all(abs(swings["luck"]) > 0.2 > 2 * abs(swings.get("decision", 0)) for swings in even)


def test_the_end_of_a_battle_is_not_itself_luck():
    class ByPhase:
        def win_chances(self, view):
            phases = (view.game(row).position()["phase"] for row in range(len(view)))
            return [0.8 if phase in ("combat_move", "combat") else 0.2 for phase in phases]

    regions = {"Poland": {"germany": "1 tank"}, "East Poland": {"soviet_union": "1 infantry"}}
    game = world(regions | {"Germany": {"germany": "1 infantry"}})
    play(game, "Poland, East Poland, tank")
    while game.position()["phase"] in ("combat_move", "combat"):
        game.step(game.legal_actions()[-1])
    swings = analyse(Record(Replay.of(game)), Analyst("by phase", ByPhase()))["swings"]
    assert [(swing["cause"], swing["change"]) for swing in swings] == [("decision", -0.6)]


@pytest.mark.parametrize("key", ["turn", "regions"])
def test_the_decisions_of_a_long_turn_lead_to_its_summary(key):
    regions = {"Poland": {"germany": "2 tank"}, "Russia": {"soviet_union": "1 infantry"}}
    game = world(regions, "noncombat_move")
    first = game.position()[key]

    class UntilItChanges:
        def win_chances(self, view):
            return [0.8 if view.game(n).position()[key] == first else 0.2 for n in range(len(view))]

    play(game, "Poland, Germany, tank, 1, done")
    record = Record(Replay.of(game))
    found = analyse(record, Analyst("mine", UntilItChanges()))
    assert found["points"] == [[0, 0.8], [len(record.actions), 0.2]]
    (swing,) = found["swings"]
    assert (swing["cause"], swing["change"]) == ("decision", -0.6)
    assert (swing["entry"], swing["at"]) == (len(record.turns()[0]["entries"]), len(record.actions))


def test_luck_is_put_down_to_the_battle_whose_dice_were_rolled():
    class ByRussians:
        def win_chances(self, view):
            boards = (view.game(row).position()["regions"] for row in range(len(view)))
            return [0.2 if "soviet_union" in b["East Poland"]["units"] else 0.8 for b in boards]

    regions = {
        "SZ 5": {"germany": "1 cruiser"},
        "SZ 6": {"united_kingdom": "1 submarine"},
        "Poland": {"germany": "1 tank"},
        "East Poland": {"soviet_union": "1 infantry"},
    }
    game = world(regions)
    play(game, "SZ 5, SZ 6, cruiser, Poland, East Poland, tank, Poland, SZ 6, all")
    assert {EventKind.SUBMERGED, EventKind.DICE} <= {event.kind for event in game.log}
    record = Record(Replay.of(game))
    swings = analyse(record, Analyst("mine", ByRussians()))["swings"]
    (luck,) = (swing for swing in swings if swing["cause"] == "luck")
    assert record.turns()[luck["turn"]]["entries"][luck["entry"]]["region"] == "East Poland"


def test_the_invasion_that_ends_a_turn_is_an_order():
    record = invasion({"A": 4}, 0)
    (swing,) = analyse(record, Analyst("counter", ArmyCounter()))["swings"]
    assert record.turns()[0]["entries"][swing["entry"]]["mark"] == "battle"


def test_of_two_battles_in_one_step_luck_names_the_one_that_mattered():
    """Two landings, from which there is no retreat. Most of the dice are rolled in the other."""
    prize, other = "Baltic States", "Karelia S.S.R."

    class ByPrize:
        def win_chances(self, view):
            owners = (view.game(n).position()["regions"][prize]["owner"] for n in range(len(view)))
            return [0.8 if owner == "germany" else 0.2 for owner in owners]

    ours = {"Germany": "4 infantry", "SZ 5": "2 transport", "Poland": "1 infantry"}
    theirs = {prize: {"soviet_union": "1 infantry"}, other: {"soviet_union": "3 infantry"}}
    game = world({region: {"germany": force} for region, force in ours.items()} | theirs)
    carry_out(game, Land("Germany", prize, "1 infantry"), Land("Germany", other, "2 infantry"))
    game.step("done")
    game.step(prize)
    assert [event.region for event in game.log if event.kind == EventKind.ATTACKERS] == [*theirs]
    record = Record(Replay.of(game))
    swings = analyse(record, Analyst("mine", ByPrize()))["swings"]
    (luck,) = (swing for swing in swings if swing["cause"] == "luck")
    assert record.turns()[luck["turn"]]["entries"][luck["entry"]]["region"] == prize


@pytest.mark.parametrize(
    ("answer", "message"),
    [(lambda view: [2.0], "from 0 to 1"), (lambda view: 1 / 0, "ZeroDivision")],
)
def test_a_faulty_analyst_is_named(answer, message):
    agent = ArmyCounter()
    agent.win_chances = answer
    with pytest.raises(InputError, match=f"agent mine: .*{message}"):
        analyse(invasion({"A": 4}, 0), Analyst("mine", agent))
