"""What a person should know before giving an order: a battle's odds, and any war that it starts."""

from collections.abc import Iterable, Sequence
from typing import Any

from warboard.engine import Event, EventKind, Game
from warboard.engine.anniversary.orders.forecast import Forecast, forecasts, played_out
from warboard.engine.anniversary.orders.situation import Situation
from warboard.engine.anniversary.terms import Phase
from warboard.engine.anniversary.words.plain import force_name, power_name
from warboard.web import narration
from warboard.web.desks.base import before_dice


def is_attack(situation: Situation, region: str) -> bool:
    """Whether a move to the region is one."""
    target = situation.region(region)
    hostile = target.name in situation.targets() or bool(target.sea and target.enemy)
    return hostile and situation.phase == Phase.COMBAT_MOVE


def odds_after(game: Game, actions: Sequence[int], region: str) -> dict[str, Any] | None:
    """An order may be the phase's last, and lead to dice. Those must not be given away."""
    before, after = Situation(game), game.clone()
    if before.phase != Phase.COMBAT_MOVE:
        return None
    steps = [narration.take(after, action, quote=False) for action in actions]
    if any(step.rolled for step in steps):
        forecast = played_out(game, region, actions) if is_attack(before, region) else None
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
    counted = ["the sea battle"] if forecast.sea_battle else []
    counted += ["the aircraft that can scramble"] if forecast.scramble else []
    notes = [f"Counting {' and '.join(counted)}."] if counted else []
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
