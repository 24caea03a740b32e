"""Landing problems without a board: the engine's answer, and that of trying every plan."""

import itertools
from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from warboard.engine.anniversary.data.records import fields
from warboard.engine.anniversary.movement.plans import sites
from warboard.engine.anniversary.movement.plans.record import IDLE, PLAN
from warboard.engine.compile.jit import jit
from warboard.engine.core.state import allocate


@jit
def _search(plans, best, enough):
    return sites.search(plans[0], best, enough)


def bits(members):
    return sum(1 << member for member in members)


@dataclass
class Problem:
    aircraft: list  # its zones and its weight
    carriers: list  # its zones and its room
    places: dict = field(default_factory=dict)  # by zone
    bought: list = field(default_factory=list)  # its room and its cap, by kind
    sites: list = field(default_factory=list)  # its zones and its capacity

    def solve(self, allowed=None):
        """The engine's least loss, or any up to `allowed`; and the number of plans it tried."""
        plans = allocate(PLAN, 1)
        plan, wanted = fields(plans), set().union(*(zones for zones, _ in self.aircraft))
        plan.aircraft_count, plan.wanted = len(self.aircraft), bits(wanted)
        for index, (zones, weight) in enumerate(self.aircraft):
            plan.reaches[index], plan.weights[index] = bits(zones), weight
        for zone, places in self.places.items():
            plan.places[zone] = places
        plan.first_bought = len(self.carriers)
        plan.carrier_count = len(self.carriers) + len(self.bought)
        for index, (zones, room) in enumerate(self.carriers):
            plan.zones[index], plan.rooms[index] = bits(zones & wanted), room
            plan.homes[index] = min(zones)
        for index, (room, cap) in enumerate(self.bought, len(self.carriers)):
            plan.rooms[index], plan.caps[index], plan.homes[index] = room, cap, IDLE
        plan.sites = bits(range(len(self.sites)))
        for site, (zones, capacity) in enumerate(self.sites):
            plan.offshore[site], plan.capacity[site] = bits(zones & wanted), capacity
        everything = sum(weight for _, weight in self.aircraft)
        best, enough = (everything, 0) if allowed is None else (allowed + 1, allowed)
        return _search(plans, np.int64(best), np.int64(enough)), plan.tried

    def least_loss(self):
        """By trying every zone for every carrier, and every site for every new one."""
        plans = {((), (0,) * len(self.sites))}  # a zone for each place, and the capacity used
        for zones, room in self.carriers:
            plans = {(added(decks, zone, room), used) for decks, used in plans for zone in zones}
        for room, cap in self.bought:
            plans |= {
                (added(decks, zone, room), (*used[:site], used[site] + cap, *used[site + 1 :]))
                for (decks, used), site in itertools.product(plans, range(len(self.sites)))
                for zone in self.sites[site][0]
                if used[site] + cap <= self.sites[site][1]
            }
        fixed = list(Counter(self.places).elements())
        return min(self._loss([*decks, *fixed]) for decks in {decks for decks, _ in plans})

    def _loss(self, decks):
        seated = {}

        def seat(zones, asked):
            for place, zone in enumerate(decks):
                if zone in zones and place not in asked:
                    asked.add(place)
                    if place not in seated or seat(seated[place], asked):
                        seated[place] = zones
                        return True
            return False

        heaviest_first = sorted(self.aircraft, key=lambda aircraft: -aircraft[1])
        return sum(weight for zones, weight in heaviest_first if not seat(zones, set()))


def added(decks, zone, room):
    return tuple(sorted(decks + (zone,) * room))
