"""Checking data against a pydantic model, with errors that name the place."""

from functools import cache
from typing import Any, Literal, TypeVar, get_args, get_origin

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from warboard.configs.errors import InputError, brief, unknown
from warboard.configs.names import fold

M = TypeVar("M", bound=BaseModel)


class Schema(BaseModel):
    """A table of a config. Keys and choices may be spelt in any way; none may be unknown."""

    model_config = ConfigDict(frozen=True, defer_build=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _match_keys(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        fields, choices = _spellings(cls)
        matched = {}
        for key, value in data.items():
            field = key if key in choices else fields.get(fold(str(key)))
            if field is None:
                raise ValueError(unknown("key", key, cls.model_fields))
            if field in matched:
                raise ValueError(f"{field} is given twice")
            if choices[field] and isinstance(value, str | int):
                value = choices[field].get(fold(str(value)), value)
            matched[field] = value
        return matched


@cache
def _spellings(model: type[BaseModel]) -> tuple[dict[str, str], dict[str, dict[str, str]]]:
    """A model's fields by their folded names, and each field's words to choose from likewise."""
    choices = {}
    for name, field in model.model_fields.items():
        words = get_args(field.annotation) if get_origin(field.annotation) is Literal else ()
        choices[name] = {fold(word): word for word in words if isinstance(word, str)}
    return {fold(name): name for name in choices}, choices


def validate(model: type[M], data: Any, context: Any = None) -> M:
    """`data` as a `model`, or an InputError for its first fault."""
    try:
        return model.model_validate(data, context=context)
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(str(part) for part in fault["loc"] if part != "[key]")
        message = fault["msg"].removeprefix("Value error, ")
        if fault["type"] != "value_error" and isinstance(fault["input"], str | int | float):
            message += f", not {brief(fault['input'])}"
        raise InputError(f"{place}: {message}" if place else message) from None
