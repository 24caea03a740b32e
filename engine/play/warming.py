"""Compiling a game's rules and its agents side by side, when they are first used."""

from collections.abc import Iterable
from functools import partial
from typing import Any

from warboard.engine.compile.helpers import Task, compile_together
from warboard.engine.compile.jit import COMPILED
from warboard.engine.compile.linking import Separate
from warboard.engine.play import threads
from warboard.engine.play.policies import Uniform, policy_of
from warboard.engine.ruleset import Ruleset


def warm_up(ruleset: Ruleset, agents: Iterable[Any]) -> None:
    """Compile on every core what these agents lack. With nothing missing it takes no time.

    It is never required, and gains most before the first `Game` or `Batch` is made.
    """
    missing: dict[Separate, tuple[float, str]] = {}
    for agent in agents if COMPILED else ():
        if (policy := policy_of(agent, ruleset)) is not None:
            code = policy.code(ruleset)
            # A helper could not import a user's own function without running the user's file.
            if code.function.__module__.startswith("warboard.agents.") and not code.ready():
                missing.setdefault(code, (policy.effort, type(agent).__name__))
    if missing:
        tasks: dict[str, Task] = {f"the rules of {ruleset.name}": partial(_play_once, ruleset)}
        # The agent that thinks longest has the most code, and often calls the others.
        for code, (_, name) in sorted(missing.items(), key=lambda item: item[1], reverse=True):
            tasks[name] = code.load
        compile_together(tasks, threads.available())


def _play_once(ruleset: Ruleset) -> None:
    from warboard.engine.batch import Batch  # which imports this module

    Batch(ruleset, threads=1).run(Uniform(), 1)
