"""The orders of the Anniversary games, and telling them from the actions that were played."""

import dataclasses
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

import numpy as np

from warboard.configs.errors import InputError
from warboard.configs.names import fold
from warboard.engine.anniversary.data.records import fields
from warboard.engine.anniversary.data.vocabulary import KIND_NAMES, parse_force
from warboard.engine.anniversary.orders import base
from warboard.engine.anniversary.orders.decisions import (
    AnswerDeal,
    Declare,
    Done,
    Fight,
    OfferDeal,
    Retreat,
)
from warboard.engine.anniversary.orders.dialogue import Dialogue, between_orders
from warboard.engine.anniversary.orders.economy import (
    Buy,
    Chart,
    Lend,
    Mend,
    Place,
    Repair,
    Research,
)
from warboard.engine.anniversary.orders.landings import Land
from warboard.engine.anniversary.orders.moves import Airlift, Barrage, Move, Raid
from warboard.engine.anniversary.orders.standing import Habit, RetreatWhen
from warboard.engine.anniversary.ruleset import AnniversaryRuleset, anniversary_rules
from warboard.engine.anniversary.terms import Stage, Verb
from warboard.engine.events import Event, EventKind
from warboard.engine.game import Game
from warboard.engine.notation.language import LONGEST_ORDER, Language, Written
from warboard.engine.notation.order import Answer, Order
from warboard.engine.ruleset import Ruleset

_VERBS = {*(fold(verb.name) for verb in Verb), "chart1", "chart2"}
_MISSIONS: dict[EventKind, tuple[type[Move], ...]] = {
    EventKind.MOVED: (Move, Airlift),
    EventKind.LOADED: (Move,),
    EventKind.OFFLOADED: (Move,),
    EventKind.ASSAULT: (Move,),
    EventKind.RAIDING: (Raid,),
    EventKind.AIMED: (Raid, Barrage),
}


class AnniversaryLanguage(Language):
    orders = (
        *(Buy, Research, Chart, Mend, Lend, Declare, OfferDeal, AnswerDeal),
        *(Move, Land, Raid, Barrage, Airlift, Place, Repair, Done, Answer),
        *(Fight, RetreatWhen, Retreat, Habit),
    )

    def __init__(self, rules: AnniversaryRuleset) -> None:
        self._board = rules._board
        super().__init__(self._board.names, self._board.powers)

    def rehearse(
        self, game: Game, order: Order, after: Order | None = None, confined: bool = False
    ) -> Dialogue:
        return base.rehearse(game, order, after, confined)

    def rehearse_in_phase(self, game: Game, written: Written) -> Dialogue:
        """Any number of orders as one, which may not run on past the phase."""
        orders = self.read(written)
        if len(orders) == 1:
            return base.rehearse(game, orders[0])
        whole = Dialogue(game)
        for order in orders:
            if whole.over and order in (Done(), Answer(("done",))):  # it has ended by itself
                continue
            for action in base.rehearse(whole.game, order).actions:
                whole.play(action)
        return whole

    def between_orders(self, game: Game) -> bool:
        return between_orders(game)

    def is_answer(self, word: str) -> bool:
        board = self._board
        known = any(names.knows(word) for names in (board.names, KIND_NAMES, board.powers))
        return known or fold(word) in _VERBS or fold(word).isdecimal()

    def without_verb(self, line: str) -> Order:
        """A force by itself, such as "3 tanks, 1 inf", is a purchase."""
        if len(line) <= LONGEST_ORDER and not all(map(self.is_answer, line.split(","))):
            with suppress(InputError):
                return Buy(parse_force(line))
        return super().without_verb(line)

    def alike(self, game: Game, other: Game) -> bool:
        """The order in which units are listed decides which of them rolls which die."""
        ours, theirs = game._state["units"], other._state["units"]
        listed = all(np.array_equal(ours[link], theirs[link]) for link in ("next", "aboard"))
        return listed and super().alike(game, other)

    def name_of(self, game: Game, action: int) -> str:
        name = game.describe(action)
        return name.partition(":")[0] if fields(game._state).stage == Stage.WHICH else name

    def guesses(self, before: Game, actions: list[int], events: list[Event]) -> Iterator[Order]:
        stage, first = fields(before._state).stage, before.describe(actions[0])
        names = self._board.names
        if first == "done":
            yield Done()
        elif stage == Stage.CHART:
            yield Chart(int(first[-1]))
        elif stage == Stage.OFFER_DEAL:
            yield OfferDeal(first)
        elif stage == Stage.ANSWER_DEAL:
            yield AnswerDeal(first == "yes")
        elif stage == Stage.DECLARE:
            yield Declare(first)
        elif stage in (Stage.NEXT_BATTLE, Stage.ASSAULT):
            yield Fight(first)
        elif stage == Stage.RETREAT:
            yield Fight() if first == "fight" else Retreat(None if first == "retreat" else first)
        else:
            yield from _spending(events)
            yield from _moves(events, [names[action] for action in actions if action < len(names)])

    def joined(self, first: Order, second: Order) -> Order | None:
        if not isinstance(first, Buy | Move | Land | Place | Repair):
            return None
        force = getattr(second, "force", None)
        if force is None or dataclasses.replace(first, force=force) != second:
            return None
        both = Counter(parse_force(first.force)) + Counter(parse_force(force))
        return dataclasses.replace(first, force=parse_force(both))


def _spending(events: list[Event]) -> Iterator[Order]:
    for event in events[:1]:
        region, units = str(event.region), dict(event.units)
        match event.kind:
            case EventKind.TOKENS:
                yield Research(event.amount)
            case EventKind.BOUGHT | EventKind.RECRUITED:
                yield Buy(units)
            case EventKind.MENDED:
                yield Mend(region, event.amount)
            case EventKind.LENT:
                yield Lend(str(event.other), event.amount)
            case EventKind.PLACED:
                yield from (Place(region, units), Place(region, units, event.origin))
            case EventKind.REPAIRING:
                yield Repair(region, units)


def _moves(events: list[Event], places: list[str]) -> Iterator[Order]:
    """`places` are the regions among the answers."""
    moves = [event for event in events if event.kind in _MISSIONS]
    assaults = [event for event in moves if event.kind == EventKind.ASSAULT]
    for first in moves[:1]:
        ends = str(first.origin), str(first.region)
        along = [event for event in events if event.kind in (first.kind, EventKind.TOWED)]
        force = _total([event for event in along if (event.origin, event.region) == ends])
        for mission in _MISSIONS[first.kind]:
            yield from (mission(*ends, force, via) for via in dict.fromkeys([None, *places[::-1]]))
    for first in assaults[:1]:
        port = next((e.origin for e in moves if e.kind == EventKind.LOADED), moves[0].origin)
        for via in (None, first.origin):
            yield Land(str(port), str(first.region), _total(assaults), via)


def _total(events: list[Event]) -> dict[str, int]:
    return parse_force(sum((Counter(event.units) for event in events), Counter[str]()))


@lru_cache(maxsize=32)
def language(ruleset: Ruleset) -> AnniversaryLanguage:
    return AnniversaryLanguage(anniversary_rules(ruleset))
