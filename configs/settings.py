"""Settings typed as `key=value`."""

import json
import re
import tomllib
from collections.abc import Iterable, Mapping
from typing import Any

from warboard.configs.errors import InputError, brief
from warboard.configs.files import MAX_DEPTH, merge

MOST_IN_A_RANGE = 1000

# The dots of "Karelia S.S.R." are part of the name. The last may also be the one before a key.
_INITIALS = r"(?:(?<=[ _-])[a-z](?:\.[a-z])+|(?<![A-Za-z])[A-Z](?:\.[A-Z])+)\b(?:\.(?=\s*[.=]))?"
_KEY = rf"""\s*(?:"[^"]+"\s*|'[^']+'\s*|(?![\s"'])(?:{_INITIALS}|[^.=])++)"""
_RANGE = re.compile(r"([-+]?\d{1,18})\s*\.\.\s*([-+]?\d{1,18})")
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
        merged = merge(merged, nested(match[1], parse_value(match[2])))
    return merged


def parse_sweep(sweep: str) -> tuple[str, list[Any]]:
    """The key and values of `key=a,b,c`, where `3..5` is `3,4,5`.

    A value with a comma is in quotes or brackets.
    """
    match = _SETTING.fullmatch(sweep)
    if not match or not match[2].strip(", "):
        raise InputError(f"a sweep is written key=a,b,c or key=low..high, not {brief(sweep)}")
    values = parse_value(f"[{match[2]}]")
    if not isinstance(values, list):
        values = [value for text in match[2].split(",") if text.strip() for value in _values(text)]
    return match[1].strip(), values


def _values(text: str) -> Iterable[Any]:
    """Those of a range, with both its ends, or else the one value."""
    if ends := _RANGE.fullmatch(text.strip()):
        first, last = int(ends[1]), int(ends[2])
        if abs(last - first) >= MOST_IN_A_RANGE:
            raise InputError(f"{ends[0]} has more than {MOST_IN_A_RANGE:,} values")
        return range(first, last + 1) if first <= last else range(first, last - 1, -1)
    if ".." in text and re.fullmatch(r"[-+.\d\s]+", text):
        raise InputError(f"a range is two whole numbers, as in 3..5, not {brief(text.strip())}")
    return [parse_value(text)]


def nested(dotted: str, value: Any) -> dict[str, Any]:
    """The tables that hold `value` under a key such as `units.fighter.move`."""
    match = _SETTING.fullmatch(f"{dotted}=")
    if not match or match[2]:
        raise InputError(f"{brief(dotted)} is not a key such as units.fighter.move")
    for key in reversed(re.findall(_KEY, match[0])):
        value = {key.strip().strip("\"'"): value}
    return dict(value)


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
