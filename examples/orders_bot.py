"""A bot in whole orders: it buys an army, attacks at good odds and marches to the front.

warboard tournament aa-1939 examples/orders_bot.py random
"""

from collections import Counter

from warboard.agents.orders import Buy, Declare, Done, Fight, Move, OrderAgent, Place, Retreat

ARMY = Counter(infantry=999, mechanized=999, artillery=999, tank=999)


class Infantryman(OrderAgent):
    delegate = "random"  # so that all of its strength is its own

    def research(self, s):
        yield Done()

    def purchase(self, s):
        yield Buy({"tank": s.cash // 15})
        yield Buy({"infantry": s.cash // s.prices["infantry"]})
        yield Done()

    def diplomacy(self, s):
        while s.round >= 3 and s.declarable:
            yield Declare(s.declarable[0])
        yield Done()

    def combat_move(self, s):
        for target in sorted(s.targets(), key=lambda name: -s.region(name).ipc):
            bases = set(s.origins()).intersection(s.region(target).borders)
            forces = {base: s.movable(base, target) & ARMY for base in sorted(bases)}
            if s.odds(target, sum(forces.values(), Counter())).captures > 0.8:
                for base, force in forces.items():
                    yield Move(base, target, force)
        yield Done()

    def battle(self, s):
        yield Retreat() if s.refusal(Fight()) or s.odds(s.focus).wins < 0.3 else Fight()

    def noncombat_move(self, s):
        front = s.targets()
        for origin in s.origins():
            best = min(s.region(origin).borders, key=lambda name: s.distance(name, front))
            if s.distance(best, front) < s.distance(origin, front):
                yield Move(origin, best, s.movable(origin, best) & ARMY)
        if not s.refusal(Done()):  # or else the delegate lands an aircraft
            yield Done()

    def mobilise(self, s):
        for name in s.territories():
            if s.region(name).city or s.region(name).factory:
                yield Place(name, s.placeable(name))
