"""Which module is in charge of each stage. The stages' numbers are fixed by the observation."""

from enum import IntEnum, auto

import numpy as np

from warboard.engine.anniversary.terms import Stage
from warboard.engine.compile.program import hot_rule


class Part(IntEnum):
    """Each is named after its module."""

    TURN = 0
    QUESTIONS = auto()
    RESEARCH = auto()
    PURCHASE = auto()
    POLITICS = auto()
    ORDERS = auto()
    COMMITMENTS = auto()
    SEQUENCE = auto()
    RAIDS = auto()
    BATTLE = auto()
    CASUALTIES = auto()
    DECKS = auto()
    MOBILISE = auto()


_STAGES = {
    Part.TURN: "BEGIN_TURN ENTER_PHASE TERRAIN NEXT_PHASE END_TURN FIRST_TO_FIGHT",
    Part.QUESTIONS: "WHICH",
    Part.RESEARCH: "TOKENS CHART",
    Part.PURCHASE: "BUY BUY_AMOUNT MEND_SITE MEND_AMOUNT LEND_TO LEND_AMOUNT RECRUIT",
    Part.POLITICS: "OFFER_DEAL ANSWER_DEAL DECLARE",
    Part.ORDERS: (
        "FROM TO WHAT MISSION MOVE_AMOUNT ROUTE CARRY_OUT FOLLOWERS FOLLOWER_AMOUNT PASSENGER "
        "PASSENGER_CHOSEN TRANSPORT TRANSPORT_CHOSEN VOYAGE "
    ),
    Part.COMMITMENTS: (
        "COMMIT ENGAGE SCRAMBLE SCRAMBLER SCRAMBLER_CHOSEN INTERCEPT INTERCEPT_AMOUNT "
    ),
    Part.SEQUENCE: "NEXT_BATTLE ASSAULT BEGIN_BATTLE BATTLE_OVER",
    Part.RAIDS: "BARRAGE RAID RAID_FLAK DOGFIGHT BOMB",
    Part.BATTLE: ("BOMBARD BOMBARD_AMOUNT AA_FIRE ROUND SUBMERGE ATTACK DEFEND END_ROUND RETREAT "),
    Part.CASUALTIES: "CASUALTY CASUALTY_AMOUNT",
    Part.DECKS: "OVERFLOW DISPLACED DIVERT CARRIER_CHOSEN",
    Part.MOBILISE: (
        "PLACE PLACE_WHERE PLACE_SITE PLACE_AMOUNT REPAIR_WHERE REPAIR_WHAT REPAIR_SITE "
        "REPAIR_AMOUNT "
    ),
}
_PARTS = {Stage[name]: part for part, names in _STAGES.items() for name in names.split()}
_PART_OF = np.array([_PARTS[stage] for stage in Stage], np.int8)


@hot_rule
def part_of(stage: int) -> int:
    return _PART_OF[np.uint64(stage)]
