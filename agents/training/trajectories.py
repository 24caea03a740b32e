"""What a rollout keeps of each game's decisions, and the advantages that follow from them.

A decision can be learned from once the same side's next one, or the end of the game, is known. So
each side's latest decision is carried over into the next rollout.
"""

from enum import IntEnum
from typing import Annotated, Protocol

import numpy as np
from numpy.typing import NDArray

from warboard.engine.compile.jit import borrow, jit
from warboard.engine.compile.records import copy_first, copy_record
from warboard.engine.core.state import MAX_SEATS, Bytes, Records, record_type

NONE = -1
_Real = Annotated[float, np.float32]


class Sequel(IntEnum):
    """What is known of what followed a decision."""

    WAITING = 0
    DECISION = 1  # the same side's next, at `Decision.successor`
    RESULT = 2
    TRUNCATED = 3  # nothing, ever: it only stands for the rest of the game in earlier advantages


class Decision(Protocol):
    log_probability: _Real
    value: _Real
    potential: _Real
    reward: _Real  # with a RESULT: that, and what shaping pays for the last position
    advantage: _Real
    round_number: Annotated[int, np.int32]
    successor: Annotated[int, np.int32]
    choice: Annotated[int, np.int16]  # its place among the legal actions
    action: Annotated[int, np.int16]
    label: Annotated[int, np.int16]  # the teacher's place among the legal actions, or NONE
    sequel: Annotated[int, np.uint8]


class Trajectory(Protocol):
    """One game's place in a rollout. It fills a cache line, so that threads share none."""

    game: Annotated[int, np.int64]
    count: Annotated[int, np.int64]  # of its decisions, those carried over included
    limit: Annotated[int, np.int64]
    length: Annotated[int, np.int64]  # the decisions of its episode so far
    latest: Annotated[NDArray[np.int32], np.int32, (MAX_SEATS,)]  # by side: WAITING, or NONE


DECISION, TRAJECTORY = record_type(Decision), record_type(Trajectory)


@jit
def estimate_advantages(
    trajectories: Records,
    decisions: Records,
    gamma: float,
    gae_lambda: float,
    shaping: float,
    shaping_gamma: float,
    by_round: bool,
) -> None:
    """Generalised advantage estimation along each side's decisions. It is 0 without a sequel."""
    for game in range(len(trajectories)):
        for step in range(trajectories[game].count - 1, -1, -1):
            now = decisions[game, step]
            now.advantage = 0
            if now.sequel == Sequel.RESULT:
                now.advantage = now.reward - shaping * now.potential - now.value
            elif now.sequel == Sequel.DECISION:
                later = decisions[game, now.successor]
                elapsed = later.round_number - now.round_number if by_round else 1
                reward = shaping * (shaping_gamma**elapsed * later.potential - now.potential)
                onward = gamma**elapsed * (later.value + gae_lambda * later.advantage)
                now.advantage = reward + onward - now.value


@jit
def carry_over(trajectories: Records, decisions: Records, samples: Bytes, steps: int) -> None:
    """Keep only the decisions that are waiting, and make room for `steps` more."""
    rows = borrow(samples)
    for game in range(len(trajectories)):
        trajectory, kept = trajectories[game], 0
        for step in range(trajectory.count):
            if decisions[game, step].sequel != Sequel.WAITING:
                continue
            if step != kept:
                copy_record(decisions[game, kept], decisions[game, step])
                copy_first(rows[game, kept], rows[game, step], rows.shape[2])
            for side in range(MAX_SEATS):
                if trajectory.latest[side] == step:
                    trajectory.latest[side] = kept
            kept += 1
        trajectory.count, trajectory.limit = kept, kept + steps
