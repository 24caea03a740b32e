"""Battles set up in a line. The log and the board then show what the scripted dice did."""

import re

from tests.engine.anniversary.table import Table
from warboard.engine.anniversary.data.vocabulary import parse_force

AXIS = ("germany", "italy", "japan")
AIRCRAFT = ("fighter", "tactical_bomber", "bomber")
BASE, VARIANT = "aa-1941", "aa-1939"
CHOOSE = {"casualties": "choose"}
MISSES = [6] * 40


def held(owner, units="", **more):
    """A territory of `owner`, with its own units unless `units` names powers."""
    return {
        "owner": owner,
        "units": units if ":" in units or not units else f"{owner}: {units}",
        **more,
    }


class Front(Table):
    """A table on which the mover has a spare infantry in Africa, so that both move phases wait.

    In 1939 Germany is at war with the Soviet Union too. Once `dice` run out, every die misses.
    """

    def __init__(self, game, regions, dice=(), *, turn="germany", tech=None, **position):
        enemy = "united_kingdom" if turn in AXIS else "germany"
        spare = {
            "Italian Africa": held(turn, "1 infantry"),
            "Rhodesia": held(turn),
            "Anglo-Egypt Sudan": held(enemy),
        }
        powers = {name: {"technologies": known.split()} for name, known in (tech or {}).items()}
        if game == VARIANT:
            wars = ["france", "united_kingdom", "soviet_union"]
            powers.setdefault("germany", {})["at_war"] = wars
        for name, facts in position.pop("powers", {}).items():
            powers.setdefault(name, {}).update(facts)
        super().__init__(
            game, spare | regions, turn=turn, powers=powers, dice=[*dice, *MISSES], **position
        )

    def send(self, origin, destination, force, mission="move"):
        for kind, count in parse_force(force).items():
            self.play(f"{origin}, {destination}, {kind}, {mission}, {count}, {origin}")
        return self

    def go(self):
        """Ends the combat move."""
        assert "combat move from where" in self.question
        return self.play("done")

    @property
    def question(self):
        return self.game.question

    @property
    def over(self):
        """Whether every battle has been fought."""
        return self.position["phase"] == "noncombat_move"

    def values(self, power):
        """What each die that `power` has rolled had to show, in order; 0 for damage."""
        found = []
        for line in self.rolls():
            roller, dice = line.split(" rolls ")
            if roller.lower().replace(" ", "_") == power:
                for faces, value in re.findall(r"(\d(?: \d)*)(?: \(at (\d)\))?", dice):
                    found += [int(value or 0)] * len(faces.split())
        return found


def land_battle(attacker, defender, dice=(), game=BASE, **more):
    """Germany attacks the Soviet Union's East Poland from Poland."""
    regions = {"Poland": held("germany", attacker), "East Poland": held("soviet_union", defender)}
    return Front(game, regions, dice, **more).send("Poland", "East Poland", attacker).go()


def sea_battle(attacker, defender, dice=(), game=BASE, **more):
    """Germany attacks the United Kingdom in SZ 6, with ships from SZ 5 and aircraft from Norway."""
    force = parse_force(attacker)
    planes = {kind: force.pop(kind) for kind in AIRCRAFT if kind in force}
    transports = {"transport": force.pop("transport")} if "transport" in force else {}
    regions = {
        "Norway": {"owner": "germany", "units": {"germany": planes}},
        "SZ 5": {"units": {"germany": force | transports}},
        "SZ 6": defender if ":" in defender else f"united_kingdom: {defender}",
    }
    table = Front(game, regions, dice, **more).send("Norway", "SZ 6", planes)
    return table.send("SZ 5", "SZ 6", force).send("SZ 5", "SZ 6", transports).go()
