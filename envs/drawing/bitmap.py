"""A scene as pixels."""

from functools import lru_cache

from PIL import Image, ImageDraw, ImageFont

from warboard.envs.drawing.names import printable
from warboard.envs.drawing.scene import (
    HALO_WIDTH,
    Box,
    Line,
    Outline,
    Picture,
    Polygon,
    Scene,
    Shape,
)

# Pillow draws hard edges, so shapes are drawn this much larger and the picture is shrunk.
_ZOOM = 3
_ANCHORS = {"start": "ls", "middle": "ms", "end": "rs"}


def paint(scene: Scene) -> Image.Image:
    whole = Image.new("RGB", (scene.board.width, scene.board.height + scene.panel.height))
    whole.paste(_picture(scene.board))
    whole.paste(_picture(scene.panel), (0, scene.board.height))
    return whole


@lru_cache(maxsize=4096)
def text_width(words: str, size: float) -> float:
    return _font(100).getlength(_one_line(words)) * size / 100


def _one_line(words: str) -> str:
    return printable(words).replace("\n", " ")


@lru_cache(maxsize=64)
def _font(size: float) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    """Pillow's own font, so that a picture is the same on every machine."""
    return ImageFont.load_default(size)


@lru_cache(maxsize=2048)
def _lettering(words: str, size: float, anchor: str, weight: float) -> tuple[Image.Image, int, int]:
    """The mask of some words, and its offset from their anchor."""
    font, words = _font(size), _one_line(words)
    left, top, right, bottom = map(int, font.getbbox(words, anchor=anchor, stroke_width=weight + 1))
    mask = Image.new("L", (right - left, bottom - top))
    ImageDraw.Draw(mask).text((-left, -top), words, 255, font, anchor, stroke_width=weight)
    return mask, left, top


def _picture(picture: Picture) -> Image.Image:
    canvas = Image.new("RGB", (picture.width * _ZOOM, picture.height * _ZOOM), picture.background)
    pen = ImageDraw.Draw(canvas)
    for layer in picture.layers:
        for shape in layer.shapes:
            _draw(pen, shape)
    return canvas.reduce(_ZOOM)


def _zoomed(outline: Outline) -> list[tuple[float, float]]:
    return [(x * _ZOOM, y * _ZOOM) for x, y in outline]


def _stroke(pen: ImageDraw.ImageDraw, outline: Outline, colour: str, width: float) -> None:
    pen.line(_zoomed(outline), colour, round(width * _ZOOM), "curve" if width > 2 else None)


def _draw(pen: ImageDraw.ImageDraw, shape: Shape) -> None:
    if isinstance(shape, Polygon):
        if shape.fill:
            pen.polygon(_zoomed(shape.points), shape.fill)
        if shape.stroke:
            _stroke(pen, shape.points + shape.points[:1], shape.stroke, shape.stroke_width)
    elif isinstance(shape, Line):
        _stroke(pen, shape.points, shape.stroke, shape.stroke_width)
    elif isinstance(shape, Box):
        # SVG centres a stroke on the edge, and Pillow keeps it inside.
        margin = shape.stroke_width / 2 if shape.stroke else 0
        left, top = round((shape.left - margin) * _ZOOM), round((shape.top - margin) * _ZOOM)
        right = round((shape.left + shape.width + margin) * _ZOOM) - 1
        bottom = round((shape.top + shape.height + margin) * _ZOOM) - 1
        radius = round((shape.radius + margin) * _ZOOM) if shape.radius else 0
        width = round(shape.stroke_width * _ZOOM)
        pen.rounded_rectangle((left, top, right, bottom), radius, shape.fill, shape.stroke, width)
    elif shape.words:
        size, anchor = shape.size * _ZOOM, _ANCHORS[shape.anchor]
        coats = [(shape.halo, HALO_WIDTH * _ZOOM)] if shape.halo else []
        for colour, weight in [*coats, (shape.fill, size * (0.028 if shape.bold else 0.008))]:
            mask, left, top = _lettering(shape.words, size, anchor, weight)
            corner = round(shape.x * _ZOOM) + left, round(shape.baseline * _ZOOM) + top
            pen.bitmap(corner, mask, colour)
