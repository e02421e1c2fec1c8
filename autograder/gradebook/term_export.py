"""Writes the term's sheet of totals, the instructor's page and the notes."""

import statistics
from pathlib import Path

from autograder.feedback.reports.tables import csv_bytes
from autograder.feedback.reports.text import spreadsheet_cell
from autograder.gradebook.entered import VIVA_POINTS
from autograder.gradebook.final import number
from autograder.gradebook.output import require_outside_marks
from autograder.gradebook.policy import budget_of
from autograder.gradebook.term import Student, Term
from autograder.output_folder import write_files

BEHIND_PERCENT = 50
_OWN_COLUMNS = ("id", "name", "slip_days_used", "total", "missing", "dropped")


def export_term(term: Term, out: Path) -> list[Path]:
    require_outside_marks(out, term.course)
    notes = (term.notices.text() or "Nothing to report.") + "\n"
    files = {
        "term.csv": _sheet(term),
        "term.html": _page(term).encode(errors="replace"),
        "notes.txt": notes.encode(),
    }
    write_files(out, files, ".exported")
    return [out / name for name in files]


def _sheet(term: Term) -> bytes:
    ids = list(term.maxima)
    vivas = [id_ for id_ in ids if any(s.cells[id_].viva is not None for s in term.students)]
    names = [f"{id_} (assignment)" if id_ in _OWN_COLUMNS else id_ for id_ in ids]
    rows = [[*_OWN_COLUMNS[:2], *names, *_OWN_COLUMNS[2:], *(f"{id_} (viva)" for id_ in vivas)]]
    for student in term.students:
        cells = student.cells
        rows.append(
            [
                *map(spreadsheet_cell, (student.id, student.name)),
                *("EX" if cells[id_].excused else _figure(cells[id_].mark) for id_ in ids),
                *map(_figure, (sum(student.slip_days.values()), student.total)),
                " ".join(id_ for id_ in ids if cells[id_].missing),
                " ".join(student.dropped),
                *(_figure(cells[id_].viva) for id_ in vivas),
            ]
        )
    return csv_bytes(rows)


def _figure(value: float | None) -> str:
    return "" if value is None else number(value)


def _is_behind(term: Term, student: Student) -> bool:
    """Say whether the total is low, or both of the latest two assignments are."""
    latest = [term.percent(student, id_) for id_ in list(term.weights)[-2:]]
    total, *low = (p is not None and round(p, 6) < BEHIND_PERCENT for p in (student.total, *latest))
    return total or low == [True, True]


def _vivas(term: Term) -> list[tuple[Student, str, float, float | None]]:
    """List each viva with its homework in per cent. Those furthest below it come first."""
    found = [
        (student, id_, cell.viva, term.percent(student, id_))
        for student in term.students
        for id_, cell in student.cells.items()
        if cell.viva is not None
    ]
    return sorted(found, key=lambda row: 100 * row[2] / VIVA_POINTS - (row[3] or 0))


def _page(term: Term) -> str:
    from autograder.feedback.reports.markup import environment

    totals = [student.total for student in term.students if student.total is not None]
    behind = [student for student in term.students if _is_behind(term, student)]
    medians = {}
    for id_ in term.maxima:
        given = (term.percent(s, id_) for s in term.students if not s.cells[id_].missing)
        if percents := [percent for percent in given if percent is not None]:
            medians[id_] = statistics.median(percents)
    return environment.get_template("term.html").render(
        term=term,
        weights=term.weights,
        totals=totals,
        median=statistics.median(totals) if totals else None,
        medians=medians,
        behind=sorted(behind, key=lambda student: student.total or 0),
        limit=BEHIND_PERCENT,
        vivas=_vivas(term),
        viva_points=VIVA_POINTS,
        budget=budget_of(term.course),
        number=number,
    )
