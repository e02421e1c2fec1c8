"""The words that the pages, the terminal and plain text share, so that all say the same things."""

import math
import re
from collections.abc import Iterator, Sequence

from autograder.course.result import Figure, Listing, PartResult, Picture, Status

STATUS_LABELS: dict[Status, str] = {
    "passed": "Passed",
    "wrong": "Wrong result",
    "missing": "Missing",
    "raised": "Raised an error",
    "timeout": "Ran out of time",
    "crashed": "Crashed",
}
_CAUSE_LABELS = dict.fromkeys(("forbidden", "loop", "must_call"), "Breaks a rule") | {
    "too_slow": "Too slow",
    "low_score": "Below the target",
}

_CODE = re.compile(r"`([^`\n]+)`")
_LISTED_ENTRIES = 6


def spans(message: str) -> Iterator[tuple[str, bool]]:
    """Split a message, and say of each piece whether it is code. A lone backtick is text."""
    return ((piece, at % 2 == 1) for at, piece in enumerate(_CODE.split(message)) if piece)


def points(value: float | None, digits: int = 2) -> str:
    if value is None:
        return "withheld"
    return f"{round(value, digits) + 0.0:.{digits}f}".rstrip("0").rstrip(".")


def signed(value: float) -> str:
    return f"{'+' if value > 0 else ''}{points(value, 6 if abs(value) < 0.01 else 2)}"


def status_label(part: PartResult) -> str:
    return _CAUSE_LABELS.get(part.cause or "") or STATUS_LABELS[part.status]


def figure_text(figure: Figure) -> str:
    earned = (
        ""
        if figure.share == 1
        else f" (earns {math.floor(100 * figure.share + 1e-9)}% of this check)"
    )
    return f"{figure.text or figure.check}{earned}"


def part_mark(part: PartResult) -> str:
    """Spell a part's mark. Public checks show none, since it would be read as a forecast."""
    return "public checks" if part.public else mark(part.score, part.max_score)


def mark(score: float | None, max_score: float) -> str:
    if score is None:
        return "withheld"
    # Rounding must not make a mark look full when it is not.
    digits = 6 if points(score) == points(max_score) else 2
    return f"{points(score, digits)} / {points(max_score, digits)}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def some_of(items: Sequence[str], limit: int) -> str:
    rest = f" and {len(items) - limit:,} more" if len(items) > limit else ""
    return ", ".join(items[:limit]) + rest


def checks_heading(part: PartResult) -> str:
    return "Failed check" if len(part.failed_checks) == 1 else "Failed checks"


def place(listing: Listing) -> str:
    return listing.file if listing.cell is None else f"{listing.file}, cell {listing.cell}"


def numbered(listing: Listing) -> list[tuple[str, str, bool]]:
    """Give each line's margin (an arrow and a number), its text, and whether it has the error."""
    lines = listing.source.split("\n")
    width = len(str(listing.first_line + len(lines) - 1))
    rows = []
    for number, line in enumerate(lines, listing.first_line):
        at_fault = number == listing.error_line
        margin = f"{'→' if at_fault else ' '} {number:>{width}}  "
        rows.append((margin, line.removesuffix("\r").expandtabs(4), at_fault))
    return rows


def entries_off(picture: Picture) -> str:
    """Say in words what a picture shows."""
    off = [at for at, is_off in enumerate(picture.off) if is_off]
    if not off:
        return ""
    if len(off) == len(picture.off):
        return f"In this example, all {len(off)} entries are off."
    columns = picture.shape[-1]
    indices = [
        f"[{at}]" if len(picture.shape) == 1 else f"[{at // columns}, {at % columns}]" for at in off
    ]
    how_many = f"{len(off)} of {len(picture.off)} entries {'is' if len(off) == 1 else 'are'} off"
    return f"In this example, {how_many}: {some_of(indices, _LISTED_ENTRIES)}."


def example_rows(part: PartResult) -> list[tuple[str, str, str]]:
    """List an example's values in the order shown: the kind of row, its label and its text."""
    if not (example := part.example):
        return []
    rows = [("argument", name, value) for name, value in example.arguments.items()]
    results = {"yours": example.got, "expected": example.expected}
    rows += [(kind, kind.title(), value) for kind, value in results.items() if value is not None]
    if example.assertion:
        rows.append(("printed", "Failed", example.assertion))
    if example.printed.strip():
        rows.append(("printed", "Printed", example.printed.rstrip()))
    return rows


def example_caption(part: PartResult) -> str:
    """Name the call, and what is compared where that is not simply its result."""
    if not (example := part.example):
        return ""
    plain = example.label == "the result" or example.got is None
    return f"`{example.call}`" + ("" if plain else f", looking at {example.label}")
