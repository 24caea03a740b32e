"""Why a person cannot do something yet, with the regions to outline."""

from typing import NamedTuple

from warboard.engine import Game
from warboard.engine.anniversary.advice import Stranded, missing_escorts, stranded_aircraft
from warboard.engine.anniversary.orders import options
from warboard.engine.anniversary.orders.base import rehearse
from warboard.engine.anniversary.orders.situation import Situation
from warboard.engine.anniversary.terms import Phase
from warboard.engine.anniversary.words.plain import force_name, listing
from warboard.engine.notation.order import Order, RefusedOrderError


class Obstacle(NamedTuple):
    text: str = ""
    regions: tuple[str, ...] = ()


def to_finishing(game: Game) -> Obstacle:
    """B-NCM-7: a phase goes on for as long as an aircraft can still be saved."""
    groups = [] if options.may_finish(game) else stranded_aircraft(game)
    groups = [group for group in groups if group.landings or group.carriers or group.new_carrier]
    text = f"Your aircraft must land first: {'; '.join(map(_waiting, groups))}." if groups else ""
    return Obstacle(text, tuple(group.region for group in groups))


def _waiting(group: Stranded) -> str:
    aircraft = f"{force_name(group.units)} in {group.region}"
    if group.carriers:
        return f"{aircraft}, where a carrier can come from {listing(group.carriers, 'or')}"
    return aircraft if group.landings else f"{aircraft}, where you must place a new carrier"


def to_landing(game: Game, origin: str, territory: str | None = None) -> Obstacle:
    """B-MOVE-11: a transport enters a hostile sea zone only behind an escort."""
    if not (zones := missing_escorts(game, origin, territory)):
        return Obstacle()
    text = (
        f"A landing from {listing(zones, 'or')} needs an escort, as enemy warships are there. "
        "Attack them first, and then order the landing."
    )
    return Obstacle(text, tuple(zones))


def to_moving(game: Game, origin: str, destination: str) -> Obstacle:
    """Why nothing can go there: the refusal of the order that the person most likely meant."""
    if (unescorted := to_landing(game, origin, destination)).text:
        return unescorted
    situation = Situation(game)
    start, end = situation.region(origin), situation.region(destination)
    by_sea = all(any(situation.region(n).sea for n in region.borders) for region in (start, end))
    landing = by_sea and not end.sea and (start.sea or end.name not in start.borders)
    order = options.Way("land" if landing else "move", start.name, end.name).given(None)
    try:
        rehearse(game, order)
    except RefusedOrderError as error:
        return Obstacle(reason(order, error))
    return Obstacle()


def reason(order: Order, error: RefusedOrderError) -> str:
    """A refusal without the order or the legal answers, both of which the page shows."""
    text = str(error).removeprefix(f"{order} is refused: ").partition("; you can answer")[0]
    return f"{text[0].upper()}{text[1:]}."


def barred(game: Game, origin: str, destination: str) -> str:
    """V-SET-4: why the form offers fewer units than the map shows."""
    situation, politics = Situation(game), game.ruleset.config.get("politics")
    if not politics or situation.phase != Phase.COMBAT_MOVE:
        return ""
    target = situation.region(politics["barred_territory"]).name
    if not origin or situation.region(destination).name != target:
        return ""
    start = game.position()["regions"][situation.region(origin).name]
    units = start.get("barred", {}).get(situation.power)
    return f"{force_name(units)} may not attack {target} this round." if units else ""
