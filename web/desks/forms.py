"""The forms in which a person gives a whole order: a purchase, a move or a placement."""

from collections.abc import Mapping
from typing import Any, Literal

from pydantic import StrictInt

from warboard.configs.errors import InputError, unknown
from warboard.configs.schema import Schema, validate
from warboard.engine import Game
from warboard.engine.anniversary.orders import options
from warboard.engine.anniversary.orders.base import rehearse
from warboard.engine.anniversary.orders.decisions import Done
from warboard.engine.anniversary.orders.forecast import Forecast, forecasts, played_out
from warboard.engine.anniversary.orders.situation import Situation
from warboard.engine.anniversary.terms import Phase
from warboard.engine.anniversary.words.plain import force_name, power_name
from warboard.engine.notation.order import RefusedOrderError
from warboard.web import narration

KEPT = "They will wait, off the board, for your next turn."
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
        return {"places": options.destinations(game, route.origin)}
    if name != "ways":
        raise InputError(unknown("enquiry", name, ["destinations", "ways", "preview"]))
    if route.origin:
        offers = options.moves(game, route.origin, route.destination)
    else:
        offers = options.placements(game, route.destination)
    return {
        "direct": bool(route.origin)
        and route.destination in Situation(game).destinations(route.origin),
        "barred": _barred(game, route),
        "ways": [
            {
                "order": way._asdict(),
                "label": _label(Situation(game), way),
                "note": _PURPOSES.get(way.order, ""),
                "force": force,
                "limits": list(limits.items()),
            }
            for way, force, limits in offers
        ],
    }


def actions_of(game: Game, data: Any) -> list[int]:
    """A purchase is the whole phase's, and so ends it."""
    order = validate(_Order, data)
    given = order.way.given(order.force)
    try:
        dialogue = rehearse(game, given)
    except RefusedOrderError as error:
        reason = str(error).removeprefix(f"{given} is refused: ")
        raise InputError(f"{reason[0].upper()}{reason[1:]}.") from None
    if order.order == "buy" and not dialogue.over:
        return dialogue.actions + rehearse(dialogue.game, Done()).actions
    if not dialogue.actions:
        raise InputError("Choose at least one unit.")
    return dialogue.actions


def odds(game: Game, region: str, forecast: Forecast) -> dict[str, Any]:
    situation, mover = Situation(game), game.position()["turn"]
    aim = "to win" if situation.region(region).sea else "to take it"
    before = ["the sea battle"] * forecast.sea_battle + [
        "the aircraft that can scramble"
    ] * forecast.scramble
    return {
        "chance": forecast.chance,
        "aim": aim if situation.power == mover else f"for {power_name(mover)} {aim}",
        "note": f"Counting {' and '.join(before)}" if before else "",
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
    """An order may be the phase's last, and lead to dice. Those must not be given away."""
    order = validate(_Order, data)
    try:
        actions = actions_of(game, data)
    except InputError as error:
        return {"refusal": str(error)}
    before, after = Situation(game), game.clone()
    steps = [narration.take(after, action, quote=False) for action in actions]
    preview: dict[str, Any] = {"final": any(step.rolled for step in steps)}
    if order.order == "place" and after.turns != game.turns:
        left = before.unplaced.copy()
        left.subtract(order.force)
        preview["warning"] = f"There is no room for {force_name(+left)}. {KEPT}" if +left else ""
    if before.phase == Phase.COMBAT_MOVE and order.order not in ("raid", "barrage"):
        region = before.region(order.destination).name
        forecast = None if preview["final"] else forecasts(after, region).get(region)
        if preview["final"] and region in before.targets():
            forecast = played_out(game, region, actions)
        preview["odds"] = forecast and odds(game, region, forecast)
    return preview
