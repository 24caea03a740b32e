"""The render modes. Nothing that draws is imported until a frame is asked for."""

import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray

from warboard.configs.errors import InputError, unknown
from warboard.engine.game import Game

RENDER_MODES = ["human", "ansi", "rgb_array"]
RENDER_FPS = 4

Frame = str | NDArray[np.uint8] | None


class Renderer:
    """Draws games in one render mode, and owns the window of the human one."""

    def __init__(self, mode: str | None) -> None:
        if mode is not None and mode not in RENDER_MODES:
            raise InputError(unknown("render_mode", mode, RENDER_MODES))
        self.mode = mode
        self._window: Any = None

    def render(self, game: Game) -> Frame:
        if self.mode is None:
            warnings.warn("render() draws nothing without a render_mode", stacklevel=3)
            return None
        from warboard.envs import drawing

        if self.mode == "ansi":
            return drawing.text(game)
        if self.mode == "rgb_array":
            return drawing.image(game)
        if self._window is None:
            self._window = drawing.Window()
        self._window.show(game)
        return None

    def close(self) -> None:
        if self._window is not None:
            self._window.close()
            self._window = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Renderer, (self.mode,)  # a copy opens its own window


def svg(game: Game) -> str:
    from warboard.envs import drawing

    return drawing.svg(game)
