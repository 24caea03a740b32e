"""What happens in a step, as data beside its words."""

from collections.abc import Mapping
from enum import StrEnum, auto
from typing import NamedTuple


class EventKind(StrEnum):
    """Each is also its name in lower case, so `kind == "lost"` holds for LOST."""

    # In both games.
    MOVED = auto()
    ATTACKERS = auto()
    DEFENDERS = auto()
    LOST = auto()
    CAPTURED = auto()
    RAISED = auto()
    ENDED = auto()
    # In WWII 1/2.
    STAYED = auto()
    CARD = auto()
    REGROUPED = auto()
    ELIMINATED = auto()
    RESHUFFLED = auto()
    SENT = auto()
    BLOCKED = auto()
    DECLINED = auto()
    # In the Anniversary games.
    TURN = auto()
    DICE = auto()
    TOKENS = auto()
    TECHNOLOGY = auto()
    BOUGHT = auto()
    RECRUITED = auto()
    MENDED = auto()
    LENT = auto()
    CASH = auto()
    AID = auto()
    INCOME = auto()
    DEAL_OFFERED = auto()
    DEAL_ACCEPTED = auto()
    DEAL_REFUSED = auto()
    WAR = auto()
    TOWED = auto()
    FERRIED = auto()
    RAIDING = auto()
    AIMED = auto()
    LOADED = auto()
    OFFLOADED = auto()
    ASSAULT = auto()
    BLITZED = auto()
    CLAIMED = auto()
    SCRAMBLED = auto()
    INTERCEPTED = auto()
    BARRAGE = auto()
    ROCKET = auto()
    V1 = auto()
    RAID = auto()
    BOMBED = auto()
    FORTIFIED = auto()
    BOMBARDED = auto()
    DROPPED = auto()
    SUBMERGED = auto()
    WOLF_PACK = auto()
    DAMAGED = auto()
    EXPENDED = auto()
    RETREATED = auto()
    DIVERTED = auto()
    RESTORED = auto()
    SEIZED = auto()
    FRANCE_FELL = auto()
    MINORS_JOINED = auto()
    PLACED = auto()
    FORFEITED = auto()
    REPAIRING = auto()
    REPAIRED = auto()
    OVERFLOW = auto()


class Roll(NamedTuple):
    """A die or a card."""

    value: int
    needed: int | None  # the most that succeeds, or None if it is not rolled to hit


class Event(NamedTuple):
    """One thing that happened. Powers, regions and units are named as in a position."""

    kind: EventKind
    text: str = ""  # empty if it has no line of its own in `Game.events`
    power: str | None = None
    other: str | None = None  # a second power
    region: str | None = None
    origin: str | None = None
    units: Mapping[str, int] = {}
    amount: int = 0
    rolls: tuple[Roll, ...] = ()
    technology: str | None = None
