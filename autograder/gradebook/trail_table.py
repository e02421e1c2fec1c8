"""Shows the history of hand marks to the instructor."""

import math
from collections.abc import Collection, Sequence
from datetime import datetime
from zoneinfo import ZoneInfo

from autograder.feedback.reports.tables import csv_bytes
from autograder.feedback.reports.text import spreadsheet_cell
from autograder.gradebook.final import MarkedPerson, is_item, number, said, spelt
from autograder.gradebook.graded_run import GradedRun
from autograder.gradebook.trail import Step

COLUMNS = ("item", "mark", "status", "marker", "when", "reason", "version", "entry", "place")
_NOT_LOWER = "unless it lowers the mark"


def step_cells(run: GradedRun, step: Step, unused: Collection[str] = ()) -> dict[str, str]:
    """Describe one step by column. `unused` are the items that the final mark has set aside."""
    mark, status = step.mark, str(step.status)
    if status == "counts" and not is_item(mark.item, run.assignment):
        status = "not used: there is no such item"
    if status == "counts" and mark.item in unused:
        status = "set aside"
    if status == "counts" and mark.for_earlier_work:
        until = "until it is replaced" if mark.item in run.assignment.written else _NOT_LOWER
        status = f"counts {until}"
    if mark.withdraws:
        status = f"withdraws {mark.withdraws}"
    when, (start, end) = mark.when, mark.given
    if (start == end or not when) and end < math.inf:
        moment = datetime.fromtimestamp(end, ZoneInfo(run.course.spec.timezone))
        when = f"{'by ' * (not when)}{moment:%Y-%m-%d %H:%M:%S %Z}"
    version = mark.version + " (earlier work)" * mark.for_earlier_work
    place = mark.place.removeprefix(f"{run.course.root}/")
    if mark.first_points not in (None, mark.points):
        status += f"; {number(mark.first_points or 0)} before the rubric changed"
    cells = (spelt(mark), status, mark.marker, when, said(mark), version.strip(), mark.entry)
    return dict(zip(COLUMNS, (mark.item.strip("()"), *cells, place), strict=True))


def trails_csv(run: GradedRun, everyone: Sequence[MarkedPerson]) -> bytes:
    """Make hand-marks.csv, which has each person's marks by item, oldest first."""
    rows = [["id", "name", *COLUMNS]]
    for marked in everyone:
        for step in sorted(marked.trail, key=lambda step: step.mark.item):
            cells = step_cells(run, step, marked.final.set_aside)
            cells["version"] = cells["version"] or run.version_for(step.mark.item, marked.person)
            row = (marked.person.id, marked.person.name, *cells.values())
            rows.append([spreadsheet_cell(cell) for cell in row])
    return csv_bytes(rows)
