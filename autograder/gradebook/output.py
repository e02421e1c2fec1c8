"""What every export writes: the sheet of final marks and the notes."""

import io
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from autograder.course.errors import UserError
from autograder.disk import write_whole
from autograder.feedback.reports.text import spreadsheet_cell
from autograder.gradebook import notices
from autograder.gradebook.book import Book, Standing
from autograder.gradebook.final import number
from autograder.gradebook.sheets import csv_bytes
from autograder.gradebook.statement import make_up

FINAL_MARKS = "final-marks.csv"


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
