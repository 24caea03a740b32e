"""The bots, which are one player given different strategies."""

from pathlib import Path

from warboard.agents.anniversary.memory import MEMORY
from warboard.agents.anniversary.script import answers
from warboard.agents.anniversary.strategy import DEFAULT, Strategy, load_strategy
from warboard.agents.anniversary.weights import STRATEGIES
from warboard.agents.base import Agent
from warboard.configs.errors import InputError
from warboard.engine.core.state import Records, allocate
from warboard.engine.play.policies import Compiled, Policy
from warboard.engine.ruleset import Ruleset

Source = str | Path | Strategy


class GeneralAgent(Compiled, Agent):
    """Plays each side by a strategy, which is a shipped one's name or the path of a TOML file."""

    deterministic = True  # it draws nothing from its seeds

    def __init__(self, axis: Source = DEFAULT, allies: Source = DEFAULT) -> None:
        strategies = allocate(STRATEGIES, 1)
        for index, (side, source) in enumerate({"axis": axis, "allies": allies}.items()):
            if not isinstance(source, Source):
                raise InputError(f"{side}: must be a strategy's name or path, not {source!r}")
            strategy = source if isinstance(source, Strategy) else load_strategy(source)
            if strategy.side not in (side, "both"):
                raise InputError(f"{side}: {source} is a strategy for the {strategy.side}")
            strategy.write(strategies["sides"][0, index])
        self._policy = self._following(strategies)

    def _following(self, strategies: Records) -> Policy:
        return Policy(answers.choose, 5.0, strategies, MEMORY)

    def compiled_policy(self, ruleset: Ruleset) -> Policy:
        check_game(ruleset)
        return self._policy


class GreedyAgent(GeneralAgent):
    """Takes what pays now, and never asks what the enemy will do next."""

    def __init__(self) -> None:
        super().__init__("greedy", "greedy")


def following(strategy: Strategy) -> GeneralAgent:
    """`general` with a strategy, and with the default for a side that it is not for."""
    axis: Source = DEFAULT if strategy.side == "allies" else strategy
    return GeneralAgent(axis, DEFAULT if strategy.side == "axis" else strategy)


def strategy_agent(path: Path, ruleset: Ruleset) -> GeneralAgent:
    check_game(ruleset)
    return following(load_strategy(path))


def check_game(ruleset: Ruleset) -> None:
    if ruleset.family != "anniversary":
        raise InputError(f"this agent plays the Anniversary games, not {ruleset.name}")
