"""What the network is told of one region, from the side of whoever holds it.

Nothing here names a place or a power, so that one network serves every board.
"""

from collections.abc import Sequence
from enum import IntEnum
from typing import Annotated, Protocol

import numpy as np

from warboard.agents.anniversary import forces
from warboard.agents.anniversary.expert.value.board import (
    CONTEXT,
    Board,
    Context,
    onward,
    powers_of,
    unsigned,
)
from warboard.agents.anniversary.forces import FORCE, Force, Real
from warboard.agents.anniversary.weights import side_number
from warboard.engine.anniversary.state import MAX_REGIONS, Numbers, Tables, record_dtype
from warboard.engine.anniversary.terms import KINDS, NONE, OWNERS, POWERS, Kind, Power
from warboard.engine.compile.casts import real, wide
from warboard.engine.compile.program import hot_rule, rule
from warboard.engine.compile.records import clear_record, copy_record, temporary
from warboard.engine.compile.sets import each, has, only, size
from warboard.engine.compile.vectors import accumulate, roots, scaled

# What counts as 1, before the root is taken.
_HITS, _PIPS, _IPCS, _STRENGTH, _CONTEXT = 10.0, 25.0, 50.0, 200.0, 80.0
_IF_FOREWARNED = 0.15  # the share of a risk that is left when the holder moves first


class Stake(IntEnum):
    """Sums of IPCs. The network says what share of each the holder will gain in battles here."""

    EXPOSURE = 0  # the gain of the strongest attack, less half that of the counter-attack
    ATTACK = 1  # the gain of the strongest attack
    JOINT_ATTACK = 2  # and of one by all the enemies at once
    COUNTER_ATTACK = 3
    # The rest are shares of the forces that are present, whoever would win.
    GARRISON = 4
    ENGAGED = 5  # the lesser of the garrison and the enemies within reach
    SKIRMISH = 6  # on land: 1, and the lesser of the two sides' forces within reach


STAKES = len(Stake)


class Features(Protocol):
    """The network reads their square roots."""

    house_rules: Real
    # The place.
    sea: Real
    ipc: Real
    city: Real
    capital: Real
    output: Real
    one_round: Real
    own_borders: Real
    enemy_borders: Real
    wait: Real  # until the holder's turn
    income_share: Real
    material_share: Real
    # The garrison.
    hits: Real
    pips: Real
    worth: Real
    air_worth: Real
    baggage: Real
    strength: Real
    submarines: Real
    free_hits: Real  # that may move before the enemy does
    # The enemy power that could bring the most, and its attack.
    threat_hits: Real
    threat_air_hits: Real
    threat_pips: Real
    threat_strength: Real
    threat_distant: Real
    threat_wait: Real
    threat_hunters: Real
    wins: Real
    captures: Real
    gain: Real
    loss: Real
    # All the enemies at once.
    total_hits: Real
    total_air_hits: Real
    total_wins: Real
    total_gain: Real
    idle_hits: Real  # of powers that may not attack yet
    # The holder's side, and its strongest power's counter-attack.
    early_hits: Real  # that could come before the enemy does
    early_air_hits: Real
    support_hits: Real
    support_air_hits: Real
    support_strength: Real
    support_distant: Real
    counter_wins: Real
    counter_gain: Real
    pressure: Real  # the enemy's share of all hits within reach
    # Further off: the holder's `Context`, and the enemy's.
    own_second: Real
    own_beyond: Real
    own_output: Real
    own_far_output: Real
    own_aircraft: Real
    own_others: Real
    enemy_second: Real
    enemy_beyond: Real
    enemy_output: Real
    enemy_far_output: Real
    enemy_aircraft: Real
    enemy_others: Real


FEATURES = record_dtype(Features)
INPUTS = len(FEATURES.names or ())


class Evaluation(Protocol):
    """Of one region."""

    inputs: Annotated[Numbers, np.float32, (INPUTS,)]
    stakes: Annotated[Numbers, np.float32, (STAKES,)]
    prior_odds: Real  # against keeping the territory: a rule of thumb that the network corrects
    peril: Real  # the chance of losing it to the strongest attack
    defeat: Real  # and of losing the garrison, which aircraft alone can destroy
    surprise: Real  # `peril`, less what its holder can prevent by moving first
    # The network's answers.
    battles: Real  # the IPCs that the holder will gain in battles here
    ownership: Real  # from 1 if the holder's side will collect its income, to -1 if the enemy will


EVALUATION = record_dtype(Evaluation)


class _Armies(Protocol):
    by_power: Annotated[Sequence[Force], FORCE, (POWERS,)]
    total: Annotated[Force, FORCE]
    defence: Annotated[Force, FORCE]
    nothing: Annotated[Force, FORCE]


_ARMIES = record_dtype(_Armies)


