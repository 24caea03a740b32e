"""Writing graphs. Only the features of bytes that have changed are written again."""

from typing import Annotated, Any, Protocol

import numpy as np
from numpy.typing import NDArray

from warboard.engine.compile.addresses import address, array_at
from warboard.engine.compile.casts import wide
from warboard.engine.compile.comparing import nonzero, take_changes
from warboard.engine.compile.jit import borrow, jit
from warboard.engine.compile.program import hot_rule, rule
from warboard.engine.compile.records import copy_first, copy_record, prefetch_before, temporary
from warboard.engine.compile.sets import Regions, each, empty, has, only
from warboard.engine.core.state import Bytes, Indices, Records, record_type
from warboard.engine.graph.records import (
    CELL,
    GRAPHS,
    MAX_BLOCKS,
    MAX_OTHER_SPANS,
    NEVER_CLOSES,
    NO_CELL,
    SCALE,
    SPAN,
    SPAN_BYTES,
    Graphs,
    Shown,
    Span,
)

Floats = NDArray[np.float32]
Flags = NDArray[np.int8]

_AHEAD = 3  # games, whose changed rows are fetched while this one is written


class _Found(Protocol):
    bytes_: Annotated[NDArray[np.uint64], np.uint64, (MAX_OTHER_SPANS,)]  # by span


_FOUND = record_type(_Found)
_LINES = np.dtype([("lines", np.uint8, (3 * SPAN_BYTES,)), ("end", np.uint8)])  # hold a row


@rule
def _lay_out(g: Graphs, in_play: Regions, game: int) -> None:
    """Write a board's regions and edges, and the numbers that depend on no byte."""
    count, games = g.region_count, g.games
    exists = array_at(g.exists, np.int8, games * count)[game * count : (game + 1) * count]
    exists[:], region = 1, 0
    for row in each(g.rows):
        exists[region], region = has(in_play, row), region + 1
    borders = array_at(g.borders, np.int8, count * count)
    edges = array_at(g.edges, np.int8, games * count * count)[game * count * count :]
    for region in range(count):
        own, bordering, present = edges[region * count :], borders[region * count :], exists[region]
        for other in range(count):
            own[other] = bordering[other] & exists[other] & present
    blank = array_at(g.blank, np.float32, g.starts[MAX_BLOCKS])
    numbers = array_at(g.numbers, np.float32, games * len(blank))
    for block in range(MAX_BLOCKS):
        start, length = g.starts[block], g.starts[block + 1] - g.starts[block]
        copy_first(numbers[start * games + length * game :], blank[start:], length)


@rule
def _in_play(g: Graphs, seen: Bytes) -> Regions:
    rows = empty()
    for row in each(g.rows):
        if g.closer == NEVER_CLOSES or not seen[row * g.row_spans * SPAN_BYTES + g.closer]:
            rows |= only(row)
    return rows


@hot_rule
def _viewer(g: Graphs, seen: Bytes) -> int:
    viewer = 0
    for index in range(1, g.viewer_count):
        viewer = index if seen[np.uint64(g.viewers[index])] else viewer
    return viewer


@hot_rule
def _write_span(g: Graphs, game: int, span: Span, bytes_: int, seen: Bytes) -> None:
    cells, scales = array_at(g.cells, CELL, g.cell_count), array_at(g.scales, SCALE, g.scale_count)
    numbers = array_at(g.numbers, np.float32, g.games * g.starts[MAX_BLOCKS])
    at = wide(span.before) * g.games + wide(span.block) * game + wide(span.place)
    start, first = wide(span.start), wide(span.cells)
    for byte in each(bytes_):
        value, cell = seen[np.uint64(start + byte)], cells[np.uint64(first + byte)]
        while True:
            following = cell.next
            numbers[np.uint64(at + wide(cell.place))] = scales[cell.scale].numbers[value]
            if following == NO_CELL:
                break
            cell = cells[following]


