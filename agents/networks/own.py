"""A user's torch module as a `Network`. Only a caller names its class, and never a file."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Literal

import numpy as np
import torch
from numpy.typing import NDArray
from pydantic import Field
from torch import Tensor, nn

from warboard.agents.networks.network import Array, Network, Ops, OwnClass, Weights
from warboard.agents.user_code import describe_error, load_class
from warboard.configs.errors import InputError, brief
from warboard.configs.schema import Schema
from warboard.engine.ruleset import Ruleset

_TRIAL_GAMES = 2


class OwnSettings(Schema):
    kind: Literal["own"]
    options: dict[str, Any] = Field(default_factory=dict)  # keywords for the class


class OwnNetwork(Network):
    """`Class(ruleset, **options)` maps float observations to logits and values.

    It runs in `eval` mode. Its trainable parameters are the weights, and all else is constant.
    """

    Settings = OwnSettings
    settings: OwnSettings

    def __init__(self, settings: OwnSettings, ruleset: Ruleset, own: OwnClass) -> None:
        super().__init__(settings, ruleset)
        self._class = load_class(own) if isinstance(own, str) else own
        if not (isinstance(self._class, type) and issubclass(self._class, nn.Module)):
            raise InputError(f"{brief(own)} is not a subclass of torch.nn.Module")
        self._module = self._made(0)
        self._lock = threading.Lock()  # a call lends the module its weights
        self._shapes = {name: tuple(p.shape) for name, p in _trainable(self._module).items()}
        if not self._shapes:
            raise InputError(f"{self._class.__name__} has no parameters to train")
        self._try_out()

    def layers(self) -> dict[str, tuple[int, int, float]]:
        """They are the module's own business."""
        return {}

    def shapes(self) -> dict[str, tuple[int, ...]]:
        return self._shapes

    def first_weights(self, seed: int) -> dict[str, NDArray[np.float32]]:
        parameters = _trainable(self._made(seed))
        return {name: p.detach().float().cpu().numpy().copy() for name, p in parameters.items()}

    def trunk(self, ops: Ops, weights: Weights, inputs: Array) -> tuple[Array, Array]:
        if isinstance(inputs, Tensor):
            return self._outputs(weights, inputs)
        tensors = {name: torch.as_tensor(array).float() for name, array in weights.items()}
        with torch.no_grad():
            logits, values = self._outputs(tensors, torch.as_tensor(inputs))
        return logits.numpy(), values.numpy()

    def logits(self, ops: Ops, weights: Weights, trunk: Any, masks: Array) -> Array:
        return trunk[0]

    def values(self, ops: Ops, weights: Weights, trunk: Any) -> Array:
        return trunk[1].reshape(-1, 1)

    def _outputs(self, weights: Weights, inputs: Tensor) -> Any:
        observations = inputs.float().reshape(-1, *self.ruleset.observation_shape)
        named = {name.removeprefix("/").replace("/", "."): w for name, w in weights.items()}
        with self._lock:
            return torch.func.functional_call(self._module.to(inputs.device), named, observations)

    def _made(self, seed: int) -> nn.Module:
        with self._blamed(), torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(seed)
            return self._class(self.ruleset, **self.settings.options).eval()

    def _try_out(self) -> None:
        inputs = torch.zeros(_TRIAL_GAMES, self.input_size)
        with self._blamed(), torch.no_grad():
            outputs = self._outputs({}, inputs)
        parts = outputs if isinstance(outputs, tuple | list) else [outputs]
        found = [tuple(getattr(part, "shape", ())) for part in parts]
        logits = _TRIAL_GAMES, self.ruleset.action_count
        if found not in ([logits, (_TRIAL_GAMES,)], [logits, (_TRIAL_GAMES, 1)]):
            raise InputError(
                f"{self._class.__name__} must return logits and values, of the shapes {logits} "
                f"and ({_TRIAL_GAMES},) for {_TRIAL_GAMES} observations, not {found}"
            )

    @contextmanager
    def _blamed(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            raise InputError(f"{self._class.__name__}: {describe_error(error)}") from error


def _trainable(module: nn.Module) -> dict[str, Tensor]:
    """Named as paths: in a `ParameterDict` a key has no dot, and is no attribute's name."""
    parameters = module.named_parameters()
    return {f"/{name.replace('.', '/')}": p for name, p in parameters if p.requires_grad}
