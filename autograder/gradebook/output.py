"""Writes an export: a platform's own files, the final and the hand marks, and the notes."""

from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from autograder.course.errors import UserError
from autograder.course.model import Course
from autograder.feedback.reports.tables import csv_bytes
from autograder.feedback.reports.text import spreadsheet_cell
from autograder.gradebook import notices
from autograder.gradebook.final import MarkedPerson, number
from autograder.gradebook.graded_run import GradedRun
from autograder.gradebook.statement import make_up
from autograder.gradebook.trail_table import trails_csv
from autograder.output_folder import write_files
from autograder.student.stamped_zip import stamped_zip

_FINAL_MARKS = "final-marks.csv"
_HEADER = (
    "id,name,submission,status,final,out_of,automatic,written,adjustment,late_penalty,"
    "submitted,due,make_up"
)


@dataclass(frozen=True)
class Exported:
    files: list[Path]
    kept: list[Path]  # copies of an earlier export's files, which may have been edited
    graded: int
    rows: int
    withheld: bool  # whether anyone's mark is


def write_export(
    run: GradedRun,
    everyone: Sequence[MarkedPerson],
    out: Path,
    files: Mapping[str, bytes],
    given: Path | None,
    graded: int,
) -> Exported:
    """Write `files` and the three of every export. `given` is the list that the user passed in."""
    notes = (run.notices.text() or "Nothing to report.") + "\n"
    sheet = csv_bytes([_HEADER.split(","), *map(_row, everyone)])
    files = {
        **files,
        _FINAL_MARKS: sheet,
        "hand-marks.csv": trails_csv(run, everyone),
        "notes.txt": notes.encode(),
    }
    paths = [out / name for name in files]
    require_outside_marks(out, run.course)
    if given and given.resolve() in map(Path.resolve, paths):
        raise UserError(f"The export would overwrite {given}. Give another folder for --out.")
    kept = write_files(out, files, ".exported", signature=(_FINAL_MARKS, _HEADER))
    rows = sum(not marked.unlisted for marked in everyone)
    withheld = any(marked.result and marked.final.mark is None for marked in everyone)
    return Exported(paths, kept, graded, rows, withheld)


def require_outside_marks(out: Path, course: Course) -> None:
    if out.resolve().is_relative_to(course.root / "marks"):
        raise UserError(f"{out} is where your own marks are read from. Give another for --out.")


def _row(marked: MarkedPerson) -> list[str]:
    person, final, late = marked.person, marked.final, marked.final.lateness
    texts = [person.id, person.name, person.student or "", _status(marked)]
    parts = [final.automatic, final.written, final.adjustment, final.penalty]
    figures = [final.mark, final.maximum, *(parts if final.mark is not None else [None] * 4)]
    submitted, due = (
        moment.astimezone(late.due.tzinfo).isoformat(" ", "minutes") if moment and late.due else ""
        for moment in (late.submitted, late.due)
    )
    return [
        *map(spreadsheet_cell, texts),
        *("" if figure is None else number(figure) for figure in figures),
        "unknown" if late.unknown else submitted,
        due,
        spreadsheet_cell(make_up(final)),
    ]


def _status(marked: MarkedPerson) -> str:
    if marked.person.excused:
        return "excused"
    if marked.result is None:
        return "in doubt" if marked.person.doubt else "no submission"
    if marked.final.mark is None:
        return "withheld"
    return "not on the list" if marked.unlisted else "graded"


def lms_grade(run: GradedRun, marked: MarkedPerson, maximum: float, existing: float | None) -> str:
    """Spell a mark on an LMS's scale, and report it if it is capped or replaces another."""
    final, who = marked.final, marked.person.label
    grade = final.scaled(maximum)
    if final.mark is not None and final.mark > final.maximum:
        run.notices.add(notices.CAPPED, who)
    if existing is not None and abs(existing - grade) > 0.005:
        run.notices.add(notices.REPLACED, f"{who}: {number(existing)} becomes {number(grade)}")
    return f"{grade:.2f}" if round(grade, 2) == grade else repr(grade)


def zero_for_missing(
    run: GradedRun, everyone: Sequence[MarkedPerson], spared: Container[str] = ()
) -> None:
    """Give 0 to those who certainly have no submission and no mark, but for the `spared` ids."""
    unmatched = any(marked.unlisted and marked.result for marked in everyone)
    for marked in everyone:
        person = marked.person
        is_spared = person.excused or person.id in spared
        if person.student or person.doubt or is_spared or marked.final.mark is not None:
            continue
        if unmatched:
            run.notices.add(notices.NO_ZEROS, person.label)
        else:
            marked.final.mark = 0


def pages_zip(pages: Iterable[tuple[str, str]]) -> bytes:
    return stamped_zip({name: page.encode() for name, page in pages}, b"")
