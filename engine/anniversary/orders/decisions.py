"""Orders of one answer: diplomacy, whether to fight on, and the end of a phase."""

from dataclasses import dataclass

from warboard.configs.errors import brief
from warboard.engine.anniversary.orders.base import Order, find
from warboard.engine.anniversary.orders.dialogue import Dialogue, refuse
from warboard.engine.anniversary.orders.economy import power_answer
from warboard.engine.anniversary.terms import Phase, Stage, Verb


def _pass_deal(d: Dialogue) -> None:
    if d.asks(Stage.OFFER_DEAL):
        d.say(Verb.DONE)


@dataclass(frozen=True)
class Declare(Order):
    """Declare war. Japan thereby passes up the deal for this turn."""

    power: str

    def _enter(self, d: Dialogue) -> None:
        _pass_deal(d)
        d.expect(Stage.DECLARE)
        d.say(power_answer(self.power))


@dataclass(frozen=True)
class OfferDeal(Order):
    """Offer the Burma Road deal, asking for an island."""

    island: str

    def _enter(self, d: Dialogue) -> None:
        d.expect(Stage.OFFER_DEAL)
        d.say(find(d.board.names, self.island))


@dataclass(frozen=True)
class AnswerDeal(Order):
    """Accept or refuse the Burma Road deal."""

    accept: bool

    def _enter(self, d: Dialogue) -> None:
        if self.accept not in (True, False):
            refuse(f"the answer is True or False, not {brief(self.accept)}")
        d.expect(Stage.ANSWER_DEAL)
        d.say(Verb.YES if self.accept else Verb.NO)


@dataclass(frozen=True)
class Fight(Order):
    """Fight another round."""

    def _enter(self, d: Dialogue) -> None:
        d.expect(Stage.RETREAT)
        d.say(Verb.FIGHT)


@dataclass(frozen=True)
class Retreat(Order):
    """Break off a battle. Without a region, by the first way that is open."""

    to: str | None = None

    def _enter(self, d: Dialogue) -> None:
        d.expect(Stage.RETREAT)
        if self.to is None:
            d.say(next(way for way in d.offered() if way != Verb.FIGHT))
        else:
            d.say(find(d.board.names, self.to))


@dataclass(frozen=True)
class Done(Order):
    """End the phase."""

    def _enter(self, d: Dialogue) -> None:
        if d.given and d.phase == Phase.NONCOMBAT_MOVE:  # B-NCM-7
            refuse(f"an aircraft in {d.board.names[d.given[0]]} has yet to land")
        if d.given:
            refuse("aircraft are waiting for a new carrier, which must be placed first")
        _pass_deal(d)
        if not d.over:
            d.expect(Stage.TOKENS, Stage.BUY, Stage.DECLARE, Stage.FROM, Stage.PLACE)
            d.say(Verb.DONE)
