"""Events as data: they have the words of `Game.events`, and account for every change."""

import random
from collections import Counter

import pytest

from tests.engine.anniversary.table import Table
from tests.engine.half.support import LOSES, WINS, play, setup
from warboard.engine import Event, EventKind, Game
from warboard.engine.events import Roll


def holdings(game):
    """Each power's units by kind, its cash and its territories, from the position alone."""
    position, held = game.position(), Counter()
    for player, forces in position.get("forces", {}).items():
        held[player, "army"] = sum(forces.values()) + position["to_send"].get(player, 0)
    for name, region in position.get("regions", {}).items():
        held[region["owner"], name] = 1
        for power, force in region["units"].items():
            held.update({(power, kind): count for kind, count in force.items()})
    held.update({(name, "cash"): p["cash"] for name, p in position.get("powers", {}).items()})
    return held


def account(held, log):
    """Change `held` as the events say."""
    for event in log:
        if event.kind in ("cash", "income"):
            held[event.power, "cash"] += event.amount
        if event.kind in ("captured", "restored", "claimed") and event.other is None:
            held.subtract({key: held[key] for key in held if key[1] == event.region})
            held[event.power, event.region] = 1
        for kind, count in event.units.items():
            if event.kind in ("placed", "raised", "seized"):
                held[event.power, kind] += count
            if event.kind == "seized":
                held[event.other, kind] -= count
            if event.kind in ("lost", "expended", "damaged", "repaired"):
                held[event.power, kind] -= count
            if event.kind in ("damaged", "repaired"):
                whole = kind.removesuffix("_damaged")
                held[event.power, f"{kind}_damaged" if kind == whole else whole] += count
    assert min(held.values()) >= 0
    return +held


@pytest.mark.parametrize(
    ("name", "rounds"), [("wwii-half", 60), ("wwii-half-4p", 60), ("aa-1939", 4), ("aa-1942", 2)]
)
def test_the_events_account_for_every_unit_territory_and_ipc(name, rounds):
    game, chance = Game(name, 3, max_rounds=rounds), random.Random(3)
    held, kinds = holdings(game), set()
    while not game.done:
        game.step(chance.choice(game.legal_actions()))
        log = game.log
        assert [event.text for event in log if event.text] == game.events
        held = account(held, log) if log else held
        kinds |= {event.kind for event in log}
    for power, kind in list(held) if name == "aa-1942" else ():  # they heal after a battle
        if kind == "battleship_damaged":
            held[power, "battleship"] += held.pop((power, kind))
    assert held == +holdings(game)
    assert {"moved", "attackers", "defenders", "lost", "captured", "ended"} <= kinds


def wordless(log):
    return [event._replace(text="") for event in log]


def test_a_battle_as_data():
    regions = {"Poland": "germany: 1 infantry, 1 tank", "East Poland": "soviet_union: 1 infantry"}
    table = Table("aa-1941", regions | {"Germany": "germany: 1 tank"}, dice=[4, 3, 2])
    table.play("Poland, East Poland, all, Poland; done")
    there = {"region": "East Poland"}
    assert wordless(table.game.log) == [
        Event(EventKind.ATTACKERS, power="germany", units={"infantry": 1, "tank": 1}, **there),
        Event(EventKind.DEFENDERS, power="soviet_union", units={"infantry": 1}, **there),
        Event(EventKind.DICE, power="germany", rolls=(Roll(4, 1), Roll(3, 3))),
        Event(EventKind.LOST, power="soviet_union", units={"infantry": 1}, **there),
        Event(EventKind.DICE, power="soviet_union", rolls=(Roll(2, 2),)),
        Event(EventKind.LOST, power="germany", units={"infantry": 1}, **there),
        Event(EventKind.CAPTURED, power="germany", **there),
    ]


@pytest.mark.parametrize("card", [WINS, LOSES])
def test_an_invasion_as_data(card):
    game = play(setup({"d4": 5, "a1": 1}, {"d5": 3, "h8": 1}, card=card), "d4", "d5", "4 armies")
    by_kind = {(event.kind, event.power): event for event in game.log}
    (roll,) = by_kind["card", "player_0"].rolls
    assert (roll.value <= roll.needed) == (card == WINS) == (("captured", "player_0") in by_kind)
    assert by_kind["attackers", "player_0"][3:7] == ("player_1", "d5", "d4", {"army": 4})
    lost = {event.power: event.units["army"] for event in game.log if event.kind == "lost"}
    assert lost == ({"player_1": 2} if card == WINS else {"player_0": 2})


def overflowing(seed):
    """The fall of France, in a step whose log fills long before it ends."""
    crowd = "1 infantry, 1 artillery, 1 tank, 1 fighter, 1 bomber, 1 mechanized, 1 paratrooper"
    regions = {
        "Germany": "germany: 120 tank, 200 infantry",
        "France": "france: 40 infantry, 3 tank, 1 factory; united_kingdom: 9 infantry",
        "Morocco/Algeria": "france: 3 infantry",
        "Czechoslovakia/Hungary": "germany: 1 bomber",
        "SZ 13": "france: 150 transport, 90 infantry, 150 artillery, 4 cruiser",
        "French West Africa": f"france: {crowd}",
    }
    table = Table(
        "aa-1939", regions, options={"max_rounds": 1}, seed=seed, powers={"france": {"cash": 9}}
    )
    return table.play("Germany, France, all, Germany").game


@pytest.mark.parametrize("seed", range(3))
def test_totals_are_right_when_more_happens_than_the_log_holds(seed):
    game = overflowing(seed)
    held, log = holdings(game), []
    while not game.position()["france_fallen"]:
        game.step("done" if game.position()["phase"] == "combat_move" else "fight")
        log += game.log
    kinds = [event.kind for event in log]
    unlogged = log[kinds.index("overflow") + 1 :]
    assert {"lost", "seized", "restored", "cash"} <= {event.kind for event in unlogged}
    assert game.events[-1] == "(more happened than the log holds)"
    assert account(held, log) == +holdings(game)
    french = [e.units.get("infantry", 0) for e in log if (e.kind, e.power) == ("lost", "france")]
    assert sum(french) == 40 + 3 + 90
