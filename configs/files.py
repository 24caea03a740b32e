"""Finding, reading and writing the files that users edit."""

import codecs
import copy
import json
import os
import re
import shutil
import threading
import tomllib
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from warboard.configs.errors import InputError, brief, unknown, within
from warboard.configs.names import fold

ROOT = Path(__file__).parent
MAX_FILE_BYTES = 4 * 2**20
MAX_DEPTH = 32  # of tables and lists within each other
MAX_LAYERS = 32  # a config and all that it extends
# What a config of each folder may extend by name, though it is not a whole one itself.
_BASES = {"games": [ROOT / "rules" / "bare-rules.toml"]}

Table = dict[str, Any]


def shipped(folder: str) -> list[str]:
    """The names of the configs in one of this package's folders, such as `games`."""
    return sorted(path.stem for path in (ROOT / folder).glob("*.toml"))


def locate(
    folder: str, name: str | os.PathLike[str], beside: Path = Path(), also: Iterable[Path] = ()
) -> Path:
    """The file that a shipped config or one of `also` is named for, or a path from `beside`."""
    text = os.fspath(name)
    if not text.lower().endswith(".toml"):
        named = {known: ROOT / folder / f"{known}.toml" for known in shipped(folder)}
        named |= {path.stem: path for path in also}
        for known, path in named.items():
            if fold(known) == fold(text):
                return path
        if not os.path.isfile(beside / text):
            raise InputError(unknown(folder.removesuffix("s"), text, named))
    return beside / text


def read_text(path: Path, limit: int = MAX_FILE_BYTES) -> str:
    """A text file in UTF-8, or in UTF-16 with a byte-order mark."""
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except ValueError:
        raise InputError(f"{brief(os.fspath(path))} cannot be the name of a file") from None
    if len(data) > limit:
        raise InputError(f"{path}: larger than the limit of {limit // 2**20} MB")
    utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = data.decode("utf-16" if utf16 else "utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: not UTF-8 text (byte {error.start}); save it as UTF-8") from None
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_toml(path: Path) -> Table:
    text = read_text(path)
    with within(path):
        if not text.strip():
            raise InputError("the file is empty")
        return copy.deepcopy(_parsed_toml(text))


@lru_cache(maxsize=16)  # every `Game("aa-1939")` reads its files again
def _parsed_toml(text: str) -> Table:
    return _parsed("TOML", tomllib.loads, text)


def parse_json(text: str | bytes) -> Any:
    return _parsed("JSON", lambda text: json.loads(text, object_pairs_hook=_without_repeats), text)


def plain(value: Any) -> Any:
    """For `json.dumps`: a path, any mapping or a numpy value as JSON can hold it."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return dict(value)
    if type(value).__module__.startswith("numpy"):
        return value.tolist()
    raise TypeError(brief(value))


def _without_repeats(pairs: list[tuple[str, Any]]) -> Table:
    table: Table = {}
    for key, value in pairs:
        if key in table:
            raise ValueError(f"the key {brief(key)} is given twice")
        table[key] = value
    return table


def _parsed(language: str, parse: Callable[[Any], Any], text: str | bytes) -> Any:
    try:
        data = parse(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"not valid {language}: {error}{_line_at_fault(error, text)}") from None
    level = [data] if isinstance(data, dict | list) else []
    for _ in range(MAX_DEPTH):
        contents = (nest.values() if isinstance(nest, dict) else nest for nest in level)
        level = [item for items in contents for item in items if isinstance(item, dict | list)]
    if level:
        raise InputError(f"nested more than {MAX_DEPTH} deep")
    return data


def _line_at_fault(error: Exception, text: str | bytes) -> str:
    """Quoted, which shows what an editor hides, such as a no-break space."""
    place = re.search(r"line (\d+)", str(error))
    lines = text.split("\n") if isinstance(text, str) else []
    return f": {brief(lines[int(place[1]) - 1])}" if place and int(place[1]) <= len(lines) else ""


def read_layers(path: Path, folder: str) -> list[tuple[Path, Table]]:
    """A config's file, after those that its `extends` key names, one or a list of them."""
    layers: list[tuple[Path, Table]] = []

    def read(path: Path, children: tuple[Path, ...]) -> None:
        data = read_toml(path)
        with within(path):
            if path.resolve() in children:
                raise InputError("extends itself")
            if len(layers) + len(children) >= MAX_LAYERS:
                raise InputError(f"a config can be made of at most {MAX_LAYERS} files")
            data = merge({"extends": []}, data)
            named = data.pop("extends")
            names = named if isinstance(named, list) else [named]
            with within("extends"):
                if not all(isinstance(name, str) for name in names):
                    raise InputError("must be the name or path of a config")
                parents = [
                    locate(folder, name, path.parent, _BASES.get(folder, ())) for name in names
                ]
        for parent in parents:
            read(parent, (*children, path.resolve()))
        layers.append((path, data))

    read(path, ())
    return layers


def read_config(path: Path, folder: str) -> Table:
    """A config merged over those that it extends."""
    merged: Table = {}
    for source, layer in read_layers(path, folder):
        with within(source):
            merged = merge(merged, layer)
    return merged


def merge(
    base: Mapping[str, Any],
    changes: Mapping[str, Any],
    meaning: Callable[[str], str] = fold,
    as_table: Callable[[Any], Any] = lambda value: value,
) -> Table:
    """`base` with `changes`: tables merge key by key, and anything else is replaced.

    Keys with one `meaning` are one key. `as_table` opens a value that stands for a table. `false`
    in place of anything but a flag removes it, and leaves None.
    """
    merged = dict(base)
    spellings = {meaning(str(key)): key for key in base}
    given: dict[str, str] = {}
    for typed, value in changes.items():
        key = typed if typed in base else spellings.get(meaning(str(typed)), typed)
        if given.setdefault(key, typed) != typed:
            raise InputError(f"{brief(given[key])} and {brief(typed)} are the same key")
        old = merged.get(key, False)
        if isinstance(value, Mapping) and isinstance(table := as_table(old), Mapping):
            with within(key):
                value = merge(table, value, meaning, as_table)
        elif value is False and not isinstance(old, bool):
            value = None
        merged[key] = value
    return merged


def write_atomically(path: Path, data: bytes) -> None:
    """Replace the file at `path` in one step, so that a failed write leaves the old one whole.

    A link is followed, and a device or a pipe is written to: replacing those would destroy them.
    """
    try:
        if path.exists() and not path.is_file():
            path.write_bytes(data)
        else:
            _replace(Path(os.path.realpath(path)), data)
    except OSError as error:
        raise InputError(f"{path}: cannot write: {error.strerror}") from None


def _replace(path: Path, data: bytes) -> None:
    partial = path.parent / f".{path.name}.{threading.get_native_id()}.partial"
    try:
        with partial.open("wb") as file:
            with suppress(OSError):  # there is no old file, or the disk has no permissions
                shutil.copymode(path, partial)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        if os.path.exists(partial):
            partial.unlink()
