"""Lays out a dependency graph in columns, each node to the right of those that it uses."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

NODE_HEIGHT = 24
_ROW, _LANE, _GAP, _MARGIN = 34, 10, 44, 4
_SWEEPS = 3

_Slot = str | tuple[str, int]
"""A node, or the lane by which a node's arrows pass through a column."""


class Box(NamedTuple):
    x: int
    y: int
    """Of its middle."""
    width: int


class Layout(NamedTuple):
    width: int
    height: int
    boxes: dict[str, Box]
    arrows: dict[tuple[str, str], str]
    """SVG paths, by the node that is used and its user."""


def lay_out(uses: Mapping[str, Collection[str]], widths: Mapping[str, int]) -> Layout:
    """Every node that is used must be a key of `uses`."""
    direct = _reduced(uses)
    column: dict[str, int] = {}
    for node, used in direct.items():
        column[node] = max((column[each] + 1 for each in used), default=0)
    routes: dict[tuple[str, str], list[_Slot]] = {
        (each, node): [each, *((each, x) for x in range(column[each] + 1, column[node])), node]
        for node, used in direct.items()
        for each in used
    }
    neighbours: dict[_Slot, dict[_Slot, None]] = {node: {} for node in uses}
    for route in routes.values():
        for left, right in pairwise(route):
            neighbours.setdefault(left, {})[right] = None
            neighbours.setdefault(right, {})[left] = None

    boxes: dict[_Slot, Box] = {}
    top = _MARGIN
    for component in _components(neighbours):
        columns: defaultdict[int, list[_Slot]] = defaultdict(list)
        for slot in component:
            columns[column[slot] if isinstance(slot, str) else slot[1]].append(slot)
        ordered = [columns[each] for each in range(len(columns))]
        heights = _heights(ordered, neighbours)
        x, shift = _MARGIN, top + _ROW / 2 - min(heights.values())
        for slots in ordered:
            width = max(widths[each] for each in slots if isinstance(each, str))
            boxes |= {each: Box(x, round(heights[each] + shift), width) for each in slots}
            x += width + _GAP
        top = round(max(heights.values()) + shift + _ROW / 2)
    return Layout(
        max((box.x + box.width for box in boxes.values()), default=0) + _MARGIN,
        top,
        {node: boxes[node] for node in uses},
        {ends: _path([boxes[each] for each in route]) for ends, route in routes.items()},
    )


def _reduced(uses: Mapping[str, Collection[str]]) -> dict[str, list[str]]:
    """Sort the nodes by dependency, and drop each edge that follows from others."""
    edges = {node: [*dict.fromkeys(used)] for node, used in uses.items()}
    while True:
        try:
            order = [*TopologicalSorter(edges).static_order()]
            break
        except CycleError as error:  # Mutual definitions use each other.
            used, user, *_ = error.args[1]
            edges[user].remove(used)
    beneath: dict[str, set[str]] = {}
    direct = {}
    for node in order:
        implied = set[str]().union(*(beneath[each] for each in edges[node]))
        direct[node] = [each for each in edges[node] if each not in implied]
        beneath[node] = implied.union(edges[node])
    return direct


def _components(neighbours: Mapping[_Slot, Collection[_Slot]]) -> Iterator[list[_Slot]]:
    seen: set[_Slot] = set()
    for first in neighbours:
        if first not in seen:
            seen.add(first)
            found = [first]
            for slot in found:
                found += [each for each in neighbours[slot] if each not in seen]
                seen.update(neighbours[slot])
            yield found


def _heights(
    columns: list[list[_Slot]], neighbours: Mapping[_Slot, Collection[_Slot]]
) -> dict[_Slot, float]:
    """Sweep to and fro, moving each slot toward its neighbours in the column before."""
    heights = {slot: float(row * _ROW) for slots in columns for row, slot in enumerate(slots)}
    for sweep in [columns, columns[::-1]] * _SWEEPS + [columns]:
        for before, slots in pairwise(sweep):
            fixed = set(before)
            wanted = {
                slot: fmean([heights[x] for x in neighbours[slot] if x in fixed] or [heights[slot]])
                for slot in slots
            }
            slots.sort(key=wanted.__getitem__)
            heights[slots[0]] = wanted[slots[0]]
            for above, slot in pairwise(slots):
                room = fmean(_ROW if isinstance(each, str) else _LANE for each in (above, slot))
                heights[slot] = max(wanted[slot], heights[above] + room)
            pushed = fmean(heights[slot] - wanted[slot] for slot in slots)
            heights |= {slot: heights[slot] - pushed for slot in slots}
    return heights


def _path(route: list[Box]) -> str:
    curves = (
        f"H{a.x + a.width}C{b.x - _GAP // 2} {a.y} {b.x - _GAP // 2} {b.y} {b.x - 6} {b.y}"
        for a, b in pairwise(route)
    )
    return f"M{route[0].x + route[0].width} {route[0].y}{''.join(curves)}h5"
