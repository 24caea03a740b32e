"""A position's file, which is TOML or JSON."""

from pathlib import Path
from typing import Any

from warboard.configs.errors import InputError, within
from warboard.configs.files import parse_json, read_text, read_toml


def read_position(path: Path) -> dict[str, Any]:
    if path.suffix.lower() != ".json":
        return read_toml(path)
    text = read_text(path)
    with within(path):
        data = parse_json(text)
        if not isinstance(data, dict):
            raise InputError("a position must be a JSON object")
    return data
