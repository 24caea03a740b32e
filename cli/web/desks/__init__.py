"""How each game's questions are put to a person. All is found by asking copies of the game."""

import importlib

from warboard.cli.web.desks.base import Desk
from warboard.engine.ruleset import Ruleset

_DESKS = {
    "wwii-half": "warboard.cli.web.desks.half",
    "anniversary": "warboard.cli.web.desks.anniversary",
}


def desk_of(ruleset: Ruleset) -> Desk:
    desk: Desk = importlib.import_module(_DESKS[ruleset.family]).build()
    return desk
