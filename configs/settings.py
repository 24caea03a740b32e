"""Settings typed as `key=value`."""

import tomllib
from collections.abc import Iterable
from typing import Any

from warboard.configs.errors import InputError
from warboard.configs.files import merge


def parse_value(text: str) -> Any:
    """A TOML value such as `12`, `true` or `[1, 2]`. Anything else is a string."""
    text = text.strip()
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    try:
        table = tomllib.loads(f"value = {text}")
    except (ValueError, RecursionError):
        return text
    return table["value"] if len(table) == 1 else text


def parse_settings(settings: Iterable[str] | None) -> dict[str, Any]:
    """Nested tables from settings such as `units.fighter.move=4`. A later one wins."""
    merged: dict[str, Any] = {}
    for setting in settings or ():
        path, equals, text = setting.partition("=")
        keys = [key.strip().strip("\"'") for key in path.split(".")]
        if not equals or not all(keys):
            raise InputError(f"a setting is written key=value, not {setting!r}")
        value = parse_value(text)
        for key in reversed(keys):
            value = {key: value}
        merged = merge(merged, value)
    return merged
