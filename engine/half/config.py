"""The config of WWII 1/2, and the tables made from it."""

from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BeforeValidator, Field, StrictInt

from warboard.configs.schema import Schema
from warboard.engine.core.state import Records, allocate
from warboard.engine.half.names import CARD_NAMES
from warboard.engine.half.state import LOWEST_RANK, MOST_ARMIES, NOWHERE, RANKS, SQUARES, TABLES


def _rank_of_name(card: Any) -> Any:
    return LOWEST_RANK + CARD_NAMES.find(card) if isinstance(card, str) else card


Rank = Annotated[
    StrictInt, Field(ge=LOWEST_RANK, lt=LOWEST_RANK + RANKS), BeforeValidator(_rank_of_name)
]
_TEN = Field(min_length=MOST_ARMIES, max_length=MOST_ARMIES)


class Config(Schema):
    format: Literal[1]
    rules: Literal["wwii-half"]
    revision: int = 0
    players: Literal[2, 4]
    max_rounds: Annotated[StrictInt, Field(ge=1, le=1_000_000)]
    tiebreak: Literal["armies", "none"]
    chart: Annotated[list[Annotated[list[Rank], _TEN]], _TEN]


def make_tables(config: Config) -> Records:
    tables = allocate(TABLES, 1)
    tables["seats"] = config.players
    tables["max_rounds"] = config.max_rounds
    tables["tiebreak"] = config.tiebreak == "armies"
    tables["chart"][0, 1:, 1:] = config.chart

    squares = np.arange(SQUARES)
    for seat in range(config.players):
        # H-2: each quarter turn brings the next of a1, a8, h8, h1 to the first square.
        turned = np.rot90(squares.reshape(8, 8), -seat * 4 // config.players).ravel()
        tables["to_board"][0, seat] = turned
        tables["to_frame"][0, seat] = [*np.argsort(turned), NOWHERE]

    ranks, files = divmod(squares, 8)
    for square in squares:
        distance = np.maximum(abs(ranks - ranks[square]), abs(files - files[square]))
        tables["neighbours"][0, square] = sum(1 << int(other) for other in squares[distance == 1])
    return tables
