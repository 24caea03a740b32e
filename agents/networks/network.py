"""Networks that are written once, and run on numpy to play and on torch to learn."""

import importlib.util
import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from pkgutil import resolve_name
from typing import Any, ClassVar, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from warboard.configs.errors import InputError, brief, unknown, within
from warboard.configs.schema import Schema, validate
from warboard.engine.core.state import Bytes
from warboard.engine.ruleset import Ruleset
from warboard.envs.families import FAMILIES

# The `kind` of a training config's [network] table, and its class.
_KINDS = {
    "dense": "warboard.agents.networks.dense:DenseNetwork",
    **{kind: name for family in FAMILIES.values() for kind, name in family.networks.items()},
}

OWN = "own"  # the kind of a user's torch module

RELU_GAIN = math.sqrt(2)

Array = Any  # numpy's or torch's
Weights = Mapping[str, Array]
Masks = NDArray[np.bool_] | None
OwnClass = str | type  # `module:Class`, `file.py:Class`, or the class


class Ops(Protocol):
    """What numpy and torch spell differently. Arithmetic, `reshape` and slices they share."""

    def real(self, x: Array) -> Array: ...

    def whole(self, x: Array) -> Array: ...

    def signed(self, x: Array) -> Array:
        """The same bytes, read as numbers from -128 to 127."""

    def linear(self, x: Array, weight: Array, bias: Array) -> Array: ...

    def relu(self, x: Array) -> Array:
        """May overwrite `x`."""

    def tanh(self, x: Array) -> Array: ...

    def sqrt(self, x: Array) -> Array:
        """May overwrite `x`, so it is only for inputs."""

    def join(self, parts: list[Array]) -> Array:
        """Concatenate along the last axis."""

    def places(self, flags: Array) -> Array:
        """The flat indices of the true flags."""

    def rows(self, x: Array, indices: Array) -> Array: ...

    def spread(self, x: Array, indices: Array, length: int) -> Array:
        """A vector of zeros, with `x` at `indices`."""

    def sums(self, x: Array, groups: Array, length: int) -> Array:
        """`length` rows, each the sum of the rows of `x` in that group. `groups` is sorted."""

    def beside(self, table: NDArray[Any], x: Array) -> Array:
        """A constant, on the device of `x`."""


class NumpyOps:
    def __init__(self, dtype: type[np.floating[Any]]) -> None:
        self.dtype = dtype

    def real(self, x: Array) -> Array:
        return x.astype(self.dtype)

    def whole(self, x: Array) -> Array:
        return x.astype(np.int64)

    def signed(self, x: Array) -> Array:
        return x.view(np.int8)

    def linear(self, x: Array, weight: Array, bias: Array) -> Array:
        product = x @ weight.T
        product += bias
        return product

    def relu(self, x: Array) -> Array:
        return np.maximum(x, 0, out=x)

    def tanh(self, x: Array) -> Array:
        return np.tanh(x)

    def sqrt(self, x: Array) -> Array:
        return np.sqrt(x, out=x)

    def join(self, parts: list[Array]) -> Array:
        return np.concatenate(parts, axis=-1)

    def places(self, flags: Array) -> Array:
        return np.flatnonzero(flags)

    def rows(self, x: Array, indices: Array) -> Array:
        return x.take(indices, axis=0)

    def spread(self, x: Array, indices: Array, length: int) -> Array:
        out = np.zeros(length, x.dtype)
        out[indices] = x
        return out

    def sums(self, x: Array, groups: Array, length: int) -> Array:
        out = np.zeros((length, x.shape[1]), x.dtype)
        starts = np.flatnonzero(np.diff(groups, prepend=-1))
        out[groups[starts]] = np.add.reduceat(x, starts)
        return out

    def beside(self, table: NDArray[Any], x: Array) -> Array:
        return table


