"""A user's torch module as a policy's network. Only a caller names its class, and never a file."""

import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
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

_TRIAL_GAMES = 2


class OwnSettings(Schema):
    kind: Literal["own"]
    options: dict[str, Any] = Field(default_factory=dict)  # keywords for the class


class OwnNetwork(FlatNetwork):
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

    def describe(self) -> Graph:
        """Only the input: the layers are the module's own business."""
        sample, observation = self.observation()
        return Graph(sample, observation=observation)

    def shapes(self) -> dict[str, tuple[int, ...]]:
        return self._shapes

    def first_weights(self, seed: int) -> Tensors:
        parameters = _trainable(self._made(seed))
        return {name: p.detach().float().cpu().numpy().copy() for name, p in parameters.items()}

    def evaluate(self, weights: Tensors, samples: Bytes) -> tuple[Floats, Floats]:
        """The logits of all actions, and the values."""
        tensors = {name: torch.as_tensor(array) for name, array in weights.items()}
        observations = samples.view(self.graph.sample)["observation"]
        with torch.no_grad():
            logits, values = self.call(tensors, torch.as_tensor(observations))
        return logits.float().numpy(), values.float().numpy()

    def call(self, weights: Mapping[str, Tensor], observations: Tensor) -> tuple[Tensor, Tensor]:
        logits, values = self._outputs(weights, observations)
        return logits, values.reshape(-1)

    def _outputs(self, weights: Mapping[str, Tensor], inputs: Tensor) -> Any:
        observations = inputs.float().reshape(-1, *self.ruleset.observation_shape)
        named = {name.removeprefix("/").replace("/", "."): w for name, w in weights.items()}
        with self._lock:
            return torch.func.functional_call(self._module.to(inputs.device), named, observations)

    def _made(self, seed: int) -> nn.Module:
        with self._blamed(), torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(seed)
            return self._class(self.ruleset, **self.settings.options).eval()

    def _try_out(self) -> None:
        inputs = torch.zeros(_TRIAL_GAMES, *self.ruleset.observation_shape)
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
