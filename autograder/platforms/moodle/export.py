"""Fills in the teacher's own worksheet, and packs the students' pages.

Moodle stores a row's comment even if it is blank, so the file holds only the rows with a new grade.
"""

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
    pages_zip,
    write_export,
    zero_for_missing,
)
from autograder.gradebook.people import grouped
from autograder.gradebook.sheets import Row, fold
from autograder.gradebook.slip_days import final_marks
from autograder.gradebook.statement import feedback_page, headline, make_up, page_without_mark
from autograder.platforms.moodle.earlier_sheets import (
    hold_back_replaced_work,
    require_own_sheet,
    settle_teams,
)
from autograder.platforms.moodle.matching import add_times, names_agree, people_of
from autograder.platforms.moodle.names import feedback_path, group_key
from autograder.platforms.moodle.worksheet import OUR_COMMENT, Choices, Worksheet, number_in

WITHDRAWN = "Graded, but the worksheet shows no submission, so left as they are"
LOCKED = "Locked or overridden in Moodle's gradebook, so left as they are"
LATER_DUE = "A later deadline in Moodle than in course.yaml, which counts"
ZEROS = "Grades of 0, which Moodle's newest importer may skip. Check them after the upload"
DRAFTS = "Drafts that were never submitted, graded all the same"
RENAMED = "Matched by id, although the zip has another name"
NO_COMMENTS = "No comments were written, because their column cannot be told"
NO_ID = "Rows without a participant's id, left as they are"
NO_PAGE = "No page in feedback.zip, because Moodle gives the default group no id"
NEW_MEMBER = "No page in feedback.zip, because Moodle would give it to the group's new members"
SAME_NUMBER = "Pages that Moodle 4.1 would give to the participant who has the group's number"
BACKSLASH = "Cells with a backslash before a quote, which may make Moodle refuse the sheet"


def export_moodle(
    run: GradedRun,
    worksheet: Path,
    out: Path,
    choices: Choices,
    timezone: str | None = None,
    zero_missing: bool = False,
    trust_ids: bool = False,
    teams: str | None = None,
) -> Exported:
    try:
        zone = zone_named(timezone or run.course.spec.timezone)
    except ValueError as error:
        raise UserError(f"--timezone: {error}.") from None
    sheet = Worksheet(worksheet, choices)
    people = people_of(run, sheet, trust_ids)
    is_matched = any(person.student or person.doubt for person in people)
    if not trust_ids:
        require_own_sheet(run, people, worksheet)
    add_times(run, sheet, people, zone)
    joined = settle_teams(run, sheet, people, zone, teams)
    if not (is_matched or any(person.student for person in people)):
        raise UserError(
            f"No row of {worksheet} matches a submission in {run.folder.path}. Each Moodle "
            "assignment has its own ids: give the worksheet of the one whose zip was graded. "
            "For teams, --group-column names the column of the groups."
        )
    hold_back_replaced_work(run, people)
    everyone = final_marks(run, people)
    pairs = list(zip(sheet.rows, everyone, strict=False))
    if zero_missing:  # but not where Moodle knows of a grade, or of work that the zip lacked
        shown = (sheet.grade, sheet.at["submitted"])
        spared = {m.person.id for row, m in pairs for at in shown if row.get(at) not in ("", "-")}
        zero_for_missing(run, everyone, spared)
    filled = [(row, marked) for row, marked in pairs if _fill(run, sheet, row, marked)]
    if sheet.at["comment"] is None:
        run.notices.add(NO_COMMENTS, "Turn on Feedback comments, or give --comment-column.")
    run.notices.add(NO_ID, *map(sheet.sheet.place, sheet.other_rows))
    rows = [sheet.sheet.header, *(row.cells for row, _ in filled)]
    paged = [marked for _, marked in filled if marked.person.team not in joined]
    run.notices.add(NEW_MEMBER, *sorted(joined - {""}))
    files = {
        "worksheet.csv": csv_bytes(rows, quote_all=True),
        "feedback.zip": pages_zip(_pages(run, paged, everyone, sheet.maximum)),
    }
    exported = write_export(run, everyone, out, files, worksheet, len(filled))
    run.lists.remember(people)
    return exported


def _fill(run: GradedRun, sheet: Worksheet, row: Row, marked: MarkedPerson) -> bool:
    """Put a person's grade and comment in their row. Returns whether that was done."""
    person, result, final = marked.person, marked.result, marked.final
    who = person.label
    if final.mark is None:
        if person.withdrawn is not None and sheet.lacks_work(row):
            run.notices.add(WITHDRAWN, who)
        return False
    if fold(row.get(sheet.at["changeable"])) in ("no", "nein"):
        run.notices.add(LOCKED, who)
        return False
    if fold(row.get(sheet.at["status"])).startswith(("draft", "entwurf")):
        run.notices.add(DRAFTS, who)
    if result and not person.team and not names_agree(person, result):
        run.notices.add(RENAMED, f"{who}: `{result.origin['name']}`")
    if person.due and run.deadlines.due and person.due > run.deadlines.due:
        run.notices.add(LATER_DUE, f"{who}: {person.due:%Y-%m-%d %H:%M %Z}")
    if final.scaled(sheet.maximum) == 0:
        run.notices.add(ZEROS, who)
    existing = number_in(row.get(sheet.grade))
    row.cells[sheet.grade] = lms_grade(run, marked, sheet.maximum, existing)
    if (column := sheet.at["comment"]) is not None:
        text = f"{headline(final, sheet.maximum)}. {make_up(final) or 'No submission.'}"
        row.cells[column] = with_comment(row.cells[column], text)
    if any(re.search(r'\\("|$)', cell) for cell in row.cells):
        run.notices.add(BACKSLASH, who)
    return True


def with_comment(existing: str, text: str) -> str:
    """Put `text` in a comment in place of our earlier one. The teacher's own words stay."""
    # Moodle shows a comment as HTML, and its parser trips over backslashes.
    safe = html.escape(text, quote=False).replace("\\", "&#92;")
    ours = "[autograder] " + re.sub(r"\[(/?autograder)\]", r"(\1)", safe) + " [/autograder]"
    if earlier := OUR_COMMENT.search(existing):
        return existing[: earlier.start()] + ours + OUR_COMMENT.sub("", existing[earlier.end() :])
    return f"{existing} {ours}" if existing.strip() else ours


def _pages(
    run: GradedRun, filled: Sequence[MarkedPerson], everyone: Sequence[MarkedPerson], maximum: float
) -> Iterator[tuple[str, str]]:
    """Yield each page with its path. A team's goes under the group's id, as its submission did."""
    sharing = grouped((marked.person.student or "", marked) for marked in everyone)
    teams = {marked.person.number: marked.person.team for marked in everyone}
    for marked in {marked.person.student: marked for marked in filled}.values():
        person, result = marked.person, marked.result
        if result is None:
            continue
        name, number, readers = person.name, person.number, sharing[result.student]
        owner = group_key(result.origin.get("name", ""))
        is_teams = bool(person.team) and group_key(person.team) == owner
        if is_teams:
            name, number = person.team, result.origin["id"]
            if number and teams.get(number, name) != name:
                run.notices.add(SAME_NUMBER, name)
        # A filtered worksheet may lack teammates, who still get the page.
        others_read = is_teams and not readers[1:]
        for_team = {fold(person.team), fold(result.student)}
        if not number:
            run.notices.add(NO_PAGE, name)
        elif others_read and any(fold(m.student) not in for_team for m in marked.marks.values()):
            yield feedback_path(name, number), page_without_mark(result)
        else:
            yield feedback_path(name, number), feedback_page(run, readers, maximum, others_read)
