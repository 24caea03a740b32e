"""Compiling a game's rules and its agents side by side, when they are first used."""

from collections.abc import Iterable
from typing import Any

from warboard.engine.compile.helpers import Task, compile_together
from warboard.engine.compile.jit import COMPILED
from warboard.engine.compile.linking import Separate
from warboard.engine.game import Game
from warboard.engine.play import threads
from warboard.engine.play.policies import policy_of
from warboard.engine.ruleset import Ruleset


def warm_up(ruleset: Ruleset, agents: Iterable[Any]) -> None:
    """Compile on every core what these agents lack. With nothing missing it takes no time.

    It is never required, and gains most before the first `Game` or `Batch` is made.
    """
    missing: dict[Separate, str] = {}
    for agent in agents if COMPILED else ():
        if (policy := policy_of(agent, ruleset)) is not None:
            code = policy.code(ruleset)
            # A helper could not import a user's own function without running the user's file.
            if code.function.__module__.startswith("warboard.agents.") and not code.ready():
                missing.setdefault(code, type(agent).__name__)
    if missing:
        tasks: dict[str, Task] = {f"the rules of {ruleset.name}": lambda: Game(ruleset).observe()}
        tasks |= {name: code.load for code, name in missing.items()}
        compile_together(tasks, threads.available())
