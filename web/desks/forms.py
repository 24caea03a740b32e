"""The forms in which a person gives a whole order: a purchase, a move or a placement."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal

from pydantic import StrictInt

from warboard.configs.errors import InputError, unknown
from warboard.configs.schema import Schema, validate
from warboard.engine import Event, EventKind, Game
from warboard.engine.anniversary.orders import options
from warboard.engine.anniversary.orders.base import rehearse
from warboard.engine.anniversary.orders.decisions import Done
from warboard.engine.anniversary.orders.forecast import Forecast, forecasts, played_out
from warboard.engine.anniversary.orders.situation import Situation
from warboard.engine.anniversary.terms import Phase
from warboard.engine.anniversary.words.plain import force_name, power_name
from warboard.engine.notation.order import RefusedOrderError
from warboard.web import narration
from warboard.web.desks.base import before_dice

KEPT = "They will wait, off the board, for your next turn."
_TRANSPORTS_STAY = "Transports stay unless you add them, so that a landing can use them."
_LABELS = {"place": "Place", "raid": "Raid", "barrage": "Barrage", "airlift": "Airlift"}
_PURPOSES = {
    "land": "Transports fetch the troops and put them ashore.",
    "raid": "A raid damages industry, so that fewer new units can be placed there.",
    "barrage": "Each gun stays where it is and rolls one die before the battles. A 1 is a hit.",
    "airlift": "Choose the planes. Each takes one passenger with it.",
}


class _Route(Schema):
    origin: str = ""
    destination: str = ""


class _Order(_Route):
    order: Literal["buy", "place", "move", "land", "raid", "barrage", "airlift"]
    via: str | None = None
    force: dict[str, StrictInt]

    @property
    def way(self) -> options.Way:
        return options.Way(self.order, self.origin, self.destination, self.via)


def form(game: Game) -> dict[str, Any] | None:
    kind, situation = options.form_of(game), Situation(game)
    if kind is None:
        return None
    if kind == "buy":
        return {
            "kind": kind,
            "cash": situation.cash,
            "aid": game.position()["powers"][situation.power]["aid"],
            "prices": list(situation.prices.items()),
            "unplaced": situation.unplaced,
            "room": options.room_to_place(game),
        }
    reason, urgent = options.why_not_done(game) or ("", [])
    return {
        "kind": kind,
        "places": options.origins(game) if kind == "move" else options.sites(game),
        "unplaced": situation.unplaced,
        "unfinished": reason,
        "urgent": urgent,
    }


def enquire(game: Game, name: str, body: Mapping[str, Any]) -> dict[str, Any]:
    if name == "preview":
        return _preview(game, body.get("order"))
    route = validate(_Route, {key: body[key] for key in _Route.model_fields if key in body})
    if name == "destinations":
        places = options.destinations(game, route.origin)
        return {"places": places, "own": bool(Situation(game).region(route.origin).own)}
    if name != "ways":
        raise InputError(unknown("enquiry", name, ["destinations", "ways", "preview"]))
    if route.origin:
        offers = options.moves(game, route.origin, route.destination)
    else:
        offers = options.placements(game, route.destination)
    direct = bool(route.origin) and route.destination in Situation(game).destinations(route.origin)
    if route.origin and not offers and not direct:
        return {"refusal": _why_no_way(game, route)}
    return {
        "direct": direct,
        "barred": _barred(game, route),
        "ways": [_way(Situation(game), offer) for offer in offers],
    }


def actions_of(game: Game, data: Any) -> list[int]:
    """A purchase is the whole phase's, and so ends it."""
    order = validate(_Order, data)
    given = order.way.given(order.force)
    try:
        dialogue = rehearse(game, given)
    except RefusedOrderError as error:
        raise InputError(_reason(given, error)) from None
    if order.order == "buy" and not dialogue.over:
        return dialogue.actions + rehearse(dialogue.game, Done()).actions
    if not dialogue.actions:
        raise InputError("Choose at least one unit.")
    return dialogue.actions


def odds_after(game: Game, actions: Sequence[int], region: str) -> dict[str, Any] | None:
    """An order may be the phase's last, and lead to dice. Those must not be given away."""
    before, after = Situation(game), game.clone()
    if before.phase != Phase.COMBAT_MOVE:
        return None
    steps = [narration.take(after, action, quote=False) for action in actions]
    if any(step.rolled for step in steps):
        forecast = played_out(game, region, actions) if region in before.targets() else None
    else:
        forecast = forecasts(after, region).get(region)
    return odds(game, region, forecast) if forecast else None


