"""Filling in the templates of the pages of results."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import jinja2

from warboard.benchmarks.stats.wording import heading
from warboard.benchmarks.tournament import wording
from warboard.envs.drawing.names import display_name, printable

_HERE = Path(__file__).parent


class _Templates(jinja2.Environment):
    """Takes `row.clear` and `row["clear"]` to mean the key. Jinja would find the dict's method."""

    def getattr(self, obj: Any, attribute: str) -> Any:
        if isinstance(obj, Mapping):
            return self.getitem(obj, attribute)
        return super().getattr(obj, attribute)

    def getitem(self, obj: Any, argument: Any) -> Any:
        if not isinstance(obj, Mapping):
            return super().getitem(obj, argument)
        return obj[argument] if argument in obj else self.undefined(obj=obj, name=argument)


def _shown(value: Any) -> Any:
    """What `{{ value }}` writes."""
    if value is None or (callable(value) and not isinstance(value, jinja2.Undefined)):
        raise TypeError(f"a template would show {value!r}")
    return printable(value) if type(value) is str else value


def render(template: str, /, **values: Any) -> bytes:
    """A page of `tournament`, `stats` or `suite`. A name that is not defined is an error."""
    templates = _Templates(
        loader=jinja2.FileSystemLoader([_HERE / name for name in ("tournament", "stats", "suite")]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=_shown,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(
        percent=wording.percent, elo=wording.elo, name=display_name, heading=heading
    )
    return templates.get_template(template).render(**values).encode()