@hot_rule
def _muster(t: Tables, b: Board, region: int, side: int, shared: bool, armies: _Armies) -> int:
    """Fill in what each power of a side could bring to a region. Returns those powers."""
    powers = powers_of(side)
    found = b.distant[region] & powers
    for power in each(found):
        copy_record(armies.by_power[power], b.afar[unsigned(region * POWERS + power)])
    first = b.ways[unsigned(side * MAX_REGIONS + region)]
    second = onward(b, side, first & ~b.blocked[side]) & b.fast[side] & ~first & ~only(region)
    if shared:
        first |= only(region)
    for origin in each(first & b.armed[side] | second):
        for power in each(b.powers[origin] & powers):
            stack = b.stacks[unsigned(origin * OWNERS + power)]
            force = stack.fast if has(second, origin) else stack.attack
            if has(found, power):
                accumulate(armies.by_power[power], force, b.left[side, origin])
            else:
                scaled(armies.by_power[power], force, b.left[side, origin])
                found |= 1 << power
    if not has(t.chinese_territories | t.china_may_enter, region):  # B-CHN-6
        found &= ~(1 << Power.CHINA)
    return found


@hot_rule
def _strongest(armies: _Armies, powers: int, at_sea: bool) -> tuple[int, float]:
    """Of those that could take the region. Also sums them all in `armies.total`."""
    clear_record(armies.total)
    chief, most = NONE, 0.0
    for power in each(powers):
        force = armies.by_power[power]
        accumulate(armies.total, force, 1.0)
        strength = forces.strength(force) * (1.0 if at_sea else min(real(force.hits), 1.0))
        if strength > most:
            chief, most = power, strength
    return chief, most


@hot_rule
def _outcome(attack: Force, defence: Force, one_round: bool) -> tuple[float, float, float, float]:
    """The attacker's chances to win and to capture, its gain in IPCs, and its hits lost."""
    battle = forces.fight(attack, defence, one_round)
    return battle[0], battle[1], forces.gain(attack, defence, battle), battle[2]


@rule
def peril(t: Tables, b: Board, territory: int, holder: int, guard: Force, powers: int) -> float:
    """The chance that the strongest of some powers would take a territory."""
    armies: _Armies = temporary(_ARMIES)
    enemies = _muster(t, b, territory, 1 - side_number(holder), False, armies)
    enemy = _strongest(armies, enemies & b.foes[holder] & powers, False)[0]
    if enemy == NONE:
        return 0.0
    return _outcome(armies.by_power[enemy], guard, has(t.one_round, territory))[1]


@hot_rule
def _describe_place(t: Tables, b: Board, region: int, holder: int, x: Features) -> None:
    side = side_number(holder)
    x.sea, x.ipc, x.output = has(t.sea, region), t.ipc[region] / 5, b.output[region] / 5
    x.house_rules = t.variant
    x.city, x.capital = has(t.cities, region), has(b.capitals, region)
    x.one_round, x.wait = has(t.one_round, region), b.wait[holder] / t.turn_count
    x.own_borders = size(t.borders[region] & b.held[side]) / 3
    x.enemy_borders = size(t.borders[region] & b.held[1 - side]) / 3
    x.income_share = (2 * b.income[side] / (b.income[0] + b.income[1] + 1)) ** 4
    x.material_share = (2 * b.material[side] / (b.material[0] + b.material[1] + 1)) ** 4
    around: Context = temporary(CONTEXT)
    scaled(around, b.contexts[side * MAX_REGIONS + region], 1 / _CONTEXT)
    x.own_second, x.own_beyond, x.own_aircraft = around.second, around.beyond, around.aircraft
    x.own_output, x.own_far_output = 8 * around.output, 4 * around.far_output
    x.own_others = around.others
    scaled(around, b.contexts[(1 - side) * MAX_REGIONS + region], 1 / _CONTEXT)
    x.enemy_second, x.enemy_beyond, x.enemy_aircraft = around.second, around.beyond, around.aircraft
    x.enemy_output, x.enemy_far_output = 8 * around.output, 4 * around.far_output
    x.enemy_others = around.others


@hot_rule
def _describe_garrison(guard: Force, at_sea: bool, x: Features) -> None:
    x.hits, x.pips = forces.all_hits(guard) / _HITS, (guard.pips + guard.air_pips) / _PIPS
    x.worth, x.air_worth = guard.worth / _IPCS, guard.air_worth / _IPCS
    x.baggage, x.strength = guard.baggage / _IPCS, forces.strength(guard) / _STRENGTH
    x.submarines = guard.supported * at_sea / _HITS


