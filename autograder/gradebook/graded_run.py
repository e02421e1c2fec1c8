"""Puts a run's results together with what people entered. Every export starts here."""

import contextlib
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from autograder.course.errors import UserError
from autograder.course.model import Course
from autograder.course.result import Result
from autograder.gradebook import notices
from autograder.gradebook.by_person import OwnEntries, entries_by_person
from autograder.gradebook.class_lists import ClassLists
from autograder.gradebook.entered import FINAL, TOTAL, VIVA, Entered, HandMark
from autograder.gradebook.final import Lateness, MarkedPerson, final_mark, version_of
from autograder.gradebook.formgrader import read_formgrader
from autograder.gradebook.lateness import lateness
from autograder.gradebook.marks_reader import MarksReader
from autograder.gradebook.people import Directory, Person, repeated_ids
from autograder.gradebook.policy import counts_written, read_extensions
from autograder.gradebook.review import review
from autograder.gradebook.stale import EarlierWork, newer_submissions, require_current
from autograder.grading.folder import RunFolder


@contextlib.contextmanager
def open_run(
    path: Path, course_dir: Path | Course | None = None, wait: bool = False, current: bool = True
) -> Iterator["GradedRun"]:
    """Lock a run's folder and read it. `course_of` says which course it belongs to.

    Unless `current` is False, results that a regrade could change are refused.
    """
    folder = RunFolder(path)
    folder.info()  # this refuses a wrong path before the lock would create it
    with folder.locked(wait):
        yield GradedRun(folder, course_dir, current=current)


def course_of(folder: RunFolder, course_dir: Path | Course | None) -> Course:
    """Open a run's course: the given one, the one that it lies in, or else the one that graded it.

    A run in another course than the one that graded it must have been copied or moved with it.
    """
    if course_dir is not None:
        return course_dir if isinstance(course_dir, Course) else Course.find(course_dir)
    info = folder.info()
    graded_with = Path(info.course)
    is_there = (graded_with / "course.yaml").is_file()
    # The path as typed goes first, since a course's `runs` may be a link to another disk.
    for path in (Path(os.path.abspath(folder.path)), folder.path.resolve()):  # noqa: PTH100
        for root in (root for root in path.parents if (root / "course.yaml").is_file()):
            if info.assignment not in (course := Course(root)).spec.assignments:
                continue
            if is_there and not (graded_with / path.relative_to(root) / "run.json").is_file():
                raise UserError(
                    f"{folder.path} lies in the course in {root}, but was graded with that in "
                    f"{graded_with}. Say which one counts with --course DIR."
                )
            return course
    if not is_there:
        raise UserError(f"The course is no longer in {graded_with}. Give --course DIR.")
    return Course(graded_with)


