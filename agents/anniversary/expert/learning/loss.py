"""The errors of the value's networks."""

from collections.abc import Mapping

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy
from torch.nn.functional import huber_loss

from warboard.agents.anniversary.expert.learning import packing
from warboard.agents.anniversary.expert.value.features import STAKES, Stake
from warboard.agents.anniversary.expert.value.network import OWNERSHIP, RESULT_GRAPH, layer_tensors
from warboard.agents.anniversary.expert.value.sample import PLACE, column
from warboard.agents.networks.graph import Graph
from warboard.agents.networks.learning import Minibatch, forward

Tensors = Mapping[str, Tensor]

_LEAST_SPREAD = 6.0  # IPCs
_MARGIN = 0.1  # an error in the margin that counts as 1
_FUTURES = 60.0
_OWN_BATTLES, _ENEMY_BATTLES = column("own_prospects.battles"), column("enemy_prospects.battles")
_OWNERSHIP = column("ownership")
_IPC, _DECISIVE = column("ipc", PLACE), column("decisive", PLACE)


def _output(graph: Graph, parameters: Tensors, batch: Tensors) -> Tensor:
    rows = Minibatch(len(batch["inputs"]), batch)
    (output,) = forward(graph, layer_tensors(graph, parameters), rows).values()
    return output


def predict(graph: Graph, parameters: Tensors, batch: Tensors) -> tuple[Tensor, Tensor]:
    """The gains in battle, and the logit of the ownership."""
    outputs = _output(graph, parameters, batch)
    battles = (outputs[:, :STAKES] * batch["stakes"]).sum(dim=1)
    return battles, outputs[:, OWNERSHIP] - batch["prior_odds"].log()


def of_regions(graph: Graph, parameters: Tensors, batch: Tensors) -> dict[str, Tensor]:
    battles, logits = predict(graph, parameters, batch)
    # The dice spread a large battle's result more widely, so its error counts for less.
    spread = _LEAST_SPREAD + batch["stakes"][:, Stake.GARRISON :].sum(dim=1)
    weights = (batch["worth"] / 10).sqrt()
    return {
        "battles": ((battles - batch["battles"]) ** 2 / (_LEAST_SPREAD * spread)).mean(),
        "ownership": 4 * cross_entropy(logits, (1 + batch["ownership"]) / 2, weights),
    }


def of_summaries(parameters: Tensors, batch: Tensors) -> dict[str, Tensor]:
    results, ended = _output(RESULT_GRAPH, parameters, batch)[:, 0], batch["result"].isfinite()
    return {"result": cross_entropy(results, batch["result"].nan_to_num(), ended.float())}


def of_boards(graph: Graph, parameters: Tensors, batch: Tensors) -> dict[str, Tensor]:
    boards = packing.minibatch(batch, "futures")
    found, (results, margins) = forward(graph, parameters, boards), batch["verdicts"].T
    # The network answers only for the games that the round's end does not decide.
    wins, loses = (batch[key][:, 0] * batch["sure"][:, 0] for key in ("wins", "loses"))
    undecided = (1 - wins - loses).clamp(min=1e-3)
    scores = (((1 + results) / 2 - wins) / undecided).clamp(0, 1)
    # Each region's future, less what the regions' network expects, teaches the early layers.
    futures, holdings = boards.fields["futures"].float(), boards.fields["holdings"].float()
    places = boards.fields["places"].float()
    battles = futures[:, 0] - (holdings[:, _OWN_BATTLES] - holdings[:, _ENEMY_BATTLES]) / 3
    ownership = futures[:, 1] - holdings[:, _OWNERSHIP]
    surprises = battles, ownership, ownership * places[:, _IPC], ownership * places[:, _DECISIVE]
    return {
        "result": cross_entropy(2 * found["half_logit"][:, 0], scores, undecided),
        "margin": 2 * huber_loss(found["margin"][:, 0] / _MARGIN, margins / _MARGIN),
        "futures": _FUTURES * huber_loss(found["futures"] / 2, torch.stack(surprises, dim=1)),
    }