@hot_rule
def _write_spans(
    g: Graphs, game: int, spans: Records, numbers: Any, seen: Bytes, kept: Bytes, turned: bool
) -> None:
    """Those in a range of `numbers`. All are compared first, so that their loads overlap."""
    found: _Found = temporary(_FOUND)
    (first, end), differing = numbers, 0
    for step in range(end - first):
        span: Span = spans[np.uint64(first + step)]
        start = wide(span.start)
        bytes_ = take_changes(seen, start, kept, (first + step) * SPAN_BYTES) & wide(span.read)
        if turned:
            bytes_ |= wide(span.moved) | wide(span.recoded) & nonzero(seen, start)
        found.bytes_[np.uint64(step)] = bytes_
        differing |= wide(bytes_ != 0) << step
    for step in each(differing):
        bytes_ = wide(found.bytes_[np.uint64(step)])
        _write_span(g, game, spans[np.uint64(first + step)], bytes_, seen)


@hot_rule
def _write_view(
    g: Graphs, game: int, viewer: int, rows: Regions, seen: Bytes, kept: Bytes, turned: bool
) -> None:
    """`turned` says that the graph was another viewer's, or blank."""
    spans = array_at(g.spans, SPAN, g.viewer_count * g.span_count)[viewer * g.span_count :]
    end, length = g.gated_spans, g.row_spans
    if end < g.span_count and seen[spans[end].start] | kept[end * SPAN_BYTES]:
        end = g.span_count
    _write_spans(g, game, spans, (g.other_spans, end), seen, kept, turned)
    for row in each(rows):
        _write_spans(g, game, spans, (row * length, (row + 1) * length), seen, kept, turned)


@hot_rule
def _kept(g: Graphs, game: int) -> Bytes:
    return array_at(g.kept, np.uint8, g.games * g.kept_bytes)[np.uint64(game * g.kept_bytes) :]


@hot_rule
def _update(
    g: Graphs, game: int, now: Shown, seen: Bytes, identity: int, decisions: int, changed: Any
) -> None:
    same_game, steps = now.begun != 0 and now.identity == identity, decisions - wide(now.decisions)
    if same_game and not steps:
        return
    viewer, kept = _viewer(g, seen), _kept(g, game)
    turned = viewer != now.viewer
    if not same_game:
        rows = _in_play(g, seen)
        if not now.begun or rows & ~now.in_play | now.in_play & ~rows:
            _lay_out(g, rows, game)
            now.begun, now.in_play, kept[: g.kept_bytes], turned = 1, rows, 0, True
    now.viewer, now.identity, now.decisions = viewer, identity, decisions
    if turned:  # as a constant, it is compiled out of the usual case
        _write_view(g, game, viewer, now.in_play, seen, kept, True)
    else:
        rows = now.in_play & (changed if same_game and steps == 1 else g.rows)
        _write_view(g, game, viewer, rows, seen, kept, False)


@hot_rule
def _fetch(g: Graphs, game: int, seen: Bytes, rows: Regions) -> None:
    """A row seldom changes, and so has left the nearer caches."""
    for row in each(rows):
        start = np.uint64(row * g.row_spans * SPAN_BYTES)
        prefetch_before(array_at(address(seen[start:]), _LINES, 1)[0], "end")
        prefetch_before(array_at(address(_kept(g, game)[start:]), _LINES, 1)[0], "end")


@jit
def update(
    graphs: Records,
    shown: Records,
    observations: Bytes,
    identities: Indices,
    decisions: NDArray[np.uint32],
    changed: Records,
) -> None:
    """Bring graphs up to date. The last three arguments are of the games that are observed."""
    g, seen = graphs[0], borrow(observations)
    for game in range(-_AHEAD, g.games):
        later = game + _AHEAD
        if later < g.games:
            _fetch(g, later, seen[later], changed[later] & shown[later].in_play)
        if game >= 0:
            identity, count = identities[game], wide(decisions[game])
            _update(g, game, shown[game], seen[game], identity, count, changed[game])


@jit
def write_new(
    wiring: Records, observations: Bytes, numbers: Floats, exists: Flags, edges: Flags
) -> None:
    """Write graphs that nothing will update."""
    g: Graphs = temporary(GRAPHS)
    copy_record(g, wiring[0])
    g.games, g.numbers = len(observations), address(numbers)
    g.exists, g.edges = address(exists), address(edges)
    kept = np.empty(g.kept_bytes, np.uint8)
    for game in range(g.games):
        seen = borrow(observations)[game]
        kept[:], rows = 0, _in_play(g, seen)
        _lay_out(g, rows, game)
        _write_view(g, game, _viewer(g, seen), rows, seen, borrow(kept), True)
