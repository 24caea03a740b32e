"""The numbers that the search uses beside the networks, and the factors learned for them."""

from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from warboard.configs.schema import Schema
from warboard.engine.anniversary.terms import KINDS

_Amount = Annotated[float, Field(ge=0, le=1000)]
_Toll = Annotated[float, Field(ge=0.01, le=100)]


class Style(Schema):
    """`configs/training/anniversary-value.toml` says what each means."""

    income: _Toll
    city: _Amount
    capital: _Amount
    factory: _Amount
    losses: _Amount
    own_battles: _Amount
    enemy_battles: _Amount
    air_worth: _Amount
    ship_worth: _Amount
    lift_worth: _Amount
    troops: _Amount
    aircraft: _Amount
    warships: _Amount
    transports: _Amount
    worth_steps: _Amount
    hinterland: _Amount
    saturation: _Amount
    rescue: _Amount
    voyage: _Toll
    embark: _Amount
    aboard: _Amount
    temperature: _Amount
    spending: _Amount
    script_bonus: _Amount
    air_buying: _Amount
    fleet_buying: _Amount
    queue: _Amount
    building: _Amount
    # For the board's network. A stored value that has none lacks these keys.
    pricing: _Amount = 1.0
    judging: _Amount = 5.0
    margin: _Toll = 2.0
    ending: _Amount = 0.6
    noise: _Amount = 2.5
    first_climb: _Amount = 12.0
    trial_climb: _Amount = 100.0
    special_buying: _Amount = 0.15
    research: _Amount = 0.06
    second_chart: _Amount = 0.8
    persistence: _Amount = 0.3
    objectives: _Amount = 0.5
    own_fleets: _Amount = 1.0
    enemy_fleets: _Amount = 1.0
    guarding: _Amount = 1.0
    threatening: _Amount = 1.0
    retreating: _Amount = 0.1
    unit_pricing: _Amount = 1.0
    fast_troops: _Amount = 1.0
    sentries: _Toll = 8.0
    recruits: _Amount = 4.0
    allied_troops: _Amount = 1.0
    prize_output: _Amount = 0.5
    prize_doubt: _Amount = 0.35
    at_peace: _Toll = 0.5
    beach_garrison: _Toll = 6.0
    straggler: _Amount = 2.0
    flight: _Toll = 0.5
    full_loads: _Toll = 8.0


STYLE = np.dtype([(name, np.float32) for name in Style.model_fields], align=True)

# These shape the search or the network's graph. Training games have too small a budget to tell.
_FIXED = "temperature", "judging", "margin", "ending", "noise", "first_climb", "trial_climb"
LEARNED = tuple(name for name in Style.model_fields if name not in _FIXED)
# A checkpoint's tensor of this name has a power of e for each of `LEARNED`, in that order, and then
# for the taste for buying each kind.
TENSOR, POWERS = "style", len(LEARNED) + KINDS
# A tenth more of one of these is a large change, so their powers count for less.
_RATIOS = ["losses", "own_battles", "enemy_battles", "own_fleets", "guarding"]
_RATIOS += ["air_worth", "ship_worth", "lift_worth"]
_SCALES = np.array([0.35 if name in _RATIOS else 1.0 for name in LEARNED] + [0.6] * KINDS)
_MOST_POWER = 4.0


def write(record: Any, style: Style, powers: NDArray[Any] | None) -> None:
    """Fill in `style` and `tastes` of the search's settings."""
    powers = np.zeros(POWERS) if powers is None else powers.clip(-_MOST_POWER, _MOST_POWER)
    factors = np.exp(_SCALES * powers)
    record["tastes"], learned = factors[-KINDS:], dict(zip(LEARNED, factors, strict=False))
    for name in Style.model_fields:
        record["style"][name] = getattr(style, name) * learned.get(name, 1.0)
