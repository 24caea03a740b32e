"""The compiled rules of both games."""

from warboard.configs.errors import InputError
from warboard.engine.batch import Batch
from warboard.engine.checks import IllegalActionError
from warboard.engine.core.state import Ending
from warboard.engine.events import Event, EventKind
from warboard.engine.game import Game
from warboard.engine.ruleset import load_ruleset
from warboard.engine.view import View

__all__ = [
    "Batch",
    "Ending",
    "Event",
    "EventKind",
    "Game",
    "IllegalActionError",
    "InputError",
    "View",
    "load_ruleset",
]
