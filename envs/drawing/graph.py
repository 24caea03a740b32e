"""Geometry for a board that has none: a box for each region and a line for each border."""

import math
from collections.abc import Collection, Mapping

import numpy as np
from numpy.typing import NDArray

from warboard.envs.drawing.geometry import Geometry, Place
from warboard.envs.drawing.scene import Outline, Point, rectangle

BOX_WIDTH, BOX_HEIGHT = 112, 66
CELL_WIDTH, CELL_HEIGHT = 140, 96
SMALLEST_WIDTH = 1120  # or the panel would not fit


def lay_out(borders: Mapping[str, Collection[str]]) -> Geometry:
    names = list(borders)
    adjacent = np.array([[other in borders[name] for other in names] for name in names])
    rows = math.ceil(math.sqrt(len(names)))
    columns = math.ceil(1.5 * len(names) / rows)
    width = max(SMALLEST_WIDTH, (columns + 1) * CELL_WIDTH)
    height = round((rows + 0.5) * CELL_HEIGHT)
    # Odd rows are shifted, so that fewer lines pass straight through a box.
    cells = np.array(
        [
            ((column + 0.75 + row % 2 / 2) * width / (columns + 1), (row + 0.75) * CELL_HEIGHT)
            for row in range(rows)
            for column in range(columns)
        ]
    ).round()
    spots = _spread(adjacent) * (width, height)
    centres = {
        name: (float(x), float(y))
        for name, (x, y) in zip(names, _settle(spots, cells, adjacent), strict=True)
    }
    places = {
        name: Place(
            at=(x, y - BOX_HEIGHT / 2 + 8),
            outlines=(rectangle(x - BOX_WIDTH / 2, y - BOX_HEIGHT / 2, BOX_WIDTH, BOX_HEIGHT),),
        )
        for name, (x, y) in centres.items()
    }
    links = {
        frozenset((name, other)): _link(centres[name], centres[other])
        for name in names
        for other in borders[name]
    }
    return Geometry(width, height, places, links)


def _spread(adjacent: NDArray[np.bool_]) -> NDArray[np.float64]:
    """Points in the unit square whose distances follow the number of steps between regions."""
    count = len(adjacent)
    steps = np.where(adjacent, 1.0, np.inf)
    np.fill_diagonal(steps, 0)
    for middle in range(count):
        steps = np.minimum(steps, steps[:, [middle]] + steps[[middle]])
    steps[np.isinf(steps)] = steps[np.isfinite(steps)].max() + 1

    # Classical scaling, then ranks on each axis to fill the square evenly.
    centring = np.eye(count) - 1 / count
    _, axes = np.linalg.eigh(-centring @ steps**2 @ centring)
    longest = axes[:, [-1, -min(2, count)]].round(9)
    return (longest.argsort(axis=0, kind="stable").argsort(axis=0) + 0.5) / count


def _settle(
    spots: NDArray[np.float64], cells: NDArray[np.float64], adjacent: NDArray[np.bool_]
) -> NDArray[np.float64]:
    """A cell for each region: the nearest free one, then swaps that shorten the lines."""
    free = list(range(len(cells)))
    order = []
    for spot in spots:
        order.append(free.pop(int(((cells[free] - spot) ** 2).sum(axis=1).argmin())))
    cells = cells[order + free]
    linked = np.pad(adjacent, (0, len(free))).astype(float)
    for _ in range(4 * len(cells)):
        lengths = ((cells[:, None] - cells) ** 2).sum(axis=2)
        cost = linked @ lengths  # of each region's lines if it stood in each cell
        change = cost - cost.diagonal()[:, None]
        change = change + change.T + 2 * linked * lengths
        first, second = np.unravel_index(change.argmin(), change.shape)
        if change[first, second] >= 0:
            break
        cells[[first, second]] = cells[[second, first]]
    return cells[: len(spots)]


def _link(start: Point, end: Point) -> Outline:
    """A long line is bowed, so that it cannot hide a shorter one in the same direction."""
    if math.dist(start, end) < 1.3 * CELL_WIDTH:
        return _on_edge(start, end), _on_edge(end, start)
    across, down = end[0] - start[0], end[1] - start[1]
    bow = 0.8 * CELL_HEIGHT / math.hypot(across, down)
    bend = start[0] + across / 2 + down * bow, start[1] + down / 2 - across * bow
    controls = np.array([_on_edge(start, bend), bend, _on_edge(end, bend)])
    along = np.linspace(0, 1, 11)
    weights = np.column_stack([(1 - along) ** 2, 2 * along * (1 - along), along**2])
    return tuple((x, y) for x, y in (weights @ controls).tolist())


def _on_edge(centre: Point, towards: Point) -> Point:
    across, down = towards[0] - centre[0], towards[1] - centre[1]
    reach = max(abs(across) / (BOX_WIDTH / 2), abs(down) / (BOX_HEIGHT / 2))
    return centre[0] + across / reach, centre[1] + down / reach
