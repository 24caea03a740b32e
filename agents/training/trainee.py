"""Weights in training: their optimiser, their running mean, and what resuming needs of both."""

from collections.abc import Mapping

import torch
from torch import Tensor

from warboard.agents.networks.checkpoint import Tensors, check_tensors

_MOMENTS = ("step", "exp_avg", "exp_avg_sq")
_RAW, _MEAN = "raw", "mean"

USUAL_SPAN = 0.1


class Mean:
    """A running mean of `parameters`. Each update keeps the share `averaging` of it.

    Its memory is at most the share `span` of the updates, so that the first weights soon leave it.
    """

    def __init__(
        self, parameters: Mapping[str, Tensor], averaging: float, span: float = USUAL_SPAN
    ) -> None:
        self._parameters, self._averaging, self._lag = parameters, averaging, 1 / span - 1
        self.tensors, self.updates = parameters, 0
        if averaging:
            self.tensors = {name: tensor.detach().clone() for name, tensor in parameters.items()}

    def update(self) -> None:
        if not self._averaging:
            return
        self.updates += 1
        kept = min(self._averaging, self.updates / (self.updates + self._lag))
        latest = [self._parameters[name].detach() for name in self.tensors]
        torch._foreach_lerp_(list(self.tensors.values()), latest, 1 - kept)

    def weights(self) -> Tensors:
        return as_arrays(self.tensors)


class Trainee:
    """`optimizer` is an Adam over `parameters`, in their order. The agent's weights are `mean`."""

    def __init__(
        self,
        parameters: Mapping[str, Tensor],
        optimizer: torch.optim.Optimizer,
        averaging: float,
        span: float = USUAL_SPAN,
    ) -> None:
        self.parameters, self.optimizer = parameters, optimizer
        self.mean = Mean(parameters, averaging, span)

    def export(self, with_weights: bool) -> Tensors:
        """`with_weights` is for a checkpoint whose agent's weights are not those in training."""
        tensors: dict[str, Tensor] = {}
        for name, parameter in self.parameters.items():
            if parameter in self.optimizer.state:
                state = self.optimizer.state[parameter]
                tensors |= {f"{name}.{moment}": state[moment] for moment in _MOMENTS}
            if with_weights:
                mean = self.mean.tensors[name]
                tensors |= {f"{name}.{_RAW}": parameter, f"{name}.{_MEAN}": mean}
        return as_arrays(tensors)

    def restore(self, tensors: Tensors) -> None:
        # A tensor that has had no gradient yet has no moments.
        moved = [name for name in self.parameters if f"{name}.step" in tensors]
        kept = [name for name in self.parameters if f"{name}.{_RAW}" in tensors]
        shapes = {
            f"{name}.{part}": () if part == "step" else tuple(self.parameters[name].shape)
            for names, parts in ((moved, _MOMENTS), (kept, (_RAW, _MEAN)))
            for name in names
            for part in parts
        }
        check_tensors(tensors, shapes)
        saved = self.optimizer.state_dict()
        saved["state"] = {
            index: {moment: torch.tensor(tensors[f"{name}.{moment}"]) for moment in _MOMENTS}
            for index, name in enumerate(self.parameters)
            if name in moved
        }
        self.optimizer.load_state_dict(saved)
        for name in kept:
            for target, part in ((self.mean.tensors, _MEAN), (self.parameters, _RAW)):
                target[name].detach().copy_(torch.tensor(tensors[f"{name}.{part}"]))
        self.mean.updates = max([0, *(int(tensors[f"{name}.step"]) for name in moved)])


def as_arrays(tensors: Mapping[str, Tensor]) -> Tensors:
    return {name: tensor.detach().cpu().numpy().copy() for name, tensor in tensors.items()}
