"""Checking data against a pydantic model, with errors that name the place."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from warboard.configs.errors import InputError, unknown
from warboard.configs.names import fold

M = TypeVar("M", bound=BaseModel)


class Schema(BaseModel):
    """A table of a config. Keys may be in any case or spelt with hyphens; none may be unknown."""

    model_config = ConfigDict(frozen=True, defer_build=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _match_keys(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        fields = {fold(name): name for name in cls.model_fields}
        matched = {}
        for key, value in data.items():
            field = key if key in cls.model_fields else fields.get(fold(str(key)))
            if field is None:
                raise ValueError(unknown("key", key, cls.model_fields))
            if field in matched:
                raise ValueError(f"{field} is given twice")
            matched[field] = value
        return matched


def validate(model: type[M], data: Any) -> M:
    """`data` as a `model`, or an InputError for its first fault."""
    try:
        return model.model_validate(data)
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(str(part) for part in fault["loc"])
        message = fault["msg"].removeprefix("Value error, ")
        if fault["type"] != "value_error" and isinstance(fault["input"], str | int | float):
            message += f", not {fault['input']!r}"
        raise InputError(f"{place}: {message}" if place else message) from None


@contextmanager
def within(place: object) -> Iterator[None]:
    """Put a file's name or a key before the message of any InputError raised inside."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
