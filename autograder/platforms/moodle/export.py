"""Fills in the teacher's own worksheet, and packs the students' pages."""

import html
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from autograder.course.errors import UserError
from autograder.course.schema import zone_named
from autograder.feedback.reports.tables import csv_bytes
from autograder.gradebook.final import MarkedPerson
from autograder.gradebook.graded_run import GradedRun
from autograder.gradebook.output import (
    Exported,
    lms_grade,
    write_export,
    zero_for_missing,
    zip_bytes,
)
from autograder.gradebook.sheets import Row, fold
from autograder.gradebook.statement import feedback_page, headline, make_up
from autograder.platforms.moodle.matching import add_times, names_agree, people_of
from autograder.platforms.moodle.names import feedback_path, group_key
from autograder.platforms.moodle.worksheet import OUR_COMMENT, Choices, Worksheet, number_in

LOCKED = "Locked or overridden in Moodle's gradebook, so left as they are"
DRAFTS = "Drafts that were never submitted, graded all the same"
RENAMED = "Matched by id, although the zip has another name"
NO_COMMENTS = "No comments were written"
NO_ID = "Rows without a participant's id, left as they are"
NO_PAGE = "No page in feedback.zip, because Moodle gives the default group no id"
BACKSLASH = "Cells with a backslash before a quote, which may make Moodle refuse the sheet"


def export_moodle(
    run: GradedRun,
    worksheet: Path,
    out: Path,
    choices: Choices,
    timezone: str | None = None,
    zero_missing: bool = False,
    trust_ids: bool = False,
) -> Exported:
    try:
        zone = zone_named(timezone or run.course.spec.timezone)
    except ValueError as error:
        raise UserError(f"--timezone: {error}.") from None
    sheet = Worksheet(worksheet, choices)
    people = people_of(run, sheet, trust_ids)
    if not any(person.student or person.doubt for person in people):
        raise UserError(
            f"No row of {worksheet} matches a submission in {run.folder.path}. Each Moodle "
            "assignment has its own ids: give the worksheet of the one whose zip was graded. "
            "For teams, --group-column names the column of the groups."
        )
    add_times(sheet, people, zone)
    everyone = run.final_marks(people)
    pairs = list(zip(sheet.rows, everyone, strict=False))
    if zero_missing:  # but not where Moodle knows of a grade, or of work that the zip lacked
        shown = (sheet.grade, sheet.at["submitted"])
        zero_for_missing(m for row, m in pairs if all(row.get(at) in ("", "-") for at in shown))
    filled = [marked for row, marked in pairs if _fill(run, sheet, row, marked)]
    _review(run, sheet)
    rows = [sheet.sheet.header, *(row.cells for row in sheet.sheet.rows)]
    files = {
        "worksheet.csv": csv_bytes(rows, quote_all=True),
        "feedback.zip": zip_bytes(_pages(run, filled, everyone, sheet.maximum)),
    }
    exported = write_export(run, everyone, out, files, worksheet, len(filled))
    run.remember(people)
    return exported


def _fill(run: GradedRun, sheet: Worksheet, row: Row, marked: MarkedPerson) -> bool:
    """Put a person's grade and comment in their row. Returns whether that was done."""
    final, who = marked.final, marked.person.label
    if final.mark is None:
        return False
    if fold(row.get(sheet.at["changeable"])) in ("no", "nein"):
        run.notices.add(LOCKED, who)
        return False
    if fold(row.get(sheet.at["status"])).startswith(("draft", "entwurf")):
        run.notices.add(DRAFTS, who)
    owner = marked.result.origin.get("name", "") if marked.result else ""
    if not marked.person.team and not names_agree(marked.person, owner):
        run.notices.add(RENAMED, f"{who}: `{owner}`")
    existing = number_in(row.get(sheet.grade))
    row.cells[sheet.grade] = lms_grade(run, marked, sheet.maximum, existing)
    if (column := sheet.at["comment"]) is not None:
        text = f"{headline(final, sheet.maximum)}. {make_up(final) or 'No submission.'}"
        row.cells[column] = with_comment(row.cells[column], text)
    return True


def with_comment(existing: str, text: str) -> str:
    """Put `text` in a comment in place of our earlier one. The teacher's own words stay."""
    # Moodle shows a comment as HTML, and its parser trips over backslashes.
    safe = html.escape(text, quote=False).replace("\\", "&#92;")
    ours = "[autograder] " + re.sub(r"\[(/?autograder)\]", r"(\1)", safe) + " [/autograder]"
    if earlier := OUR_COMMENT.search(existing):
        return existing[: earlier.start()] + ours + OUR_COMMENT.sub("", existing[earlier.end() :])
    return f"{existing} {ours}" if existing.strip() else ours


def _review(run: GradedRun, sheet: Worksheet) -> None:
    if sheet.at["comment"] is None:
        run.notices.add(
            NO_COMMENTS,
            "Cannot tell a column for them. Turn on Feedback comments, or give --comment-column.",
        )
    people = {row.line for row in sheet.rows}
    for row in sheet.sheet.rows:
        if row.line not in people:
            run.notices.add(NO_ID, sheet.sheet.place(row))
        if any(re.search(r'\\("|$)', cell) for cell in row.cells):
            run.notices.add(BACKSLASH, row.get(sheet.id))


def _pages(
    run: GradedRun, filled: Sequence[MarkedPerson], everyone: Sequence[MarkedPerson], maximum: float
) -> Iterator[tuple[str, str]]:
    """Yield each page with its path. A team's goes under the group's id, as its submission did."""
    sharing: dict[str | None, list[MarkedPerson]] = {}
    for marked in everyone:
        sharing.setdefault(marked.person.student, []).append(marked)
    for marked in {marked.person.student: marked for marked in filled}.values():
        person, result = marked.person, marked.result
        if result is None:
            continue
        name, number = person.name, person.number
        if person.team and group_key(person.team) == group_key(result.origin.get("name", "")):
            name, number = person.team, result.origin["id"]
        if number:
            yield feedback_path(name, number), feedback_page(run, sharing[result.student], maximum)
        else:
            run.notices.add(NO_PAGE, name)
