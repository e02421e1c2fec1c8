"""Puts a run's results together with what people entered. Every export starts here."""

import contextlib
import dataclasses
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from autograder.course.errors import UserError
from autograder.course.model import Course
from autograder.course.result import Result
from autograder.disk import write_whole
from autograder.feedback.reports import wording
from autograder.gradebook import notices
from autograder.gradebook.entered import FINAL, LATE, TOTAL, Entered, Mark, read_marks
from autograder.gradebook.final import (
    Final,
    Lateness,
    answers_of,
    final_mark,
    number,
    version_of,
)
from autograder.gradebook.formgrader import find_gradebook, read_gradebook
from autograder.gradebook.people import Directory, Person, repeated_ids
from autograder.gradebook.policy import days_late, late_fraction, latest, read_extensions
from autograder.grading.folder import RunFolder

_PEOPLE = TypeAdapter(list[Person])


@dataclass
class Standing:
    """Where one person stands."""

    person: Person
    result: Result | None
    listed: bool  # on the worksheet, gradebook or roster
    final: Final = field(init=False)
    marks: dict[str, Mark] = field(default_factory=dict)
    due: datetime | None = None
    entered_time: datetime | None = None
    gradebook_time: datetime | None = None


@contextlib.contextmanager
def open_book(run: Path, course_dir: Path | None = None) -> Iterator["Book"]:
    folder = RunFolder(run)
    folder.info()  # before the lock, which would create the folder
    with folder.locked():
        yield Book(folder, course_dir)


def course_of(folder: RunFolder, course_dir: Path | None) -> Course:
    graded_with = Path(folder.info().course)
    if course_dir is None and not (graded_with / "course.yaml").is_file():
        raise UserError(f"The course is no longer in {graded_with}. Give --course DIR.")
    return Course.find(course_dir or graded_with)


