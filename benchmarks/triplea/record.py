"""A match's finished games, and the file that keeps them."""

import json
import os
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from warboard.configs.errors import InputError, brief, within
from warboard.configs.files import parse_json, read_text, write_atomically
from warboard.configs.schema import Schema, validate

KIND, FORMAT = "warboard triplea match", 1
SIDES = ("axis", "allies")  # the agent's, by turns
_MAX_BYTES = 64 * 2**20

Seconds = list[Annotated[float, Field(ge=0)]]


class Terms(Schema):
    """What all the games of a match have in common."""

    agent: str  # its fingerprint
    ai: Literal["Easy", "Fast", "Hard"]
    rounds: int
    seed: Annotated[int, Field(ge=0)]
    revision: int  # of the rules
    map: str  # a digest


class Played(Schema):
    """A finished game, from the agent's side."""

    result: Literal[-1, 0, 1]
    ending: Literal["rules", "tiebreak"]
    rounds: int
    cities: int
    income_mismatches: int  # TripleA's turns for which it would have paid another income
    agent_seconds: Seconds  # of CPU, for each turn
    triplea_seconds: Seconds


class Record(Schema):
    terms: Terms
    games: list[Played]


def read_record(path: Path) -> Record:
    text = read_text(path, _MAX_BYTES)
    with within(path):
        data = parse_json(text)
        if not isinstance(data, dict) or data.pop("kind", None) != KIND:
            raise InputError("not the file of a match against TripleA")
        if (version := data.pop("format", None)) != FORMAT:
            raise InputError(f"format {brief(version)} is unknown; this Warboard reads {FORMAT}")
        return validate(Record, data)


def kept_games(path: Path, terms: Terms) -> list[Played]:
    """The games at `path`, if there is a file. They must have been played on these terms."""
    if os.path.isdir(path):
        raise InputError(f"{path} is a folder; name a file")
    if not os.path.isfile(path):
        return []
    record = read_record(path)
    for key, value in terms:
        if getattr(record.terms, key) != value:
            raise InputError(f"{path} holds a match that differs in its {key}; choose another file")
    return record.games


def write_record(path: Path, record: Record) -> None:
    data = {"kind": KIND, "format": FORMAT} | record.model_dump()
    write_atomically(path, f"{json.dumps(data)}\n".encode())
