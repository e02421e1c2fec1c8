"""A part's feedback as plain text."""

from textwrap import indent

from autograder.course.result import PartResult
from autograder.feedback.reports import wording
from autograder.feedback.reports.text import one_line, printable


def part_text(part: PartResult) -> str:
    mark = wording.part_mark(part)
    heading = f"{one_line(part.function)}: {mark} ({wording.status_label(part).lower()})"
    blocks = [
        heading,
        *map(wording.figure_text, part.figures),
        wording.condition_text(part),
        *_slips(part) * (not part.diagnosis),
        part.message,
        part.detail,
        *_slips(part) * bool(part.diagnosis),
        part.arithmetic,
        *(f"Note: {note}" for note in part.notes),
    ]
    if part.example:
        blocks.append(_example(part))
    for listing in part.code:
        lines = (
            f"{margin}{line}".rstrip() for margin, line, _ in wording.numbered(listing, part.slips)
        )
        blocks.append("\n".join([f"Your code ({one_line(wording.place(listing))}):", *lines]))
    if part.failed_checks:
        titles = (f"  - {title}" for title in part.failed_checks)
        blocks.append("\n".join([f"{wording.checks_heading(part)}:", *titles]))
    return printable("\n\n".join(filter(None, blocks)))


def _slips(part: PartResult) -> list[str]:
    blocks = []
    for heading, (before, slip, after), edited in wording.slip_texts(part):
        lines = [
            heading,
            f"   Yours: {before}{slip}{after}",
            " " * (10 + len(before)) + "^" * len(slip),
        ]
        blocks.append("\n".join(lines + [f"  Edited: {edited}"] * bool(edited)))
    return [*blocks, wording.slips_caption(part)]


def _example(part: PartResult) -> str:
    rows = wording.example_rows(part)
    width = max((len(label) for _, label, _ in rows), default=0)
    lines = [f"Example: {wording.example_caption(part)}"]
    for kind, label, value in rows:
        margin = f"  {label:>{width}}{' =' if kind == 'argument' else ': '} "
        lines.append(margin + indent(value, " " * len(margin), lambda _: True)[len(margin) :])
    if part.example and part.example.picture:
        lines.append(f"  {wording.entries_off(part.example.picture)}")
    return "\n".join(lines).rstrip()
