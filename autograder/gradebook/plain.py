"""Exports that need no LMS: the sheet of final marks, and the sheet of answers to mark."""

import itertools
from pathlib import Path

from autograder.disk import write_whole
from autograder.feedback.reports.tables import csv_bytes
from autograder.feedback.reports.text import spreadsheet_cell
from autograder.gradebook.entered import marks_folder
from autograder.gradebook.final import answers_of, number, version_of
from autograder.gradebook.graded_run import GradedRun
from autograder.gradebook.output import Exported, write_export, zero_for_missing, zip_bytes
from autograder.gradebook.people import Person, match_by_student_id
from autograder.gradebook.sheets import fold, has_labels, read_sheet
from autograder.gradebook.statement import feedback_page
from autograder.submission.folder import safe_id

_IDS = (
    "id", "student id", "identifier", "username", "login", "id number", "student number",
    "sis user id", "sis login id", "email", "email address",
)  # fmt: skip
_NAMES = ("name", "full name", "student name", "student")


def export_csv(run: GradedRun, out: Path, roster: Path | None, zero_missing: bool) -> Exported:
    everyone = run.final_marks(_roster(run, roster) if roster else run.remembered())
    if zero_missing:
        zero_for_missing(run, everyone)
    graded = sum(marked.final.mark is not None for marked in everyone if not marked.unlisted)
    pages = (
        (f"{safe_id(marked.person.id)}.html", feedback_page(run, [marked], None))
        for marked in {marked.person.id: marked for marked in everyone}.values()
        if marked.result and marked.final.mark is not None
    )
    return write_export(run, everyone, out, {"feedback.zip": zip_bytes(pages)}, roster, graded)


def _roster(run: GradedRun, path: Path) -> list[Person]:
    sheet = read_sheet(path, has_labels((*_IDS, *_NAMES)), "It needs a column `id` or `email`.")
    ids = [sheet.column([label]) for label in _IDS]
    halves = [sheet.column(["first name", "given name"]), sheet.column(["last name", "surname"])]
    whole = sheet.column(_NAMES)
    people = []
    for row in sheet.rows:
        name = row.get(whole) or " ".join(map(row.get, halves)).strip()
        keys = [row.get(column) for column in ids if row.get(column)] or [name]
        people.append(Person(id=keys[0] or f"line {row.line}", name=name, keys=keys[1:]))
    # An earlier export to an LMS has tied addresses to submissions and their times.
    remembered = (person for person in run.remembered() if person.student or person.doubt)
    known = {fold(key): person for person in remembered for key in (person.id, *person.keys)}
    for at, person in enumerate(people):
        keys = [fold(key) for key in (person.id, *person.keys) if not key.isdecimal()]
        if same := next(filter(None, map(known.get, keys)), None):
            own = {"id": person.id, "name": person.name, "number": ""}
            people[at] = same.model_copy(update=own | {"keys": [*person.keys, same.id, *same.keys]})
    given = {person.student for person in people}
    left = [result for id_, result in run.results.items() if id_ not in given]
    match_by_student_id(people, left, run.formgrader.addresses)
    return people


def export_written(run: GradedRun) -> tuple[Path | None, int]:
    """Put the unmarked answers that no sheet lists in a new one. Returns it, and their number."""
    everyone = run.final_marks(run.remembered())
    listed = {(fold(mark.student), mark.item, mark.version) for mark in run.entered.marks}
    rows: dict[tuple[str, str], list[str]] = {}
    for item, question in run.assignment.written.items():
        for marked in everyone:
            answer = answers_of(marked.result, run.assignment).get(item)
            mark = marked.marks.get(item)
            if not (answer and marked.result):
                continue
            student, version = marked.result.student, version_of(answer)
            unmarked = mark is None or mark.points is None or mark.for_earlier_work
            if unmarked and (fold(student), item, version) not in listed:
                points = number(question.points)
                cells = [student, item, "", points, "", answer, version]
                rows[item, student] = [spreadsheet_cell(cell) for cell in cells]
    if not rows:
        return None, 0
    folder = marks_folder(run.course, run.assignment)
    names = itertools.chain(["written.csv"], (f"written-{n}.csv" for n in itertools.count(2)))
    path = next(folder / name for name in names if not (folder / name).exists())
    header = ["student", "item", "mark", "out_of", "comment", "answer", "version"]
    write_whole(path, csv_bytes([header, *rows.values()]))
    return path, len(rows)
