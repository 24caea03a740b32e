"""Pictures of a game. Nothing here is imported until one is asked for."""

from warboard.envs.drawing.pictures import image, svg, text
from warboard.envs.drawing.window import Window

__all__ = ["Window", "image", "svg", "text"]