class Network(ABC):
    """The shape of a policy and its value function. The weights are kept apart from it."""

    Settings: ClassVar[type[Schema]]
    # To play at. Some chance keeps a policy out of ruts, and less than in training spares blunders.
    temperature: ClassVar[float] = 0.5

    def __init__(self, settings: Any, ruleset: Ruleset) -> None:
        self.settings = settings
        self.ruleset = ruleset
        self.input_size = self._observation_size = math.prod(ruleset.observation_shape)

    def encode(self, observations: Bytes, masks: Masks = None) -> Bytes:
        """The network's input, `input_size` new bytes for each flat observation. It has no weights.

        Without `masks`, it may serve only for the values.
        """
        return observations.copy()

    @abstractmethod
    def layers(self) -> dict[str, tuple[int, int, float]]:
        """For each linear layer, its inputs, its outputs and the gain of its first weights."""

    @abstractmethod
    def trunk(self, ops: Ops, weights: Weights, inputs: Array) -> Any:
        """What the policy and the value share."""

    @abstractmethod
    def logits(self, ops: Ops, weights: Weights, trunk: Any, masks: Array) -> Array:
        """(games, actions). Those of illegal actions may be anything."""

    @abstractmethod
    def values(self, ops: Ops, weights: Weights, trunk: Any) -> Array:
        """(games, 1)."""

    def table(self) -> dict[str, Any]:
        return self.settings.model_dump()

    def shapes(self) -> dict[str, tuple[int, ...]]:
        shapes: dict[str, tuple[int, ...]] = {}
        for name, (inputs, outputs, _) in self.layers().items():
            shapes[f"{name}_weight"], shapes[f"{name}_bias"] = (outputs, inputs), (outputs,)
        return shapes

    def first_weights(self, seed: int) -> dict[str, NDArray[np.float32]]:
        generator = np.random.default_rng(seed)
        weights = {}
        for name, (inputs, outputs, gain) in self.layers().items():
            draws = generator.standard_normal((outputs, inputs), np.float32)
            weights[f"{name}_weight"] = draws * np.float32(gain / math.sqrt(inputs))
            weights[f"{name}_bias"] = np.zeros(outputs, np.float32)
        return weights


def layer(ops: Ops, weights: Weights, name: str, x: Array) -> Array:
    return ops.linear(x, weights[f"{name}_weight"], weights[f"{name}_bias"])


def checked_inputs(
    network: Network, observations: ArrayLike, masks: ArrayLike
) -> tuple[Bytes, NDArray[np.bool_]]:
    """The encoding of a caller's observations, flat or not, and their masks as flags."""
    ruleset, seen, legal = network.ruleset, np.asarray(observations), np.asarray(masks)
    shape = ruleset.observation_shape
    if (
        seen.dtype != np.uint8
        or seen.shape[1:] not in (shape, (math.prod(shape),))
        or not len(seen)
    ):
        wanted = f"uint8, with a row of shape {shape} for each game"
        raise InputError(f"observations must be {wanted}, not {seen.dtype} {seen.shape}")
    if legal.shape != (len(seen), ruleset.action_count):
        raise InputError(f"masks must be {(len(seen), ruleset.action_count)}, not {legal.shape}")
    legal = legal.astype(np.bool_)
    return network.encode(seen.reshape(len(seen), -1), legal), legal


def build_network(
    table: Mapping[str, Any], ruleset: Ruleset, own: OwnClass | None = None
) -> Network:
    """The network that a [network] table describes. The kind "own" needs its class."""
    with within("network"):
        kind = table.get("kind")
        if kind == OWN:
            return _own_network(table, ruleset, own)
        if own is not None:
            raise InputError(f"it is of the kind {brief(kind)}, which takes no class of your own")
        if not isinstance(kind, str) or kind not in _KINDS:
            raise InputError(unknown("kind", kind, _KINDS))
        network_class: type[Network] = resolve_name(_KINDS[kind])
        return network_class(validate(network_class.Settings, dict(table)), ruleset)


def _own_network(table: Mapping[str, Any], ruleset: Ruleset, own: OwnClass | None) -> Network:
    if own is None:
        raise InputError(
            "it is a class of your own, which no file chooses; name it, as --network module:Class "
            "to train and as DIR:network=module:Class to play"
        )
    if importlib.util.find_spec("torch") is None:
        raise InputError("a class of your own needs torch: in a clone, python install.py train")
    from warboard.agents.networks.own import OwnNetwork, OwnSettings

    return OwnNetwork(validate(OwnSettings, dict(table)), ruleset, own)
