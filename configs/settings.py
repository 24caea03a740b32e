"""Settings typed as `key=value`."""

import json
import re
import tomllib
from collections.abc import Iterable, Mapping
from typing import Any

from warboard.configs.errors import InputError, brief
from warboard.configs.files import MAX_DEPTH, merge

_KEY = r"""\s*(?:"[^"]+"\s*|'[^']+'\s*|[^\s."'=][^.=]*)"""
_SETTING = re.compile(rf"({_KEY}(?:\.{_KEY}){{0,{MAX_DEPTH}}})=(.*)", re.S)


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
        match = _SETTING.fullmatch(setting)
        if not match:
            raise InputError(
                f"a setting is written key=value, not {brief(setting)}; quote a name with a dot"
            )
        value = parse_value(match[2])
        for key in reversed(re.findall(_KEY, match[1])):
            value = {key.strip().strip("\"'"): value}
        merged = merge(merged, value)
    return merged


def differences(old: Mapping[str, Any], new: Mapping[str, Any]) -> dict[str, tuple[Any, Any]]:
    """The old and new value of each dotted key that differs. None stands for no value."""
    found: dict[str, tuple[Any, Any]] = {}
    for key in {**old, **new}:
        before, after = old.get(key), new.get(key)
        name = key if re.fullmatch(r"[\w-]+", key) else json.dumps(key, ensure_ascii=False)
        if isinstance(before, Mapping) and isinstance(after, Mapping):
            found |= {f"{name}.{inner}": pair for inner, pair in differences(before, after).items()}
        elif before != after:
            found[name] = before, after
    return found
