"""The errors of the value's networks."""

from collections.abc import Mapping

from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from warboard.agents.anniversary.expert.value.features import STAKES, Stake
from warboard.agents.anniversary.expert.value.network import OWNERSHIP, RESULT_GRAPH, layer_tensors
from warboard.agents.networks.graph import Graph
from warboard.agents.networks.learning import Minibatch, forward

Tensors = Mapping[str, Tensor]

_LEAST_SPREAD = 6.0  # IPCs


def _output(graph: Graph, parameters: Tensors, batch: Tensors) -> Tensor:
    rows = Minibatch(len(batch["inputs"]), batch)
    (output,) = forward(graph, layer_tensors(graph, parameters), rows).values()
    return output


def predict(graph: Graph, parameters: Tensors, batch: Tensors) -> tuple[Tensor, Tensor]:
    """The gains in battle, and the logit of the ownership."""
    outputs = _output(graph, parameters, batch)
    battles = (outputs[:, :STAKES] * batch["stakes"]).sum(dim=1)
    return battles, outputs[:, OWNERSHIP] - batch["prior_odds"].log()


def losses(graph: Graph, parameters: Tensors, batch: Tensors) -> dict[str, Tensor]:
    battles, logits = predict(graph, parameters, batch)
    # The dice spread a large battle's result more widely, so its error counts for less.
    spread = _LEAST_SPREAD + batch["stakes"][:, Stake.GARRISON :].sum(dim=1)
    weights, ended = (batch["worth"] / 10).sqrt(), batch["result"].isfinite()
    results = _output(RESULT_GRAPH, parameters, batch)[:, 0]
    return {
        "battles": ((battles - batch["battles"]) ** 2 / (_LEAST_SPREAD * spread)).mean(),
        "ownership": 4 * cross_entropy(logits, (1 + batch["ownership"]) / 2, weights),
        "result": cross_entropy(results, batch["result"].nan_to_num(), ended.float()),
    }
