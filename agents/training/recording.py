"""A template: the policy that plays a network in training, and records what it decides."""

from typing import Annotated, Any, Protocol

import numpy as np

from warboard.agents.networks import acting as template
from warboard.agents.networks.inference import ACTOR, LOGITS, VALUE, Actor, draw, legal_in
from warboard.agents.networks.kernels import forward, new_work
from warboard.agents.training.trajectories import DECISION, NONE, Sequel, Trajectory
from warboard.engine.compile.addresses import address, array_at
from warboard.engine.compile.casts import wide
from warboard.engine.compile.linking import ADDRESS, Address, separate
from warboard.engine.compile.program import hot_rule
from warboard.engine.compile.templates import given, instantiate
from warboard.engine.core.state import MAX_SEATS, Bytes, Indices, record_type
from warboard.engine.play.interface import Observer, Rules
from warboard.engine.play.places import NO_ACTION

rules: Rules = given(globals(), "rules")
observer: Observer = given(globals(), "observer")
acting = instantiate(template, rules=rules, observer=observer)

_Whole = Annotated[int, np.int64]


class Recorder(Protocol):
    actor: Annotated[Actor, ACTOR]
    decisions: Annotated[Address, ADDRESS]  # by game and step, as are the samples
    samples: Annotated[Address, ADDRESS]
    # For a network that is not compiled: by game, the logits of all actions and then the value.
    outputs: Annotated[Address, ADDRESS]
    games: _Whole
    steps: _Whole
    shaped: _Whole
    side_of: Annotated[Indices, np.int64, (MAX_SEATS,)]  # by seat
    first_seat: Annotated[Indices, np.int64, (MAX_SEATS,)]  # by side


RECORDER = record_type(Recorder)


@hot_rule
def _decide(r: Recorder, game: int, sample: Bytes, seed: int) -> tuple[int, float, float]:
    """A place among the legal actions, the log of its probability, and the position's value."""
    actor, program, head = r.actor, r.actor.program, legal_in(sample)
    if program.step_count:
        work = new_work(program)
        forward(program, sample, work)
        logits, stride = work[program.outputs[LOGITS] :], program.output_strides[LOGITS]
        value = work[program.outputs[VALUE]]
    else:
        width = actor.action_count + 1
        outputs = array_at(r.outputs, np.float32, r.games * width)[game * width :]
        logits, stride, value = outputs[head.legal[: head.legal_count]], 1, outputs[width - 1]
    choice, log_probability = draw(logits, stride, head.legal_count, actor.temperature, seed)
    return choice, log_probability, value


@separate
def _record(
    t: Any, s: Any, r: Recorder, cache: Bytes, trajectory: Trajectory, seed: int, identity: int
) -> int:
    if trajectory.count == trajectory.limit:
        return NO_ACTION
    first, step, size = trajectory.game * r.steps, trajectory.count, r.actor.sample_size
    decisions = array_at(r.decisions, DECISION, r.games * r.steps)[first:]
    sample = array_at(r.samples, np.uint8, r.games * r.steps * size)[(first + step) * size :][:size]
    acting.look(t, s, r.actor, cache, identity, sample)

    now, side = decisions[step], r.side_of[s.seat]
    now.choice, now.log_probability, now.value = _decide(r, trajectory.game, sample, seed)
    now.action, now.label, now.sequel = legal_in(sample).legal[now.choice], NONE, Sequel.WAITING
    now.potential = rules.potential(t, s, r.first_seat[side]) if r.shaped else 0.0
    now.round_number = s.round_number
    if trajectory.latest[side] != NONE:
        before = decisions[trajectory.latest[side]]
        before.sequel, before.successor = Sequel.DECISION, step
    trajectory.latest[side] = step
    trajectory.count += 1
    trajectory.length += 1
    return wide(now.action)


@separate
def choose(t: Any, s: Any, recorder: Recorder, memory: Any, seed: int, identity: int) -> int:
    """NO_ACTION, which stops the game, once it has its share of the rollout."""
    cache = array_at(address(memory.cache), np.uint8, len(memory.cache))
    return _record(t, s, recorder, cache, memory.trajectory, seed, identity)