class Book:
    def __init__(self, folder: RunFolder, course_dir: Path | None) -> None:
        info = folder.info()
        if not info.finished:
            raise UserError(f"Grading into {folder.path} was cut short. Run `grade` again first.")
        self.folder = folder
        self.course = course_of(folder, course_dir)
        self.assignment = self.course.assignment(info.assignment)
        self.results = {result.student: result for result in folder.results()}
        for result in self.results.values():
            self._require_current(result)
        self.notices = notices.Notices()
        self.extensions = read_extensions(self.course, self.assignment)
        self.entered = read_marks(self.course, self.assignment)
        near = [folder.path, *([Path(info.submissions)] if info.submissions else [])]
        gradebook = find_gradebook(self.course, *near)
        self._formgrader = read_gradebook(gradebook, self.assignment) if gradebook else Entered()
        self.addresses = self._formgrader.addresses
        self._written = {
            e.written_name: e.spec.written.points
            for e in self.assignment.exercises
            if e.spec.written
        }
        self._remembered = folder.path / "people.json"

    def _require_current(self, result: Result) -> None:
        """Marks out of other points than the assignment now has would be scaled wrongly."""
        now = {exercise.id: exercise.max_score for exercise in self.assignment.exercises}
        points = {n: p for e in self.assignment.exercises for n, p in e.points.items()}
        parts = (part for exercise in result.exercises for part in exercise.parts)
        if {exercise.id: exercise.max_score for exercise in result.exercises} != now or any(
            points.get(part.function) != part.max_score for part in parts
        ):
            raise UserError(
                f"The exercises or points of `{self.assignment.id}` have changed since "
                f"`{result.student}` was graded. Grade again or, if that student has left, "
                f"delete {self.folder.student_dir(result.student)}."
            )

    @property
    def sources(self) -> list[Path]:
        return [*self.entered.sources, *self._formgrader.sources]

    def remember(self, people: Iterable[Person]) -> None:
        """Keeps the LMS's addresses and times, so that other exports give the same marks."""
        known = {person.lasting_id: person for person in (*self.remembered(), *people)}
        write_whole(self._remembered, _PEOPLE.dump_json(list(known.values()), indent=1))

    def _stored(self) -> list[Person]:
        try:
            return _PEOPLE.validate_json(self._remembered.read_bytes())
        except FileNotFoundError:
            return []
        except ValidationError:
            raise UserError(
                f"{self._remembered} is damaged. Delete it, and export again."
            ) from None

    def remembered(self) -> list[Person]:
        people = self._stored()
        for person in people:
            if (result := self.results.get(person.student or "")) is None:
                person.student = None
            elif result.receipt != person.receipt:
                person.times, person.time_problem = [], "handed in again since the last worksheet"
        return people

    def settle(self, people: Sequence[Person]) -> list[Standing]:
        """The marks of `people`, in order, then those of submissions that none of them has."""
        before = {person.lasting_id: person for person in self._stored()}
        for person in people:
            old = before.get(person.lasting_id, person)
            if (
                person.times
                and old.times == person.times
                and old.receipt not in ("", person.receipt)
            ):
                self.notices.add(notices.OLD_TIME, person.label)
        given = {person.student for person in people}
        known = {p.student: p for p in self.remembered() if not p.team}
        others = [
            known.get(id_) or Person.of(r) for id_, r in self.results.items() if id_ not in given
        ]
        for person in (*people, *others):
            more = self.addresses.get(person.student or "", [])
            person.keys = list(dict.fromkeys((*person.keys, *more)))
        standings = [
            Standing(
                p, self.results.get(p.student or ""), at < len(people), due=self.extensions.due
            )
            for at, p in enumerate((*people, *others))
        ]
        self._directory, self._standings = Directory([s.person for s in standings]), standings
        self._place_times()
        self._place_marks()
        counted = self._counted()
        for standing in standings:
            lateness = self._lateness(standing)
            standing.final = final_mark(
                self.assignment, standing.result, standing.marks, counted, lateness
            )
            self._review(standing, counted, bool(people))
        self.notices.add(notices.REPEATED, *repeated_ids(people))
        return standings

    def _find(self, student: str, place: str, report: bool = True) -> list[Standing]:
        found = self._directory.find(student, place)
        if not found and report:
            self.notices.add(notices.UNKNOWN_STUDENT, f"`{student}` ({place})")
        return [self._standings[at] for at in found]

    def _place_times(self) -> None:
        due = self.extensions.due
        for student, moment, place in self.entered.times:
            for standing in self._find(student, place):
                if standing.entered_time not in (None, moment):
                    raise UserError(f"{place}: a second time for `{student}`. Remove one.")
                standing.entered_time = moment
        for student, moment, place in self._formgrader.times:
            for standing in self._find(student, place, report=False):
                standing.gradebook_time = moment
        if due is None:
            return
        later = [(each.student, each.until, each.place) for each in self.extensions.granted]
        for student, length in self._formgrader.extensions.items():
            later.append((student, due.astimezone(UTC) + length, "nbgrader's gradebook"))
        for student, until, place in later:
            for standing in self._find(student, place):
                standing.due = latest(standing.due, until)
        for standing in self._standings:
            standing.due = (latest(standing.due, standing.person.due) or due).astimezone(due.tzinfo)

    def _place_marks(self) -> None:
        """A person's own mark beats their team's, and a CSV file's beats the formgrader's."""
        for mark in self._formgrader.marks:
            for standing in self._find(mark.student, mark.place):
                standing.marks[mark.item] = mark
        in_files: dict[tuple[int, str, bool], Mark] = {}
        for mark in sorted(
            self.entered.marks, key=lambda m: not self._directory.is_team(m.student)
        ):
            if mark.points is None and not mark.comment:
                continue
            for standing in self._find(mark.student, mark.place):
                old = standing.marks.get(mark.item, mark)
                if mark.points is not None:
                    key = (id(standing), mark.item, self._directory.is_team(mark.student))
                    rival = in_files.setdefault(key, mark)
                    if (rival.points, rival.percent) != (mark.points, mark.percent):
                        raise UserError(
                            f"{mark.place}: `{mark.item.strip('()')}` of `{mark.student}` has "
                            f"another mark in {rival.place}. Remove one."
                        )
                    if old.points not in (None, mark.points) and old in self._formgrader.marks:
                        self.notices.add(notices.TWO_MARKS, f"{mark.student}: {mark.item}")
                kept = old if mark.points is None else mark
                standing.marks[mark.item] = dataclasses.replace(
                    kept, extra=old.extra, comment=mark.comment or old.comment
                )

    def _counted(self) -> dict[str, float]:
        """The written questions that are part of the total, and their points."""
        setting = self.assignment.spec.count_written
        setting = self.course.spec.count_written if setting is None else setting
        everything = (*self.entered.marks, *self._formgrader.marks)
        marked = {mark.item for mark in everything if mark.points is not None}
        if setting is False:
            self.notices.add(notices.WRITTEN_OFF, *(i for i in self._written if i in marked))
            self._written = {}
        counted = {i: points for i, points in self._written.items() if setting or i in marked}
        self.notices.add(notices.LEFT_OUT, *(i for i in self._written if i not in counted))
        return counted

    def _lateness(self, standing: Standing) -> Lateness:
        person, result, due = standing.person, standing.result, standing.due
        policy = self.course.spec.late
        if due is None or result is None:
            return Lateness()
        recorded = result.submitted_at or standing.gradebook_time
        times = [standing.entered_time] if standing.entered_time else person.times
        if not times and recorded and not person.time_problem:
            times = [recorded]
        if not times:
            return Lateness(due=due, unknown=True)
        fractions = [late_fraction(policy, due, moment) for moment in times]
        if fractions[0] != fractions[-1]:
            self.notices.add(notices.TWO_TIMES, person.label)
        return Lateness(fractions[0], days_late(policy, due, times[0]), due, times[0])

    def _review(self, standing: Standing, counted: dict[str, float], has_list: bool) -> None:
        person, result, final, marks = (
            standing.person,
            standing.result,
            standing.final,
            standing.marks,
        )
        who, add = person.label, self.notices.add
        decided = {item for item, mark in marks.items() if mark.points is not None}
        if result is None:
            if person.doubt:
                add(notices.IN_DOUBT, f"{who}: {person.doubt}")
            elif final.mark is None:
                add(notices.NOT_SUBMITTED, who)
            if final.mark is None and decided:
                add(notices.NOTHING_TO_CHANGE, who)
            return
        if has_list and not standing.listed:
            add(notices.UNMATCHED, who)
        if final.mark is None:
            add(notices.WITHHELD, who)
        if result.confinement == "unconfined":
            add(notices.UNCONFINED, who)
        if result.flags:
            add(notices.FLAGGED, who)
        if not decided & {LATE, FINAL}:
            self._review_time(standing, result)
        answers = answers_of(result, self.assignment)
        waiting = [item for item in answers if item in self._written and item not in decided]
        if waiting and not decided & {TOTAL, FINAL}:
            if counting := [item for item in waiting if item in counted]:
                add(notices.UNMARKED, f"{who}: {', '.join(counting)}")
            if len(counting) < len(waiting):
                add(notices.UNMARKED_LEFT_OUT, who)
        for item in sorted(decided & self._written.keys()):
            if marks[item].version not in ("", version_of(answers.get(item, ""))):
                add(notices.ANSWER_CHANGED, f"{who}: {item}")
        parts = {p.function for e in result.exercises for p in e.parts}
        whole = {n for e in self.assignment.exercises for n in (e.id, e.written_name)}
        for item in sorted(decided - parts - whole):
            if not item.startswith("("):
                add(notices.NO_SUCH_PART, f"{who}: {item}")

    def _review_time(self, standing: Standing, result: Result) -> None:
        lateness, person = standing.final.lateness, standing.person
        if result.origin.get("late") and lateness.submitted is None:
            self.notices.add(notices.LATE_IN_LMS, person.label)
        elif lateness.unknown:
            why = f": {person.time_problem}" if person.time_problem else ""
            self.notices.add(notices.TIME_UNKNOWN, person.label + why)
        elif lateness.days:
            days, off = wording.counted(lateness.days, "day"), number(100 * lateness.fraction)
            self.notices.add(notices.LATE, f"{person.label}: {days}, {off}% off")
