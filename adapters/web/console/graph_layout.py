"""Layout of a neuron's paths, with a row for each name so that none overlap."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from memory_core.hebbian.recall.overview import Path, Spot

_WIDE, _NARROW = 1160, 340
_ROW, _MARGIN, _LEAST_HEIGHT = 34, 50, 380
# A branch needs room for its name above it.
_LEAST_ROWS = 1.8
# How far from the middle, at the centre's height and at the picture's edge.
_BRANCH_X, _TWIG_X = (215, 150), (375, 320)
_LETTERS = (28, 24, 27)


@dataclass(frozen=True, slots=True)
class Dot:
    spot: Spot
    x: int
    y: int
    radius: int
    label: str
    label_x: int
    label_y: int
    anchor: Literal["start", "middle", "end"]
    depth: int


@dataclass(frozen=True, slots=True)
class Line:
    path: Path
    start: Spot
    curve: str
    width: float


@dataclass(frozen=True, slots=True)
class Picture:
    """Its origin is in the middle."""

    width: int
    height: int
    dots: list[Dot]
    lines: list[Line]


def narrow(centre: Spot, branches: list[Path]) -> Picture:
    """For a phone: each path hangs beneath the one that it comes from."""
    rows = sum(1 + len(branch.onward) for branch in branches)
    picture = Picture(_NARROW, (rows + 2) * _ROW + 10, [], [])

    def add(spot: Spot, depth: int) -> Dot:
        x = 30 + 40 * depth - _NARROW // 2
        y = (len(picture.dots) + 1) * _ROW + 10 * bool(depth) - picture.height // 2
        radius, label = min(_radius(spot, depth), 16 - 5 * depth), _label(spot, depth)
        picture.dots.append(Dot(spot, x, y, radius, label, x + radius + 12, y + 5, "start", depth))
        return picture.dots[-1]

    def hang(start: Dot, paths: Iterable[Path]) -> None:
        for path in paths:
            end = add(path.to, start.depth + 1)
            curve = f"M{start.x} {start.y}V{end.y - 20}q0 20 20 20H{end.x}"
            # The shorter ones, which are the stronger, go on top.
            picture.lines.insert(0, Line(path, start.spot, curve, _thickness(path, end.depth)))
            hang(end, path.onward)

    hang(add(centre, 0), branches)
    return picture


def wide(centre: Spot, branches: list[Path]) -> Picture:
    """To the left and right of the centre."""
    sides: dict[int, list[Path]] = {1: [], -1: []}
    for branch in branches:
        min(sides.values(), key=_rows).append(branch)
    height = max(round(max(map(_rows, sides.values())) * _ROW) + 2 * _MARGIN, _LEAST_HEIGHT)
    middle = Dot(centre, 0, 0, _radius(centre, 0), _label(centre, 0), 0, 50, "middle", 0)
    picture = Picture(_WIDE, height, [middle], [])
    for side, paths in sides.items():
        row = (height - 2 * _MARGIN) / max(_rows(paths), 7)
        top = -_rows(paths) * row / 2
        for path in paths:
            room = _rows([path]) * row
            _grow(picture, middle, path, side, top + room / 2, row)
            top += room
    return picture


def _grow(picture: Picture, start: Dot, path: Path, side: int, at: float, row: float) -> None:
    depth, spot, y = start.depth + 1, path.to, round(at)
    near, far = _BRANCH_X if depth == 1 else _TWIG_X
    x = side * round(near + (far - near) * (2 * y / picture.height) ** 2)
    radius, label = _radius(spot, depth), _label(spot, depth)
    if depth == 1 and path.onward:
        dot = Dot(spot, x, y, radius, label, x, y - radius - 10, "middle", depth)
    else:
        beside = x + side * (radius + 10)
        dot = Dot(spot, x, y, radius, label, beside, y + 5, "start" if side > 0 else "end", depth)
    bend = (start.x + x) // 2
    curve = f"M{start.x} {start.y}C{bend} {start.y} {bend} {y} {x} {y}"
    picture.dots.append(dot)
    picture.lines.append(Line(path, start.spot, curve, _thickness(path, depth)))
    for place, twig in enumerate(path.onward):
        _grow(picture, dot, twig, side, at + (place - (len(path.onward) - 1) / 2) * row, row)


def _radius(spot: Spot, depth: int) -> int:
    use = min(math.log2(1 + spot.accesses), 7)
    return round((22, 7 + use, 4 + use / 2)[depth])


def _thickness(path: Path, depth: int) -> float:
    return round((1 + 5 * path.weight) / depth, 1)


def _rows(paths: list[Path]) -> float:
    return sum(max(len(path.onward), _LEAST_ROWS) for path in paths)


def _label(spot: Spot, depth: int) -> str:
    """A path is told by its end, and a sentence by its start."""
    name, letters = spot.name, _LETTERS[depth]
    if len(name) <= letters:
        return name
    if spot.kind != "file":
        return name[: letters - 1].rstrip() + "…"
    tail = name[1 - letters :]
    return "…" + (tail[tail.index("/") :] if "/" in tail else tail)
