"""Hill climbing over the weights of `general`, once for each combat and noncombat move."""

from collections.abc import Sequence
from typing import Annotated, Any, Protocol

import numpy as np

from warboard.agents.anniversary.memory import MEMORY, Memory, forget
from warboard.agents.anniversary.script import answers
from warboard.agents.anniversary.search import rollouts
from warboard.agents.anniversary.search.rollouts import ROLLOUT, Rollout
from warboard.agents.anniversary.weights import STRATEGIES, Strategies, Weights, weights_of
from warboard.engine.anniversary.state import (
    MAX_REGIONS,
    Mask,
    Numbers,
    State,
    Tables,
    record_dtype,
)
from warboard.engine.anniversary.terms import POWERS, Phase, Stage
from warboard.engine.compile.casts import wide
from warboard.engine.compile.linking import separate
from warboard.engine.compile.program import rule
from warboard.engine.compile.records import clear_record, copy_record, same_bytes, temporary

MOST_PLANS = 9
_MARGIN = 1.0  # that a plan must gain to replace the best so far
_SETBACK = 6  # the IPCs lost in a region that call for more care there
_PHASES = len(Phase)
_by: Any = np.float32  # a weight's own precision


class Settings(Protocol):
    usual: Annotated[Strategies, STRATEGIES]
    plans: Mask


class Planned(Protocol):
    """What the search keeps for one game."""

    identity: Mask
    move: Mask  # that `plan` is for
    following: Mask  # whether `memory` was worked out with `plan`
    plan: Annotated[Strategies, STRATEGIES]
    memory: Annotated[Memory, MEMORY]


class _Climb(Protocol):
    rollout: Annotated[Rollout, ROLLOUT]
    tried: Annotated[Sequence[Strategies], STRATEGIES, (MOST_PLANS,)]
    layouts: Annotated[Numbers, np.int64, (MOST_PLANS,)]
    gains: Annotated[Numbers, np.int64, (MAX_REGIONS,)]  # the mover's, under the best plan so far


SETTINGS = record_dtype(Settings)
PLANNED = record_dtype(Planned)
_CLIMB = record_dtype(_Climb)


@rule
def _change(w: Weights, attempt: int, gains: Numbers) -> None:
    """Those that most often pay come first."""
    if attempt in (1, 3, 8):  # wary of the regions where the best plan lost most
        for region in range(MAX_REGIONS):
            if gains[region] <= -_SETBACK:
                w.dread[region] += _by(0.6)
    elif attempt == 2:  # bolder
        w.odds *= _by(0.8)
        w.caution *= _by(0.3)
        w.sea_caution *= _by(0.5)
    elif attempt == 4:  # calmer
        w.alarm *= _by(0.6)
        w.sea_alarm *= _by(0.6)
    elif attempt == 5:  # in greater force
        w.thrift *= _by(0.3)
    elif attempt == 6:  # more careful
        w.odds *= _by(1.3)
        w.caution *= _by(1.8)
    elif attempt == 7:  # more alarmed
        w.alarm *= _by(1.35)
        w.sea_alarm *= _by(1.2)


@rule
def _climb(t: Tables, s: State, settings: Settings, best: Strategies, seed: int) -> None:
    climb: _Climb = temporary(_CLIMB)
    clear_record(climb)
    copy_record(best, settings.usual)
    rollout, sign, most = climb.rollout, rollouts.sign_of(s.power), -np.inf
    for attempt in range(settings.plans):
        # 1. Change the best plan so far, unless that gives one that has been tried.
        plan, known = climb.tried[attempt], False
        copy_record(plan, best)
        _change(weights_of(plan, s.power), attempt, climb.gains)
        for earlier in range(attempt):
            known = known or same_bytes(plan, climb.tried[earlier])
        climb.layouts[attempt] = -1
        if known:
            continue

        # 2. Play the turn with it, and drop it if that ends as another did.
        rollouts.play_turn(t, s, rollout, plan, seed)
        climb.layouts[attempt] = rollouts.layout(rollout.game)
        for earlier in range(attempt):
            known = known or climb.layouts[earlier] == climb.layouts[attempt]
        if known:
            continue

        # 3. Judge it a round later.
        rollouts.finish_round(t, rollout, settings.usual)
        worth = sign * rollouts.lead(t, rollout.game)
        if worth > most + _MARGIN:
            most = worth
            copy_record(best, plan)
            for region in range(MAX_REGIONS):
                climb.gains[region] = sign * rollout.ledger[region]


@separate
def choose(t: Tables, s: State, settings: Settings, kept: Planned, seed: int, identity: int) -> int:
    move = (wide(s.round_number) * POWERS + s.power) * _PHASES + s.phase
    planned = kept.identity == identity and kept.move == move
    if not planned and s.stage == Stage.FROM:
        _climb(t, s, settings, kept.plan, seed)
        kept.identity, kept.move, kept.following, planned = identity, move, 0, True
    if kept.following != planned:
        kept.following = planned
        forget(kept.memory)
    plan = kept.plan if planned else settings.usual
    return answers.choose(t, s, plan, kept.memory, seed, identity)
