"""The rubrics of an assignment's written questions, and the marks that follow from them.

Each marker's edits are rows of their own file in marks/<assignment>/desk-rubric/. A row sets one
field of one item, so edits that two desks make at once all count. A mark lists its items in the
column `rubric_items`, and is added up afresh whenever it is read.
"""

import dataclasses
import re
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from autograder.course.marks_files import RUBRIC_FOLDER
from autograder.course.model import Assignment, Course
from autograder.course.typed import read_number
from autograder.feedback.reports.wording import points
from autograder.gradebook.entered import Entered, HandMark, RubricItem, marks_folder
from autograder.gradebook.own_file import append_rows, own_file, safe_cells
from autograder.gradebook.sheets import fold, has_labels, read_sheet

COLUMN = "rubric_items"
FIELDS = RubricItem._fields[1:]
_APPLIED = re.compile(r"(\w+)=(-?\d+(?:\.\d+)?)(?: |$)")


class Edit(NamedTuple):
    """One row of a rubric's file. Of two for one field, the later in this order counts."""

    step: int  # one more than any that its marker had seen, so no clock need be right
    when: str
    marker: str
    item: str  # the question
    id: str
    field: str
    value: str


def rubric_files(course: Course, assignment: Assignment) -> list[Path]:
    return sorted((marks_folder(course, assignment) / RUBRIC_FOLDER).glob("[!.]*.csv"))


def total(items: Iterable[RubricItem], maximum: float) -> float:
    return round(min(maximum, max(0.0, sum(item.points for item in items))), 6)


def applied_cell(items: Iterable[RubricItem]) -> str:
    """Write a mark's items with their points of today, as in `p1=1 p2h=0.5`."""
    return " ".join(f"{item.id}={points(item.points, 6)}" for item in items)


def field_value(field: str, text: str) -> Any:
    """Read the text of a field, or raise ValueError."""
    if field not in FIELDS:
        raise ValueError(f"`{field[:60]}` is no field of an item: use one of {', '.join(FIELDS)}")
    if field == "points":
        return round(read_number(text), 6)
    return fold(text) == "yes" if field == "removed" else text


class Rubric:
    """All markers' edits, and the items that they come to."""

    def __init__(self, course: Course, assignment: Assignment, files: Iterable[Path]) -> None:
        self._folder = marks_folder(course, assignment) / RUBRIC_FOLDER
        self._questions = assignment.written
        edits = (edit for path in files for edit in _read(path))
        self.edits = sorted(edits, key=lambda edit: edit[:3])
        self._fields: dict[str, dict[str, dict[str, Any]]] = {}  # by question, then by item's id
        for edit in self.edits:
            own = self._fields.setdefault(edit.item, {}).setdefault(edit.id, {})
            own[edit.field] = field_value(edit.field, edit.value)

    def items(self, question: str) -> list[RubricItem]:
        """List a question's items, oldest first. There are none until a marker starts it."""
        return [RubricItem(id_, **own) for id_, own in self._fields.get(question, {}).items()]

    def start(self, marker: str, question: str, items: Iterable[RubricItem]) -> None:
        """Store a question's first items. If a second desk does so too, that undoes no edit."""
        changes = [
            (item.id, field, text)
            for item in items
            for field, text in zip(FIELDS, (points(item.points, 6), *item[2:5], ""), strict=True)
            if text
        ]
        self._add(marker, question, 0, changes)

    def edit(self, marker: str, question: str, changes: Sequence[tuple[str, str, str]]) -> None:
        """Store changes, each an item's id, a field and its text. They are on disk on return."""
        step = 1 + max((edit.step for edit in self.edits), default=0)
        self._add(marker, question, step, changes)

    def _add(
        self, marker: str, question: str, step: int, changes: Sequence[tuple[str, str, str]]
    ) -> None:
        when = datetime.now(UTC).isoformat(timespec="microseconds")
        edits = (Edit(step, when, marker, question, *change) for change in changes)
        rows = [safe_cells(edit._asdict() | {"step": str(step)}) for edit in edits]
        with own_file(self._folder, marker) as path:
            append_rows(path, rows)

    def applied(self, entered: Entered) -> Entered:
        """Give each mark that was made of rubric items the points and words that they have now."""
        marks, unknown = [], []
        known: dict[object, tuple[float | None, tuple[RubricItem, ...]]] = {}
        for mark in entered.marks:
            if (cell := mark.columns.get(COLUMN)) and mark.item in self._questions:
                if (key := (mark.item, cell, mark.points, mark.out_of)) not in known:
                    known[key] = self._now(mark, cell)
                    unknown += [f"{mark.item}: {i.id}" for i in known[key][1] if not i.words]
                now, items = known[key]
                if items:
                    is_edited = abs(sum(i.points for i in items) - (mark.points or 0)) > 1e-6
                    mark = mark._replace(
                        points=now,
                        applied=items,
                        first_points=mark.points,
                        rescaled=is_edited and self._adds_up(mark.item),
                        too_high="",
                    )
            marks.append(mark)
        return dataclasses.replace(entered, marks=marks, unknown_items=unknown)

    def _adds_up(self, question: str) -> bool:
        """Say whether the best item of each choice gives just the question's points."""
        items = sorted(self.items(question), key=lambda item: item.points)
        best = {i.choice or i.id: i.points for i in items if i.points > 0 and not i.removed}
        of_guide = sum(best.get(choice, 0) for choice in {item.choice for item in items})
        maximum = self._questions[question].points
        return min(abs(full - maximum) for full in (of_guide, sum(best.values()))) < 1e-6

    def _now(self, mark: HandMark, cell: str) -> tuple[float | None, tuple[RubricItem, ...]]:
        then = [RubricItem(id_, float(text)) for id_, text in _APPLIED.findall(cell)]
        maximum = self._questions[mark.item].points
        maximum_then = maximum if mark.out_of is None else mark.out_of
        # A mark that has been typed over in its file stands as typed.
        if mark.points is None or abs(total(then, maximum_then) - mark.points) > 1e-6:
            return mark.points, ()
        fields = self._fields.get(mark.item, {})
        now = tuple(item._replace(**fields.get(item.id, {})) for item in then)
        return total(now, maximum), now


def _read(path: Path) -> list[Edit]:
    columns = [[name] for name in Edit._fields]
    sheet = read_sheet(path, has_labels(*columns), "Move it away: it is no file of a rubric.")
    at, edits = sheet.columns({name: [name] for name in Edit._fields}), []
    for row in sheet.rows:
        with sheet.reading(row):
            step, *cells = row.named(at).values()
            edits.append(edit := Edit(int(read_number(step)), *cells))
            field_value(edit.field, edit.value)
    return edits
