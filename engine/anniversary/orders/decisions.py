"""Orders of one answer: diplomacy, whether to fight on, and the end of a phase."""

from dataclasses import dataclass

from warboard.configs.errors import brief
from warboard.engine.anniversary.orders.base import find
from warboard.engine.anniversary.orders.dialogue import Dialogue
from warboard.engine.anniversary.orders.economy import POWER, power_answer
from warboard.engine.anniversary.terms import Stage, Verb
from warboard.engine.anniversary.words.moves import Obstacles
from warboard.engine.notation.forms import choice
from warboard.engine.notation.order import Order, refuse, written


def _pass_deal(d: Dialogue) -> None:
    if d.asks(Stage.OFFER_DEAL):
        d.say(Verb.DONE)


@written("declare war? on|against? {power}", power=POWER)
@dataclass(frozen=True)
class Declare(Order):
    """Declare war. Japan thereby passes up the deal for this turn."""

    power: str

    def _enter(self, d: Dialogue) -> None:
        _pass_deal(d)
        d.expect(Stage.DECLARE)
        d.say(power_answer(d, self.power))


@written("offer the? deal for {island}")
@dataclass(frozen=True)
class OfferDeal(Order):
    """Offer the Burma Road deal, asking for an island."""

    island: str

    def _enter(self, d: Dialogue) -> None:
        d.expect(Stage.OFFER_DEAL)
        d.say(find(d.board.names, self.island))


@written("{accept} the? deal", accept=choice(accept=True, refuse=False, reject=False))
@dataclass(frozen=True)
class AnswerDeal(Order):
    """Accept or refuse the Burma Road deal."""

    accept: bool

    def _enter(self, d: Dialogue) -> None:
        if self.accept not in (True, False):
            refuse(f"the answer is True or False, not {brief(self.accept)}")
        d.expect(Stage.ANSWER_DEAL)
        d.say(Verb.YES if self.accept else Verb.NO)


@written("fight [in|at {region}]")
@dataclass(frozen=True)
class Fight(Order):
    """Fight another round, or with a region choose the next battle."""

    region: str | None = None

    def _enter(self, d: Dialogue) -> None:
        if self.region is not None:
            d.expect(Stage.NEXT_BATTLE, Stage.ASSAULT)
            d.say(find(d.board.names, self.region))
        elif d.asks(Stage.RETREAT) or not d.gave_unasked(Verb.FIGHT):
            d.expect(Stage.RETREAT)
            d.say(Verb.FIGHT)


@written("retreat [to {to}]")
@dataclass(frozen=True)
class Retreat(Order):
    """Break off a battle. Without a region, by the first way that is open."""

    to: str | None = None

    def _enter(self, d: Dialogue) -> None:
        if self.to is None and not d.asks(Stage.RETREAT) and d.gave_unasked(Verb.RETREAT):
            return
        d.expect(Stage.RETREAT)
        if self.to is None:
            d.say(next(way for way in d.offered() if way != Verb.FIGHT))
        else:
            d.say(find(d.board.names, self.to))


@written("end the? phase")
@dataclass(frozen=True)
class Done(Order):
    """End the phase."""

    def _enter(self, d: Dialogue) -> None:
        if d.given:  # B-NCM-7: the game has begun the only move or placement that saves aircraft
            refuse(Obstacles(d.game).to_finishing())
        _pass_deal(d)
        if not d.over:
            d.expect(Stage.TOKENS, Stage.BUY, Stage.DECLARE, Stage.FROM, Stage.PLACE)
            d.say(Verb.DONE)
