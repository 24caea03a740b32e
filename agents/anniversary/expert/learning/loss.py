"""The network of `value.network` in torch, and its errors."""

from collections.abc import Mapping

import torch
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from warboard.agents.anniversary.expert.value.features import STAKES

Tensors = Mapping[str, torch.Tensor]

_LEAST_SPREAD = 6.0  # IPCs


def predict(parameters: Tensors, batch: Tensors) -> tuple[torch.Tensor, torch.Tensor]:
    """The gains in battle, and the logit of the tenure."""
    hidden = batch["inputs"].float()
    for name in ("first", "second"):
        hidden = torch.addmm(parameters[f"{name}_bias"], hidden, parameters[name]).relu()
    outputs = torch.addmm(parameters["last_bias"], hidden, parameters["last"])
    battles = (outputs[:, :STAKES] * batch["stakes"]).sum(dim=1)
    return battles, outputs[:, STAKES] - batch["odds"].log()


def loss(parameters: Tensors, batch: Tensors) -> dict[str, torch.Tensor]:
    battles, logits = predict(parameters, batch)
    # The dice spread a large battle's result more widely, so its error counts for less.
    spread = _LEAST_SPREAD + batch["stakes"][:, 4:].sum(dim=1)
    weights = (batch["worth"] / 10).sqrt()
    ended = batch["result"].isfinite()
    return {
        "battles": ((battles - batch["battles"]) ** 2 / (_LEAST_SPREAD * spread)).mean(),
        "tenure": 4 * cross_entropy(logits, (1 + batch["tenure"]) / 2, weights),
        "result": cross_entropy(
            batch["signs"] @ parameters["signs"], batch["result"].nan_to_num(), ended.float()
        ),
    }
