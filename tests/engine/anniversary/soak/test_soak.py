"""A short soak, and proof that its checker sees what it is meant to."""

import json
import threading
import time

import pytest

from tests.engine.anniversary.soak import run
from tests.engine.anniversary.soak.__main__ import main
from tests.engine.anniversary.soak.run import Soak, SoakError
from warboard.engine.anniversary.data.records import fields
from warboard.engine.anniversary.state import MAX_EVENTS
from warboard.engine.anniversary.terms import (
    NONE,
    NOWHERE,
    Event,
    Kind,
    Phase,
    Power,
    Stage,
    Status,
)
from warboard.engine.compile.sets import each, has
from warboard.engine.ruleset import load_ruleset

EVERY_GAME = """tokens technology bought recruited mended income moved loaded offloaded assault
    blitzed rocket raid bombed bombarded submerged damaged retreated captured restored placed
    infantry_behind_tank infantry_dropped factory_built capital_lost liberation sea_battle
    guest_aboard allied_cargo objective_paid aircraft_lost_for_want_of_a_deck"""
IN_1939 = """lent aid_spent deal_offered deal_accepted deal_refused war claimed scrambled
    intercepted escort barrage v1 fortified wolf_pack france_fell raised fleet_defected
    minors_joined gun_towed mechanized_blitz paratrooper_dropped burma_road_unit
    factory_destroyed one_round_battle diverted"""


@pytest.mark.parametrize(
    ("game", "options", "special"),
    [
        ("aa-1941", {}, ""),
        ("aa-1942", {"casualties": "choose", "escorts": True, "seats": "sides"}, "intercepted"),
        ("aa-1939", {}, f"{IN_1939} tank_repaired ship_repaired"),
        ("aa-1939", {"casualties": "choose", "tiebreak": "none", "max_rounds": 12}, IN_1939),
        ("aa-1939", {"two_hit_units": False, "seats": "sides"}, IN_1939),
    ],
    ids=["1941", "1942-options", "1939", "1939-choose", "1939-one-hit"],
)
def test_a_short_soak_finds_no_fault_and_sees_every_rule(game, options, special):
    soak = Soak(load_ruleset(game, **options), size=16)
    soak.run(300_000)
    report = soak.report()
    assert sum(report["endings"].values()) >= 16
    unseen = [name for name in f"{EVERY_GAME} {special}".split() if not report["occurrences"][name]]
    assert not unseen


