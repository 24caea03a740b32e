"""WWII 1/2 for `warboard train --method value`."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from warboard.agents.half.expert import features, network, practice
from warboard.agents.half.expert.agent import Model
from warboard.agents.half.expert.loss import losses
from warboard.agents.half.expert.network import sized
from warboard.agents.half.expert.shortlists import Workspace
from warboard.agents.training.value.recipe import Experience, Job, Recipe, Samples
from warboard.engine.core.state import Ending, Records, allocate
from warboard.engine.half.state import ARMIES_MASK, OWNER_SHIFT

_ARCHIVED_EVERY = 16  # turns
_OPEN = 0.8  # a position is archived only if no seat's chance is above this


class HalfRecipe(Recipe):
    Practice = practice.Practice
    model: Model

    def _most_turns(self) -> int:
        return min(self.practice.turns, self.ruleset.config["max_rounds"] * len(self.ruleset.seats))

    def game_bytes(self) -> int:
        return self._most_turns() * practice.TURN.itemsize

    def play(self, job: Job) -> Experience:
        ruleset, seats = self.ruleset, len(self.ruleset.seats)
        size, settings = self.model.size, allocate(practice.PRACTICE, 1)
        for key, setting in self.practice.model_dump().items():
            settings[key] = setting
        settings["td_lambda"] *= 1 - self.practice.td_lambda_fall * job.progress
        learner = network.compiled(size, job.weights)
        opponent = learner if job.opponent is None else network.compiled(size, job.opponent)
        archived = ruleset.start[:0] if job.starts is None else job.starts
        start, workspace = allocate(ruleset.state_type, 1), allocate(sized(Workspace, size), 1)
        turns = allocate(practice.TURN, job.games * self._most_turns() + 1)
        ends, sides = [0], (job.first_side + np.arange(job.games)) % seats
        for game, side in enumerate(sides.tolist()):
            start[0] = archived[game] if game < len(archived) else ruleset.start[0]
            opponent_seats = 0 if job.opponent is None else ~(1 << side)
            played = practice.play_game(
                ruleset.tables,
                settings,
                workspace,
                learner,
                opponent,
                opponent_seats,
                start,
                game < len(archived),
                job.seed + game,
                turns[ends[-1] :],
            )
            ends.append(ends[-1] + played)
        turns = turns[: ends[-1]]
        # A seat that a duel leaves out neither wins nor loses.
        seated = turns["after"]["armies"][ends[:-1], sides] > 0
        last_targets = turns["target"][np.array(ends[1:]) - 1, sides]
        live = turns["after"]["ending"] == Ending.NONE
        offered = np.flatnonzero(live & (turns["target"].max(1) < _OPEN))[::-_ARCHIVED_EVERY]
        states = turns["after"][offered]
        return Experience(
            samples=_samples(turns, np.flatnonzero(live), seats),
            results=(seats * last_targets.clip(0, 1) - 1) / (seats - 1) * seated,
            steps=len(turns),
            states=states,
            strata=np.sqrt(states["armies"].sum(1)).astype(np.int64) // 2,
            metrics={
                "turns": len(turns) / job.games,
                "armies": float(turns["after"]["armies"].sum(1).mean()),
            },
        )

    def loss(self, parameters: Mapping[str, Any], batch: Mapping[str, Any]) -> dict[str, Any]:
        return losses(self.model.size, parameters, batch)


def _samples(turns: Records, rows: Any, seats: int) -> Samples:
    """Boards and targets as the mover sees them: by place, and not by seat."""
    movers = turns["mover"][rows].astype(np.uint8)
    cells = turns["after"]["boards"][rows, movers]
    places = ((cells >> OWNER_SHIFT) - movers[:, None]) & (seats - 1)
    by_place = rows[:, None], (movers[:, None] + np.arange(seats)) % seats
    targets = turns["target"][by_place].clip(1e-6, 1) * (turns["after"]["armies"][by_place] > 0)
    return {
        "boards": (places << OWNER_SHIFT | cells & ARMIES_MASK) * (cells > 0),
        "horizons": turns["horizon"][rows].astype(np.uint8),
        "movers": movers,
        "decks": features.of_decks(turns["after"])[rows],
        "targets": (targets / targets.sum(1, keepdims=True)).astype(np.float32),
    }
