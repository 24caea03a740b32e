"""Scenes as an animated GIF."""

import io
from collections.abc import Sequence

from PIL import Image

from warboard.envs.drawing import bitmap
from warboard.envs.drawing.scene import Scene

_LAST_FRAME_MS = 2500


def gif(scenes: Sequence[Scene], frame_ms: int) -> bytes:
    # With one palette and no dithering, a frame stores only the pixels that changed.
    samples = [bitmap.paint(scenes[index]) for index in (0, len(scenes) // 2, -1)]
    width, height = samples[0].size
    sheet = Image.new("RGB", (width, height * len(samples)))
    for row, sample in enumerate(samples):
        sheet.paste(sample, (0, row * height))
    colours = sheet.quantize(255, Image.Quantize.FASTOCTREE)

    frames = (
        bitmap.paint(scene).quantize(palette=colours, dither=Image.Dither.NONE) for scene in scenes
    )
    durations = [frame_ms] * (len(scenes) - 1) + [_LAST_FRAME_MS]
    buffer = io.BytesIO()
    next(frames).save(
        buffer,
        "gif",
        save_all=True,
        append_images=frames,
        duration=durations if len(scenes) > 1 else _LAST_FRAME_MS,
        loop=0,
    )
    return buffer.getvalue()
