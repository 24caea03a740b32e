"""The templates of this package, compiled for one game."""

from types import ModuleType
from typing import TYPE_CHECKING

from warboard.engine.compile.templates import instantiate
from warboard.engine.play import learning, loop, observing, stepping


class Kernels:
    def __init__(self, rules: ModuleType, observer: ModuleType) -> None:
        if TYPE_CHECKING:  # each copy has the members of its template
            self.stepping, self.loop = stepping, loop
            self.observing, self.learning = observing, learning
        else:
            self.stepping = instantiate(stepping, rules=rules)
            self.loop = instantiate(loop, rules=rules)
            self.observing = instantiate(observing, rules=rules, observer=observer)
            self.learning = instantiate(learning, rules=rules, observer=observer)
