"""The chance of winning, as a policy whose answer is that chance."""

from typing import Annotated, Any, Protocol

import numpy as np

from warboard.agents.anniversary.expert.turn import Settings
from warboard.agents.anniversary.expert.value import standing
from warboard.agents.anniversary.expert.value.board import BOARD, Board
from warboard.agents.anniversary.expert.value.network import SIGNS
from warboard.agents.anniversary.expert.value.survey import survey
from warboard.engine.anniversary.state import Numbers, State, Tables, record_dtype
from warboard.engine.compile.casts import wide
from warboard.engine.compile.linking import separate
from warboard.engine.compile.records import temporary

CERTAIN = 1 << 30


class _Scratch(Protocol):
    signs: Annotated[Numbers, np.float32, (SIGNS,)]
    board: Annotated[Board, BOARD]


_SCRATCH = record_dtype(_Scratch)


@separate
def axis_chance(
    t: Tables, s: State, settings: Settings, memory: Any, seed: int, identity: int
) -> int:
    """The value knows positions between turns, and takes any other for the start of its own."""
    scratch: _Scratch = temporary(_SCRATCH)
    survey(t, s, scratch.board, settings.style, s.turn)
    return wide(CERTAIN * standing.axis_chance(t, s, scratch.board, settings.net, scratch.signs))