class GradedRun:
    """A finished run, with the deadlines and hand marks that its course has today."""

    def __init__(
        self,
        folder: RunFolder,
        course_dir: Path | Course | None,
        formgrader: Entered | None = None,
        current: bool = True,
    ) -> None:
        info = folder.info()
        if not info.finished:
            raise UserError(f"Grading into {folder.path} was cut short. Run `grade` again first.")
        self.folder = folder
        self.course = course_of(folder, course_dir)
        self.assignment = self.course.assignment(info.assignment)
        self.results = {result.student: result for result in folder.results()}
        self.notices = notices.Notices()
        results = self.results.values()
        if current and not require_current(self.course, self.assignment, folder, results):
            why = "The run is from release 0.1.0, or the course lacks solutions/."
            self.notices.add(notices.NOT_COMPARED, why)
        if current:
            newer = newer_submissions(folder, self.assignment)
            self.notices.add(notices.NEWER_FILES, *map(str, newer))
        if self.assignment.spec.due and "timezone" not in self.course.spec.model_fields_set:
            self.notices.add(notices.NO_ZONE, "Set it, as in `timezone: Europe/Berlin`.")
        self.absent = [student for student in info.absent if student in self.results]
        self.notices.add(notices.ABSENT, *self.absent)
        self.deadlines = read_extensions(self.course, self.assignment)
        self.reader = MarksReader(self.course, self.assignment, folder.path)
        self._earlier_work = EarlierWork(self.course, self.assignment, folder, results)
        self.read_marks([])
        self.notices.add(notices.UNREAD, *map(str, self.entered.unread))
        self.notices.add(notices.NO_RUBRIC_ITEM, *self.entered.unknown_items)
        self.near = [folder.path, *map(Path, info.sources)]
        self.formgrader = formgrader or read_formgrader(self.course, self.assignment, self.near)
        self.lists = ClassLists(folder.path, self.results, self.formgrader.addresses)

    def read_marks(self, people: Sequence[Person]) -> None:
        """Read marks/ for these people. Only their list tells which rows are for one person."""
        self.directory = Directory(people)
        self.entered: Entered = self.reader.read(self.directory)
        self._earlier_work.index(self.directory)

    def marked(
        self, listed: Sequence[Person], people: Sequence[Person], slip_days: Sequence[int] = ()
    ) -> list[MarkedPerson]:
        """Mark `people`, who have these `slip_days` left. Exports call slip_days.final_marks."""
        self._report_old_times(listed)
        self.read_marks(people)
        entries = entries_by_person(
            people, self.deadlines, self.entered, self.formgrader, self.notices, self.given_before
        )
        written, counted = self._written_questions(people)
        everyone = []
        for at, (person, own) in enumerate(zip(people, entries, strict=True)):
            result, viva = person.result_in(self.results), own.marks.pop(VIVA, None)
            if result:
                own.marks = self._earlier_work.after_regrades(own, result)
            left = slip_days[at] if slip_days else 0
            late = self._lateness(person, result, own, left) if result else Lateness()
            final = final_mark(self.assignment, result, own.marks, counted, late)
            if person.has_new_work and result is None:
                final.mark = None  # a mark for handing in nothing may no longer hold
            unlisted, oral = 0 < len(listed) <= at, viva.points if viva else None
            marked = MarkedPerson(person, result, own.marks, final, unlisted, own.trail, oral)
            review(marked, self.assignment, written, counted, self.notices)
            everyone.append(marked)
        self.notices.add(notices.REPEATED, *repeated_ids(listed))
        return everyone

    @property
    def maximum(self) -> float:
        """What a final mark is out of, with the written questions that count now."""
        _, counted = self._written_questions(self.lists.with_others(self.lists.latest()))
        return self.assignment.max_score + sum(counted.values())

    def overtaken(self, people: Sequence[Person]) -> Iterator[set[str]]:
        """List each person's items whose marks a regrade has overtaken, or that are for others."""
        entered = self.deadlines, self.entered, self.formgrader
        for own in entries_by_person(people, *entered, notices.Notices(), self.given_before):
            result = own.person.result_in(self.results)
            marks = self._earlier_work.after_regrades(own, result) if result else {}
            yield {item for item, mark in marks.items() if mark.overtaken or mark.moved_to}

    def given_before(self, mark: HandMark, person: Person) -> int | None:
        result = self.results.get(person.student or "")
        return self._earlier_work.given_before(mark, result) if result else None

    def version_for(self, item: str, person: Person) -> str:
        """Name the work that a mark given now is for. Only a whole mark can be for no work."""
        if result := self.results.get(person.student or ""):
            return self._earlier_work.version(item, result)
        return version_of("nothing") if item in (TOTAL, FINAL) else ""

    def _report_old_times(self, listed: Sequence[Person]) -> None:
        before = {person.lasting_id: person for person in self.lists.stored()}
        for person in listed:
            old = before.get(person.lasting_id, person)
            other_work = old.receipt not in ("", person.receipt)
            if other_work and person.times and old.times == person.times:
                self.notices.add(notices.OLD_TIME, person.label)

    def _written_questions(
        self, people: Sequence[Person]
    ) -> tuple[dict[str, float], dict[str, float]]:
        """Return the points of the questions that are to be marked, and of those that count now.

        A mark for nobody in this class, as from a trial or from last year, makes none count.
        """
        written = {item: question.points for item, question in self.assignment.written.items()}
        directory = Directory([person for person in people if person.student])
        known = set(filter(directory.find_any, {mark.student for mark in self.entered.marks}))
        marks = (*(m for m in self.entered.marks if m.student in known), *self.formgrader.marks)
        gone = {mark.withdraws for mark in marks} - {""}
        marked = {mark.item for mark in marks if mark.points is not None and mark.entry not in gone}
        setting = counts_written(self.course, self.assignment)
        if setting is False:
            self.notices.add(notices.WRITTEN_OFF, *(item for item in written if item in marked))
            return {}, {}
        counted = {item: points for item, points in written.items() if setting or item in marked}
        self.notices.add(notices.LEFT_OUT, *(item for item in written if item not in counted))
        return written, counted

    def _lateness(self, person: Person, result: Result, own: OwnEntries, left: int) -> Lateness:
        recorded = None if person.time_problem else result.submitted_at or own.collected
        times = person.times if person.times and not own.submitted else [own.submitted or recorded]
        student, place = own.submitted_row
        if own.submitted and self._earlier_work.is_old_time(student, own.submitted, result):
            self.notices.add(notices.OLD_ROW, f"{person.label} ({place})")
        extensions = [*own.extensions, person.due]
        policy, due = self.course.spec.late, self.deadlines.due
        found = [lateness(policy, due, extensions, time, left) for time in times]
        if len({(late.fraction, late.slip_days) for late in found}) > 1:
            self.notices.add(notices.TWO_TIMES, person.label)
        return found[0]
