"""What an export tells the instructor. Each notice is a heading, and whom or what it concerns."""

from autograder.feedback.reports.text import printable

WITHHELD = "Withheld after a fault in the grader, so no grade is exported. Grade them again"
NOT_TOLD_APART = (
    "No total, since they may be one person, or a team and its member. Export each run with the "
    "LMS's list, or say who is who in aliases.csv"
)
NEW_WORK_UNTIMED = (
    "No total, since their new work may be late. Export it with a fresh worksheet, or give its "
    "time in marks/"
)
UNMATCHED = "Submissions that match nobody on the list, so no grade is exported"
NO_ZEROS = (
    "Not given 0, since an unmatched submission may be theirs. Rename it and grade again, or "
    "delete its folder in the run's `students`"
)
IN_DOUBT = "Left as they are, because it is not certain which submission is theirs"
FINAL_IN_DOUBT = "Given a `final`, though it is not certain which submission is theirs"
ABSENT = (
    "Not in the download that was graded last, so an earlier result counts unless the LMS shows it "
    "as withdrawn. To drop one, delete its folder in the run's `students`"
)
NEWER_FILES = (
    "Submissions with a file that was added or touched after the last grading, so the marks may "
    "be for other work. Grade again"
)
MOVED = "Marks for the work of a group that now has another id: not used. Give them to that id"
UNREAD = "Files that were not read. Marks go in CSV files in marks/<assignment>/"
NO_RUBRIC_ITEM = (
    "Rubric items that no file in marks/<assignment>/desk-rubric/ has, so they count as they did "
    "when they were applied. Fetch the other markers' files"
)
SET_ASIDE = (
    "Marks for earlier work that would lower the new work's mark: not used. To use one, give it "
    "this `version`, or enter it again in the formgrader"
)
FOR_EARLIER_WORK = "Marks for earlier work that still count, since they lower nothing"
OVERTAKEN = (
    "Part credit that is below what a regrade has since given: not used. To use it, enter it "
    "again with `autograder marks set`"
)
OTHER_MAXIMUM = (
    "Marks that were given out of other points than their item has now. They count as points, and "
    "are not scaled: change the rubric's points, or give them again"
)
REMOVED_ITEM = "Marks with a rubric item that has been removed. It still counts: mark them again"
REGRADED = "Overrides that still count, though a regrade has changed the automatic mark"
REPEATED = "Ids that are repeated on the list"
UNKNOWN_STUDENT = "Marks, times or extensions for someone who is not in this class: not used"
UNKNOWN_ALIAS = "Rows of aliases.csv that name nobody in that run"
NO_SUCH_PART = "Marks for a part or a question that the result does not have: not used"
NOTHING_TO_CHANGE = "Marks for someone with no submission: not used. Give the item `final`"
NOT_SUBMITTED = "No submission"
MISSING = "Missing assignments, which count as 0"
EXCUSED = "Excused in Canvas, so no part of their total"
NOT_IN_TERM = "Assignments that are no part of the total"
NO_ZONE = "Times were read as UTC, because course.yaml gives no `timezone`"
TIME_UNKNOWN = "Time of submission unknown, so no late penalty was taken"
OLD_TIME = "Other work than at the last export, but the same time: is the worksheet out of date?"
OLD_ROW = "Handed in again since their time was entered. It still counts: correct it if need be"
LATE_IN_LMS = "Marked late by Canvas, which gives no time, so no late penalty was taken"
TWO_TIMES = "Handed in during the hour that the clocks repeat; the earlier reading was taken"
SLIP_DAYS_UNKNOWN = "No mark depends on it, but some pages cannot say how many slip days are left"
SLIP_DAYS_UNTIMED = "Earlier work whose time is unknown, which spent no slip days"
LATE = "Late"
CORRECTED = "Marks that were corrected or withdrawn. `autograder marks show` lists them"
UNMARKED = "Written answers still unmarked, which count as 0 for now"
LEFT_OUT = "Written questions left out of the total, because nobody has a mark for them yet"
UNMARKED_LEFT_OUT = "With unmarked answers to those questions"
WRITTEN_OFF = "Written marks that are not used, because course.yaml has `count_written: false`"
ANSWER_CHANGED = (
    "Written answers that have changed, or are read more fully, since they were marked; the old "
    "mark counts for now"
)
ANSWER_REMOVED = "Written answers that were marked and are now blank, so they get 0"
TWO_MARKS = "Marked differently in the formgrader and in a CSV file; the file's mark counts"
NOT_COMPARED = "It cannot be told whether the suites have changed since grading"
UNCONFINED = "Graded with --unconfined, where a submission could have forged its mark"
FLAGGED = "Flagged for a look in the class report"
CAPPED = "Above the LMS's maximum, and lowered to it"
REPLACED = "Grades already in the LMS that this upload replaces"

_ORDER = [value for name, value in list(globals().items()) if name.isupper()]


class Notices:
    def __init__(self) -> None:
        self._items: dict[str, dict[str, None]] = {}

    def add(self, heading: str, *items: str) -> None:
        if items:
            self._items.setdefault(heading, {}).update(dict.fromkeys(items))

    def take(self, other: "Notices", prefix: str, without: tuple[str, ...]) -> None:
        """Add another's notices, each item after `prefix`."""
        for heading, items in other._items.items():
            if heading not in without:
                self.add(heading, *(prefix + item for item in items))

    def text(self, at_most: int | None = None, without: tuple[str, ...] = ()) -> str:
        """List the notices, the gravest first. A platform's own come last."""
        rank = {heading: at for at, heading in enumerate(_ORDER)}
        lines = []
        for heading in sorted(self._items, key=lambda heading: rank.get(heading, len(rank))):
            if heading in without:
                continue
            items = list(self._items[heading])
            lines.append(f"{heading} ({len(items)}):")
            lines += [f"  {' '.join(item.split())}" for item in items[:at_most]]
            if at_most is not None and len(items) > at_most:
                lines.append(f"  and {len(items) - at_most} more: see notes.txt")
        return printable("\n".join(lines))
