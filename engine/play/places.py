"""The records that a `Seating` shares with the compiled loop."""

from typing import Annotated, Protocol

import numpy as np
from numpy.typing import NDArray

from warboard.engine.compile.linking import ADDRESS, Address
from warboard.engine.core.state import Bytes, record_type

MAX_TOPICS = 64
NO_ACTION = -1
UNLIMITED = 2**62  # decisions

# Why a game has stopped. From 0 up, the status is the number of the agent in Python that is asked.
CALLER = -1  # also an owner: the question is for whoever runs the seating
SPENT = -2  # it has had its allowance of decisions, or a policy answered NO_ACTION
OVER = -3  # it has ended, or one of the seats in `leaving` has its result
LOG_FULL = -4

Log = NDArray[np.uint16]


class Place(Protocol):
    """One game of a seating: whole cache lines, so that threads share none."""

    allowance: Annotated[int, np.int64]  # the decisions that it may still play
    logged: Annotated[int, np.int64]
    answer: Annotated[int, np.int16]  # given in Python, and not yet played
    status: Annotated[int, np.int16]
    leaving: Annotated[int, np.uint8]  # a bit for each seat
    padding: Annotated[Bytes, np.uint8, (43,)]
    owners: Annotated[NDArray[np.int16], np.int16, (MAX_TOPICS,)]


class Seated(Protocol):
    """A policy at one batch. All zeros stands for an agent in Python."""

    function: Annotated[Address, ADDRESS]
    settings: Annotated[Address, ADDRESS]
    memory: Annotated[Address, ADDRESS]
    memory_size: Annotated[int, np.int64]


PLACE = record_type(Place)
SEATED = record_type(Seated)
