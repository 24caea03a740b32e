"""Standing orders, and the answers that they give to the small questions of battles."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from warboard.configs.errors import brief
from warboard.engine.anniversary.odds import pending
from warboard.engine.anniversary.orders.base import find
from warboard.engine.anniversary.orders.dialogue import Dialogue
from warboard.engine.anniversary.ruleset import anniversary_rules
from warboard.engine.anniversary.state import State
from warboard.engine.anniversary.terms import FIRST_KIND, FIRST_POWER, Power, Stage, Verb
from warboard.engine.checks import whole_number
from warboard.engine.compile.sets import has
from warboard.engine.notation.forms import choice, number
from warboard.engine.notation.order import StandingOrder, refuse, written
from warboard.engine.ruleset import Ruleset

_USUALLY = {"scramble": False, "intercept": False, "submerge": False, "engage": True}
_ROUTINE = {Stage.FIRST_TO_FIGHT, *range(Stage.COMMIT, Stage.PLACE)}
_RUNS = 1000


@written(
    "{always} {what}",
    always=choice(always=True, never=False),
    what=choice(**{what: what for what in _USUALLY}),
)
@dataclass(frozen=True)
class Habit(StandingOrder):
    """In a text game, always or never scramble, intercept, submerge, or engage lone submarines."""

    what: str
    always: bool

    def _checked(self, ruleset: Ruleset) -> Self:
        if self.what not in list(_USUALLY) or not isinstance(self.always, bool):
            refuse(f"{brief(self.what)} must be one of {', '.join(_USUALLY)}, always or never")
        return self


@written(
    "retreat [from {region}] [to {to}] below {percent}",
    "retreat [from {region}] [to {to}] after {rounds}",
    percent=number("%", "%")._replace(say="{}%".format),
    rounds=number("round", "rounds"),
)
@dataclass(frozen=True)
class RetreatWhen(StandingOrder):
    """In a text game, retreat below a chance of winning, or after some rounds.

    With a region it holds for this turn, and without one for the rest of the game.
    """

    percent: int | None = None
    rounds: int | None = None
    region: str | None = None
    to: str | None = None

    def _checked(self, ruleset: Ruleset) -> Self:
        if (self.percent is None) == (self.rounds is None):
            refuse("it needs either a percent or a number of rounds")
        if self.rounds is None:
            whole_number("the percent", self.percent, 0, 100)
        else:
            whole_number("rounds", self.rounds, 1, 100)
        names = anniversary_rules(ruleset)._board.names
        region, to = (name and names[find(names, name)] for name in (self.region, self.to))
        return replace(self, region=region, to=to)

    def __str__(self) -> str:
        return self._forms[self.rounds is not None].say(vars(self))


def is_routine(s: State) -> bool:
    return (s.resume if s.stage == Stage.WHICH else s.stage) in _ROUTINE


def in_force(given: Sequence[tuple[int, StandingOrder]], turn: int) -> list[StandingOrder]:
    """Of orders and the turns in which they were given: the last for each subject."""
    latest: dict[object, StandingOrder] = {}
    for when, order in given:
        region = getattr(order, "region", None)
        if region is None or when == turn:
            latest[getattr(order, "what", None), region] = order
    return list(latest.values())


def routine_answer(d: Dialogue, standing: Sequence[StandingOrder]) -> int:
    """A fixed rule, so that no bot's judgement is taken for the player's."""
    s, offered = d.s, d.legal()
    habits = _USUALLY | {o.what: o.always for o in standing if isinstance(o, Habit)}
    wanted: Sequence[int] = [Verb.ALL]
    match s.stage:
        case Stage.RETREAT:
            wanted = _fight_or_retreat(d, [o for o in standing if isinstance(o, RetreatWhen)])
        case Stage.FIRST_TO_FIGHT:
            wanted = [FIRST_POWER + Power.UNITED_STATES]
        case Stage.ENGAGE:
            wanted = [Verb.YES if habits["engage"] else Verb.NO]
        case Stage.SCRAMBLE | Stage.INTERCEPT:
            wanted = [] if habits[Stage(s.stage).name.lower()] else [Verb.DONE]
        case Stage.SUBMERGE:
            wanted = [Verb.ALL if habits["submerge"] and s.asked != s.power else Verb.DONE]
        case Stage.CASUALTY:
            wanted = (FIRST_KIND + d.rules._tables.loss_order[s.battle.victim].astype(int)).tolist()
        case Stage.OVERFLOW:
            wanted = [Verb.DONE]
        case Stage.DIVERT:
            wanted = [place for place in offered if not has(d.board.sea, place)]
    return next((answer for answer in wanted if answer in offered), offered[0])


def _fight_or_retreat(d: Dialogue, orders: list[RetreatWhen]) -> list[int]:
    name = d.board.names[d.s.battle.region]
    by_region = {order.region: order for order in orders}
    if (order := by_region.get(name, by_region.get(None))) is None:
        return [Verb.FIGHT]
    ways = [d.board.names.find(order.to)] if order.to else []
    if order.rounds is not None:
        leaves = d.s.battle.number >= order.rounds
    else:
        leaves = 100 * pending(d.game, _RUNS)[name]["attacker_wins"] < (order.percent or 0)
    ways += [answer for answer in d.legal() if answer != Verb.FIGHT]
    return ways if leaves else [Verb.FIGHT, *ways]
