"""Refusing a method whose name just misses a phase's, which would otherwise never be called."""

import difflib
import inspect
from collections.abc import Iterator, Sequence
from types import CodeType

from warboard.configs.errors import InputError
from warboard.configs.names import fold

# What the rulebook, the orders or other programs call the phases.
_OTHER_NAMES = {
    "buy": "purchase",
    "purchaseunits": "purchase",
    "chart": "breakthrough",
    "declare": "diplomacy",
    "politics": "diplomacy",
    "move": "combat_move",
    "attack": "combat_move",
    "combat": "battle",
    "conductcombat": "battle",
    "retreat": "battle",
    "noncombat": "noncombat_move",
    "ncm": "noncombat_move",
    "place": "mobilise",
    "placement": "mobilise",
    "mobilisation": "mobilise",
    "deploy": "mobilise",
}


def check_method_names(agent: type, phases: Sequence[str]) -> None:
    """A method that the class itself uses is a helper, and may have any name."""
    members = {
        (owner, name): member for owner in agent.__mro__ for name, member in vars(owner).items()
    }
    used = {word for (_, name), member in members.items() for word in _uses(member) if word != name}
    meanings = {fold(phase): phase for phase in phases} | _OTHER_NAMES
    for (owner, name), member in members.items():
        if name in phases or name in used or name[0] == "_" or not inspect.isroutine(member):
            continue
        spelt = fold(name).removeprefix("on").removesuffix("phase")
        if near := difflib.get_close_matches(spelt, meanings, n=1, cutoff=0.75):
            raise InputError(
                f"{owner.__name__}.{name} would never be called; did you mean "
                f"{meanings[near[0]]!r}? If not, begin its name with an underscore"
            )


def _uses(member: object) -> Iterator[str]:
    """The attributes that a method or a property names."""
    function = getattr(member, "fget", None) or getattr(member, "func", member)
    code = getattr(inspect.unwrap(function), "__code__", None) if callable(function) else None
    blocks = [code] if isinstance(code, CodeType) else []
    for block in blocks:
        blocks += [inner for inner in block.co_consts if isinstance(inner, CodeType)]
        yield from block.co_names
