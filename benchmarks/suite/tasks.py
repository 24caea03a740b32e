"""What the suite is: its tasks, their opponents and their references."""

import hashlib
import json
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from warboard.configs.errors import InputError
from warboard.configs.files import parse_json, read_text
from warboard.configs.names import Names
from warboard.engine.ruleset import Ruleset, load_ruleset

# Raise it whenever a task, an opponent or a reference changes. Only scores of one version compare.
SUITE_VERSION = 1
REFERENCES = Path(__file__).with_name("references.json")
TEST, TRAIN = "test", "train"


class Task(NamedTuple):
    name: str
    opponent: str
    generated: bool  # it then has two splits, and is played unless tasks are named

    @property
    def splits(self) -> tuple[str, ...]:
        return (TEST, TRAIN) if self.generated else (TEST,)

    def rules(self, split: str = TEST) -> Ruleset:
        return load_ruleset(self.name, split=split) if self.generated else load_ruleset(self.name)

    def digest(self) -> str:
        config = json.dumps(self.rules().config, sort_keys=True)
        return hashlib.sha256(config.encode()).hexdigest()[:16]

    def references(self) -> dict[str, float]:
        """The reference bots' scores against its opponent."""
        stored = stored_references()[self.name]
        if (stored["config"], stored["opponent"]) != (self.digest(), self.opponent):
            raise InputError(
                f"{self.name} has been edited, and is not the task of suite {SUITE_VERSION}"
            )
        return dict(stored["scores"])


_GENERATED = "land", "sea", "landing", "air", "economy", "skirmish"
_FIXED = "fall-of-france", "war-in-china", "aa-1939", "aa-1939-even", "aa-1941", "aa-1942"
TASKS = {
    **{name: Task(name, "general", True) for name in _GENERATED},
    **{name: Task(name, "general", False) for name in _FIXED},
    "wwii-half": Task("wwii-half", "greedy", False),
}


def named_tasks(names: Iterable[Any]) -> list[Task]:
    """In the suite's order, each once."""
    known = Names("task", TASKS)
    chosen = {known.spelt(str(name)) for name in names}
    return [task for name, task in TASKS.items() if name in chosen]


def usual_tasks() -> list[Task]:
    return [task for task in TASKS.values() if task.generated]


def normalised(score: Any, references: dict[str, float]) -> Any:
    """0 for `random`, and 1 for the better of the other references."""
    best = max(score for name, score in references.items() if name != "random")
    return (score - references["random"]) / (best - references["random"])


@cache
def stored_references() -> dict[str, Any]:
    return parse_json(read_text(REFERENCES))["tasks"]
