"""What is kept of each game that one learner plays against opponents, and taking its actions."""

from typing import Annotated, Protocol

import numpy as np
from numpy.typing import NDArray

from warboard.engine.compile.casts import wide
from warboard.engine.compile.jit import borrow, jit
from warboard.engine.core import rng
from warboard.engine.core.state import MAX_SEATS, Bytes, Indices, Records, record_type
from warboard.engine.play.places import MAX_TOPICS

REFUSED = -1
_NEXT_EPISODE = 100


class Terms(Protocol):
    """What is the same in every game."""

    shaping: Annotated[float, np.float64]
    gamma: Annotated[float, np.float64]
    max_steps: Annotated[int, np.int64]  # of an episode; -1 for no limit
    fixed_side: Annotated[int, np.int64]  # -1 if the learner's side rotates
    sides: Annotated[int, np.int64]
    topics: Annotated[int, np.int64]
    keep_lead: Annotated[int, np.uint8]
    by_round: Annotated[int, np.uint8]
    lenient: Annotated[int, np.uint8]
    first_seat: Annotated[Bytes, np.uint8, (MAX_SEATS,)]  # by side
    side_of_topic: Annotated[Bytes, np.uint8, (MAX_TOPICS,)]
    delegated: Annotated[Bytes, np.uint8, (MAX_TOPICS,)]


class Learner(Protocol):
    """The learner's episode in one game."""

    seed: Annotated[int, np.int64]
    length: Annotated[int, np.int64]  # its decisions so far
    total: Annotated[float, np.float64]  # its rewards so far
    potential: Annotated[float, np.float32]  # when it was last asked
    last_round: Annotated[int, np.int32]  # likewise
    players: Annotated[NDArray[np.int16], np.int16, (MAX_SEATS,)]  # by side: an agent, or CALLER
    side: Annotated[int, np.uint8]
    seat: Annotated[int, np.uint8]  # whose result ends the episode, and who sees its last position
    live: Annotated[int, np.uint8]  # it is being asked
    # The last step.
    replaced: Annotated[int, np.uint8]  # its action was illegal, and the lenient mode replaced it
    reward: Annotated[float, np.float32]
    elapsed: Annotated[int, np.int32]  # how many times `gamma` applies to what follows
    # Once the episode is over.
    result: Annotated[float, np.float32]
    truncated: Annotated[int, np.uint8]


TERMS = record_type(Terms)
LEARNER = record_type(Learner)


@jit
def next_episode_seed(seed: int) -> int:
    return rng.derive(seed, wide(_NEXT_EPISODE))


@jit
def first_refused(
    masks: Bytes, terms: Records, learners: Records, actions: Indices, games: Indices
) -> int:
    """The first of `games` that is not in play or cannot take its action, or -1."""
    for game in games:
        row, action = np.uint64(game), np.uint64(actions[np.uint64(game)])
        if not learners[row].live or action >= np.uint64(masks.shape[1]):
            return wide(game)
        if not masks[row, action] and not terms[0].lenient:
            return wide(game)
    return -1


@jit
def give(
    masks: Bytes,
    places: Records,
    terms: Records,
    learners: Records,
    actions: Indices,
    games: Indices,
) -> bool:
    """Answer all of `games` or none. `actions` has a place for every game of the batch."""
    if first_refused(borrow(masks), borrow(terms), borrow(learners), borrow(actions), games) >= 0:
        return False
    for index in games:
        game = np.uint64(index)
        learner, action = learners[game], actions[game]
        learner.replaced = not masks[game, np.uint64(action)]
        if learner.replaced:
            action = 0
            while not masks[game, action]:
                action += 1
        places[game].answer = action
        learner.live, learner.reward, learner.elapsed = 0, 0, 1
        learner.length += 1
    return True