def test_the_command_reports(capsys):
    assert main(["aa-1941", "--decisions", "640", "--set", "max_rounds=1", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["decisions"] == 640


class Scene:
    """One game of aa-1939, stopped after a step and before its check, for a test to spoil."""

    def __init__(self, until):
        self.soak = Soak(load_ruleset("aa-1939"), size=1, sample=10**9)
        self.soak._look_closely = lambda game: None
        self.s, self.t = fields(self.soak.batch._states), fields(self.soak.batch.ruleset.tables)
        self.region = self.soak.batch.ruleset.regions.index
        self.soak.play()
        while not until(self):
            assert self.soak.steps < 20_000
            self.soak.check()
            self.soak.play()
        del self.soak._look_closely
        self.soak.sample = 1

    def entry(self, event):
        entries = (self.s.events[index] for index in range(self.s.event_count))
        return next((entry for entry in entries if entry.event == event), None)

    def unit(self, power, kind, region):
        number = self.s.head[self.region(region)]
        while (self.s.units[number].owner, self.s.units[number].kind) != (power, kind):
            number = self.s.units[number].next
            assert number != NONE
        return self.s.units[number]

    def move(self, unit, name):
        """Keeping the lists right, so that only the rules are broken."""
        s, region = self.s, self.region(name)
        if unit.previous == NONE:
            s.head[unit.region] = unit.next
        else:
            s.units[unit.previous].next = unit.next
        if unit.next != NONE:
            s.units[unit.next].previous = unit.previous
        unit.region, unit.previous, unit.next = region, NONE, s.head[region]
        if unit.next != NONE:
            s.units[unit.next].previous = unit.number
        s.head[region] = unit.number
        s.present[unit.owner] |= 1 << region

    def log(self, event, power, kind=NONE, region=None, origin=None, amount=0):
        entry = self.s.events[self.s.event_count]
        self.s.event_count += 1
        entry.event, entry.power, entry.kind, entry.amount = event, power, kind, amount
        entry.region = self.region(region) if region else NOWHERE
        entry.origin = self.region(origin) if origin else NOWHERE

    def expect(self, problem):
        with pytest.raises(SoakError, match=problem):
            self.soak.check()


@pytest.fixture
def opening():
    return Scene(lambda scene: True)


def test_an_unspoiled_scene_passes(opening):
    opening.soak.check()
    assert opening.soak.report()["occurrences"]["board_check"] == 2


@pytest.mark.parametrize(
    ("power", "kind", "origin", "destination", "problem"),
    [
        (Power.GERMANY, Kind.INFANTRY, "Germany", "Switzerland", "in closed region"),
        (Power.CHINA, Kind.INFANTRY, "Yunnan", "Burma", "in closed region"),
        (Power.GERMANY, Kind.INFANTRY, "Germany", "France", "on foreign land"),
        (Power.GERMANY, Kind.INFANTRY, "Germany", "Italy", "on foreign land"),  # V-POL-11
        (Power.GERMANY, Kind.INFANTRY, "Germany", "SZ 5", "wrong element"),
        (Power.GERMANY, Kind.CRUISER, "SZ 5", "Germany", "wrong element"),
        (Power.JAPAN, Kind.FIGHTER, "Japan", "SZ 62b", "aircraft without deck"),
    ],
)
def test_a_misplaced_unit_is_caught(opening, power, kind, origin, destination, problem):
    opening.move(opening.unit(power, kind, origin), destination)
    opening.expect(problem)


@pytest.mark.parametrize(
    ("field", "value", "problem"),
    [
        ("kind", Kind.TANK, "units unaccounted for"),
        ("next", 1799, "broken unit list"),
        ("region", 0, "broken unit list"),
        ("aboard", 3, "broken cargo link"),
        ("first", 3, "broken cargo link"),
        ("status", Status.DONE, "flag outlived its time"),
    ],
)
def test_a_corrupt_unit_is_caught(opening, field, value, problem):
    setattr(opening.unit(Power.ITALY, Kind.INFANTRY, "Libya"), field, value)
    opening.expect(problem)


@pytest.mark.parametrize(
    ("field", "index", "problem"),
    [
        ("cash", Power.JAPAN, "money unaccounted for"),
        ("aid", Power.UNITED_KINGDOM, "money unaccounted for"),
        ("wars", Power.ITALY, "wars unaccounted for"),
        ("unplaced", (Power.JAPAN, Kind.TANK), "unplaced units unaccounted for"),
        ("damage", 0, "territory unaccounted for"),
    ],
)
def test_a_change_that_the_log_does_not_explain_is_caught(opening, field, index, problem):
    getattr(opening.s, field)[index] += 4
    opening.expect(problem)


@pytest.mark.parametrize(
    ("entry", "problem"),
    [
        ((Event.WAR, Power.GERMANY, Power.SOVIET_UNION), "illegal war"),  # V-POL-3
        ((Event.MOVED, Power.GERMANY, Kind.SUBMARINE, "SZ 10", "SZ 9", 1), "illegal entry"),
        ((Event.MOVED, Power.ITALY, Kind.INFANTRY, "Egypt", "Libya", 1), "illegal entry"),
        ((Event.MOVED, Power.GERMANY, Kind.TANK, "Egypt", "Germany", 1), "moved too far"),
        ((Event.CAPTURED, Power.GERMANY, NONE, "Russia"), "wrong conqueror"),
        ((Event.BOMBED, Power.GERMANY, NONE, "France", None, 13), "illegal damage"),
        ((Event.LENT, Power.UNITED_STATES, Power.UNITED_KINGDOM, None, None, 1), "illegal aid"),
        ((Event.RECRUITED, Power.CHINA, Kind.INFANTRY, None, None, 4), "wrong recruits"),
        ((Event.PLACED, Power.ITALY, Kind.TANK, "Italy", "Italy", 3), "over capacity"),
        ((Event.PLACED, Power.ITALY, Kind.TANK, "Germany", "Germany", 1), "illegal placement"),
    ],
)
def test_an_illegal_event_is_caught(opening, entry, problem):
    opening.log(*entry)
    opening.expect(problem)


def test_an_overloaded_transport_is_caught(opening):
    transport = opening.unit(Power.GERMANY, Kind.TRANSPORT, "SZ 5")
    for place, kind in (("first", Kind.TANK), ("second", Kind.ARTILLERY)):
        unit = opening.unit(Power.GERMANY, kind, "Czechoslovakia/Hungary")
        opening.move(unit, "SZ 5")
        unit.aboard = transport.number
        setattr(transport, place, unit.number)
    opening.expect("overloaded")


def test_a_wrong_income_is_caught_although_the_log_agrees_with_the_cash():
    scene = Scene(lambda scene: scene.entry(Event.INCOME))
    scene.entry(Event.INCOME).amount += 1
    scene.s.cash[Power.GERMANY] += 1
    scene.expect("wrong income")


def test_an_aircraft_lost_without_cause_is_caught():
    def landing(scene):
        return scene.soak.books["phase"][0] == scene.s.phase == Phase.NONCOMBAT_MOVE

    scene = Scene(landing)
    scene.log(Event.LOST, Power.GERMANY, Kind.BOMBER, "Poland", None, 1)
    scene.expect("aircraft stranded")


def test_the_books_start_afresh_after_a_log_that_overflowed():
    scene = Scene(lambda scene: scene.s.road_unit != NONE)
    scene.s.event_count = MAX_EVENTS
    scene.soak._look_closely = lambda game: None
    scene.soak.check()
    scene.soak.run(300)
    assert scene.soak.report()["occurrences"]["full_log"] == 1


def test_a_question_with_one_answer_is_caught(opening):
    mask = opening.soak.batch._masks[0]
    mask[mask.argmax() + 1 :] = 0
    opening.expect("fewer than two answers")


def test_an_endless_turn_is_caught(opening):
    opening.soak.books["decisions"] = 20_000
    opening.expect("endless turn")


def test_a_stale_observation_is_caught(opening):
    opening.soak.batch._observations[0, 0] += 1
    opening.expect("stale observation: OWN")


def test_stale_sources_are_caught():
    scene = Scene(lambda scene: scene.s.stage == Stage.FROM and scene.s.places.bit_count() > 2)
    source = next(each(scene.s.places))
    assert has(scene.s.sources, source)
    scene.s.places &= ~(1 << source)
    scene.soak.batch._masks[0, source] = 0
    scene.expect("stale sources: missing")


def test_a_step_that_never_ends_is_reported_with_its_game(monkeypatch):
    soak, released = Soak(load_ruleset("aa-1939"), size=4, seed=10), threading.Event()
    soak.run(20)
    step = soak.batch.step

    def spin(actions):
        step(actions[:2], [0, 1])
        while not released.is_set():
            time.process_time()
        raise RuntimeError

    monkeypatch.setattr(run, "PATIENCE", 0.05)
    monkeypatch.setattr(soak.batch, "step", spin)
    try:
        with pytest.raises(SoakError, match=r"seed 12 .* decision 6: the step never ends"):
            soak.run(4)
    finally:
        released.set()


def test_a_fault_comes_with_its_command_and_last_decisions(monkeypatch, capsys):
    monkeypatch.setattr(run.samples, "stale_sources", lambda batch, game: batch.turns and "planted")
    assert main(["aa-1941", "--size", "1", "--seed", "8", "--set", "escorts=true"]) == 1
    report = capsys.readouterr().err
    assert "soak aa-1941 --set escorts=true --seed 8 --size 1 --decisions" in report
    assert "Germany: place" in report
    assert "Germany collects" in report
