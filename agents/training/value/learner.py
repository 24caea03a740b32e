"""Learning from a buffer of the newest samples, each a set number of times on average."""

from collections import defaultdict
from collections.abc import Callable

import numpy as np
import torch

from warboard.agents.networks.checkpoint import Tensors
from warboard.agents.training.memory import Ring
from warboard.agents.training.trainee import Mean, Trainee
from warboard.agents.training.value.recipe import Recipe, Samples
from warboard.agents.training.value.settings import ValueSettings
from warboard.configs.errors import InputError


class Learner:
    def __init__(
        self, recipe: Recipe, settings: ValueSettings, weights: Tensors, saved: Tensors, device: str
    ) -> None:
        """`saved` is what `Trainee.export` gave, and is empty in a new run."""
        self._recipe, self._settings, self._device = recipe, settings.learning, device
        parameters = {
            name: torch.tensor(weights[name], device=device, requires_grad=True)
            for name in sorted(weights)
        }
        decay = settings.learning.weight_decay
        optimizer = torch.optim.AdamW(parameters.values(), weight_decay=decay, fused=True)
        self.trainee = Trainee(parameters, optimizer, settings.averaging, settings.averaging_span)
        self.trainee.restore(saved)
        averaging = settings.self_play.averaging
        self.playing = self.trainee.mean if averaging is None else Mean(parameters, averaging)
        self.buffer = Ring("learning.buffer", settings.learning.buffer)
        self._owed = 0.0  # rows to draw

    def add(self, samples: Samples) -> None:
        self._owed += self._settings.reuse * self.buffer.add(samples)

    def nudge(self, changes: Tensors) -> None:
        for name, change in changes.items():
            self.trainee.parameters[name].detach().add_(torch.tensor(change).to(self._device))

    def catch_up(
        self, generator: np.random.Generator, progress: float, stopping: Callable[[], bool]
    ) -> dict[str, float]:
        """Take the steps that the new rows call for, and return their mean losses."""
        settings = self._settings
        if len(self.buffer) < min(settings.warm_up, settings.buffer):
            return {}
        first, last = settings.learning_rate
        self.trainee.optimizer.param_groups[0]["lr"] = first + (last - first) * progress
        found = defaultdict(list)
        while self._owed >= settings.batch_size and not stopping():
            self._owed -= settings.batch_size
            for name, loss in self._step(self.buffer.draw(generator, settings.batch_size)).items():
                found[name].append(loss.detach())
        return {name: torch.stack(losses).float().mean().item() for name, losses in found.items()}

    def _step(self, rows: Samples) -> dict[str, torch.Tensor]:
        trainee = self.trainee
        batch = {key: torch.from_numpy(array).to(self._device) for key, array in rows.items()}
        losses = self._recipe.loss(trainee.parameters, batch)
        trainee.optimizer.zero_grad()
        torch.stack([loss for loss in losses.values() if loss.requires_grad]).sum().backward()
        most = self._settings.max_grad_norm
        if not torch.nn.utils.clip_grad_norm_(trainee.parameters.values(), most).isfinite():
            raise InputError("training has diverged; lower the learning rate")
        trainee.optimizer.step()
        for mean in {trainee.mean, self.playing}:
            mean.update()
        return losses
