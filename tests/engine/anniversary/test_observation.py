"""What the observation shows, and that a batch's running copy of it stays true."""

import numpy as np
import pytest

from tests.engine.anniversary.table import Table
from warboard.engine import Batch, Game
from warboard.engine.anniversary.layout import PIECES, Column, Fact, Ledger, Option
from warboard.engine.anniversary.terms import Kind, Phase, Power, Stage, Tech


class Seen:
    def __init__(self, game, seat=None):
        self.regions = game.ruleset.regions
        observation = game.observe(None if seat is None else game.ruleset.seats.index(seat))
        split = len(self.regions) * game.ruleset.region_features
        self.rows = observation[:split].reshape(len(self.regions), -1)
        self.facts = observation[split:]

    def row(self, region):
        return self.rows[self.regions.index(region)]

    def ledger(self, power):
        return self.facts[Fact.LEDGERS + power * Ledger.END :][: Ledger.END]


def test_units_are_counted_from_the_viewers_side():
    game = Game("aa-1939")
    infantry = [Column.OWN, Column.ALLIED, Column.OTHER]
    assert Seen(game, "france").row("France")[infantry].tolist() == [6, 1, 0]
    assert Seen(game, "united_kingdom").row("France")[infantry].tolist() == [1, 6, 0]
    assert Seen(game, "germany").row("France")[infantry].tolist() == [0, 0, 7]
    assert Seen(game, "germany").row("France")[Column.WORTH + Power.UNITED_KINGDOM] == 3


def test_territories_show_their_marks():
    seen = Seen(Game("aa-1939"))
    marks = [Column.IPC, Column.CITY, Column.FACTORY, Column.FORTIFICATION, Column.ENEMY_LAND]
    assert seen.row("France")[marks].tolist() == [6, 2, 1, 1, 1]
    assert seen.row("Caucasus")[marks].tolist() == [4, 1, 1, 0, 0]
    unaligned = [seen.row(name)[Column.UNALIGNED] for name in ("Poland", "Persia", "Finland")]
    assert unaligned == [1, 2, 3]
    assert seen.row("Sahara")[Column.CLOSED] == seen.row("SZ 5")[Column.SEA] == 1


def test_units_that_may_not_move_are_shown():
    seen = Seen(Game("aa-1939"))
    assert seen.row("Germany")[Column.HELD_BACK] == 10  # V-SET-4
    assert seen.row("SZ 53")[Column.HELD_BACK] == 4  # V-POL-9
    assert seen.row("SZ 5")[Column.HELD_BACK] == 0


def test_politics_aid_damage_and_repairs_are_shown():
    england = {
        "units": "united_kingdom: 2 tank_damaged",
        "repairing": {"united_kingdom": "1 tank_damaged"},
        "damage": 5,
    }
    britain = {"aid": 7, "cash": 300, "technologies": ["radar"], "unplaced": "2 cruiser"}
    table = Table(
        "aa-1939",
        {"England": england},
        phase="purchase",
        japanese_island="East Indies",
        powers={"united_kingdom": britain},
    )
    seen = Seen(table.game)
    shown = [Column.OTHER + Kind.TANK_DAMAGED, Column.REPAIRING, Column.DAMAGE]
    assert seen.row("England")[shown].tolist() == [2, 1, 5]
    ledger = seen.ledger(Power.UNITED_KINGDOM)
    assert ledger[[Ledger.CASH, Ledger.CASH + 1, Ledger.AID]].tolist() == [255, 1, 7]
    assert np.flatnonzero(ledger[Ledger.WARS : Ledger.TECHNOLOGIES]).tolist() == [Power.GERMANY]
    assert ledger[Ledger.TECHNOLOGIES + Tech.RADAR] == 1
    assert ledger[Ledger.UNPLACED + Kind.CRUISER] == 2
    assert seen.facts[[Fact.JAPANESE_ISLAND, Fact.ROAD_OPEN]].tolist() == [2, 0]


def test_the_question_and_the_choices_so_far_are_shown():
    table = Table("aa-1941", {"Poland": "germany: 4 infantry, 1 tank"}, round=3)
    seen = Seen(table.play("Poland, East Poland, infantry").game)
    assert np.flatnonzero(seen.facts[: Fact.PHASE]).tolist() == [Stage.MOVE_AMOUNT]
    assert seen.facts[Fact.PHASE + Phase.COMBAT_MOVE] == 1
    assert seen.facts[Fact.ORDER_KIND + Kind.INFANTRY] == 1
    assert seen.facts[[Fact.MOST, Fact.ROUND, Fact.ROUNDS_LEFT]].tolist() == [4, 3, 27]
    assert [seen.row(name)[Column.FOCUS] for name in ("Poland", "East Poland")] == [1, 2]

    seen = Seen(table.play("3").game)
    assert seen.row("Poland")[Column.UNMOVED + Kind.INFANTRY] == 1
    assert seen.row("East Poland")[[Column.OWN, Column.UNMOVED, Column.BATTLE]].tolist() == [
        3,
        0,
        1,
    ]


def test_each_number_of_a_which_question_is_described():
    table = Table("aa-1941", {"SZ 5": "germany: 3 transport, 1 tank"}, phase="noncombat_move")
    table.play("SZ 5, SZ 6")
    options = Seen(table.game).facts[Fact.OPTIONS :][: 3 * Option.END].reshape(3, -1)
    assert options[:, Option.COUNT].tolist() == [2, 1, 0]
    assert options[:, Option.FIRST_KIND].tolist() == [0, Kind.TANK + 1, 0]


def test_a_defender_sees_the_battle_and_the_hits_to_take():
    regions = {"Poland": "germany: 2 tank", "East Poland": "soviet_union: 2 infantry, 1 tank"}
    table = Table("aa-1941", regions, dice=[1, 6], options={"casualties": "choose"})
    seen = Seen(table.play("Poland, East Poland, tank, all, Poland").end("combat_move").game)
    assert table.asked == "soviet_union"
    assert seen.facts[Fact.VIEWER + Power.SOVIET_UNION] == seen.facts[Fact.MOVER] == 1
    assert seen.facts[Fact.HITS : Fact.HITS + 2].tolist() == [0, 1]
    assert seen.facts[Fact.FORCE + Kind.TANK] == seen.facts[Fact.FORCE + PIECES] == 2
    assert seen.row("East Poland")[Column.BATTLE] == 3


def test_future_dice_do_not_show():
    one = Game("aa-1939", seed=1, position={"dice": [6, 6]})
    assert np.array_equal(one.observe(), Game("aa-1939", seed=2).observe())


def test_adjacency_matches_the_borders():
    game = Game("aa-1939")
    regions, adjacency = game.ruleset.regions, game.ruleset.adjacency
    for region, row in zip(game.position()["regions"].values(), adjacency, strict=True):
        assert [regions[index] for index in np.flatnonzero(row)] == region["borders"]


@pytest.mark.parametrize(
    ("game", "options"),
    [
        ("aa-1939", {"max_rounds": 5, "casualties": "choose"}),
        ("aa-1941", {"max_rounds": 3, "seats": "sides", "escorts": True}),
    ],
)
def test_a_batch_updates_its_observations_to_what_a_rebuild_gives(game, options):
    batch = Batch(game, 12, seed=5, threads=1, **options)
    ended = 0
    while ended < len(batch):
        batch.step(batch.sample())
        ended += batch.done.sum()
        assert np.array_equal(batch.observations, batch.observe(batch.seats))
