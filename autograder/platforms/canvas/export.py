"""Writes a gradebook for Canvas to import, and packs the students' pages.

Canvas takes a blank for a change, so the file holds one assignment and only the rows with a new
score. Nothing else can then be blanked, not even a score entered since the download.
"""

import codecs
import contextlib
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from autograder.course.errors import UserError
from autograder.course.result import Result
from autograder.course.typed import read_number
from autograder.feedback.reports.tables import csv_bytes
from autograder.gradebook.final import MarkedPerson
from autograder.gradebook.graded_run import GradedRun
from autograder.gradebook.output import (
    Exported,
    lms_grade,
    pages_zip,
    write_export,
    zero_for_missing,
)
from autograder.gradebook.people import Person, grouped, match_by_student_id
from autograder.gradebook.sheets import Row, Sheet, fold, has_labels, label_key, read_sheet
from autograder.gradebook.slip_days import final_marks
from autograder.gradebook.statement import feedback_page
from autograder.platforms.canvas import groups
from autograder.platforms.canvas.names import feedback_path

EXCUSED = "Excused or not assigned in Canvas, so left as they are"
MEMBER = (
    "A `final` for someone who may be in a group: not exported, since Canvas would give it to the "
    "whole group. It counts in `export term`, but spends no slip days and follows no regrade"
)
UNEQUAL = (
    "Groups whose members' scores differ: not exported, since Canvas gives a group one score. Let "
    "the assignment grade each student individually, and enter these"
)
JOINED = (
    "In a group that has a new member: no score or page is exported, since Canvas would give them "
    "to today's group. Let the assignment grade each student individually, and enter the scores"
)
NO_PAGE = "No page in feedback.zip, because the member whose id the work has is not in the group"
ANONYMOUS = "Downloaded under anonymous grading, whose ids are in no gradebook"
NO_ID = "Rows without a student's id, left out"
# The columns that identify a student, in the order and spelling that Canvas's importer demands.
_IDENTITY = (
    "Student", "LastName", "FirstName", "ID", "SIS User ID", "SIS Login ID", "Integration ID",
    "Root Account", "Section",
)  # fmt: skip
_TITLE = re.compile(r"(.*?)\s*\((\d+)\)", re.DOTALL)


def export_canvas(
    run: GradedRun,
    gradebook: Path,
    out: Path,
    column_choice: str | None = None,
    maximum: float | None = None,
    zero_missing: bool = False,
    group_set: Path | None = None,
    teams: str | None = None,
) -> Exported:
    expected = "Give the file from Canvas's Grades page, under Export."
    is_header = has_labels(("Student", "LastName"), ("ID",), ("Section",))
    sheet = read_sheet(gradebook, is_header, expected)
    identity = {label: at for label in _IDENTITY if (at := sheet.column([label])) is not None}
    column = _assignment_column(run, sheet, column_choice)
    if column in identity.values():
        raise UserError(f"--column: `{sheet.header[column]}` is not an assignment.")
    maximum = maximum or _points_possible(sheet, column)
    rows = [row for row in sheet.rows if row.get(identity["ID"]).isdecimal()]
    ours = [r for r in run.results.values() if r.origin.get("platform") == "canvas"]
    anonymous = [result.student for result in ours if not result.origin["id"].isdecimal()]
    run.notices.add(ANONYMOUS, *anonymous)
    people = [_person(row, identity, column) for row in rows]
    other_named = _match(run, people, ours)
    settled = groups.settle(run, people, other_named, group_set, teams)
    doubted = _doubt(people, groups.share(people, other_named, settled))
    joined = groups.with_new_members(people, settled.kept)
    # A few names may differ in any class, since people change theirs.
    members = doubted if 2 * len(other_named) >= len(ours) else set()
    for row, person in zip(rows, people, strict=True):
        person.excused |= fold(row.get(column)) == "n/a" and person.student is None
    if not any(person.student or person.doubt for person in people):
        hint = " Anonymous ids are in no gradebook." if anonymous else ""
        raise UserError(
            f"No student in {gradebook} matches a submission in {run.folder.path}. Give the "
            f"gradebook of the course whose zip was graded.{hint}"
        )
    for row in sheet.rows:
        first = row.get(min(identity.values()))
        if first and not row.get(identity["ID"]).isdecimal() and not _is_points_row(row):
            run.notices.add(NO_ID, sheet.place(row))

    everyone = final_marks(run, people)
    pairs = list(zip(rows, everyone, strict=False))
    if zero_missing:
        zero_for_missing(run, everyone, {m.person.id for row, m in pairs if row.get(column)})
    lines, unequal = [[*identity, sheet.header[column]]], _unequal(run, everyone, maximum)
    paged = []
    for row, marked in pairs:
        if marked.person.excused:
            run.notices.add(EXCUSED, marked.person.label)
        elif marked.final.mark is not None and marked.person.id in members:
            run.notices.add(MEMBER, marked.person.label)
        elif marked.final.mark is not None and marked.person.id in joined:
            run.notices.add(JOINED, f"{marked.person.label} {marked.final.scaled(maximum):.2f}")
        elif marked.final.mark is not None:
            if not marked.result or marked.result.origin.get("id") not in joined:
                paged.append(marked)
            if marked.person.team not in unequal:
                grade = lms_grade(run, marked, maximum, _number(row.get(column)))
                lines.append([*(row.cells[at] for at in identity.values()), grade])
    files = {
        # Older Canvas takes a byte-order mark for a part of the first header.
        "gradebook.csv": csv_bytes(lines).removeprefix(codecs.BOM_UTF8),
        "feedback.zip": pages_zip(_pages(run, paged, everyone, maximum)),
    }
    exported = write_export(run, everyone, out, files, gradebook, len(lines) - 1)
    run.lists.remember(people)
    groups.keep_first_set(run, group_set)
    return exported


