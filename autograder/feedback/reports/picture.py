"""Draws a Picture as inline SVG. Shape and dashes carry the meaning; colour only repeats it."""

import math
from collections.abc import Callable, Sequence
from html import escape

from autograder.course.result import Picture
from autograder.feedback.reports.text import one_line
from autograder.feedback.reports.wording import entries_off

_WIDTH, _HEIGHT = 340, 216
_LEFT, _RIGHT, _TOP, _BOTTOM = 54, 312, 32, 180
_REACH = 8  # how many times the expected curve's height a value may stray and still set the scale
_MAX_SIDE = 40  # a grid with more rows or columns is too fine to read
_WRAP = 20  # columns of a grid for a vector

# Paths from a mark's centre.
_DOT = "m-2.5 0a2.5 2.5 0 1 0 5 0a2.5 2.5 0 1 0-5 0"
_CROSS = "m-4-4l8 8m0-8l-8 8"
_UP = "m0-4.5l4.5 8h-9z"
_DOWN = "m0 4.5l4.5-8h-9z"

# Attributes, so that a picture is whole without a style sheet.
_PAINT = {
    "axis": 'fill="none" stroke="currentColor" stroke-opacity=".25"',
    "expected": 'fill="none" stroke="#3b82f6" stroke-opacity=".55" stroke-width="6" '
    'stroke-linecap="round" stroke-linejoin="round"',
    "yours": 'fill="none" stroke="currentColor" stroke-width="1.5" stroke-dasharray="4 3"',
    "dot": 'fill="currentColor"',
    "cross": 'fill="none" stroke="#e5484d" stroke-width="2" stroke-linecap="round"',
    "arrow": 'fill="#e5484d"',
    "cell": 'fill="currentColor" fill-opacity=".1"',
    "off-cell": 'fill="#e5484d" fill-opacity=".2"',
}


def picture_svg(picture: Picture) -> str:
    """Empty where a picture would say no more than the numbers do."""
    size = len(picture.off)
    if not size == len(picture.got) == len(picture.expected) == math.prod(picture.shape):
        return ""
    got, expected = _finite(picture.got), _finite(picture.expected)
    x = [value for value in _finite(picture.x or []) if value is not None]
    if len(x) == size and len(set(x)) > 2 and any(value is not None for value in expected):
        return _curves(picture, x, got, expected)
    if any(picture.off) and not all(picture.off):
        return _grid(picture, got, expected)
    return ""


def _finite(values: Sequence[float | None]) -> list[float | None]:
    return [value if value is not None and math.isfinite(value) else None for value in values]


def _scale(low: float, high: float, start: float, end: float) -> Callable[[float], float]:
    """Maps low..high on to start..end. Values outside stop at the edge."""
    unit = max(abs(low), abs(high))  # high - low itself may overflow
    if low == high:
        return lambda _: (start + end) / 2
    span = high / unit - low / unit
    return lambda v: start + (end - start) * (min(max(v, low), high) / unit - low / unit) / span


def _range(got: list[float | None], expected: list[float | None]) -> tuple[float, float]:
    """Choose an axis's range, so that one huge value does not flatten the expected curve."""
    values = [value for value in expected if value is not None]
    low, high = min(values), max(values)
    reach = _REACH * (high - low or max(abs(high), 1))
    values += [value for value in got if value is not None and low - reach <= value <= high + reach]
    return min(values), max(values)


def _ticks(low: float, high: float, at: Callable[[float], float], gap: float) -> dict[str, float]:
    """Labels for both ends, and for zero where there is room."""
    ticks = {f"{value + 0.0:.3g}": at(value) for value in (low, high)}
    if low < 0 < high and all(abs(at(0) - other) > gap for other in ticks.values()):
        ticks["0"] = at(0)
    return ticks


