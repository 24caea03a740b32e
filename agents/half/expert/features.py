"""From the boards that training keeps to the network's samples."""

from warboard.agents.half.expert.contacts import DIRECTIONS, STEPS, facing, held_by
from warboard.agents.half.expert.network import Sample
from warboard.engine.compile import planes
from warboard.engine.compile.casts import wide
from warboard.engine.compile.jit import jit
from warboard.engine.compile.sets import each
from warboard.engine.core.state import Bytes, Indices, Records
from warboard.engine.half.state import ARMIES_MASK, MOST_ARMIES, OWNER_SHIFT, SQUARES


@jit
def fill(boards: Bytes, seats: int, spots: Indices, samples: Records) -> None:
    """All but the horizon and the context, into zeroed samples. A cell's owner is a place."""
    spot_count = spots.max() + 1
    for number in range(len(boards)):
        cells = boards[number]
        x: Sample = samples[number]
        for place in range(seats):
            own = held_by(cells, place)
            for square in each(wide(own)):
                armies = wide(cells[square]) & ARMIES_MASK
                row = (place * spot_count + spots[square]) * MOST_ARMIES + armies - 1
                x.forces[x.force_count] = row
                x.force_count += 1
                x.army_leads[place] += armies
            foes = ~(own | planes.between(cells, 0, 0))
            for direction in range(DIRECTIONS):
                for square in each(wide(facing(own, foes, direction))):
                    other = wide(cells[(square + STEPS[direction]) % SQUARES])
                    first = wide((place - 1) % seats < ((other >> OWNER_SHIFT) - 1) % seats)
                    row = (2 * place + first) * MOST_ARMIES + (cells[square] & ARMIES_MASK) - 1
                    x.contacts[x.contact_count] = row * MOST_ARMIES + (other & ARMIES_MASK) - 1
                    x.contact_count += 1
        mean = x.army_leads.sum() / seats
        for place in range(seats):
            x.army_leads[place] -= mean
