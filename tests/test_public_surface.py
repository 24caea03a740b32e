"""The public names, signatures and flags. A release may add to them, and never takes away.

After adding some: python -m tests.test_public_surface
"""

import enum
import importlib
import inspect
from functools import cached_property
from pathlib import Path

import typer

from warboard.cli.main import build_app
from warboard.engine import Batch, Game, View, load_ruleset

PINNED = Path(__file__).parent / "fixtures" / "public-surface.txt"
# Each with the names that the manual gives, or with all that it exports.
MODULES = {
    "agents": None,
    "agents.datasets": None,
    "agents.orders": None,
    "agents.training": ["Score", "prepare"],
    "benchmarks": None,
    "configs": None,
    "engine": None,
    "engine.anniversary.odds": ["battle_odds", "pending"],
    "engine.anniversary.script": ["play"],
    "engine.half.cards": None,
    "envs": None,
    "envs.drawing": ["image", "svg", "text"],
    "envs.sb3": None,
}
# Classes that users meet as results, with their public members.
RESULTS = {
    "agents.networks.agent:NetworkAgent": ["evaluate", "module"],
    "agents.training:Run": ["learn", "stop"],
    "agents.networks.value:ValueAgent": ["candidates", "win_chances", "with_evaluator"],
    "agents.networks.choosing:Candidate": ["later_orders", "orders"],
    "envs.aec:TurnEnv": None,
    "envs.parallel:TurnParallelEnv": None,
    "envs.learner:LearnerGames": ["__init__"],  # the keywords of the single-learner adapters
}
# The attributes that objects get as they are made.
ATTRIBUTES = {
    "Batch": (lambda: Batch("wwii-half"), "ruleset size threads turns"),
    "Game": (lambda: Game("wwii-half"), "ruleset seed"),
    "Played": (
        lambda: Batch("wwii-half").run("random", 1),
        "decisions turns games observations masks seats actions rewards done",
    ),
    "View": (lambda: View(Batch("wwii-half")), "ruleset"),
    "Ruleset": (
        lambda: load_ruleset("wwii-half"),
        "name version revision latest_revision config seats sides action_count"
        " observation_shape observation_high symmetries",
    ),
    "AnniversaryRuleset": (lambda: load_ruleset("aa-1939"), "regions region_features adjacency"),
}


def signature(function):
    found = inspect.signature(function)
    parameters = [p.replace(annotation=p.empty) for p in found.parameters.values()]
    return str(found.replace(parameters=parameters, return_annotation=found.empty))


def lines_of(name, thing, members=None):
    if not inspect.isclass(thing):
        return [f"{name}{signature(thing)}"]
    if issubclass(thing, enum.Enum):
        return [f"{name}.{member.name} = {member.value}" for member in thing]
    own = [base for base in thing.__mro__ if base.__module__.startswith("warboard.")]
    fields = [field for base in own for field in inspect.get_annotations(base)]
    lines = [name, *(f"{name}.{f}" for f in fields if not members and not f.startswith("_"))]
    for key in members or sorted({key for base in own for key in vars(base)}):
        if key == "__init__" or not key.startswith("_"):
            member = getattr(thing, key)
            if isinstance(member, property | cached_property):
                lines.append(f"{name}.{key}")
            elif inspect.isfunction(member) or inspect.ismethod(member):
                lines.append(f"{name}.{key}{signature(member)}")
    return lines


def surface():
    lines = []
    for name, names in MODULES.items():
        module = importlib.import_module(f"warboard.{name}")
        for member in names or module.__all__:
            lines += lines_of(f"warboard.{name}.{member}", getattr(module, member))
    for place, members in RESULTS.items():
        name, member = place.split(":")
        thing = getattr(importlib.import_module(f"warboard.{name}"), member)
        lines += lines_of(f"warboard.{name}.{member}", thing, members)
    for name, (make, attributes) in ATTRIBUTES.items():
        made = make()
        lines += [f"{name}().{key}" for key in attributes.split() if hasattr(made, key)]
    for name, command in sorted(typer.main.get_command(build_app()).commands.items()):
        for parameter in command.params:
            lines += [
                f"warboard {name} {flag}" for flag in parameter.opts + parameter.secondary_opts
            ]
    return lines


def test_the_public_surface_is_the_pinned_one():
    assert surface() == PINNED.read_text().splitlines()


if __name__ == "__main__":
    PINNED.write_text("".join(f"{line}\n" for line in surface()))
