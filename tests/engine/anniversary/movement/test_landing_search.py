"""The search for landing spots, against trying every plan (B-AIR-3, B-AIR-4, B-AIR-5, B-NCM-7).

Japan's fighters attack transports in the open Pacific. Apart from its capital it holds at most two
islands, each with a factory that can build one carrier.
"""

import itertools
import random
from collections import Counter
from functools import cache

import pytest

from tests.engine.anniversary.movement.support import combat, destinations, held
from warboard.engine import IllegalActionError

OCEAN = [f"SZ {number}" for number in (43, 44, 45, 46, 51, 52, 53, 54, 57, 58, 59, 60)]
YARDS = {"Okinawa": "SZ 60", "Hawaiian Islands": "SZ 53"}
RANGE, SPEED, PLACES = 4, 2, 2
SEEDS = 12


@cache
def board():
    return combat({}, "japan").position["regions"]


@cache
def within(origin, steps, by_sea=False):
    if steps <= 0:
        return frozenset([origin] if steps == 0 else [])
    found = {origin}
    for name in board()[origin]["borders"]:
        if board()[name].get("sea") if by_sea else not board()[name].get("closed"):
            found |= within(name, steps - 1, by_sea)
    return frozenset(found)


def distance(origin, destination):
    return next(steps for steps in itertools.count() if destination in within(origin, steps))


class Fleet:
    """A position, with each fighter and carrier as its region and the movement it has left."""

    def __init__(self, rng):
        waters = rng.sample(OCEAN, 10)
        self.prey, own = waters[:6], waters[6:]
        self.carriers = [(rng.choice(own), SPEED) for _ in range(rng.randint(1, 3))]
        self.allied = [rng.choice(own) for _ in range(rng.randint(0, 1))]
        self.yards = rng.sample(sorted(YARDS), rng.randint(0, 2))
        self.bought = rng.randint(0, 2)
        decks = [zone for zone, _ in self.carriers] + self.allied
        self.fighters = [(zone, RANGE) for zone in decks for _ in range(rng.randint(1, PLACES))]
        self.fighters += [(yard, RANGE) for yard in self.yards for _ in range(rng.randint(0, 2))]

    def table(self):
        lost = [name for name, region in board().items() if region["owner"] == "japan"]
        regions = {name: held("united_states") for name in lost}
        regions["Japan"] = held("japan")
        regions |= dict.fromkeys(self.prey, "united_states: 1 transport")
        fighters = Counter(region for region, _ in self.fighters)
        carriers = Counter(zone for zone, _ in self.carriers)
        for zone in {*carriers, *self.allied}:
            regions[zone] = (
                f"japan: {carriers[zone]} carrier, {fighters[zone]} fighter;"
                f"germany: {self.allied.count(zone)} carrier"
            )
        for yard in self.yards:
            regions[yard] = held("japan", f"japan: 1 factory, {fighters[yard]} fighter")
        powers = {"japan": {"unplaced": {"carrier": self.bought}}}
        return combat(regions, "japan", powers=powers)

    def all_land(self, fighters, carriers):
        land = {"Japan", *self.yards}
        reaches = [within(*fighter) for fighter in fighters]
        reaches = sorted((reach for reach in reaches if not reach & land), key=len)
        wanted = set().union(*reaches)
        courses = [within(zone, steps, True) & wanted or [None] for zone, steps in carriers]
        launches = itertools.combinations(self.yards, min(self.bought, len(self.yards)))
        for yards, ends in itertools.product(launches, itertools.product(*courses)):
            decks = [*ends, *self.allied, *(YARDS[yard] for yard in yards)]
            if can_seat(reaches, Counter(PLACES * decks)):
                return True
        return False

    def moves(self, phase):
        """Each move to a zone in range, with the fighters and carriers as it would leave them."""
        attacking = phase == "combat_move"
        goals = set(self.prey) if attacking else {name for name in board() if "SZ" in name}
        for index, (origin, left) in enumerate(self.fighters):
            if left == RANGE or not attacking:
                for zone in within(origin, left) & goals - {origin}:
                    fighters = list(self.fighters)
                    fighters[index] = zone, left - distance(origin, zone) if attacking else 0
                    yield (origin, zone, "fighter"), (fighters, self.carriers)
        for index, (origin, left) in enumerate(self.carriers):
            for zone in within(origin, left, True) & goals - {origin}:
                carriers = list(self.carriers)
                carriers[index] = zone, 0
                yield (origin, zone, "carrier"), (self.fighters, carriers)


def can_seat(reaches, places):
    if not reaches:
        return True
    free = (zone for zone in places if zone in reaches[0])
    return any(can_seat(reaches[1:], places - Counter([zone])) for zone in free)


def try_a_move(table, fleet, phase, rng):
    """Compares every destination, plays one legal move, and returns how many were illegal."""
    outcomes = dict(fleet.moves(phase))
    legal = sorted(move for move, after in outcomes.items() if fleet.all_land(*after))
    illegal = sorted(set(outcomes) - set(legal))
    for origin in {move[0] for move in outcomes}:
        in_range = {zone for start, zone, _ in outcomes if start == origin}
        expected = {zone for start, zone, _ in legal if start == origin}
        assert destinations(table, origin) & in_range == expected, (origin, vars(fleet))
    if illegal:
        with pytest.raises(IllegalActionError):
            table.play(", ".join(rng.choice(illegal)))
    # Fighters that differ in range would need a further answer.
    ranges = Counter(region for region, left in set(fleet.fighters) if left)
    legal = [move for move in legal if ranges[move[0]] < 2]
    if legal:
        move = rng.choice(legal)
        table.play(", ".join(move) + ", 1")
        if "SZ 26" not in table.answers():  # the way into the battle
            table.play(table.answers()[0])
        fleet.fighters, fleet.carriers = outcomes[move]
    return len(illegal)


def test_a_move_is_legal_exactly_when_some_plan_lands_every_fighter():
    refused = Counter()
    for seed in range(SEEDS):
        rng = random.Random(seed)
        fleet = Fleet(rng)
        table = fleet.table()
        for phase in ("combat_move", "noncombat_move"):
            for _ in range(4):
                refused[phase] += try_a_move(table, fleet, phase, rng)
            if phase == "combat_move":
                table.play("done").pass_until(phase="noncombat_move")
        while table.position["turn"] == "japan":
            table.game.step(rng.choice(table.game.legal_actions()))
        forces = (region["units"].get("japan", {}) for region in table.position["regions"].values())
        assert sum(force.get("fighter", 0) for force in forces) == len(fleet.fighters), seed
    assert min(refused.values()) > SEEDS


@pytest.mark.parametrize("wing", [3, 15])
def test_a_great_fleet_fills_every_deck_and_no_more(wing):
    """An odd wing in each zone wastes a place there."""
    zones = sorted(z for z in within("SZ 51", SPEED, True) if distance("Japan", z) == RANGE)
    assert len(zones) >= 5
    carriers = len(zones) * (wing + 1) // PLACES - 1
    regions = dict.fromkeys(zones, "united_states: 1 transport")
    regions["Japan"] = held("japan", f"japan: {wing * len(zones)} fighter")
    regions["SZ 51"] = f"japan: {carriers} carrier"
    table = combat(regions, "japan")
    for zone in zones[:-1]:
        table.play(f"Japan, {zone}, fighter, {wing}")
    table.play(f"Japan, {zones[-1]}, fighter, all")
    assert table.units("Japan") == "japan: 1 fighter"
    assert "landing_cut_offs" not in table.position
