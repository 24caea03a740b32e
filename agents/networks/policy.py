"""A policy's network: what turns an observation into a sample, and the layers that score it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from functools import cached_property
from pkgutil import resolve_name
from typing import Annotated, Any, ClassVar, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from warboard.agents.networks.graph import Graph, Tensors
from warboard.agents.networks.layers import Index, Rows
from warboard.agents.user_code import check_own_class
from warboard.configs.errors import InputError, brief, unknown, within
from warboard.configs.schema import Schema, validate
from warboard.engine.core.state import Records, record_type
from warboard.engine.ruleset import Ruleset
from warboard.families import FAMILIES

OWN = "own"  # the kind of a user's torch module
MOST_ACTIONS = 383

OwnClass = str | type  # `module:Class`, `file.py:Class`, or the class
Width = Annotated[int, Field(ge=1, le=4096)]
Depth = Annotated[int, Field(ge=1, le=16)]

# The `kind` of a training config's [network] table, and its class.
_KINDS = {"dense": "warboard.agents.networks.dense:DenseNetwork"} | {
    kind: name for family in FAMILIES.values() for kind, name in family.networks.items()
}


class Legal(Protocol):
    """The fields that every policy's sample begins with, filled before its encoder runs."""

    legal_count: Annotated[int, np.int16]
    legal: Annotated[NDArray[np.int16], np.int16, (MOST_ACTIONS,)]  # in rising order


LEGAL = record_type(Legal)


def legal_actions(ruleset: Ruleset) -> Index:
    """Its rows are those of a policy's logits."""
    return Index("legal", Rows("legal_count", ruleset.action_count))


def numbered(first: str, count: int) -> list[str]:
    """Names for a stack of layers: `first`, and then its stem with 1, 2 and so on."""
    return [f"{first.rstrip('0')}{depth}" if depth else first for depth in range(count)]


class Encoder(NamedTuple):
    """`function(constants, scratch, observation, sample)` is `separate`, and takes four addresses.

    `scratch` is `scratch_size` bytes, at first zeros, in which it may keep work for its next call.
    """

    function: Callable[..., int]
    constants: Records
    scratch_size: int = 0


class PolicyNetwork(ABC):
    """The shape of a policy and its critic. The weights are kept apart from it."""

    Settings: ClassVar[type[Schema]]
    fits_any_board: ClassVar[bool] = False  # whether its weights have the same shapes on all
    # To play at. Some chance keeps a policy out of ruts, and less than in training spares blunders.
    temperature: ClassVar[float] = 0.5

    def __init__(self, settings: Any, ruleset: Ruleset) -> None:
        if ruleset.action_count > MOST_ACTIONS:
            raise InputError(f"a policy has at most {MOST_ACTIONS} actions")
        self.settings, self.ruleset = settings, ruleset
        self.graph = self.describe()

    @abstractmethod
    def describe(self) -> Graph:
        """Its outputs are `logits`, a row for each legal action, and then `value`."""

    @abstractmethod
    def make_encoder(self) -> Encoder: ...

    @cached_property
    def encoder(self) -> Encoder:
        return self.make_encoder()

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "encoder"}

    def table(self) -> dict[str, Any]:
        return self.settings.model_dump()

    def shapes(self) -> dict[str, tuple[int, ...]]:
        return self.graph.shapes()

    def first_weights(self, seed: int) -> Tensors:
        return self.graph.first_weights(seed)


def build_network(
    table: Mapping[str, Any], ruleset: Ruleset, own: OwnClass | None = None
) -> PolicyNetwork:
    """The network that a [network] table describes. The kind "own" needs its class."""
    with within("network"):
        kind = table.get("kind")
        if kind == OWN:
            return _own_network(table, ruleset, own)
        if own is not None:
            raise InputError(f"it is of the kind {brief(kind)}, which takes no class of your own")
        if not isinstance(kind, str) or kind not in _KINDS:
            raise InputError(unknown("kind", kind, _KINDS))
        if kind != "dense" and kind not in FAMILIES[ruleset.family].networks:
            raise InputError(f"the kind {kind!r} cannot play {ruleset.name}")
        network_class: type[PolicyNetwork] = resolve_name(_KINDS[kind])
        return network_class(validate(network_class.Settings, dict(table)), ruleset)


def _own_network(table: Mapping[str, Any], ruleset: Ruleset, own: OwnClass | None) -> PolicyNetwork:
    check_own_class(own)
    network_class = resolve_name("warboard.agents.networks.own:OwnNetwork")  # it imports torch
    return network_class(validate(network_class.Settings, dict(table)), ruleset, own)
