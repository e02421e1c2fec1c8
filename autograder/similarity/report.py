"""Draws the page that shows alike submissions side by side."""

from collections.abc import Iterator
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from autograder.course.model import Assignment
from autograder.feedback.reports.text import printable
from autograder.output_folder import write_files
from autograder.similarity.compare import Findings, Pair, Piece

PAGE = "similarity.html"
_SIGNATURE = "What remains is a student's unusual code."
Stretches = list[tuple[str, bool]]  # text, and whether both students have it


def write_report(
    assignment: Assignment, found: Findings, threshold: float, out: Path
) -> list[Path]:
    """Write the page into `out`. Returns the copy of an earlier page, if one was kept."""
    pages = Environment(
        loader=PackageLoader(__package__ or "", "."),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    page = pages.get_template("page.html").render(
        title=assignment.spec.title, found=found, threshold=threshold, sides=_sides
    )
    return write_files(out, {PAGE: page.encode()}, ".compared", signature=(PAGE, _SIGNATURE))


def _sides(pair: Pair) -> Iterator[tuple[str, Stretches, Stretches]]:
    shared = pair.shared
    for id_, left in pair.first.pieces.items():
        sides = [_stretches(pieces, shared) for pieces in (left, pair.second.pieces.get(id_, []))]
        if any(sides):
            yield id_, sides[0], sides[1]


def _stretches(pieces: list[Piece], shared: set[int]) -> Stretches:
    """Cut the pieces that hold any shared code into shared and other stretches."""
    stretches: Stretches = []
    for piece in pieces:
        done = 0
        for start, end in (spans := piece.spans(shared)):
            start, end = max(start, done), max(end, done)
            stretches += [(piece.source[done:start], False), (piece.source[start:end], True)]
            done = end
        if spans:
            stretches.append((piece.source[done:] + "\n\n", False))
    return stretches