def wars_begun(events: Iterable[Event], besides: str = "") -> str:
    """V-POL-4 to 7: the wars that an answer starts, unless it is only the one that it names."""
    wars = [event for event in before_dice(events) if event.kind == EventKind.WAR]
    if [war.other for war in wars] in ([], [besides]):
        return ""
    pairs = (f"{power_name(str(war.power))} with {power_name(str(war.other))}" for war in wars)
    return f"This starts war, for good: {', '.join(pairs)}."


def odds(game: Game, region: str, forecast: Forecast) -> dict[str, Any]:
    situation, mover = Situation(game), game.position()["turn"]
    aim = "to win" if situation.region(region).sea else "to take it"
    before = ["the sea battle"] * forecast.sea_battle + [
        "the aircraft that can scramble"
    ] * forecast.scramble
    notes = [f"Counting {' and '.join(before)}."] if before else []
    short = game.ruleset.config.get("combat", {}).get("one_round", ())
    if any(situation.region(name).name == region for name in short):  # V-CBT-2
        notes.append(f"A battle in {region} lasts one round. If defenders remain, the attack ends.")
    return {
        "chance": forecast.chance,
        "aim": aim if situation.power == mover else f"for {power_name(mover)} {aim}",
        "note": " ".join(notes),
        "attackers": force_name(forecast.attackers),
        "defenders": force_name(forecast.defenders),
    }


def _label(situation: Situation, way: options.Way) -> str:
    if way.order == "land":
        return f"Land by way of {way.via}"
    if way.order != "move":
        return _LABELS[way.order]
    target = situation.region(way.destination)
    attack = target.name in situation.targets() or (target.sea and target.enemy)
    return "Attack" if attack and situation.phase == Phase.COMBAT_MOVE else "Move"


def _way(situation: Situation, offer: options.Offer) -> dict[str, Any]:
    way, force, limits = offer
    # B-MOVE-11: escorts go first, and a landing then fetches the transports.
    escorts = {kind: count for kind, count in force.items() if kind != "transport"}
    escorting = situation.phase == Phase.COMBAT_MOVE and 0 < len(escorts) < len(force)
    return {
        "order": way._asdict(),
        "label": _label(situation, way),
        "note": _TRANSPORTS_STAY if escorting else _PURPOSES.get(way.order, ""),
        "force": force,
        "usual": escorts if escorting else force,
        "limits": list(limits.items()),
    }


def _why_no_way(game: Game, route: _Route) -> str:
    """The refusal of the order that the person most likely meant."""
    situation = Situation(game)
    start, end = situation.region(route.origin), situation.region(route.destination)
    by_sea = all(any(situation.region(n).sea for n in region.borders) for region in (start, end))
    landing = by_sea and not end.sea and (start.sea or end.name not in start.borders)
    order = options.Way("land" if landing else "move", start.name, end.name).given(None)
    try:
        rehearse(game, order)
    except RefusedOrderError as error:
        return _reason(order, error)
    return ""


def _reason(order: object, error: RefusedOrderError) -> str:
    reason = str(error).removeprefix(f"{order} is refused: ")
    return f"{reason[0].upper()}{reason[1:]}."


def _barred(game: Game, route: _Route) -> str:
    """V-SET-4: why the form offers fewer units than the map shows."""
    situation, politics = Situation(game), game.ruleset.config.get("politics")
    if not politics or situation.phase != Phase.COMBAT_MOVE:
        return ""
    target = situation.region(politics["barred_territory"]).name
    if not route.origin or situation.region(route.destination).name != target:
        return ""
    origin = game.position()["regions"][situation.region(route.origin).name]
    units = origin.get("barred", {}).get(situation.power)
    return f"{force_name(units)} may not attack {target} this round." if units else ""


def _preview(game: Game, data: Any) -> dict[str, Any]:
    order = validate(_Order, data)
    try:
        actions = actions_of(game, data)
    except InputError as error:
        return {"refusal": str(error)}
    before, after = Situation(game), game.clone()
    steps = [narration.take(after, action, quote=False) for action in actions]
    preview: dict[str, Any] = {"final": any(step.rolled for step in steps)}
    preview["warning"] = wars_begun(event for step in steps for event in step.events)
    if order.order == "place" and after.turns != game.turns:
        left = before.unplaced.copy()
        left.subtract(order.force)
        preview["warning"] = f"There is no room for {force_name(+left)}. {KEPT}" if +left else ""
    if order.order in ("move", "land", "airlift"):
        preview["odds"] = odds_after(game, actions, before.region(order.destination).name)
    return preview
