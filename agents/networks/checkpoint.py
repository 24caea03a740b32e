"""A checkpoint is a folder with `checkpoint.json` and the safetensors files that it names.

Those files are named after their contents and written first. Replacing the JSON is then the one
step that moves from the old checkpoint to the new, so a kill at any moment leaves one whole.
"""

import hashlib
import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Protocol

import numpy as np
import safetensors.numpy
from pydantic import Field
from safetensors import SafetensorError

from warboard.agents.networks.graph import Tensors
from warboard.configs.errors import InputError, brief, within
from warboard.configs.files import parse_json, read_text, write_atomically
from warboard.configs.schema import Schema, validate
from warboard.engine.ruleset import Ruleset

FORMAT = "warboard-checkpoint"
VERSION = 1
MANIFEST = "checkpoint.json"

_FILE = r"(weights|optimizer)-[0-9a-f]{16}\.safetensors"
FileName = Annotated[str, Field(pattern=f"^{_FILE}$")]


class Shape(Protocol):
    """A network or a value, without its weights."""

    ruleset: Ruleset

    def table(self) -> dict[str, Any]:
        """What a checkpoint stores, to build it again."""

    def shapes(self) -> dict[str, tuple[int, ...]]: ...


class GameRecord(Schema):
    name: str
    rules: str
    version: int
    seats: list[str]
    observation_shape: list[int]
    action_count: int
    config: dict[str, Any]

    @classmethod
    def of(cls, ruleset: Ruleset) -> "GameRecord":
        return cls(
            name=ruleset.name,
            rules=ruleset.family,
            version=ruleset.version,
            seats=list(ruleset.seats),
            observation_shape=list(ruleset.observation_shape),
            action_count=ruleset.action_count,
            config=ruleset.config,
        )

    def check_rules(self, ruleset: Ruleset) -> None:
        """Refuse a game whose observations mean something else."""
        trained = f"it was trained on {self.name}"
        if self.rules != ruleset.family:
            raise InputError(f"{trained}, not {ruleset.name}")
        if self.version != ruleset.version:
            raise InputError(f"{trained}-v{self.version}, not {ruleset.name}-v{ruleset.version}")

    def check(self, ruleset: Ruleset, any_game: bool = False) -> None:
        """Refuse a game that the weights were not made for."""
        self.check_rules(ruleset)
        wanted = GameRecord.of(ruleset)
        trained = f"it was trained on {self.name}"
        if self.name != wanted.name and not any_game:
            raise InputError(f"{trained}, not {wanted.name}")
        for key in ("observation_shape", "action_count"):
            ours, theirs = getattr(self, key), getattr(wanted, key)
            if ours != theirs:
                raise InputError(f"{trained} with {key} {ours}, but {wanted.name} has {theirs}")


class Manifest(Schema):
    format: str
    version: int
    game: GameRecord
    network: dict[str, Any]
    weights: FileName
    optimizer: FileName | None = None
    training: dict[str, Any] = Field(default_factory=dict)


def save(
    folder: Path,
    network: Shape,
    weights: Tensors,
    training: Mapping[str, Any],
    optimizer: Tensors | None = None,
) -> None:
    if not all(np.isfinite(array).all() for array in weights.values()):
        raise InputError(f"{folder}: not saved, as training has diverged; lower the learning rate")
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{folder}: cannot make the folder: {error.strerror}") from None
    manifest = Manifest(
        format=FORMAT,
        version=VERSION,
        game=GameRecord.of(network.ruleset),
        network=network.table(),
        weights=_write_tensors(folder, "weights", weights),
        optimizer=_write_tensors(folder, "optimizer", optimizer) if optimizer else None,
        training=dict(training),
    )
    write_atomically(folder / MANIFEST, f"{json.dumps(manifest.model_dump(), indent=1)}\n".encode())
    ours = re.compile(rf"{_FILE}|\.({_FILE}|{MANIFEST})\.\d+\.partial")
    for path in folder.iterdir():
        if ours.fullmatch(path.name) and path.name not in (manifest.weights, manifest.optimizer):
            path.unlink(missing_ok=True)


def stamp(folder: Path) -> bytes | None:
    """What tells one save in `folder` from another. None if it holds none that can be read."""
    try:
        return (folder / MANIFEST).read_bytes()
    except OSError:
        return None


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    if not path.is_file():
        raise InputError(f"{folder}: not a checkpoint, as it has no {MANIFEST}")
    text = read_text(path)
    with within(path):
        data = parse_json(text)
        if not isinstance(data, dict) or data.get("format") != FORMAT:
            raise InputError("not a Warboard checkpoint")
        if data.get("version") != VERSION:
            found = data.get("version")
            raise InputError(
                f"checkpoint version {brief(found)}, but this Warboard reads {VERSION}"
            )
        return validate(Manifest, data)


def read_weights(folder: Path, manifest: Manifest, network: Shape) -> Tensors:
    weights = _read_tensors(folder / manifest.weights)
    check_tensors(weights, network.shapes())
    return weights


def read_optimizer(folder: Path, manifest: Manifest) -> Tensors:
    return {} if manifest.optimizer is None else _read_tensors(folder / manifest.optimizer)


def check_tensors(tensors: Tensors, shapes: Mapping[str, tuple[int, ...]]) -> None:
    for name in sorted({*tensors, *shapes}):
        found = tensors[name].shape if name in tensors else None
        if found != shapes.get(name):
            raise InputError(f"the tensor {name} has shape {found}, not {shapes.get(name)}")
        if tensors[name].dtype != np.float32 or not np.isfinite(tensors[name]).all():
            raise InputError(f"the tensor {name} must hold finite float32 numbers")


def _file_name(kind: str, data: bytes) -> str:
    return f"{kind}-{hashlib.sha256(data).hexdigest()[:16]}.safetensors"


def _write_tensors(folder: Path, kind: str, tensors: Tensors) -> str:
    data = safetensors.numpy.save(tensors)
    name = _file_name(kind, data)
    write_atomically(folder / name, data)
    return name


def _read_tensors(path: Path) -> Tensors:
    try:
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    if path.name != _file_name(path.name.partition("-")[0], data):
        raise InputError(f"{path}: damaged, as its contents do not match its name")
    try:
        return safetensors.numpy.load(data)
    except (SafetensorError, KeyError, TypeError) as error:
        raise InputError(f"{path}: not a safetensors file of numpy arrays: {error}") from None
