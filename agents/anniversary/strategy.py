"""Strategies: a bot's weights as a TOML file."""

import os
from typing import Annotated, Any, Literal

from pydantic import Field

from warboard.configs.errors import within
from warboard.configs.files import locate, merge, read_config
from warboard.configs.schema import Schema, validate
from warboard.engine.anniversary.data.vocabulary import (
    KIND_NAMES,
    POWER_NAMES,
    KindName,
    OwnerName,
    PowerName,
)

DEFAULT = "balanced"
_FOLDER = "strategies"

Share = Annotated[float, Field(ge=0, le=1, strict=True)]
Amount = Annotated[float, Field(ge=0, le=1000, strict=True)]
Factor = Annotated[float, Field(ge=0.01, le=100, strict=True)]


class Strategy(Schema):
    """`configs/strategies/balanced.toml` says what each key means."""

    format: Literal[1]
    side: Literal["axis", "allies", "both"]
    foresight: Annotated[bool, Field(strict=True)]
    deal: Annotated[bool, Field(strict=True)]
    income: Amount
    city: Amount
    capital: Amount
    objectives: Amount
    hold: Amount
    alarm: Factor
    sea_alarm: Factor
    raids: Amount
    picket: Amount
    odds: Share
    thrift: Share
    caution: Amount
    sea_caution: Amount
    retreat: Share
    guard: Share
    march: Factor
    voyage: Factor
    embark: Factor
    navy: Amount
    transports: Amount
    lend_lease: Share
    focus: dict[OwnerName, Factor]
    declare: dict[PowerName, Annotated[int, Field(ge=1, le=10_000, strict=True)]]
    army: dict[KindName, Amount]

    def write(self, weights: Any) -> None:
        """Fill a record of `weights.WEIGHTS`."""
        for key, value in self:
            if isinstance(value, dict):
                names = KIND_NAMES if key == "army" else POWER_NAMES
                for name, number in value.items():
                    weights[key][names.index(name)] = number
            elif key not in ("format", "side"):
                weights[key] = value


def load_strategy(source: str | os.PathLike[str]) -> Strategy:
    """A shipped strategy or a file. What it leaves out, but for `format`, is the default's."""
    path = locate(_FOLDER, source)
    default = read_config(locate(_FOLDER, DEFAULT), _FOLDER)
    del default["format"]
    given = read_config(path, _FOLDER)
    with within(path):
        return validate(Strategy, merge(default, given))
