"""The numbers that are set rather than learned. They are stored with the weights."""

from typing import Annotated

import numpy as np
from pydantic import Field

from warboard.configs.schema import Schema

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


STYLE = np.dtype([(name, np.float32) for name in Style.model_fields], align=True)
