"""Keeps the gradebook's due date and late penalties in step with course.yaml.

nbgrader stores a penalty as a number of points, so it goes out of date with every manual mark.
Each command that writes or shows a final mark therefore updates the whole assignment.
"""

import contextlib
import dataclasses
from collections.abc import Iterable
from datetime import UTC, datetime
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
from autograder.gradebook.by_person import entries_by_person
from autograder.gradebook.entered import LATE, Entered, read_marks
from autograder.gradebook.lateness import lateness
from autograder.gradebook.notices import Notices
from autograder.gradebook.people import Directory, Person
from autograder.gradebook.policy import due_time, read_extensions
from autograder.platforms.nbgrader.gradebook import full_name, our_notebook
from autograder.submission.timestamp import submission_time


def update_penalties(
    gradebook: api.Gradebook,
    course: Course,
    assignment: Assignment,
    coursedir: CourseDirectory,
    config: Config,
) -> list[str]:
    """Store the due date and every penalty, and return the warnings for the instructor."""
    warnings = _copy_due_date(gradebook, course, assignment)
    if notebook := our_notebook(gradebook, assignment.id):
        own = select(api.SubmittedNotebook).filter_by(notebook_id=notebook.id)
        submission = joinedload(api.SubmittedNotebook.assignment)
        query = own.options(submission.joinedload(api.SubmittedAssignment.student))
        if submitted := list(gradebook.db.scalars(query)):
            warnings += _store_penalties(
                gradebook, submitted, course, assignment, coursedir, config
            )
    return [f"{assignment.id}: {warning}" for warning in warnings]


def _copy_due_date(gradebook: api.Gradebook, course: Course, assignment: Assignment) -> list[str]:
    row = gradebook.find_assignment(assignment.id)
    before = _aware(row.duedate)
    if due := due_time(course, assignment):
        row.duedate = due.astimezone(UTC).replace(tzinfo=None)
        gradebook.db.commit()
        if before not in (None, due.astimezone(UTC)):
            return [
                f"the gradebook's due date, {before:%Y-%m-%d %H:%M} UTC, is now that of "
                f"course.yaml, {due:%Y-%m-%d %H:%M %Z}."
            ]
    elif before and course.spec.late:
        return [
            "the gradebook has a due date and course.yaml has none, so nobody is late. "
            "Give `due` in course.yaml."
        ]
    return []


def _store_penalties(
    gradebook: api.Gradebook,
    submitted: list[api.SubmittedNotebook],
    course: Course,
    assignment: Assignment,
    coursedir: CourseDirectory,
    config: Config,
) -> list[str]:
    """Store each penalty. With no `late` in course.yaml, the nbgrader course's plugin decides."""
    policy = course.spec.late
    plugin = AssignLatePenalties(config=config).plugin_class(config=config)
    deadlines, entered = read_extensions(course, assignment), read_marks(course, assignment)
    due = deadlines.due or (None if policy else _aware(submitted[0].assignment.assignment.duedate))
    people = [_person(notebook.assignment.student) for notebook in submitted]
    waivers = dataclasses.replace(entered, marks=[m for m in entered.marks if m.item == LATE])
    entries = entries_by_person(people, deadlines, waivers, Entered(), Notices())
    totals = select(api.Grade.notebook_id, func.sum(api.Grade.score))
    earned = dict(gradebook.db.execute(totals.group_by(api.Grade.notebook_id)).all())
    untimed = []
    for notebook, own in zip(submitted, entries, strict=True):
        submission, score = notebook.assignment, max(0, earned.get(notebook.id, 0))
        extensions = [*own.extensions, due and _aware(submission.duedate)]
        late = lateness(policy, due, extensions, own.submitted or _time(submission, coursedir))
        penalty = score * late.fraction
        if LATE in own.marks and (percent := own.marks[LATE].points) is not None:
            penalty = score * percent / 100
        elif late.unknown:
            untimed.append(submission.student_id)
        elif not policy and late.due and late.submitted:
            seconds = late.submitted.timestamp() - late.due.timestamp()
            if seconds > 0:
                penalty = plugin.late_submission_penalty(submission.student_id, score, seconds) or 0
        notebook.late_submission_penalty = min(score, max(0, round(penalty, 6))) or None
    gradebook.db.commit()

    directory = Directory(people)
    strangers = [e.student for e in deadlines.granted if not directory.find(e.student, e.place)]
    elsewhere = [m.student for m in entered.marks if m.item != LATE and m.points is not None]
    return [
        *_about(untimed, "the time of submission is unknown, so nothing is taken off for"),
        *_about(strangers, "there is an extension but no graded submission for"),
        *_about(elsewhere, "marks in a CSV file reach `autograder export`, not the gradebook, for"),
    ]


def _about(students: Iterable[str], remark: str) -> list[str]:
    names = sorted(set(map(one_line, students)))
    return [f"{remark} {some_of(names, 20)}."] if names else []


def _time(submission: api.SubmittedAssignment, coursedir: CourseDirectory) -> datetime | None:
    """Prefer timestamp.txt to the gradebook's time, in which an offset may have been misread."""
    step = coursedir.autograded_directory
    folder = Path(coursedir.format_path(step, submission.student_id, submission.name))
    with contextlib.suppress(ValueError):
        if moment := submission_time(folder):
            return moment
    return _aware(submission.timestamp)


def _aware(moment: datetime | None) -> datetime | None:
    return moment and moment.replace(tzinfo=UTC)


def _person(student: api.Student) -> Person:
    keys = [key for key in (student.email, student.lms_user_id) if key]
    return Person(id=student.id, name=full_name(student), keys=keys)
