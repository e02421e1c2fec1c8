"""Fills in the teacher's own worksheet, and packs the students' pages."""

import html
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from autograder.course.errors import UserError
from autograder.course.schema import zone_named
from autograder.gradebook.book import Book, Standing
from autograder.gradebook.output import (
    Exported,
    lms_grade,
    write_export,
    zero_for_missing,
    zip_bytes,
)
from autograder.gradebook.sheets import Row, csv_bytes, fold
from autograder.gradebook.statement import feedback_page, headline, make_up
from autograder.platforms.moodle.matching import add_times, names_agree, participant, people_of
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
    book: Book,
    worksheet: Path,
    out: Path,
    choices: Choices,
    timezone: str | None = None,
    zero_missing: bool = False,
    trust_ids: bool = False,
) -> Exported:
    try:
        zone = zone_named(timezone or book.course.spec.timezone)
    except ValueError as error:
        raise UserError(f"--timezone: {error}.") from None
    sheet = Worksheet(worksheet, choices)
    people = people_of(book, sheet, trust_ids)
    if not any(person.student or person.doubt for person in people):
        raise UserError(
            f"No row of {worksheet} matches a submission in {book.folder.path}. Each Moodle "
            "assignment has its own ids: give the worksheet of the one whose zip was graded. "
            "For teams, --group-column names the column of the groups."
        )
    add_times(sheet, people, zone)
    standings = book.settle(people)
    pairs = list(zip(sheet.rows, standings, strict=False))
    if zero_missing:  # but not where Moodle knows of a grade, or of work that the zip lacked
        shown = (sheet.grade, sheet.at["submitted"])
        zero_for_missing(s for row, s in pairs if all(row.get(at) in ("", "-") for at in shown))
    filled = [standing for row, standing in pairs if _fill(book, sheet, row, standing)]
    _review(book, sheet)
    rows = [sheet.sheet.header, *(row.cells for row in sheet.sheet.rows)]
    files = {
        "worksheet.csv": csv_bytes(rows, quote_all=True),
        "feedback.zip": zip_bytes(_pages(book, filled, standings, sheet.maximum)),
    }
    exported = write_export(book, standings, out, files, worksheet, len(filled))
    book.remember(people)
    return exported


def _fill(book: Book, sheet: Worksheet, row: Row, standing: Standing) -> bool:
    final, who = standing.final, standing.person.label
    if final.mark is None:
        return False
    if fold(row.get(sheet.at["changeable"])) in ("no", "nein"):
        book.notices.add(LOCKED, who)
        return False
    if fold(row.get(sheet.at["status"])).startswith(("draft", "entwurf")):
        book.notices.add(DRAFTS, who)
    owner = standing.result.origin.get("name", "") if standing.result else ""
    if not standing.person.team and not names_agree(standing.person, owner):
        book.notices.add(RENAMED, f"{who}: `{owner}`")
    existing = number_in(row.get(sheet.grade))
    row.cells[sheet.grade] = lms_grade(book, standing, sheet.maximum, existing)
    if (column := sheet.at["comment"]) is not None:
        text = f"{headline(final, sheet.maximum)}. {make_up(final) or 'No submission.'}"
        row.cells[column] = with_comment(row.cells[column], text)
    return True


def with_comment(existing: str, text: str) -> str:
    """Ours replaces our earlier one, and the teacher's own words stay."""
    # Moodle shows a comment as HTML, and its parser trips over backslashes.
    safe = html.escape(text, quote=False).replace("\\", "&#92;")
    ours = "[autograder] " + re.sub(r"\[(/?autograder)\]", r"(\1)", safe) + " [/autograder]"
    if earlier := OUR_COMMENT.search(existing):
        return existing[: earlier.start()] + ours + OUR_COMMENT.sub("", existing[earlier.end() :])
    return f"{existing} {ours}" if existing.strip() else ours


def _review(book: Book, sheet: Worksheet) -> None:
    if sheet.at["comment"] is None:
        book.notices.add(
            NO_COMMENTS,
            "Cannot tell a column for them. Turn on Feedback comments, or give --comment-column.",
        )
    people = {row.line for row in sheet.rows}
    for row in sheet.sheet.rows:
        if row.line not in people:
            book.notices.add(NO_ID, sheet.sheet.place(row))
        if any(re.search(r'\\("|$)', cell) for cell in row.cells):
            book.notices.add(BACKSLASH, row.get(sheet.id))


def _pages(
    book: Book, filled: Sequence[Standing], everyone: Sequence[Standing], maximum: float
) -> Iterator[tuple[str, str]]:
    """A team's page goes under the group's id, as its submission did."""
    sharing: dict[str | None, list[Standing]] = {}
    for standing in everyone:
        sharing.setdefault(standing.person.student, []).append(standing)
    for standing in {standing.person.student: standing for standing in filled}.values():
        person, result = standing.person, standing.result
        if result is None:
            continue
        name, number = person.name, participant(person)
        if person.team and group_key(person.team) == group_key(result.origin.get("name", "")):
            name, number = person.team, result.origin["id"]
        if number:
            yield feedback_path(name, number), feedback_page(book, sharing[result.student], maximum)
        else:
            book.notices.add(NO_PAGE, name)
