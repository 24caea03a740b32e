"""A policy's network in compiled code: from observation to sample, and from logits to move."""

import math
from typing import Annotated, Any, Protocol

import numpy as np
from numpy.typing import ArrayLike

from warboard.agents.networks.kernels import PROGRAM, Floats, Program, forward, new_work
from warboard.agents.networks.policy import LEGAL, Legal, PolicyNetwork
from warboard.configs.errors import InputError
from warboard.engine.compile.addresses import address, array_at
from warboard.engine.compile.casts import real, wide
from warboard.engine.compile.jit import borrow, jit
from warboard.engine.compile.linking import ADDRESS, Address, address_of, call, start_of
from warboard.engine.compile.program import hot_rule, rule
from warboard.engine.core import rng
from warboard.engine.core.state import Bytes, Indices, Records, aligned_bytes, allocate, record_type

LOGITS, VALUE = range(2)  # a policy's outputs
_Whole = Annotated[int, np.int64]
_COLDEST = 1e-9  # the temperature that stands for 0, so that the seed decides between equals


class Actor(Protocol):
    """A network with its encoder."""

    program: Annotated[Program, PROGRAM]
    encoder: Annotated[Address, ADDRESS]
    constants: Annotated[Address, ADDRESS]
    observation_size: _Whole
    action_count: _Whole
    sample_size: _Whole
    temperature: Annotated[float, np.float64]


ACTOR = record_type(Actor)


def make_actor(network: PolicyNetwork, program: Records | None = None) -> Records:
    """One record of ACTOR, valid while `network` and the owner of `program` live."""
    actor, encoder = allocate(ACTOR, 1), network.encoder
    if program is not None:
        actor["program"] = program
    actor[0]["encoder"] = address_of(encoder.function, *[np.dtype(np.int64)] * 4)
    actor[0]["constants"] = start_of(encoder.constants)
    actor["observation_size"] = math.prod(network.ruleset.observation_shape)
    actor["action_count"] = network.ruleset.action_count
    actor["sample_size"] = network.graph.sample.itemsize
    return actor


@hot_rule
def legal_in(sample: Bytes) -> Legal:
    return array_at(address(sample), LEGAL, 1)[0]


@rule
def encode(actor: Actor, scratch: Bytes, observation: Bytes, mask: Bytes, sample: Bytes) -> None:
    head, count = legal_in(sample), 0
    for action in range(actor.action_count):
        head.legal[np.uint64(count)] = action
        count += mask[np.uint64(action)] != 0
    head.legal_count = count
    call(actor.encoder, (actor.constants, address(scratch), address(observation), address(sample)))


@rule
def draw(
    logits: Floats, stride: int, count: int, temperature: float, seed: int
) -> tuple[int, float]:
    """A row drawn from the softmax, and the log of its probability. It overwrites `logits`."""
    best, total, sharpness = -math.inf, 0.0, 1 / max(temperature, _COLDEST)
    for row in range(count):
        best = max(best, real(logits[row * stride]))
    for row in range(count):
        logits[row * stride] = math.exp(np.float32((logits[row * stride] - best) * sharpness))
        total += logits[row * stride]
    left, drawn = total * rng.derive(seed, wide(0)) / 2.0**63, 0
    for row in range(count):
        if left >= 0 and logits[row * stride] > 0:
            left, drawn = left - logits[row * stride], row
    return drawn, math.log(logits[drawn * stride] / total)


def samples_of(network: PolicyNetwork, observations: ArrayLike, masks: ArrayLike) -> Bytes:
    """A sample for each of a caller's observations, which may be flat or not."""
    ruleset, seen, legal = network.ruleset, np.asarray(observations), np.asarray(masks)
    shape = ruleset.observation_shape
    if (
        seen.dtype != np.uint8
        or seen.shape[1:] not in (shape, (math.prod(shape),))
        or not len(seen)
    ):
        wanted = f"uint8, with a row of shape {shape} for each game"
        raise InputError(f"observations must be {wanted}, not {seen.dtype} {seen.shape}")
    if legal.shape != (len(seen), ruleset.action_count):
        raise InputError(f"masks must be {(len(seen), ruleset.action_count)}, not {legal.shape}")
    rows = np.require(seen.reshape(len(seen), -1), requirements=["C", "W"])
    flags = legal.astype(np.bool_, order="C").view(np.uint8)
    samples = np.zeros((len(seen), network.graph.sample.itemsize), np.uint8)
    _encode_all(
        make_actor(network), aligned_bytes(network.encoder.scratch_size), rows, flags, samples
    )
    return samples


@jit
def _encode_all(actors: Records, scratch: Bytes, seen: Bytes, masks: Bytes, samples: Bytes) -> None:
    for k in range(len(samples)):
        encode(actors[0], borrow(scratch), borrow(seen)[k], borrow(masks)[k], borrow(samples)[k])


@jit
def evaluate_all(programs: Records, samples: Bytes, logits: Floats, values: Floats) -> None:
    """It leaves the logits of illegal actions as they are."""
    program: Any = programs[0]
    work = new_work(program)
    for k in range(len(samples)):
        forward(program, samples[k], work)
        head, scores = legal_in(samples[k]), work[program.outputs[LOGITS] :]
        for row in range(head.legal_count):
            logits[k, head.legal[row]] = scores[row * program.output_strides[LOGITS]]
        values[k] = work[program.outputs[VALUE]]


@jit
def draw_all(logits: Floats, temperature: float, seeds: Indices, actions: Indices) -> None:
    """From rows of logits that are -inf where illegal."""
    for k in range(len(seeds)):
        actions[k] = draw(logits[k], 1, logits.shape[1], temperature, seeds[k])[0]
