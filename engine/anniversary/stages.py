"""Which module is in charge of each stage. The stages' numbers are fixed by the observation."""

from enum import IntEnum

import numpy as np

from warboard.engine.anniversary.terms import Stage
from warboard.engine.compile.program import hot_rule


class Part(IntEnum):
    """Each is named after its module, and has the stages from this one up to the next part's."""

    TURN = Stage.BEGIN_TURN
    QUESTIONS = Stage.WHICH
    RESEARCH = Stage.TOKENS
    PURCHASE = Stage.BUY
    POLITICS = Stage.OFFER_DEAL
    ORDERS = Stage.FROM
    COMMITMENTS = Stage.COMMIT
    SEQUENCE = Stage.NEXT_BATTLE
    RAIDS = Stage.BARRAGE
    BATTLE = Stage.BOMBARD
    CASUALTIES = Stage.CASUALTY
    DECKS = Stage.OVERFLOW
    MOBILISE = Stage.PLACE


_PART_OF = np.array([max(part for part in Part if part <= stage) for stage in Stage], np.int8)


@hot_rule
def part_of(stage: int) -> int:
    return _PART_OF[np.uint64(stage)]
