"""The numbers that are set rather than learned. They are stored with the weights."""

from typing import Annotated, Any, Protocol

from pydantic import Field

from warboard.agents.anniversary.assessment.forces import Real
from warboard.agents.anniversary.strategy import DEFAULT, Strategy, load_strategy
from warboard.configs.errors import within
from warboard.configs.files import merge
from warboard.configs.schema import Schema, validate
from warboard.engine.anniversary.state import record_dtype

_Amount = Annotated[float, Field(ge=0, le=1000)]
_Toll = Annotated[float, Field(ge=0.01, le=100)]


class Style(Protocol):
    """`configs/training/anniversary-value.toml` says what each means."""

    income: Real
    city: Real
    capital: Real
    factory: Real
    losses: Real
    troops: Real
    aircraft: Real
    warships: Real
    transports: Real
    greed: Real
    depth: Real
    satiety: Real
    rescue: Real
    voyage: Real
    embark: Real
    aboard: Real
    spending: Real
    loyalty: Real
    air_buying: Real
    fleet_buying: Real
    heat: Real
    caution: Real
    menace: Real
    air_worth: Real
    ship_worth: Real
    lift_worth: Real
    queue: Real
    building: Real


STYLE = record_dtype(Style)


class Settings(Schema):
    income: _Toll
    city: _Amount
    capital: _Amount
    factory: _Amount
    losses: _Amount
    troops: _Amount
    aircraft: _Amount
    warships: _Amount
    transports: _Amount
    greed: _Amount
    depth: _Amount
    satiety: _Amount
    rescue: _Amount
    voyage: _Toll
    embark: _Amount
    aboard: _Amount
    spending: _Amount
    loyalty: _Amount
    air_buying: _Amount
    fleet_buying: _Amount
    heat: _Amount
    caution: _Amount
    menace: _Amount
    air_worth: _Amount
    ship_worth: _Amount
    lift_worth: _Amount
    queue: _Amount
    building: _Amount
    axis: dict[str, Any]
    allies: dict[str, Any]

    def write(self, style: Any, sides: Any) -> None:
        """Fill a record of STYLE, and the script's weights for each side."""
        for name in STYLE.names or ():
            style[name] = getattr(self, name)
        default = load_strategy(DEFAULT).model_dump()
        for side, name in enumerate(("axis", "allies")):
            with within(name):
                validate(Strategy, merge(default, getattr(self, name))).write(sides[side])