def _curves(
    picture: Picture, x: list[float], got: list[float | None], expected: list[float | None]
) -> str:
    order = sorted(range(len(x)), key=x.__getitem__)
    low, high = _range(got, expected)
    across, up = _scale(min(x), max(x), _LEFT + 6, _RIGHT), _scale(low, high, _BOTTOM - 8, _TOP)
    x_ticks, y_ticks = _ticks(min(x), max(x), across, 36), _ticks(low, high, up, 12)

    def line(values: list[float | None]) -> str:
        steps, joined = [], False
        for at in order:
            value = values[at]
            shown = value is not None and low <= value <= high
            if value is not None and shown:
                point = f"{across(x[at]):.1f} {up(value):.1f}"
                steps.append(f"L{point}" if joined else f"M{point}h0")
            joined = shown
        return "".join(steps)

    marks = {"dot": "", "cross": "", "arrow": ""}
    for at in order:
        if (value := got[at]) is None:
            continue
        kind, shape, y = "dot", _DOT, up(value)
        if not low <= value <= high:
            kind, shape, y = ("arrow", _UP, _TOP - 9) if value > high else ("arrow", _DOWN, _BOTTOM)
        elif picture.off[at]:
            kind, shape = "cross", _CROSS
        marks[kind] += f"M{across(x[at]):.1f} {y:.1f}{shape}"
    gaps = [_text(across(x[at]), _BOTTOM - 2, "?") for at in order if got[at] is None]

    axes = f"M{_LEFT} {_TOP - 6}V{_BOTTOM}H{_RIGHT + 6}"
    axes += f"M{_LEFT} {up(0):.1f}H{_RIGHT + 6}" if low <= 0 <= high else ""
    axes += f"M{across(0):.1f} {_TOP - 6}V{_BOTTOM}" if min(x) < 0 < max(x) else ""
    body = [
        _path("axis", axes),
        _path("expected", line(expected) + "M54 8h18"),
        _path("yours", line(got) + "M146 8h20"),
        _path("dot", marks["dot"]),
        _path("cross", f"{marks['cross']}M222 8{_CROSS}"),
        _path("arrow", marks["arrow"]),
        *gaps,
        _text(80, 12, "expected", "start"),
        _text(171, 12, "yours", "start"),
        _text(231, 12, "off", "start"),
        *(_text(_LEFT - 4, y + 4, label, "end") for label, y in y_ticks.items()),
        *(_text(at, _BOTTOM + 16, label) for label, at in x_ticks.items()),
        _text((_LEFT + _RIGHT) / 2, _HEIGHT - 5, picture.x_label or ""),
    ]
    key = ["▲▼ off the scale"] * bool(marks["arrow"]) + ["? NaN or infinite"] * bool(gaps)
    if key:
        body.append(_text(_LEFT, _HEIGHT + 12, " · ".join(key), "start"))
    label = f"Your curve over the expected one. {entries_off(picture)}"
    return _svg(_WIDTH, _HEIGHT + 18 * bool(key), 1.25, label, body)


def _grid(picture: Picture, got: list[float | None], expected: list[float | None]) -> str:
    size, vector = len(got), len(picture.shape) == 1
    columns = min(size, _WRAP) if vector else picture.shape[-1]
    rows = math.ceil(size / columns)
    if max(rows, columns) > _MAX_SIDE:
        return ""
    step = max(12, min(24, 300 // max(rows, columns)))
    left, top = 26, 16
    paths = {"cell": "", "off-cell": "", "arrow": "", "cross": ""}
    meanings = {}
    for at, (yours, right) in enumerate(zip(got, expected, strict=True)):
        x, y = left + at % columns * step, top + at // columns * step
        paths["off-cell" if picture.off[at] else "cell"] += (
            f"M{x + 1} {y + 1}h{step - 2}v{step - 2}h{2 - step}z"
        )
        if picture.off[at]:
            kind, shape, meaning = _direction(yours, right)
            paths[kind] += f"M{x + step / 2} {y + step / 2}{shape}"
            meanings[meaning] = kind, shape

    body, bottom, x = [], top + rows * step, left
    for meaning, (kind, shape) in sorted(meanings.items(), reverse=True):
        paths[kind] += f"M{x + 5} {bottom + 14}{shape}"
        body.append(_text(x + 14, bottom + 18, meaning, "start"))
        x += 24 + 6 * len(meaning)
    every = 1 if step >= 18 else 5
    for column in range(0, columns, every):
        body.append(_text(left + (column + 0.5) * step, top - 4, str(column)))
    for row in range(0, rows if rows > 1 else 0, every):
        index = row * columns if vector else row
        body.append(_text(left - 4, top + (row + 0.5) * step + 4, str(index), "end"))
    body[:0] = [_path(kind, steps) for kind, steps in paths.items()]
    return _svg(max(left + columns * step + 2, x), bottom + 24, 1.1, entries_off(picture), body)


def _direction(yours: float | None, right: float | None) -> tuple[str, str, str]:
    if yours is None:
        return "cross", _CROSS, "NaN or infinite"
    if right is None or yours == right:  # equal once rounded for the record
        return "arrow", _DOT, "off"
    return ("arrow", _UP, "too high") if yours > right else ("arrow", _DOWN, "too low")


def _path(paint: str, steps: str) -> str:
    return f'<path {_PAINT[paint]} d="{steps}"/>' if steps else ""


def _text(x: float, y: float, text: str, anchor: str = "middle") -> str:
    # As entities, these are left alone by the guard against MathJax, whose spans would end the SVG.
    text = escape(one_line(text[:40])).replace("$", "&#36;").replace("\\", "&#92;")
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{text} </text>'


def _svg(width: int, height: int, zoom: float, label: str, body: list[str]) -> str:
    return (
        f'<svg viewBox="0 0 {width} {height}" width="{width * zoom:.0f}" role="img" '
        f'aria-label="{escape(label)}" font-size="11" fill="currentColor">{"".join(body)}</svg>'
    )
