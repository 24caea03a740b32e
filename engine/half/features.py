"""The columns of the graph observation. Like the plain one, it is in the viewer's frame."""

import numpy as np

from warboard.engine.graph.columns import Block, Description, amount, constant, flag
from warboard.engine.graph.features import Features
from warboard.engine.half import observation as layout
from warboard.engine.half.state import LOWEST_RANK, RANKS, SQUARES, Question
from warboard.engine.ruleset import Ruleset


def build(ruleset: Ruleset) -> Features:
    seats, squares = len(ruleset.seats), np.arange(SQUARES)
    players = ["own", *(f"enemy_{place}" for place in range(1, seats))]
    capitals = ruleset.tables["to_board"][0, :, 0]  # the first seat's frame is the board's
    regions = [
        *(amount(f"armies.{name}", place * SQUARES) for place, name in enumerate(players)),
        *(constant(f"capital.{name}", squares == capitals[at]) for at, name in enumerate(players)),
        flag("source", (seats + layout.SOURCE) * SQUARES),
        flag("target", (seats + layout.TARGET) * SQUARES),
        flag("legal", (seats + layout.OPEN) * SQUARES),
    ]

    at = (seats + layout.FACTS) * SQUARES
    asked = (question for question in Question if question != Question.NONE)
    facts = [flag(f"question.{each.name.lower()}", at + layout.QUESTION + each) for each in asked]
    for place, name in enumerate(players):
        facts += [
            flag(f"asked.{name}", at + layout.ANSWERING + place),
            flag(f"mover.{name}", at + layout.TURN + place),
            amount(f"armies.{name}", at + layout.ARMIES + place),
            amount(f"to_send.{name}", at + layout.TO_SEND + place),
        ]
    facts += [amount(f"unseen.{LOWEST_RANK + n}", at + layout.UNSEEN + n) for n in range(RANKS)]
    facts += [
        amount("cards_left", at + layout.CARDS_LEFT),
        amount("rounds_left", at + layout.ROUNDS_LEFT),
    ]

    neighbours = ruleset.tables["neighbours"][0]
    borders = neighbours[:, np.newaxis] >> squares.astype(np.uint64) & np.uint64(1) > 0
    blocks = {"regions": Block([regions], squares), "globals": Block([facts])}
    return Features(ruleset.observation_shape, Description(blocks, squares, borders))