@rule
def describe(
    t: Tables, b: Board, region: int, holder: int, guard: Force, shared: bool, found: Evaluation
) -> None:
    """Fill in all but the network's answers. With `shared`, enemies in the zone itself count."""
    x: Features = temporary(FEATURES)
    armies: _Armies = temporary(_ARMIES)
    clear_record(x)
    clear_record(armies.nothing)
    side, at_sea, one_round = side_number(holder), has(t.sea, region), has(t.one_round, region)
    _describe_place(t, b, region, holder, x)
    _describe_garrison(guard, at_sea, x)

    # 1. The enemy's attack.
    enemies = _muster(t, b, region, 1 - side, shared, armies)
    for power in each(enemies & ~b.foes[holder]):
        x.idle_hits += armies.by_power[power].hits / _HITS
    enemy, strength = _strongest(armies, enemies & b.foes[holder], at_sea)
    threat = armies.nothing if enemy == NONE else armies.by_power[enemy]
    total, defence = armies.total, armies.defence
    copy_record(defence, guard)
    if at_sea and not total.support:  # B-SUB-4
        accumulate(defence, b.profiles[KINDS + Kind.SUBMARINE], -guard.supported)
    wins, captures, gain, lost = _outcome(threat, defence, one_round)
    total_wins, total_gain = wins, gain
    if forces.all_hits(total) > forces.all_hits(threat):
        total_wins, _, total_gain, _ = _outcome(total, defence, one_round)
    x.threat_hits, x.threat_air_hits = threat.hits / _HITS, threat.air_hits / _HITS
    x.threat_pips, x.threat_strength = forces.firepower(threat) / _PIPS, strength / _STRENGTH
    x.threat_hunters = min(total.support, 2) * at_sea
    x.wins, x.captures, x.gain, x.loss = wins * wins, captures, gain / _IPCS, -gain / _IPCS
    x.total_hits, x.total_air_hits = total.hits / _HITS, total.air_hits / _HITS
    x.total_wins, x.total_gain = total_wins, total_gain / _IPCS
    enemy_hits, enemy_worth = forces.all_hits(total), total.worth + total.air_worth
    wait = wide(t.turn_count) if enemy == NONE else wide(b.wait[enemy])
    x.threat_wait = wait / t.turn_count
    if has(b.distant[region], enemy):
        x.threat_distant = b.afar[region * POWERS + enemy].hits / _HITS

    # 2. Help before it, and the counter-attack on what it would leave there.
    scaled(defence, threat, max(1 - lost / max(threat.hits, 0.01), 0.05))
    defence.air_hits = defence.air_pips = defence.air_worth = defence.support = 0.0
    defence.pips += defence.supported  # infantry defends better than it attacks
    defence.squares += 3 * defence.supported
    helpers = _muster(t, b, region, side, False, armies) & b.friends[holder]
    for power in each(helpers):
        if b.wait[power] < wait:
            x.early_hits += armies.by_power[power].hits / _HITS
            x.early_air_hits += armies.by_power[power].air_hits / _HITS
        if has(b.distant[region], power):
            x.support_distant += b.afar[region * POWERS + power].hits / _HITS
    for power in each(b.powers[region] & powers_of(side)):
        if b.wait[power] < wait:
            x.free_hits += forces.all_hits(b.stacks[region * OWNERS + power].guard) / _HITS
    helper, strength = _strongest(armies, helpers, at_sea)
    counter_wins = counter_gain = 0.0
    if helper != NONE and enemy != NONE:
        counter_wins, _, counter_gain, _ = _outcome(armies.by_power[helper], defence, one_round)
        counter_gain = max(counter_gain, 0.0) * wins
    x.support_hits, x.support_air_hits = total.hits / _HITS, total.air_hits / _HITS
    x.support_strength = strength / _STRENGTH
    x.counter_wins, x.counter_gain = counter_wins, counter_gain / _IPCS
    own_hits = forces.all_hits(guard) + forces.all_hits(total)
    x.pressure = (2 * enemy_hits / (enemy_hits + own_hits + 1)) ** 2

    # 3. The network's inputs, and the stakes and odds that its outputs scale.
    roots(found.inputs, x)
    worth, stakes = guard.worth + guard.air_worth + guard.baggage, found.stakes
    stakes[Stake.EXPOSURE] = max(gain - counter_gain / 2, 0.0)
    stakes[Stake.ATTACK], stakes[Stake.JOINT_ATTACK] = max(gain, 0.0), max(total_gain, 0.0)
    stakes[Stake.COUNTER_ATTACK] = counter_gain
    stakes[Stake.GARRISON], stakes[Stake.ENGAGED] = 0.1 * worth, 0.1 * min(worth, enemy_worth)
    stakes[Stake.SKIRMISH] = 0.0 if at_sea else 1 + 0.05 * min(total.worth, enemy_worth)
    losing = 0.02 + captures * (1.3 - 0.8 * counter_wins)
    found.prior_odds, found.peril, found.defeat = losing / (2 - losing), captures, wins
    found.surprise = captures * (1.0 if wait < b.wait[holder] else _IF_FOREWARNED)
