"""The chances of the mover's attacks, with the sea battles and scrambles that come first."""

from collections.abc import Sequence
from typing import NamedTuple

from warboard.engine.anniversary.data.records import fields, settled
from warboard.engine.anniversary.odds import pending
from warboard.engine.anniversary.orders.dialogue import half_entered
from warboard.engine.anniversary.ruleset import anniversary_rules
from warboard.engine.anniversary.state import State
from warboard.engine.anniversary.terms import AXIS, FIRST_KIND, NOWHERE, Phase, Power, Stage, Verb
from warboard.engine.compile.sets import each, has
from warboard.engine.game import Game

PLAYOUTS = 400
_ORDER_OF_CHOICE = Verb.FIGHT, Verb.NO, Verb.DONE, Verb.ALL
_FIRING = Stage.BOMBARD, Stage.BOMBARD_AMOUNT


class Forecast(NamedTuple):
    """Of a battle fought to its end."""

    chance: float  # of taking the territory, or of winning at sea
    shares: tuple[float, float, float]  # the attacker's wins, draws, and the defender's wins
    attackers: dict[str, int]
    defenders: dict[str, int]
    sea_battle: bool = False  # one comes before the landing
    scramble: bool = False  # the defender can scramble against it, and is taken to


def forecasts(game: Game, only: str | None = None) -> dict[str, Forecast]:
    """By region, the battle under way and those that the moves so far will cause."""
    rules = anniversary_rules(game.ruleset)
    s: State = settled(game._state)
    unfinished = s.phase == Phase.COMBAT_MOVE and (half_entered(game) or s.stage == Stage.VOYAGE)
    found = {}
    for name, odds in pending(game).items():
        region = rules._board.names.find(name)
        landing = has(s.assaults, region) and region != s.battle.region
        if only not in (None, name) or (landing and unfinished):
            continue
        at_sea = has(rules._board.sea, region)
        chance = odds["attacker_wins" if at_sea else "captures"]
        shares = odds["attacker_wins"], odds["draws"], odds["defender_wins"]
        forces = odds["forces"]["attacker"], odds["forces"]["defender"]
        found[name] = Forecast(chance, shares, *forces)
        unanswered = at_sea and s.phase == Phase.COMBAT_MOVE and not unfinished
        if landing or (unanswered and played_out(game, name, playouts=1).scramble):
            found[name] = played_out(game, name)._replace(attackers=forces[0], defenders=forces[1])
    return found


def played_out(
    game: Game, region: str, actions: Sequence[int] = (), playouts: int = PLAYOUTS
) -> Forecast:
    """Play `actions`, end the combat move and fight for a region, on copies with their own dice.

    Nobody retreats or submerges, every ship bombards, and the defender scrambles if it can.
    """
    rules = anniversary_rules(game.ruleset)
    target, start = rules._board.names.find(region), settled(game._state)
    at_sea, coast = has(rules._board.sea, target), rules._board.borders[target] & rules._board.sea
    won, sea_battle, scramble = 0, False, False
    for seed in range(playouts):
        trial = game.clone(seed)
        s: State = fields(trial._state)
        s.dice_scripted = 0
        for action in actions:
            trial.step(action)
        while _is_undecided(trial, s, start, target):
            beaches = 1 << target if at_sea else coast & s.assault_zones
            sea_battle |= bool(beaches & (s.attacks | s.hostile_sea)) and not (at_sea or scramble)
            action = _answer(trial, s, target, beaches)
            scramble |= s.stage == Stage.SCRAMBLE and action < len(rules.regions)
            trial.step(action)
        won += _holds_sea(s, start.power, target) if at_sea else _holds_land(s, start.power, target)
    chance = won / playouts
    return Forecast(chance, (chance, 0.0, 1 - chance), {}, {}, sea_battle, scramble)


def fight_on(game: Game) -> None:
    """Play any battles that are left in this turn, as `played_out` does."""
    s: State = fields(game._state)
    while not game.done and s.phase == Phase.COMBAT:
        game.step(_answer(game, s, NOWHERE, 0))


def _holds_land(s: State, power: int, territory: int) -> bool:
    owner = int(s.owner[territory])
    return owner != Power.NEUTRAL and has(AXIS, owner) == has(AXIS, power)


def _holds_sea(s: State, power: int, zone: int) -> bool:
    enemies = each(s.wars[power])
    return has(s.present[power], zone) and not any(has(s.present[e], zone) for e in enemies)


def _is_undecided(trial: Game, s: State, start: State, target: int) -> bool:
    if trial.done or (s.turns, s.power) != (start.turns, start.power):
        return False
    return s.phase == Phase.COMBAT_MOVE or (s.phase == Phase.COMBAT and has(s.attacks, target))


def _answer(trial: Game, s: State, target: int, beaches: int) -> int:
    legal, stage = trial.legal_actions(), s.stage
    regions = len(anniversary_rules(trial.ruleset).regions)
    if stage == Stage.NEXT_BATTLE and target in legal:
        return target
    if stage == Stage.SCRAMBLE:
        return next((zone for zone in legal if zone < regions and has(beaches, zone)), legal[-1])
    for verb in (Verb.ALL,) if stage in _FIRING else _ORDER_OF_CHOICE:
        if (action := verb - FIRST_KIND + regions) in legal:
            return action
    return legal[0]
