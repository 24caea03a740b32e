"""One game. Warboard plays the agent's turns, pays all income and judges victory."""

import time

import numpy as np

from warboard.agents.base import Agent
from warboard.benchmarks.tournament.entrants import answers_of
from warboard.benchmarks.triplea.bridge import Bridge
from warboard.benchmarks.triplea.protocol import mover_of
from warboard.benchmarks.triplea.record import SIDES, Played, Terms
from warboard.configs.errors import InputError, within
from warboard.engine import Game, View, checks
from warboard.engine.ruleset import Ruleset


def play_game(ruleset: Ruleset, agent: Agent, bridge: Bridge, terms: Terms, number: int) -> Played:
    side = SIDES[number % len(SIDES)]
    random = np.random.default_rng([terms.seed, number])
    game = Game(ruleset, int(random.integers(checks.MAX_SEED)))
    agent_seconds, triplea_seconds, mismatches = [], [], 0
    carried_over: dict[str, int] = {}
    while not game.done:
        position = game.position()
        mover = mover_of(position)
        with within(f"game {number + 1}, round {game.round}, {mover}"):
            if position["powers"][mover]["side"] == side:
                agent_seconds.append(_play_turn(game, agent))
                continue
            theirs, ours = random.integers(checks.MAX_SEED, size=2).tolist()
            # B-CHN-4: if the United States can buy nothing, Warboard has already given China its
            # new infantry. TripleA gives them too, so send only those left from the last turn.
            if mover == "united_states":
                position["powers"]["china"]["unplaced"] = carried_over
            turn = bridge.play(position, terms.ai, theirs)
            if mover == "united_states":
                carried_over = turn.position["powers"]["china"]["unplaced"]
            with within("TripleA left a position that Warboard refuses"):
                game = Game(ruleset, ours, position=turn.position)
        triplea_seconds.append(turn.seconds)
        mismatches += game.position()["powers"][mover]["cash"] != turn.cash
    powers = game.position()["powers"].values()
    return Played.model_validate(
        {
            "result": int(game.results[ruleset.sides.index(side)]),
            "ending": game.ending.name.lower(),
            "rounds": game.round,
            "cities": sum(power["cities"] for power in powers if power["side"] == side),
            "income_mismatches": mismatches,
            "agent_seconds": agent_seconds,
            "triplea_seconds": triplea_seconds,
        }
    )


def _play_turn(game: Game, agent: Agent) -> float:
    """Returns the agent's CPU seconds. It also answers for TripleA's defenders, in their seats."""
    turns, seconds = game.turns, 0.0
    while not game.done and game.turns == turns:
        view, started = View.of(game), time.process_time()
        actions = answers_of(agent, view)
        seconds += time.process_time() - started
        if isinstance(actions, str):
            raise InputError(f"the agent failed: {actions}")
        game.step(actions[0])
    return round(seconds, 4)
