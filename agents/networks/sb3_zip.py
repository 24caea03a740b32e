"""The player in a zip that MaskablePPO saved.

Much of that file is pickled classes, which loading would run. Only its plain JSON and its tensors
are read here, the tensors by torch's `weights_only` reader, which builds nothing else.
"""

import importlib.util
import io
import re
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from warboard.agents.networks.agent import NetworkAgent
from warboard.agents.networks.checkpoint import check_tensors
from warboard.agents.networks.graph import Tensors
from warboard.agents.networks.policy import build_network
from warboard.configs.errors import InputError
from warboard.configs.files import parse_json
from warboard.engine.ruleset import Ruleset

_MOST_BYTES = 2**30
_ACTIVATIONS = {"Tanh": "tanh", "ReLU": "relu"}
_KNOWN_TENSOR = re.compile(r"(mlp_extractor\.(policy|value)_net\.\d+|action_net|value_net)\.\w+")
_NOT_SAVED = "not a file that MaskablePPO saved"
_ONLY_MLP = "only a plain MlpPolicy can be read; wrap any other in an agent class of your own"


def zip_agent(path: Path, ruleset: Ruleset, temperature: float = 1.0) -> NetworkAgent:
    data, tensors = _read(path)
    if not all(map(_KNOWN_TENSOR.fullmatch, tensors)) or "action_net.weight" not in tensors:
        raise InputError(_ONLY_MLP)
    # Activations take the odd places between the linear layers.
    names = [f"mlp_extractor.policy_net.{2 * depth}" for depth in range(len(tensors))]
    layers = {f"hidden{d}": name for d, name in enumerate(names) if f"{name}.bias" in tensors}
    hidden = [tensors[f"{name}.bias"].size for name in layers.values()]
    table = {"kind": "dense", "hidden": hidden, "activation": _activation(data), "inputs": "raw"}
    network = build_network(table, ruleset)

    shapes = network.shapes()
    weights = {name: np.zeros(shapes[name], np.float32) for name in ("value_weight", "value_bias")}
    for ours, theirs in {**layers, "actions": "action_net"}.items():
        for part in ("weight", "bias"):
            if f"{theirs}.{part}" in tensors:
                weights[f"{ours}_{part}"] = tensors[f"{theirs}.{part}"]
    try:
        check_tensors(weights, shapes)
    except InputError as error:
        raise InputError(f"it does not fit {ruleset.name}: {error}") from None
    return NetworkAgent(network, weights, temperature)


def _activation(data: Any) -> str:
    try:
        module, options = data["policy_class"]["__module__"], dict(data["policy_kwargs"])
    except (KeyError, TypeError, ValueError):
        raise InputError(f"{_NOT_SAVED}: its data describes no policy") from None
    if module != "sb3_contrib.common.maskable.policies" or "features_extractor_class" in options:
        raise InputError(_ONLY_MLP)
    name = str(options.get("activation_fn", "Tanh")).rpartition(".")[2].removesuffix("'>")
    if name not in _ACTIVATIONS:
        raise InputError(f"its activation is {name}; only Tanh and ReLU can be read")
    return _ACTIVATIONS[name]


def _read(path: Path) -> tuple[Any, Tensors]:
    if importlib.util.find_spec("torch") is None:
        raise InputError("reading it needs the train extra: in a clone, python install.py train")
    import torch

    try:
        with zipfile.ZipFile(path) as archive:
            for name in ("data", "policy.pth"):
                if name not in archive.namelist():
                    raise InputError(f"{_NOT_SAVED}: it has no {name}")
                if archive.getinfo(name).file_size > _MOST_BYTES:
                    raise InputError(f"it unpacks to over {_MOST_BYTES >> 30} GB")
            text, saved = archive.read("data"), archive.read("policy.pth")
    except InputError:
        raise
    except PermissionError as error:
        raise InputError(f"cannot read it: {error.strerror}") from None
    except Exception:  # zipfile and its decompressors raise many kinds, some with no readable text
        raise InputError(f"{_NOT_SAVED}: it is damaged, cut short or not a zip") from None
    data = parse_json(text)
    try:
        state = torch.load(io.BytesIO(saved), map_location="cpu", weights_only=True)
        return data, {str(name): tensor.float().numpy() for name, tensor in state.items()}
    except Exception:  # torch raises many kinds, with advice to unpickle that we must not pass on
        raise InputError("its policy.pth is damaged or holds more than tensors") from None
