"""SB3's callbacks in a run, which calls MaskablePPO's `learn` once for each update."""

from collections.abc import Callable
from typing import Any

from stable_baselines3.common.callbacks import BaseCallback, CallbackList, ConvertCallback
from stable_baselines3.common.type_aliases import MaybeCallback

from warboard.configs.errors import InputError, brief


class Relay(CallbackList):
    """Shows its callbacks one training from start to end. One that returns False calls `stop`."""

    def __init__(self, given: MaybeCallback, stop: Callable[[], None]) -> None:
        listed = given if isinstance(given, list) else [] if given is None else [given]
        super().__init__([_as_callback(callback) for callback in listed])
        self._stop, self._started = stop, False

    def _init_callback(self) -> None:
        if not self._started:
            super()._init_callback()

    def _on_training_start(self) -> None:
        if not self._started:
            super()._on_training_start()
        self._started = True

    def _on_step(self) -> bool:
        if not super()._on_step():
            self._stop()
        return True

    def _on_training_end(self) -> None:
        """Only an update has ended."""

    def finish(self) -> None:
        if self._started:
            super()._on_training_end()


def _as_callback(given: Any) -> BaseCallback:
    if isinstance(given, BaseCallback):
        return given
    if isinstance(given, type) or not callable(given):
        raise InputError(f"a callback is an SB3 callback or a function, not {brief(given)}")
    return ConvertCallback(given)
