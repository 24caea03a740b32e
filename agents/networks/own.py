"""A user's torch module as a network. Only a caller names its class, and never a file."""

import copy
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any, Literal

import torch
from pydantic import Field
from torch import Tensor, nn

from warboard.agents.networks.dense import FlatNetwork
from warboard.agents.networks.graph import Graph, Tensors
from warboard.agents.networks.kernels import Floats
from warboard.agents.networks.policy import OwnClass
from warboard.agents.user_code import describe_error, load_class
from warboard.configs.errors import InputError, brief
from warboard.configs.schema import Schema
from warboard.engine.core.state import Bytes
from warboard.engine.ruleset import Ruleset

TRIAL_GAMES = 2


class OwnSettings(Schema):
    kind: Literal["own"]
    options: dict[str, Any] = Field(default_factory=dict)  # keywords for the class


class OwnModule:
    """`Class(ruleset, **options)`, which runs in `eval` mode.

    Its trainable parameters are the weights, and all else is constant.
    """

    def __init__(self, own: OwnClass, ruleset: Ruleset, options: Mapping[str, Any]) -> None:
        kind = load_class(own) if isinstance(own, str) else own
        if not (isinstance(kind, type) and issubclass(kind, nn.Module)):
            raise InputError(f"{brief(own)} is not a subclass of torch.nn.Module")
        self.name, self._make = kind.__name__, partial(kind, ruleset, **options)
        self.module = self._made(0)
        self._lock = threading.Lock()  # a call lends the module its weights
        self.shapes = {name: tuple(p.shape) for name, p in _trainable(self.module).items()}
        if not self.shapes:
            raise InputError(f"{self.name} has no parameters to train")

    def first_weights(self, seed: int) -> Tensors:
        parameters = _trainable(self._made(seed))
        return {name: p.detach().float().cpu().numpy().copy() for name, p in parameters.items()}

    def call(self, weights: Mapping[str, Tensor], inputs: Any, device: torch.device) -> Any:
        named = {name.removeprefix("/").replace("/", "."): w for name, w in weights.items()}
        with self._lock:
            return torch.func.functional_call(self.module.to(device), named, (inputs,))

    def holding(self, weights: Tensors) -> nn.Module:
        """A copy on the CPU, which needs no lock."""
        with self._lock:
            module = copy.deepcopy(self.module).cpu()
        for name, parameter in _trainable(module).items():
            parameter.detach().copy_(torch.tensor(weights[name]))
        return module

    def shapes_returned(self, inputs: Any) -> list[tuple[int, ...]]:
        with self._blamed(), torch.no_grad():
            outputs = self.module(inputs)
        parts = outputs if isinstance(outputs, tuple | list) else [outputs]
        return [tuple(getattr(part, "shape", ())) for part in parts]

    def _made(self, seed: int) -> nn.Module:
        with self._blamed(), torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(seed)
            return self._make().eval()

    @contextmanager
    def _blamed(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            raise InputError(f"{self.name}: {describe_error(error)}") from error


class OwnNetwork(FlatNetwork):
    """Its module maps float observations to logits and values."""

    Settings = OwnSettings
    settings: OwnSettings

    def __init__(self, settings: OwnSettings, ruleset: Ruleset, own: OwnClass) -> None:
        super().__init__(settings, ruleset)
        self._own = OwnModule(own, ruleset, settings.options)
        found = self._own.shapes_returned(torch.zeros(TRIAL_GAMES, *ruleset.observation_shape))
        logits = TRIAL_GAMES, ruleset.action_count
        if found not in ([logits, (TRIAL_GAMES,)], [logits, (TRIAL_GAMES, 1)]):
            raise InputError(
                f"{self._own.name} must return logits and values, of the shapes {logits} "
                f"and ({TRIAL_GAMES},) for {TRIAL_GAMES} observations, not {found}"
            )

    def describe(self) -> Graph:
        """Only the input: the layers are the module's own business."""
        sample, observation = self.observation()
        return Graph(sample, observation=observation)

    def shapes(self) -> dict[str, tuple[int, ...]]:
        return self._own.shapes

    def first_weights(self, seed: int) -> Tensors:
        return self._own.first_weights(seed)

    def evaluate(self, weights: Tensors, samples: Bytes) -> tuple[Floats, Floats]:
        """The logits of all actions, and the values."""
        tensors = {name: torch.as_tensor(array) for name, array in weights.items()}
        observations = samples.view(self.graph.sample)["observation"]
        with torch.no_grad():
            logits, values = self.call(tensors, torch.as_tensor(observations))
        return logits.float().numpy(), values.float().numpy()

    def call(self, weights: Mapping[str, Tensor], observations: Tensor) -> tuple[Tensor, Tensor]:
        inputs = observations.float().reshape(-1, *self.ruleset.observation_shape)
        logits, values = self._own.call(weights, inputs, inputs.device)
        return logits, values.reshape(-1)


def _trainable(module: nn.Module) -> dict[str, Tensor]:
    """Named as paths: in a `ParameterDict` a key has no dot, and is no attribute's name."""
    parameters = module.named_parameters()
    return {f"/{name.replace('.', '/')}": p for name, p in parameters if p.requires_grad}
