"""Orders for research, purchases and placement."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

from warboard.engine.anniversary.data.vocabulary import KIND_NAMES, parse_force
from warboard.engine.anniversary.machinery.log import MAX_CASH
from warboard.engine.anniversary.orders.base import FORCE, Force, Kinds, find, in_parts, reach
from warboard.engine.anniversary.orders.dialogue import Dialogue
from warboard.engine.anniversary.state import State, Tables
from warboard.engine.anniversary.terms import (
    DAMAGED,
    FIRST_KIND,
    FIRST_NUMBER,
    FIRST_POWER,
    FOOT,
    POWERS,
    Phase,
    Stage,
    Tech,
    Verb,
)
from warboard.engine.anniversary.words.plain import force_name, money, power_name, unit_name
from warboard.engine.checks import whole_number
from warboard.engine.compile.sets import each, has
from warboard.engine.game import Game
from warboard.engine.notation.forms import NAME, number
from warboard.engine.notation.order import Order, refuse, written

POWER = NAME._replace(say=power_name)
_IPCS = number("IPC", "IPCs")


def prices_for(t: Tables, s: State, power: int) -> dict[str, int]:
    shipyards = has(s.technologies[power], Tech.IMPROVED_SHIPYARDS)  # B-TECH-13
    prices = (t.cost - shipyards * t.shipyard_discount).tolist()
    return {KIND_NAMES[kind]: prices[kind] for kind in each(t.for_sale[power])}


def power_answer(d: Dialogue, name: str) -> int:
    if (power := find(d.board.powers, name)) >= POWERS:
        refuse("the neutrals are not a power")
    return FIRST_POWER + power


@written("research {tokens}", tokens=number("token", "tokens"))
@dataclass(frozen=True)
class Research(Order):
    """Buy tokens and roll them, which ends the phase."""

    tokens: int

    def _enter(self, d: Dialogue) -> None:
        d.expect(Stage.TOKENS)
        if whole_number("tokens", self.tokens, 0, MAX_CASH):
            d.exactly(self.tokens)
        else:
            d.say(Verb.DONE)


@written("chart {number}", number=number())
@dataclass(frozen=True)
class Chart(Order):
    """After a breakthrough, roll on chart 1 or 2."""

    number: int

    def _enter(self, d: Dialogue) -> None:
        d.expect(Stage.CHART)
        d.say(FIRST_NUMBER + whole_number("the chart", self.number, 1, 2) - 1)


@written("buy|purchase|recruit {force}", force=FORCE)
@dataclass(frozen=True)
class Buy(Order):
    """Buy units, or for China choose the one that comes over the Burma Road."""

    force: Force

    def _enter(self, d: Dialogue) -> Kinds:
        d.expect(Stage.BUY, Stage.RECRUIT)

        def buy(kind: int, count: int) -> Kinds:
            recruiting = d.asks(Stage.RECRUIT)
            if not recruiting and not d.asks(Stage.BUY):
                refuse(f"there is nothing left to pay for the {unit_name(KIND_NAMES[kind])} with")
            d.say(FIRST_KIND + kind)
            return Counter({kind: 1 if recruiting else d.amount(count)})

        def attempts(left: Kinds) -> Iterator[Callable[[], Kinds]]:
            kind = min(left, key=lambda kind: not has(FOOT, kind))  # V-INC-5: only cash buys these
            yield partial(buy, kind, left[kind])

        return in_parts(d, parse_force(self.force), attempts)

    def _remedies(self, game: Game) -> Iterator[str]:
        d = Dialogue(game)
        d.expect(Stage.BUY)
        prices, cash = prices_for(d.rules._tables, d.s, d.power), d.s.cash[d.power]
        cost = sum(prices.get(kind, 0) * count for kind, count in parse_force(self.force).items())
        if cost > cash:
            yield f"it costs {money(cost)}, and you have {cash}"


@written("mend {territory} for|with {ipcs}", ipcs=_IPCS)
@dataclass(frozen=True)
class Mend(Order):
    """Spend IPCs on a territory's bombing damage."""

    territory: str
    ipcs: int

    def _enter(self, d: Dialogue) -> None:
        d.expect(Stage.BUY)
        d.say(Verb.REPAIR)
        d.say(find(d.board.names, self.territory))
        d.exactly(whole_number("ipcs", self.ipcs, 1, MAX_CASH))


@written("lend {ipcs} to {power}", ipcs=_IPCS, power=POWER)
@dataclass(frozen=True)
class Lend(Order):
    """Send Lend-Lease."""

    power: str
    ipcs: int

    def _enter(self, d: Dialogue) -> None:
        d.expect(Stage.BUY)
        d.say(Verb.LEND_LEASE)
        d.say(power_answer(d, self.power))
        d.exactly(whole_number("ipcs", self.ipcs, 1, MAX_CASH))


@written("place|mobilise|mobilize {force}? in|at|on {region} [from {site}]", force=FORCE)
@dataclass(frozen=True)
class Place(Order):
    """Place new units, or without a force all that fit. At sea, `site` is what builds them."""

    region: str
    force: Force | None = None
    site: str | None = None

    def _enter(self, d: Dialogue) -> Kinds:
        region = find(d.board.names, self.region)
        site = None if self.site is None else find(d.board.names, self.site)
        if not d.given or d.phase != Phase.MOBILISE:
            d.expect(Stage.PLACE)

        def place(kind: int, count: int) -> Kinds:
            d.say(FIRST_KIND + kind)
            d.say(region)
            if has(d.board.sea, region):
                d.say(d.offered()[0] if site is None else site)
            return Counter({kind: d.amount(count)})

        def attempts(left: Kinds) -> Iterator[Callable[[], Kinds]]:
            waiting = d.s.unplaced[d.power].tolist()
            # From the last kind, so that carriers come before their aircraft.
            kinds = [kind for kind in sorted(left, reverse=True) if waiting[kind]]
            return (partial(place, kind, left[kind]) for kind in kinds or [min(left)])

        return in_parts(d, self.force, attempts)

    def _remedies(self, game: Game) -> Iterator[str]:
        if self.force is not None and (most := reach(game, replace(self, force=None))):
            yield f"there is room for {force_name(most)}"


@written("repair {force}? in|at {region}", force=FORCE)
@dataclass(frozen=True)
class Repair(Order):
    """Repair damaged units, or without a force all there that can be."""

    region: str
    force: Force | None = None

    def _enter(self, d: Dialogue) -> Kinds:
        region = find(d.board.names, self.region)
        d.expect(Stage.PLACE)

        def repair(kind: int, count: int) -> Kinds:
            d.say(Verb.REPAIR)
            d.say(region)
            d.say(FIRST_KIND + kind)
            d.which()
            d.say(d.offered()[0])
            return Counter({kind: d.amount(count)})

        def attempts(left: Kinds) -> Iterator[Callable[[], Kinds]]:
            kinds = [kind for kind in left if has(DAMAGED, kind)]
            return (partial(repair, kind, left[kind]) for kind in kinds or [min(left)])

        return in_parts(d, self.force, attempts)
