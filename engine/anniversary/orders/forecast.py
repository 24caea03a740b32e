"""The chances of the mover's attacks, with the sea battles and scrambles that come first."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from warboard.engine.anniversary.data.entries import EntryData, read_log
from warboard.engine.anniversary.data.records import fields, settled
from warboard.engine.anniversary.machinery import pool
from warboard.engine.anniversary.odds import battles_ahead, odds_in
from warboard.engine.anniversary.orders.dialogue import half_entered
from warboard.engine.anniversary.ruleset import anniversary_rules
from warboard.engine.anniversary.state import State
from warboard.engine.anniversary.terms import (
    AIRCRAFT,
    AXIS,
    FIRST_KIND,
    NONE,
    NOWHERE,
    SHIPS,
    Event,
    Phase,
    Power,
    Stage,
    Verb,
)
from warboard.engine.compile.records import units_in
from warboard.engine.compile.sets import Regions, each, has
from warboard.engine.game import Game

PLAYOUTS = 400
_ORDER_OF_CHOICE = Verb.FIGHT, Verb.NO, Verb.DONE, Verb.ALL
_FIRING = Stage.BOMBARD, Stage.BOMBARD_AMOUNT
_CHANGES: dict[int, int] = {Event.ATTACKERS: 1, Event.DEFENDERS: 1, Event.LOST: -1}


class Forecast(NamedTuple):
    """Of a battle fought to its end."""

    chance: float  # of taking the territory, or of sinking every enemy ship and surviving
    attackers: dict[str, int]
    defenders: dict[str, int]
    sea_battle: bool = False  # one comes before the landing
    scramble: bool = False  # the defender can scramble against it, and is taken to


class _Trial(NamedTuple):
    won: bool
    sea_battle: bool
    scramblers: list[EntryData]


def forecasts(game: Game, only: str | None = None) -> dict[str, Forecast]:
    """By region, the battle under way and those that the moves so far will cause."""
    rules = anniversary_rules(game.ruleset)
    s: State = settled(game._state)
    unfinished = s.phase == Phase.COMBAT_MOVE and (half_entered(game) or s.stage == Stage.VOYAGE)
    found = {}
    for region in each(battles_ahead(game)):
        name = rules.regions[region]
        landing = has(s.assaults, region) and region != s.battle.region
        if only not in (None, name) or (landing and unfinished):
            continue
        odds = odds_in(game, region)
        forecast = Forecast(odds["captures"], {}, {})
        if has(rules._board.sea, region):
            forecast = _at_sea(game, region, s.phase == Phase.COMBAT_MOVE and not unfinished)
        elif landing or (has(s.barrages, region) and not unfinished):
            forecast = played_out(game, name)
        forces = odds["forces"]
        found[name] = forecast._replace(attackers=forces["attacker"], defenders=forces["defender"])
    return found


def _at_sea(game: Game, zone: int, may_scramble: bool) -> Forecast:
    """The attacker also wins if only aircraft face its submarines, since those must then leave."""
    scramblers = _play_out(game, zone, (), 0).scramblers if may_scramble else []
    odds = odds_in(_scrambled(game, scramblers), zone, leaving=AIRCRAFT)
    return Forecast(odds["attacker_wins"], {}, {}, scramble=bool(scramblers))


def played_out(
    game: Game, region: str, actions: Sequence[int] = (), playouts: int = PLAYOUTS
) -> Forecast:
    """Play `actions`, end the combat move and fight for a region, on copies with their own dice.

    Nobody retreats or submerges, every ship bombards, and the defender scrambles if it can.
    """
    target = anniversary_rules(game.ruleset)._board.names.find(region)
    trials = [_play_out(game, target, actions, seed) for seed in range(playouts)]
    chance = sum(trial.won for trial in trials) / playouts
    sea_battle, scramble = trials[0].sea_battle, bool(trials[0].scramblers)
    return Forecast(chance, {}, {}, sea_battle, scramble)


def _play_out(game: Game, target: int, actions: Sequence[int], seed: int) -> _Trial:
    board, start, trial = (
        anniversary_rules(game.ruleset)._board,
        settled(game._state),
        game.clone(seed),
    )
    s: State = fields(trial._state)
    s.dice_scripted = 0
    zones = 1 << target & board.sea | _beaches(trial, target)
    waiting, log = list(actions), []
    while waiting or _is_undecided(trial, s, start, target):
        trial.step(waiting.pop(0) if waiting else _answer(trial, s, target, zones))
        log += (step := read_log(s))
        zones |= sum(
            {1 << e.origin for e in step if (e.event, e.region) == (Event.ASSAULT, target)}
        )
    scramblers = [e for e in log if e.event == Event.SCRAMBLED and has(zones, e.region)]
    if has(board.sea, target):
        return _Trial(_won_at_sea(log, start.power, target), False, scramblers)
    owner = int(s.owner[target])
    taken = owner != Power.NEUTRAL and has(AXIS, owner) == has(AXIS, start.power)
    return _Trial(taken, bool(zones & (start.attacks | start.hostile_sea)), scramblers)


def _won_at_sea(log: Sequence[EntryData], attacker: int, zone: int) -> bool:
    """By the log, since the survivors may have moved on by the end of the battle's last step."""
    left: Counter[int] = Counter()
    for entry in log:
        counted = SHIPS | AIRCRAFT if entry.power == attacker else SHIPS
        if entry.region == zone and has(counted, entry.kind):
            left[entry.power] += _CHANGES.get(entry.event, 0) * entry.amount
    return list(+left) == [attacker]


def _beaches(game: Game, territory: int) -> Regions:
    """The zones where troops wait to assault a territory."""
    units = np.asarray(game._state["units"][0, : game._state["unit_top"].item()])
    bound = units[(units["target"] == territory) & (units["aboard"] != NONE)]
    return sum({1 << zone for zone in bound["region"].tolist() if zone != NOWHERE})


def _scrambled(game: Game, scramblers: Sequence[EntryData]) -> Game:
    """A copy in which these aircraft are at sea already."""
    copy = game.clone()
    s: State = fields(copy._state)
    for entry in scramblers:
        alike = (
            u for u in units_in(s, entry.origin) if (u.owner, u.kind) == (entry.power, entry.kind)
        )
        for unit in list(alike)[: entry.amount]:
            pool.relocate(s, unit, entry.region)
    return copy


def fight_on(game: Game) -> None:
    """Play any battles that are left in this turn, as `played_out` does."""
    s: State = fields(game._state)
    while not game.done and s.phase == Phase.COMBAT:
        game.step(_answer(game, s, NOWHERE, 0))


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
