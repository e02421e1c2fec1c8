"""Keeps the gradebook's due date and late penalties in step with course.yaml.

nbgrader stores a penalty as a number of points, so it goes out of date with every manual mark.
Each command that writes or shows a final mark settles the whole assignment again.
"""

import contextlib
from collections.abc import Sequence
from datetime import UTC, datetime
from logging import Logger
from pathlib import Path

from nbgrader import api
from nbgrader.coursedir import CourseDirectory
from nbgrader.preprocessors import AssignLatePenalties
from sqlalchemy import func, select
from sqlalchemy.orm import joinedload
from traitlets.config import Config

from autograder.course.model import Assignment, Course
from autograder.feedback.reports.text import one_line
from autograder.feedback.reports.wording import some_of
from autograder.gradebook.entered import LATE, read_marks
from autograder.gradebook.people import Directory, Person
from autograder.gradebook.policy import due_time, late_fraction, latest, read_extensions
from autograder.platforms.nbgrader.exchange_files import submission_time
from autograder.platforms.nbgrader.gradebook import our_notebook


def settle_penalties(
    gradebook: api.Gradebook,
    course: Course,
    assignment: Assignment,
    coursedir: CourseDirectory,
    config: Config,
    log: Logger,
) -> None:
    """With no `late` in course.yaml, the nbgrader course's own plugin decides."""
    _copy_due_date(gradebook, course, assignment, log)
    if (notebook := our_notebook(gradebook, assignment.id)) is None:
        return
    own = select(api.SubmittedNotebook).filter_by(notebook_id=notebook.id)
    whose = joinedload(api.SubmittedNotebook.assignment).joinedload(api.SubmittedAssignment.student)
    submitted = gradebook.db.scalars(own.options(whose)).all()
    if not submitted:
        return
    totals = select(api.Grade.notebook_id, func.sum(api.Grade.score))
    earned = dict(gradebook.db.execute(totals.group_by(api.Grade.notebook_id)).all())
    terms = _Terms(course, assignment, [each.assignment for each in submitted], coursedir, log)
    plugin = AssignLatePenalties(config=config).plugin_class(config=config)
    for at, each in enumerate(submitted):
        score, due, moment = max(0, earned.get(each.id, 0)), terms.dues[at], terms.times[at]
        penalty = None
        if at in terms.fractions:
            penalty = score * terms.fractions[at]
        elif due and moment and course.spec.late:
            penalty = score * late_fraction(course.spec.late, due, moment)
        elif due and moment and (seconds := moment.timestamp() - due.timestamp()) > 0:
            penalty = plugin.late_submission_penalty(each.assignment.student_id, score, seconds)
        each.late_submission_penalty = min(score, max(0, round(penalty or 0, 6))) or None
    gradebook.db.commit()


def _copy_due_date(
    gradebook: api.Gradebook, course: Course, assignment: Assignment, log: Logger
) -> None:
    row = gradebook.find_assignment(assignment.id)
    if due := due_time(course, assignment):
        stored = due.astimezone(UTC).replace(tzinfo=None)
        if row.duedate not in (None, stored):
            log.warning(
                f"{assignment.id}: the gradebook's due date, {row.duedate:%Y-%m-%d %H:%M} UTC, is "
                f"now that of course.yaml, {due:%Y-%m-%d %H:%M %Z}."
            )
        row.duedate = stored
        gradebook.db.commit()
    elif row.duedate and course.spec.late:
        log.warning(
            f"{assignment.id}: the gradebook has a due date and course.yaml has none, so nobody "
            "is late. Give `due` in course.yaml."
        )


class _Terms:
    """Each submission's deadline and time, and any penalty that a marker set, by position."""

    def __init__(
        self,
        course: Course,
        assignment: Assignment,
        submissions: Sequence[api.SubmittedAssignment],
        coursedir: CourseDirectory,
        log: Logger,
    ) -> None:
        extensions, entered = read_extensions(course, assignment), read_marks(course, assignment)
        directory = Directory([_person(each.student) for each in submissions])
        self.times = [_time(each, coursedir) for each in submissions]
        self.dues: list[datetime | None] = [None] * len(submissions)
        if extensions.due or not course.spec.late:
            self.dues = [_aware(each.assignment.duedate and each.duedate) for each in submissions]
        for student, moment, place in entered.times:
            for at in directory.find(student, place):
                self.times[at] = moment
        strangers = []
        for extension in extensions.granted:
            found = directory.find(extension.student, extension.place)
            strangers += [] if found else [extension.student]
            for at in found:
                self.dues[at] = latest(self.dues[at], extension.until)
        if extensions.due:
            self.dues = [due and due.astimezone(extensions.due.tzinfo) for due in self.dues]
        self.fractions = {
            at: mark.points / 100
            for mark in entered.marks
            if mark.item == LATE and mark.points is not None
            for at in directory.find(mark.student, mark.place)
        }
        untimed = [
            each.student_id
            for at, each in enumerate(submissions)
            if self.dues[at] and not self.times[at] and at not in self.fractions
        ]
        elsewhere = [m.student for m in entered.marks if m.item != LATE and m.points is not None]
        for students, remark in (
            (untimed, "the time of submission is unknown, so nothing is taken off for"),
            (strangers, "there is an extension but no graded submission for"),
            (elsewhere, "marks in a CSV file reach `autograder export`, not the gradebook, for"),
        ):
            if students:
                names = some_of(sorted(set(map(one_line, students))), 20)
                log.warning(f"{assignment.id}: {remark} {names}.")


def _time(submission: api.SubmittedAssignment, coursedir: CourseDirectory) -> datetime | None:
    step = coursedir.autograded_directory
    folder = Path(coursedir.format_path(step, submission.student_id, submission.name))
    with contextlib.suppress(ValueError):
        if moment := submission_time(folder):
            return moment
    return _aware(submission.timestamp)


def _aware(moment: datetime | None) -> datetime | None:
    return moment and moment.replace(tzinfo=UTC)


def full_name(student: api.Student) -> str:
    return " ".join(filter(None, (student.first_name, student.last_name)))


def _person(student: api.Student) -> Person:
    keys = [key for key in (student.email, student.lms_user_id) if key]
    return Person(id=student.id, name=full_name(student), keys=keys)
