"""What the board's network is told. All is from the side that is moving, or has just moved.

Nothing here names a place or a power, so that one network serves every board.
"""

from collections.abc import Sequence
from typing import Annotated, Any, Protocol

import numpy as np

from warboard.agents.anniversary.forces import Real
from warboard.engine.anniversary.state import MAX_REGIONS, Numbers
from warboard.engine.core.state import record_type

MAX_EDGES = 2000  # of each sort, counting both directions. The network is not told of more
IPCS = 30.0  # what counts as 1

_Count = Annotated[int, np.int16]
_Edges = Annotated[Numbers, np.int16, (MAX_EDGES,)]


class Arms(Protocol):
    """One side's units in a region, by what they can do, so that a variant's units fit too."""

    worth: Real
    troops: Real  # in hits
    troop_attack: Real
    troop_defence: Real
    fast_troops: Real
    artillery: Real
    guns: Real  # AA guns
    rockets: Real
    airborne: Real  # paratroopers and their planes
    aircraft: Real
    air_attack: Real
    air_defence: Real
    bombers: Real
    ships: Real  # in hits
    ship_attack: Real
    ship_defence: Real
    submarines: Real
    destroyers: Real
    decks: Real
    transports: Real
    bombarders: Real


class Prospects(Protocol):
    """What the regions' network expects for one side's garrison or fleet, and the stakes there."""

    battles: Real
    peril: Real
    attack: Real
    joint_attack: Real
    counter_attack: Real
    engaged: Real


ARMS, PROSPECTS = record_type(Arms), record_type(Prospects)


class Holding(Protocol):
    """All that a plan can change in a region. Each outcome of a battle counts by its chance."""

    lead: Real  # in units, the gains of battles now and to come, and some turns of income
    held: Real  # from 1 for the own side to -1 for the enemy
    ownership: Real  # likewise, as the regions' network expects it
    income: Real  # `ownership` times the territory's income
    cities: Real  # `ownership`, if it is a city or a goal
    fought: Real
    doubt: Real  # the variance of the battle's outcome
    gain: Real  # of that battle
    mover: Real  # the worth of the mover's own units
    occupied: Real  # whether the side has anything that fights
    own: Annotated[Arms, ARMS]
    enemy: Annotated[Arms, ARMS]
    own_prospects: Annotated[Prospects, PROSPECTS]
    enemy_prospects: Annotated[Prospects, PROSPECTS]


class Place(Protocol):
    """The rest of a region."""

    sea: Real
    ipc: Real
    decisive: Real  # a city, or where a scenario has a goal, a part of that
    capital: Real
    lost_capital: Real
    facility: Real
    output: Real
    objectives: Real
    one_round: Real
    fortified: Real
    neutral: Real
    # Of the owner.
    owner: Real  # 1 for the own side and -1 for the enemy, before the plan
    is_mover: Real
    soon: Real  # 1 if it moves next, and 0 if last
    funds: Real  # the part of its money that it could spend here
    # Of the units.
    own_soon: Real  # their worth, each by its owner's `soon`
    enemy_soon: Real
    at_peace: Real  # the worth of those whose owner has no war, with the side's sign
    # Nearness, which falls with each step.
    own_land: Real
    enemy_land: Real
    own_march: Real  # the same, without crossing the sea
    enemy_march: Real
    own_decisive: Real
    enemy_decisive: Real
    own_facility: Real
    enemy_facility: Real


class Facts(Protocol):
    """Of the whole game."""

    house_rules: Real
    board_size: Real
    wealth: Real
    powers: Real
    planned: Real  # 0 for a position with no plan
    fighting: Real  # the plan's dice are yet to be rolled
    buying: Real
    enemy_next: Real
    # The clock. The first three fall from 1 with the time that is left, each more slowly.
    last_turn: Real
    last_round: Real
    last_rounds: Real
    early: Real
    own_turns: Real  # the share of the side's powers that are yet to move in this round
    enemy_turns: Real
    # What wins.
    own_cities: Real  # nearness to as many as win
    enemy_cities: Real
    city_lead: Real
    goal: Real  # 1 if the own side has one, and -1 if the enemy has
    # These four have the sign of `goal`.
    progress: Real
    goal_at_limit: Real
    goal_of_material: Real
    goal_lead: Real
    own_funds: Real
    enemy_funds: Real
    technologies: Real  # the lead in them


HOLDING, PLACE, FACTS = record_type(Holding), record_type(Place), record_type(Facts)
HOLDING_SIZE, PLACE_SIZE, FACTS_SIZE = (kind.itemsize // 4 for kind in (HOLDING, PLACE, FACTS))


class Sample(Protocol):
    """It has a row for each region that is not closed."""

    facts: Annotated[Facts, FACTS]
    per_wealth: Real  # turns a sum over the regions into a share of all that both sides have
    per_region: Real
    funds: Real  # the side's lead in money, but for `savings`
    savings: Real  # what the mover does not spend
    # The chances that the places held would win or lose the game as this round ends.
    wins: Real
    loses: Real
    sure: Real  # 1 if no power moves before that
    regions: _Count
    lanes: _Count  # edges over land, or from sea to sea
    coasts: _Count
    lane_sources: _Edges
    lane_targets: _Edges
    coast_sources: _Edges
    coast_targets: _Edges
    places: Annotated[Sequence[Place], PLACE, (MAX_REGIONS,)]
    holdings: Annotated[Sequence[Holding], HOLDING, (MAX_REGIONS,)]


SAMPLE = record_type(Sample)


def column(path: str, kind: Any = HOLDING) -> int:
    """The place of a number, such as "own.worth", in a row."""
    name, _, rest = path.partition(".")
    inner, offset = kind.fields[name]
    return offset // 4 + (column(rest, inner) if rest else 0)
