"""From the boards that training keeps to the network's samples."""

import numpy as np

from warboard.agents.half.expert import deck
from warboard.agents.half.expert.network import Sample
from warboard.engine.compile.casts import wide
from warboard.engine.compile.jit import jit
from warboard.engine.core.state import Bytes, Indices, Records
from warboard.engine.half.state import ARMIES_MASK, MOST_ARMIES, OWNER_SHIFT, SQUARES


@jit
def fill(boards: Bytes, seats: int, spots: Indices, samples: Records) -> Bytes:
    """All but the horizon and the context, into zeroed samples. Returns each square's kind.

    A cell's owner is a place.
    """
    spot_count, kinds = spots.max() + 1, np.empty_like(boards)
    for number in range(len(boards)):
        x: Sample = samples[number]
        for square in range(SQUARES):
            cell = wide(boards[number, square])
            place, armies = cell >> OWNER_SHIFT, cell & ARMIES_MASK
            kinds[number, square] = place * MOST_ARMIES + armies
            if armies:
                row = (place * spot_count + spots[square]) * MOST_ARMIES + armies - 1
                x.forces[x.force_count] = row
                x.force_count += 1
                x.army_leads[place] += armies
        mean = x.army_leads.sum() / seats
        for place in range(seats):
            x.army_leads[place] -= mean
    return kinds


@jit
def of_decks(states: Records) -> np.ndarray:
    facts, below = np.empty((len(states), deck.FACTS), np.float32), np.empty(deck.LENGTH)
    for row in range(len(states)):
        deck.count(states[row], below)
        for number in range(deck.FACTS):
            facts[row, number] = deck.fact(below, number)
    return facts
