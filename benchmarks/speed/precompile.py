"""Compiling all that some games can need, on every core: `warboard compile`."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pkgutil import resolve_name

import numpy as np

from warboard.agents.registry import built_in_agents, load_agent
from warboard.benchmarks.speed.workload import Tally
from warboard.configs.errors import InputError
from warboard.engine import Batch, Game, View
from warboard.engine.compile.helpers import Task, compile_together
from warboard.engine.compile.jit import COMPILED
from warboard.engine.play import threads
from warboard.engine.play.policies import policy_of
from warboard.engine.ruleset import Ruleset
from warboard.engine.tally import Tallier
from warboard.envs import GymEnv, SelfPlayEnv, make
from warboard.families import family_of


def precompile(rulesets: Sequence[Ruleset]) -> None:
    """The rules, environments, tools and shipped agents, but not what only training runs."""
    tasks: dict[str, Task] = {}
    # The longest come first: the largest game, and the agents that its family lists last.
    for ruleset in sorted(rulesets, key=lambda ruleset: -ruleset.state_type.itemsize):
        tasks[f"the rules of {ruleset.name}"] = partial(_rules, ruleset)
        for name in reversed(built_in_agents(ruleset)):
            tasks[f"{name} for {ruleset.name}"] = partial(_agent, ruleset, name)
        tasks[f"the tools of {ruleset.name}"] = partial(_tools, ruleset)
    # One more than the cores, as these tasks often wait for code that another is compiling.
    for failed in compile_together(tasks, threads.available() + 1) if COMPILED else ():
        tasks[failed]()  # here, where its error can be seen


def _rules(ruleset: Ruleset) -> None:
    game, batch = Game(ruleset), Batch(ruleset, 2)
    game.observe()
    batch.load(game.clone(seed=game.key % 2), 0)
    batch.copy(0, 1)
    batch.step(batch.sample())
    batch.potentials(batch.seats)
    ruleset.features.graph(batch.observe(batch.seats))
    batch.run("random", 1)
    _ = Batch(ruleset, observation="graph").observations
    make(ruleset).reset()
    single, many = GymEnv(ruleset, max_episode_steps=1), SelfPlayEnv(ruleset)
    single.step(single.reset()[1]["action_mask"].argmax())
    many.step(many.reset()[1]["action_mask"].argmax(axis=1))


def _agent(ruleset: Ruleset, name: str) -> None:
    try:
        agent = load_agent(name, ruleset)
    except InputError:  # some games have no `trained` or no `expert`
        return
    if (policy := policy_of(agent, ruleset)) is not None:
        policy.code(ruleset).load()  # before anything that would wait for the rules
    view = View(Batch(ruleset, 2))
    agent.act(view)
    if hasattr(agent, "win_chances"):
        agent.win_chances(view)


def _tools(ruleset: Ruleset) -> None:
    with suppress(InputError):  # no actions make a whole game
        Tallier(ruleset).tally(0, [])
    Tallier(ruleset).tally_all([0], [np.zeros(0, np.int64)])
    resolve_name(family_of(ruleset).workload)(ruleset).advance(Tally())
