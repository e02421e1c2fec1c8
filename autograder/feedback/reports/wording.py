"""The words that the pages, the terminal and plain text share, so that all say the same things."""

import itertools
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from autograder.course.result import Figure, Listing, PartResult, Picture, Slip, Status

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


def _is_unchecked(part: PartResult) -> bool:
    """Say whether a part is a helper that is run only through the code that uses it."""
    return part.status == "passed" and not (part.checks or part.max_score)


def status_sign(part: PartResult) -> str:
    return "·" if _is_unchecked(part) else "✓" if part.status == "passed" else "✗"


def status_label(part: PartResult) -> str:
    if _is_unchecked(part):
        return "Not checked by itself"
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


def all_of(items: Iterable[str], word: str = "and") -> str:
    """Join one or more items as in a sentence: `a, b and c`."""
    *others, last = items
    return f"{', '.join(others)} {word} {last}" if others else last


def code_names(names: Iterable[str], word: str = "and") -> str:
    """Join one or more names as in a sentence, each marked as code."""
    return all_of((f"`{name}`" for name in names), word)


def some_of(items: Sequence[str], limit: int) -> str:
    rest = f" and {len(items) - limit:,} more" if len(items) > limit else ""
    return ", ".join(items[:limit]) + rest


def checks_heading(part: PartResult) -> str:
    return "Failed check" if len(part.failed_checks) == 1 else "Failed checks"


def place(listing: Listing | Slip) -> str:
    return listing.file if listing.cell is None else f"{listing.file}, cell {listing.cell}"


def numbered(listing: Listing, slips: Sequence[Slip] = ()) -> list[tuple[str, str, bool]]:
    """Give each line's margin (an arrow and a number), its text, and whether it is at fault."""
    lines = listing.source.split("\n")
    width = len(str(listing.first_line + len(lines) - 1))
    rows = []
    for number, line in enumerate(lines, listing.first_line):
        at_fault = number == listing.error_line or slip_at(listing, number, slips) is not None
        margin = f"{'→' if at_fault else ' '} {number:>{width}}  "
        rows.append((margin, line.removesuffix("\r").expandtabs(4), at_fault))
    return rows


def slip_at(listing: Listing, line: int, slips: Sequence[Slip]) -> Slip | None:
    place = listing.file, listing.cell, line
    return next((slip for slip in slips if (slip.file, slip.cell, slip.line) == place), None)


def condition_text(part: PartResult) -> str:
    verdict = "It passes the public checks" if part.public else "Right"
    return f"{verdict}, except when {part.condition}." if part.condition else ""


class SlipText(NamedTuple):
    heading: str
    line: tuple[str, str, str]  # the student's line: before the slip, the slip, and after it
    edited: str  # empty where it is not shown


def slip_texts(part: PartResult) -> list[SlipText]:
    """Word each slip. Of alternatives, nobody can say which is the wrong one."""
    texts, alternatives = [], 0
    for slip in sorted(part.slips, key=lambda slip: slip.alternative):
        listing = next(
            (
                c
                for c in part.code
                if 0 <= slip.line - c.first_line <= c.source.count("\n")
                and slip_at(c, slip.line, [slip])
            ),
            None,
        )
        line = listing.source.split("\n")[slip.line - listing.first_line] if listing else ""
        is_elsewhere = len({place(item) for item in part.code}) > 1
        where = f"{f'{place(slip)}, line' if is_elsewhere else 'Line'} {slip.line}"
        heading = f"{where}: {slip.kind}"
        if slip.alternative:
            said = "Or an edit here does." if alternatives else "An edit here puts a slip right."
            heading = f"{where}: {said}"
            alternatives += 1
        pieces = line[: slip.start].lstrip(), line[slip.start : slip.end], line[slip.end :]
        edited = slip.edited or ""
        if edited.strip() == "pass":
            edited = "(the statement removed)"
        elif edited.strip() == line.strip() != "":
            edited = f"(the line moved {'in' if len(edited) > len(line) else 'out'} by one level)"
        texts.append(SlipText(heading, pieces, edited.strip()))
    return texts


def slips_caption(part: PartResult) -> str:
    """Say what the edits come to."""
    if not (part.slips and part.slips[0].edited) or part.diagnosis:
        return ""
    several = (
        sum(not slip.alternative for slip in part.slips) + any(s.alternative for s in part.slips)
        > 1
    )
    edits = "these edits" if several else "one of these edits" if part.slips[1:] else "this edit"
    return f"With {edits}, the code passes the checks."


def entries_off(picture: Picture) -> str:
    """Say in words what a picture shows."""
    off = [at for at, is_off in enumerate(picture.off) if is_off]
    if not off:
        return ""
    if len(off) == len(picture.off):
        return f"In this example, all {len(off)} entries are off."
    every = [*itertools.product(*map(range, picture.axes or picture.shape))]
    indices = [str([*every[at]]) for at in off]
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
