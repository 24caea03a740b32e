"""A game table for rule tests: set up a position in a few lines, play it by names, look at it.

table = Table(
    "aa-1941",
    {"Poland": "germany: 2 infantry", "East Poland": "soviet_union: 1 infantry"},
    dice=[1, 6, 6],
)
table.play("Poland, East Poland, infantry, 2").end("combat_move")
assert table.owner("East Poland") == "germany"
"""

from functools import cache

import pytest

from warboard.engine import Game, IllegalActionError, load_ruleset
from warboard.engine.anniversary.data.vocabulary import say_force
from warboard.engine.anniversary.script import play

_shipped = cache(load_ruleset)


def _region(contents):
    """From "germany: 2 infantry; italy: 1 tank", or a table with such text as its `units`."""
    region = {"units": contents} if isinstance(contents, str) else dict(contents)
    if isinstance(region.get("units"), str):
        forces = filter(str.strip, region["units"].split(";"))
        region["units"] = dict(force.split(":") for force in forces)
    return region


class Table:
    """By default Germany's combat move, on a board with the set-up's owners and no other units."""

    def __init__(self, game, regions=None, *, options=None, seed=0, **position):
        position = {"empty": True, "turn": "germany", "phase": "combat_move", **position}
        position["regions"] = {name: _region(given) for name, given in (regions or {}).items()}
        ruleset = load_ruleset(game, **options) if options else _shipped(game)
        self.game = Game(ruleset, seed, position=position)
        self.log = list(self.game.events)

    def play(self, script):
        self.log += play(self.game, script)
        return self

    def refuses(self, script, because=""):
        """Checks that the script's last answer, and no earlier one, is illegal."""
        start = script[: max(script.rfind(","), script.rfind(";"), 0)]
        play(self.game.clone(), start)
        with pytest.raises(IllegalActionError, match=because or None) as error:
            play(self.game, script)
        assert "no action is named" not in str(error.value), "a misspelt name proves nothing"
        return self

    def answers(self, script=""):
        """The legal answers after `script`, which is played on a copy."""
        game = self.game.clone()
        play(game, script)
        return [game.describe(action) for action in game.legal_actions()]

    def end(self, phase):
        """Answers "done" to this phase, unless it has ended by itself for want of moves."""
        if self.position["phase"] == phase:
            self.play("done")
        return self

    def pass_until(self, turn=None, phase=None):
        """Declines everything until the first question of that power's turn or that phase."""
        for _ in range(2000):
            position = self.position
            if turn in (None, position["turn"]) and phase in (None, position["phase"]):
                return self
            assert not self.game.done, "the game ended first"
            answers = self.answers()
            self.play(next((word for word in ("done", "no") if word in answers), answers[0]))
        raise AssertionError(f"never reached {turn} {phase}")

    @property
    def position(self):
        return self.game.position()

    @property
    def asked(self):
        return self.game.ruleset.seats[self.game.seat]

    def region(self, name):
        return self.position["regions"][name]

    def power(self, name):
        return self.position["powers"][name]

    def owner(self, region):
        return self.region(region)["owner"]

    def units(self, region):
        """As they are written: "germany: 2 infantry, 1 tank; italy: 1 tank", or ""."""
        forces = self.region(region)["units"].items()
        return "; ".join(f"{power}: {say_force(force)}" for power, force in forces)

    def rolls(self):
        return [line for line in self.log if " rolls " in line]
