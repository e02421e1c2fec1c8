"""What every export writes: the students' pages, the sheet of final marks, and the notes."""

import io
import re
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from markupsafe import Markup

from autograder.course.errors import UserError
from autograder.grading.folder import write_whole
from autograder.platforms.marks import notices
from autograder.platforms.marks.book import Book, Standing
from autograder.platforms.marks.final import Final, number
from autograder.platforms.sheets import csv_bytes
from autograder.reports.text import printable, spreadsheet_cell

FINAL_MARKS = "final-marks.csv"
_SECTION = Markup(
    '<section id="final-mark" style="margin:1rem 0 2rem;padding:.25rem 1.25rem 1rem;'
    'border:2px solid #8888;border-radius:8px"><h2 style="margin:.75rem 0">{headline}</h2>'
    '<table style="border-collapse:collapse;width:100%">{rows}</table>'
    '<p style="margin:.75rem 0 0">The rest of this page is about the automatic checks alone.</p>'
    "</section>"
)
_CELL = Markup(
    '<td style="padding:.3rem 1rem .3rem 0;border-top:1px solid #8884;vertical-align:top;'
    'text-align:left;white-space:pre-wrap;overflow-wrap:break-word">{}</td>'
)


@dataclass(frozen=True)
class Exported:
    files: list[Path]
    graded: int
    rows: int
    notices: notices.Notices
    sources: list[Path]

    @property
    def complete(self) -> bool:
        return not self.notices[notices.WITHHELD]


def headline(final: Final, lms_maximum: float | None) -> str:
    assert final.mark is not None
    text = f"Final mark: {number(final.mark)} of {number(final.maximum)}"
    if lms_maximum is not None and (lms_maximum != final.maximum or final.mark > final.maximum):
        text += f", entered as {number(final.scaled(lms_maximum))} of {number(lms_maximum)}"
    return text


def make_up(final: Final) -> str:
    """On one line."""
    parts = [
        f"{line.what}: {' - '.join(filter(None, (line.points, line.comment)))}".rstrip(".") + "."
        for line in final.lines
    ]
    return printable(" ".join(" ".join(parts).split()))


def lms_grade(book: Book, standing: Standing, maximum: float, existing: float | None) -> str:
    final, who = standing.final, standing.person.label
    grade = final.scaled(maximum)
    if final.mark is not None and final.mark > final.maximum:
        book.notices.add(notices.CAPPED, who)
    if existing is not None and abs(existing - grade) > 0.005:
        book.notices.add(notices.REPLACED, f"{who}: {number(existing)} becomes {number(grade)}")
    return f"{grade:.2f}" if round(grade, 2) == grade else repr(grade)


def zero_for_missing(standings: Iterable[Standing]) -> None:
    for standing in standings:
        if standing.result is None and standing.final.mark is None and not standing.person.doubt:
            standing.final.mark = 0


def feedback_page(book: Book, standings: Sequence[Standing], lms_maximum: float | None) -> str:
    """The run's page under the final mark. Several standings share one submission."""
    final, result = standings[0].final, standings[0].result
    assert result is not None
    path = book.folder.student_dir(result.student) / "feedback.html"
    if not path.is_file():
        raise UserError(f"{path} is missing. Run `grade` again, which writes it anew.")
    if all((s.final.mark, s.final.lines) == (final.mark, final.lines) for s in standings):
        cells = [(line.what, line.points, line.comment) for line in final.lines]
        title = headline(final, lms_maximum)
    else:  # one member's override or extension is no business of the others
        cells, title = [], "Your final mark is in the LMS, with a comment that explains it"
    rows = Markup().join(
        Markup("<tr>{}</tr>").format(Markup().join(_CELL.format(printable(text)) for text in row))
        for row in cells
    )
    page = path.read_text(encoding="utf-8", errors="replace")
    start = re.search(r"<main\b[^>]*>", page) or re.search(r"<body\b[^>]*>", page)
    at = start.end() if start else 0
    return page[:at] + str(_SECTION.format(headline=title, rows=rows)) + page[at:]


def zip_bytes(files: Iterable[tuple[str, str]]) -> bytes:
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, text in files:
            info = zipfile.ZipInfo(name)  # with a fixed date, so that equal marks give equal bytes
            info.external_attr = 0o644 << 16
            archive.writestr(info, text, zipfile.ZIP_DEFLATED)
    return stream.getvalue()


def _status(standing: Standing, has_list: bool) -> str:
    if standing.result is None:
        return "in doubt" if standing.person.doubt else "no submission"
    if standing.final.mark is None:
        return "withheld"
    return "not on the list" if has_list and not standing.listed else "graded"


def final_marks_csv(standings: Sequence[Standing]) -> bytes:
    header = "id,name,submission,status,final,out_of,automatic,written,adjustment,late_penalty"
    rows = [[*header.split(","), "submitted", "due", "make_up"]]
    has_list = any(standing.listed for standing in standings)
    for standing in standings:
        person, final, late = standing.person, standing.final, standing.final.lateness
        texts = [person.id, person.name, person.student or "", _status(standing, has_list)]
        parts = [final.automatic, final.written, final.adjustment, final.penalty]
        figures = [final.mark, final.maximum, *(parts if final.mark is not None else [None] * 4)]
        times = [
            moment.astimezone(late.due.tzinfo).isoformat(" ", "minutes")
            if moment and late.due
            else ""
            for moment in (late.submitted, late.due)
        ]
        rows.append(
            [
                *map(spreadsheet_cell, texts),
                *("" if figure is None else number(figure) for figure in figures),
                "unknown" if late.unknown else times[0],
                times[1],
                spreadsheet_cell(make_up(final)),
            ]
        )
    return csv_bytes(rows)


def write_export(
    book: Book,
    standings: Sequence[Standing],
    out: Path,
    files: Mapping[str, bytes],
    given: Path | None,
    graded: int,
) -> Exported:
    """`given` is the user's own file, which must stay as it is."""
    notes = (book.notices.text() or "Nothing to report.") + "\n"
    everything = {**files, FINAL_MARKS: final_marks_csv(standings), "notes.txt": notes.encode()}
    if out.resolve().is_relative_to(book.course.root / "marks"):
        raise UserError(f"{out} is where your own marks are read from. Give another for --out.")
    for name in everything:
        if given and (out / name).resolve() == given.resolve():
            raise UserError(f"The export would overwrite {given}. Give another folder for --out.")
    for name, content in everything.items():
        write_whole(out / name, content)
    rows = sum(standing.listed for standing in standings) or len(standings)
    return Exported([out / name for name in everything], graded, rows, book.notices, book.sources)
