"""A scene as SVG."""

from functools import lru_cache

from warboard.envs.drawing.names import escape
from warboard.envs.drawing.scene import (
    HALO_WIDTH,
    Box,
    Layer,
    Line,
    Outline,
    Picture,
    Polygon,
    Scene,
    Shape,
)

# Every shape inherits these.
STYLE = 'font-family="Helvetica, Arial, sans-serif" text-anchor="middle" stroke-linejoin="round"'


def document(scene: Scene) -> str:
    width, height = scene.board.width, scene.board.height + scene.panel.height
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" style="max-width:100%;height:auto" {STYLE}>'
        f"{_picture(scene.board, 0)}{_picture(scene.panel, scene.board.height)}</svg>\n"
    )


def _picture(picture: Picture, top: int) -> str:
    groups = [_element(Box(0, 0, picture.width, picture.height, picture.background))]
    for layer in picture.layers:
        if layer.shapes:
            title = f"<title>{escape(layer.note)}</title>" if layer.note else ""
            groups.append(f"<g>{title}{markup(layer)}</g>\n")
    return f'<g transform="translate(0 {top})">{"".join(groups)}</g>'


@lru_cache(maxsize=2048)
def markup(layer: Layer) -> str:
    return "".join(map(_element, layer.shapes))


def points(outline: Outline) -> str:
    return " ".join(f"{_number(x)},{_number(y)}" for x, y in outline)


@lru_cache(maxsize=2**13)
def _number(value: float) -> str:
    return f"{round(value, 1):g}"


@lru_cache(maxsize=256)
def _paint(fill: str | None, stroke: str | None, width: float) -> str:
    edge = f' stroke="{stroke}" stroke-width="{_number(width)}"' if stroke else ""
    return f'fill="{fill or "none"}"{edge}'


@lru_cache(maxsize=2**15, typed=True)
def _element(shape: Shape) -> str:
    if isinstance(shape, Polygon):
        paint = _paint(shape.fill, shape.stroke, shape.stroke_width)
        return f'<polygon points="{points(shape.points)}" {paint}/>'
    if isinstance(shape, Line):
        paint = _paint(None, shape.stroke, shape.stroke_width)
        return f'<polyline points="{points(shape.points)}" {paint}/>'
    if isinstance(shape, Box):
        return (
            f'<rect x="{_number(shape.left)}" y="{_number(shape.top)}" '
            f'width="{_number(shape.width)}" height="{_number(shape.height)}" '
            f'rx="{_number(shape.radius)}" {_paint(shape.fill, shape.stroke, shape.stroke_width)}/>'
        )
    anchor = "" if shape.anchor == "middle" else f' text-anchor="{shape.anchor}"'
    weight = ' font-weight="bold"' if shape.bold else ""
    rim = f' stroke="{shape.halo}" stroke-width="{2 * HALO_WIDTH:g}" paint-order="stroke"'
    return (
        f'<text x="{_number(shape.x)}" y="{_number(shape.baseline)}" '
        f'font-size="{_number(shape.size)}" fill="{shape.fill}"{anchor}{weight}'
        f"{rim if shape.halo else ''}>{escape(shape.words)}</text>"
    )