def _number(text: str) -> float | None:
    with contextlib.suppress(ValueError):
        # To Canvas, the last dot or comma is the decimal point.
        return read_number(re.sub(r"[.,\s](?=.*[.,])", "", text[:40]).replace(",", "."))
    return None


def _is_points_row(row: Row) -> bool:
    return any(label_key(cell) == "pointspossible" for cell in row.cells)


def _assignment_column(run: GradedRun, sheet: Sheet, choice: str | None) -> int:
    titles = {at: m for at, name in enumerate(sheet.header) if (m := _TITLE.fullmatch(name))}
    wanted = (
        {fold(choice)} if choice else {fold(run.assignment.id), fold(run.assignment.spec.title)}
    )
    found = [at for at, m in titles.items() if wanted & {fold(m[0]), fold(m[1]), choice and m[2]}]
    if len(found) == 1:
        return found[0]
    if choice and not found and (column := sheet.column([choice])) is not None:
        return column
    known = ", ".join(f"`{match[0]}`" for match in titles.values()) or "none"
    raise UserError(
        f"{sheet.path}: cannot tell which column is `{choice or run.assignment.id}`. Give "
        f"--column, with an assignment's title or the id in its brackets. It has: {known}."
    )


def _points_possible(sheet: Sheet, column: int) -> float:
    for row in filter(_is_points_row, sheet.rows):
        if (points := _number(row.get(column))) and points > 0:
            return points
    raise UserError(
        f"{sheet.path} gives no Points Possible for `{sheet.header[column]}`. Give --maximum."
    )


def _person(row: Row, identity: dict[str, int], column: int) -> Person:
    cell = dict.fromkeys(_IDENTITY, "") | row.named(identity)
    name = cell["Student"] or f"{cell['LastName']}, {cell['FirstName']}"
    keys = [cell[label] for label in ("SIS User ID", "SIS Login ID") if cell[label]]
    excused = fold(row.get(column)) == "ex"
    return Person(id=cell["ID"], name=name, keys=keys, in_lms=True, excused=excused)


def _match(run: GradedRun, people: Sequence[Person], ours: Sequence[Result]) -> list[groups.Owned]:
    """Give each person their submission, and list the work that has another name than its owner.

    `ours` are the submissions that came in Canvas's download.
    """
    # A quiz's files have no mark between a name, which may end in digits, and the id.
    quiz_ids = {_ascii(person.name + person.id): person.id for person in people}

    def id_of(origin: dict[str, str]) -> str:
        joined = _ascii(origin["name"] + origin["id"])
        return quiz_ids.get(joined, origin["id"]) if "quiz" in origin else origin["id"]

    by_id = grouped((id_of(result.origin), result) for result in ours)
    for person in people:
        person.offer(by_id[person.id])
    others = [result for result in run.results.values() if "platform" not in result.origin]
    match_by_student_id(people, others, run.formgrader.addresses)
    return [(p, r) for p in people for r in by_id[p.id] if groups.has_other_name(r, p)]


def _doubt(people: Sequence[Person], unknown: Sequence[Result]) -> set[str]:
    """Doubt and list those with no submission, if `unknown` work may be their group's."""
    members = [person for person in people if unknown and not (person.student or person.doubt)]
    for person in members:
        person.doubt = (
            f"they may be in a group, as `{unknown[0].name}` seems to be one: give `export canvas` "
            "its members with --groups or, if that is a changed name, grade a fresh download"
        )
    return {person.id for person in members}


def _unequal(run: GradedRun, everyone: Sequence[MarkedPerson], maximum: float) -> set[str]:
    """Report and return the groups whose members would not all get the same score."""
    unequal = set()
    members = (m for m in everyone if m.person.team and not m.person.excused)
    for team, own in grouped((marked.person.team, marked) for marked in members).items():
        scores = ["none" if m.final.mark is None else f"{m.final.scaled(maximum):.2f}" for m in own]
        if len(set(scores)) > 1:
            each = (f"{m.person.label} {score}" for m, score in zip(own, scores, strict=True))
            run.notices.add(UNEQUAL, f"{team}: {'; '.join(each)}")
            unequal.add(team)
    return unequal


def _ascii(text: str) -> str:
    return re.sub("[^A-Za-z0-9]", "", text).lower()


def _pages(
    run: GradedRun, paged: Sequence[MarkedPerson], everyone: Sequence[MarkedPerson], maximum: float
) -> Iterator[tuple[str, str]]:
    """Yield each page with its path. A group's goes to the member whose id its work has."""
    owners = {marked.person.id: marked.person for marked in everyone}
    for sharing in grouped((marked.person.student, marked) for marked in paged).values():
        if result := sharing[0].result:
            person = sharing[0].person
            owner = owners.get(result.origin["id"]) if person.team else person
            if owner is None or (person.team and owner.group != person.team):
                run.notices.add(NO_PAGE, person.team)
                continue
            path = feedback_path(owner.name, owner.id, result.origin.get("attachment", ""))
            others_read = bool(person.team) or groups.has_other_name(result, owner)
            yield path, feedback_page(run, sharing, maximum, others_read)
