"""Finding, reading and writing the files that users edit."""

import codecs
import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from warboard.configs.errors import InputError, unknown
from warboard.configs.names import fold

ROOT = Path(__file__).parent
MAX_FILE_BYTES = 4 * 2**20


def shipped(folder: str) -> list[str]:
    """The names of the configs in one of this package's folders, such as `games`."""
    return sorted(path.stem for path in (ROOT / folder).glob("*.toml"))


def locate(folder: str, name: str | os.PathLike[str], beside: Path = Path()) -> Path:
    """The file for a shipped config's name, or for a path relative to `beside`."""
    text = os.fspath(name)
    if not text.lower().endswith(".toml"):
        for known in shipped(folder):
            if fold(known) == fold(text):
                return ROOT / folder / f"{known}.toml"
        if not os.path.isfile(beside / text):
            raise InputError(unknown(folder.removesuffix("s"), text, shipped(folder)))
    return beside / text


def read_text(path: Path, limit: int = MAX_FILE_BYTES) -> str:
    """A text file in UTF-8, or in UTF-16 with a byte-order mark."""
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    if len(data) > limit:
        raise InputError(f"{path}: larger than the limit of {limit // 2**20} MB")
    utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = data.decode("utf-16" if utf16 else "utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: not UTF-8 text (byte {error.start}); save it as UTF-8") from None
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path}: not valid TOML: {error}") from None


def read_config(path: Path, folder: str, _children: tuple[Path, ...] = ()) -> dict[str, Any]:
    """A config merged over those that its `extends` key names, one or a list of them."""
    if path.resolve() in _children:
        raise InputError(f"{path}: extends itself")
    data = read_toml(path)
    parents = data.pop("extends", [])
    merged: dict[str, Any] = {}
    for parent in parents if isinstance(parents, list) else [parents]:
        if not isinstance(parent, str):
            raise InputError(f"{path}: extends: must be the name or path of a config")
        parent_path = locate(folder, parent, path.parent)
        merged = merge(merged, read_config(parent_path, folder, (*_children, path.resolve())))
    return merge(merged, data)


def merge(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """`base` with `changes`: tables merge key by key, anything else is replaced."""
    merged = dict(base)
    spellings = {fold(key): key for key in base}
    for typed, value in changes.items():
        key = spellings.get(fold(str(typed)), typed)
        both_tables = isinstance(value, Mapping) and isinstance(merged.get(key), Mapping)
        merged[key] = merge(merged[key], value) if both_tables else value
    return merged


def write_atomically(path: Path, data: bytes) -> None:
    """Replace `path` in one step, so that a failed write leaves the old file whole."""
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        with partial.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        raise InputError(f"{path}: cannot write: {error.strerror}") from None
    finally:
        if os.path.exists(partial):
            partial.unlink()
