"""Which of its side's questions a learner answers, when a delegate answers the rest."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from warboard.configs.errors import InputError, brief, within
from warboard.configs.names import Names
from warboard.engine.ruleset import Ruleset, sides_of
from warboard.engine.view import View, topics_of

DEFAULT_DELEGATE = "greedy"


class Controls:
    """The questions put to the named powers in the named phases. With none named, all count."""

    def __init__(self, ruleset: Ruleset, names: str | Sequence[str]) -> None:
        with within("controls"):
            playing = list(dict.fromkeys(topic.power for topic in ruleset.topics if topic.power))
            known_phases = list(
                dict.fromkeys(topic.phase for topic in ruleset.topics if topic.phase)
            )
            if not playing:
                raise InputError(f"{ruleset.name} has no powers or phases to choose from")
            names = [names] if isinstance(names, str) else names
            if not isinstance(names, Sequence) or not names:
                raise InputError(f"must name powers or phases, not {brief(names)}")
            known = Names("power or phase", [*playing, *known_phases])
            chosen = {known.spelt(str(name)) for name in names}
        powers = [name for name in playing if name in chosen] or playing
        phases = [name for name in known_phases if name in chosen] or known_phases
        self.sides = {
            ruleset.sides[topic.seat] for topic in ruleset.topics if topic.power in powers
        }
        self.covered = np.array([t.power in powers and t.phase in phases for t in ruleset.topics])

    def cover(self, view: View) -> NDArray[np.bool_]:
        """Whether each row's question is the learner's."""
        return self.covered[topics_of(view)]


def sides_to_learn(ruleset: Ruleset, side: str | None, controls: Controls | None) -> list[int]:
    """By their order of play: the side named, or else each in which `controls` have a power."""
    sides = sides_of(ruleset)
    able = [k for k, name in enumerate(sides) if controls is None or name in controls.sides]
    if side is None:
        return able
    named = Names("side", sides).find(str(side))
    if named not in able:
        raise InputError(f"controls: names no power of the {sides[named]}")
    return [named]
