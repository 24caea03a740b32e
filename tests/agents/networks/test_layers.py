"""The compiled and the torch form of every layer agree."""

import pickle

import numpy as np
import pytest
import torch

from warboard.agents.networks import kernels, layers, learning
from warboard.agents.networks.compiled import CompiledGraph
from warboard.agents.networks.gradients import gradients, with_transposes
from warboard.agents.networks.graph import Graph
from warboard.agents.networks.layers import Index, Layer, Rows, dense, read
from warboard.engine import InputError
from warboard.engine.compile.jit import jit

PLACES, EDGES = Rows("places", 9), Rows("edges", 20)
SOURCES, TARGETS = Index("sources", EDGES, PLACES), Index("targets", EDGES, PLACES)
KINDS = Index("kinds", PLACES)
SAMPLE = np.dtype(
    [
        *((name, np.int16) for name in ("places", "edges")),
        *((name, np.int16, (20,)) for name in ("sources", "targets")),
        ("kinds", np.int16, (9,)),
        ("counts", np.uint8, (150,)),
        ("features", np.int8, (9, 21)),
        ("floats", np.float32, (9, 5)),
        ("weights", np.int8, (20, 3)),
        ("named", [("first", np.float32), ("rest", np.float32, (2,))]),
    ],
    align=True,
)
WHOLE, EACH = read("counts", 140, scale=1 / 64), read("features", 21, PLACES, 1 / 32)
NETWORKS = {
    **{f"one row of {n}": dense("a", WHOLE, n, "relu") for n in (1, 17, 48, 64, 96, 128, 200)},
    **{f"rows of {n}": dense("a", EACH, n, "tanh") for n in (1, 32, 40)},
    "named floats": layers.mlp("abc", read("named", 3), 20),
    "table": layers.table_sum("a", KINDS, 12, 35),
    "arithmetic": layers.relu((EACH * 3 + 1) * EACH + dense("a", layers.sqrt(WHOLE), 21), -2),
    "slices": layers.join(EACH[3:20], layers.relu(EACH * WHOLE[119:])[2:]),
    "neighbours": layers.neighbour_sum(dense("a", EACH, 18), SOURCES, TARGETS),
    "scatter": layers.scatter(read("weights", 3, EDGES), TARGETS),
    "gate": layers.gate(EACH * WHOLE[7:8], dense("a", EACH, 21, "relu")),
    "pool": layers.pool(EACH),
    "pick": layers.pick(dense("a", WHOLE, 6), KINDS, 3),
}


def samples(count=30):
    generator, made = np.random.default_rng(0), np.zeros(count, SAMPLE)
    made["places"] = np.arange(count) % 10
    made["edges"] = generator.integers(21, size=count) * (made["places"] > 0)
    for name in ("sources", "targets"):
        made[name] = generator.random((count, 20)) * made["places"][:, None]
    made["kinds"] = generator.integers(12, size=(count, 9))
    made["counts"] = generator.integers(-200, 256, (count, 150)).clip(0)
    made["features"] = generator.integers(-128, 128, (count, 9, 21))
    made["named"]["first"], made["named"]["rest"] = 1.5, generator.normal(size=(count, 2))
    made["floats"] = generator.normal(size=(count, 9, 5))
    made["weights"] = generator.integers(-5, 5, (count, 20, 3))
    return made


@jit
def run(programs, sample, rows, out):
    program = programs[0]
    work = kernels.new_work(program)
    work[:] = np.nan  # nothing may depend on what was there
    kernels.forward(program, sample, work)
    for row in range(rows):
        for column in range(out.shape[1]):
            out[row, column] = work[program.outputs[0] + row * program.output_strides[0] + column]


@pytest.mark.parametrize("name", NETWORKS)
def test_the_compiled_form_gives_the_outputs_of_torch(name):
    node, made, generator = NETWORKS[name], samples(), np.random.default_rng(1)
    graph, stored = Graph(SAMPLE, out=node), made.view(np.uint8).reshape(len(made), -1)
    weights = {
        key: tensor + generator.normal(0, 0.1, tensor.shape).astype(np.float32)
        for key, tensor in graph.first_weights(0).items()
    }
    compiled = pickle.loads(pickle.dumps(CompiledGraph(graph, weights)))
    chosen, found = generator.permutation(len(made)), []
    for index in chosen:
        rows = made[node.rows.counted_by][index] if node.rows.counted_by else 1
        found.append(np.empty((rows, node.width), np.float32))
        run(compiled.program, stored[index], int(rows), found[-1])
    tensors = {key: torch.tensor(tensor) for key, tensor in weights.items()}
    expected = learning.forward(graph, tensors, learning.minibatch(graph, stored, chosen))["out"]
    assert expected.std() > 0.05
    np.testing.assert_allclose(np.concatenate(found), expected, atol=1e-4, rtol=1e-5)


def test_a_gradient_as_layers_is_that_of_torch():
    floats = read("floats", 5, PLACES)
    x = dense("a", floats * read("named", 1), 18, "relu")
    near = layers.join(x, layers.neighbour_sum(x, SOURCES, TARGETS))
    x += dense("d", layers.relu(dense("b", near, 7) + dense("c", layers.pool(x) * 0.2, 7)), 18)
    whole = layers.pool(x * dense("e", layers.pool(floats), 18)) * 0.01
    out = dense("f", whole, 1, "tanh") * dense("g", whole, 1) + 2
    graph, made = Graph(SAMPLE, out=out), samples(10)
    weights, stored = graph.first_weights(0), made.view(np.uint8).reshape(len(made), -1)
    batch = learning.minibatch(graph, stored, np.array([9]))
    given = batch.fields["floats"].requires_grad_()
    tensors = {key: torch.tensor(tensor) for key, tensor in weights.items()}
    learning.forward(graph, tensors, batch)["out"].backward()
    back = Graph(SAMPLE, out=gradients(out, [floats])[0])
    compiled, found = CompiledGraph(back, with_transposes(weights)), np.empty((9, 5), np.float32)
    run(compiled.program, stored[9], 9, found)
    assert given.grad.std() > 1e-3
    np.testing.assert_allclose(found, given.grad, atol=1e-5, rtol=1e-4)


def test_a_table_has_the_gradient_of_its_sums():
    graph, stored = Graph(SAMPLE, out=NETWORKS["table"]), samples(5).view(np.uint8).reshape(5, -1)
    batch = learning.minibatch(graph, stored, np.arange(5))
    table = torch.rand(12, 35, dtype=torch.float64, requires_grad=True)
    assert torch.autograd.gradcheck(
        lambda a: learning.forward(graph, {"a": a}, batch)["out"], table
    )


def test_those_networks_have_every_layer():
    graph = Graph(SAMPLE, **NETWORKS)
    assert {node.layer for node in graph.nodes} == set(Layer)


def test_layers_that_do_not_fit_and_too_many_weights_are_refused():
    for make in (lambda: EACH + WHOLE, lambda: layers.scatter(WHOLE, SOURCES)):
        with pytest.raises(ValueError, match="do not fit"):
            make()
    with pytest.raises(InputError, match="past the limit"):
        Graph(SAMPLE, out=layers.mlp("ab", WHOLE, 20_000))
