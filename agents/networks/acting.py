"""A template: a network as a policy in the play loop."""

import math
from typing import Annotated, Any, Protocol

import numpy as np

from warboard.agents.networks.inference import LOGITS, Actor, draw, encode, legal_in
from warboard.agents.networks.kernels import forward, new_work
from warboard.agents.networks.policy import MOST_ACTIONS, PolicyNetwork
from warboard.engine.compile.addresses import address, array_at
from warboard.engine.compile.casts import wide
from warboard.engine.compile.linking import separate
from warboard.engine.compile.records import temporary
from warboard.engine.compile.templates import given
from warboard.engine.core.state import CACHE_LINE, Bytes, record_type
from warboard.engine.play.interface import Observer, Rules

rules: Rules = given(globals(), "rules")
observer: Observer = given(globals(), "observer")


class _Seen(Protocol):
    """A game's cache begins with this. The last observation follows, and the encoder's scratch."""

    identity: Annotated[int, np.int64]
    decisions: Annotated[int, np.int64]


class _Mask(Protocol):
    legal: Annotated[Bytes, np.uint8, (MOST_ACTIONS,)]


_SEEN, _MASK = record_type(_Seen), record_type(_Mask)


def cache_field(network: PolicyNetwork) -> tuple[str, type, tuple[int]]:
    """The first field of a policy's memory. Each size is compiled for, so few sizes are used."""
    size = 2 * CACHE_LINE + math.prod(network.ruleset.observation_shape)
    return "cache", np.uint8, (1 << (size + network.encoder.scratch_size - 1).bit_length(),)


@separate
def look(t: Any, s: Any, actor: Actor, cache: Bytes, identity: int, sample: Bytes) -> None:
    """Write the mover's sample. After a single step, only what it changed is observed again."""
    seen, size = array_at(address(cache), _SEEN, 1)[0], actor.observation_size
    observation = cache[CACHE_LINE : CACHE_LINE + size]
    stale = seen.identity != identity or seen.decisions + 1 != s.decisions
    observer.update(t, s, stale, observation)
    seen.identity, seen.decisions = identity, s.decisions
    mask: _Mask = temporary(_MASK)
    flags = array_at(address(mask.legal), np.uint8, actor.action_count)
    rules.write_mask(t, s, flags)
    encode(actor, cache[(2 * CACHE_LINE + size - 1) & -CACHE_LINE :], observation, flags, sample)


@separate
def _choose(t: Any, s: Any, actor: Actor, cache: Bytes, seed: int, identity: int) -> int:
    program, sample = actor.program, np.empty(actor.sample_size, np.uint8)
    look(t, s, actor, cache, identity, sample)
    work = new_work(program)
    forward(program, sample, work)
    logits, stride = work[program.outputs[LOGITS] :], program.output_strides[LOGITS]
    row = draw(logits, stride, legal_in(sample).legal_count, actor.temperature, seed)[0]
    return wide(legal_in(sample).legal[row])


@separate
def choose(t: Any, s: Any, actor: Actor, memory: Any, seed: int, identity: int) -> int:
    cache = array_at(address(memory.cache), np.uint8, len(memory.cache))
    return _choose(t, s, actor, cache, seed, identity)
