"""Reads what people entered in nbgrader's formgrader."""

import contextlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from autograder.course.errors import UserError
from autograder.course.model import Assignment, Course
from autograder.course.notebooks.exercise import as_notebooks
from autograder.gradebook.entered import Entered, HandMark
from autograder.gradebook.nbgrader_course import (
    RESUBMITTED,
    RUNS,
    find_gradebook,
    id_in_run,
    item_of,
)
from autograder.grading.folder import RunFolder

if TYPE_CHECKING:
    from sqlalchemy import Engine
    from sqlalchemy.orm import Session


def read_formgrader(course: Course, assignment: Assignment, near: Sequence[Path]) -> Entered:
    """Read the gradebook that course.yaml names, or that of the nbgrader course around `near`."""
    run, entered = near[0].resolve(), Entered()
    by_nbgrader = run.parent.name == RUNS
    if database := find_gradebook(course, near):
        autograded = run if by_nbgrader else database.root / RUNS / assignment.id
        with _connected(database.address) as db:
            entered = read_gradebook(db, assignment, autograded)
        if autograded != run:
            times = {student: moment for student, moment, _ in entered.times}
            entered.marks = [_compared(mark, autograded, run, times) for mark in entered.marks]
    if by_nbgrader and not entered.sources:
        raise UserError(
            f"nbgrader graded into {run}, but no gradebook with `{assignment.id}` was found. Set "
            "`gradebook` in course.yaml to its file, or to the folder of nbgrader_config.py."
        )
    return entered


def _compared(mark: HandMark, autograded: Path, run: Path, times: dict[str, datetime]) -> HandMark:
    """Note if `run` holds other work than nbgrader graded, and so than the marker saw."""
    seen, now = (RunFolder(path).result(id_in_run(mark.student)) for path in (autograded, run))
    if now is None or mark.points is None:
        return mark
    if seen:
        is_other = not seen.work.is_same(now.work)
    else:  # stock nbgrader graded it, and left only the time of what it graded
        then = times.get(mark.student)
        is_other = bool(then and now.submitted_at and (now.submitted_at - then).total_seconds() > 1)
    return mark._replace(for_earlier_work=True) if is_other else mark


@contextlib.contextmanager
def _connected(address: Path | str) -> Iterator["Session"]:
    """Connect for reading. nbgrader's own class would add its tables to any database."""
    name = str(address) if isinstance(address, Path) else "The database in `db_url`"
    if find_spec("nbgrader") is None:
        raise UserError(
            f"{name} may hold marks, and reading it needs nbgrader. In your clone of "
            "dl-autograder, run: pip install '.[nbgrader]'"
        )
    from sqlalchemy.exc import SQLAlchemyError
    from sqlalchemy.orm import Session

    try:
        with Session(
            engine_for(f"sqlite:///{name}" if isinstance(address, Path) else address)
        ) as db:
            yield db
    except SQLAlchemyError as error:
        cause = str(getattr(error, "orig", None) or type(error).__name__).partition("\n")[0]
        raise UserError(f"{name} cannot be read as nbgrader's gradebook: {cause}.") from None


def engine_for(db_url: str) -> "Engine":
    """Make an engine, which is not yet connected. A faulty URL is refused and not repeated."""
    from sqlalchemy import NullPool, create_engine, make_url
    from sqlalchemy.exc import ArgumentError

    try:
        url = make_url(db_url)
        if url.password and "@" in f"{url.host}{url.database}":
            raise ValueError  # the rest of a password, which the driver's message would show
        return create_engine(url, poolclass=NullPool)
    except (ArgumentError, ValueError):
        raise UserError(
            "nbgrader's `db_url` is not the URL of a database. In a password, write @ as %40."
        ) from None
    except ImportError as error:
        raise UserError(f"nbgrader's `db_url` needs a driver: {error}. Install it.") from None


def cell_items(assignment: Assignment) -> Callable[[str, str], str]:
    """Make the function that names the item of a notebook's cell in the gradebook."""
    parts = {part for exercise in assignment.exercises for part in exercise.points}
    if not assignment.is_imported:
        return lambda _, cell: item_of(cell, parts)
    items = {exercise.id: exercise.items for exercise in as_notebooks(assignment.exercises)}
    taken = {*parts, *assignment.written, *items}

    def item(notebook: str, cell: str) -> str:
        # A cell with no points may have a comment, and the name of another notebook's item.
        return items.get(notebook, {}).get(cell) or f"{notebook}." * (cell in taken) + cell

    return item


def read_gradebook(db: "Session", assignment: Assignment, autograded: Path) -> Entered:
    """Read an open gradebook. `autograded` is the run that `nbgrader autograde` writes."""
    from nbgrader import api
    from sqlalchemy import or_, select

    if (row := db.scalar(select(api.Assignment).filter_by(name=assignment.nbgrader_name))) is None:
        return Entered()
    url = db.get_bind().engine.url
    server = "" if url.get_backend_name() == "sqlite" else f"{url.get_backend_name()} database "
    place = f"{server}{url.database}"  # never the URL, which may hold a password
    entered = Entered(sources=[Path(place)])
    for submission in row.submissions:
        student, in_run = submission.student, id_in_run(submission.student_id)
        known = (student.email, student.lms_user_id, student.id)
        entered.addresses[in_run] = [key for key in known if key and key != in_run]
        if submission.timestamp:
            entered.times.append((student.id, submission.timestamp.replace(tzinfo=UTC), place))
        if submission.extension:
            entered.extensions[student.id] = submission.extension

    students = {nb.id: each.student_id for each in row.submissions for nb in each.notebooks}
    by_hand = or_(api.Grade.manual_score.is_not(None), api.Grade.extra_credit != 0)
    marks: dict[str, dict[str, HandMark]] = defaultdict(dict)  # by student, then by cell
    names = {nb.id: nb.name for each in row.submissions for nb in each.notebooks}
    item = cell_items(assignment)
    for grade in db.scalars(select(api.Grade).where(by_hand, api.Grade.notebook_id.in_(students))):
        student, cell = students[grade.notebook_id], item(names[grade.notebook_id], grade.name)
        reopened = grade.needs_manual_grade and grade.manual_score is not None
        marks[student][cell] = HandMark(
            student,
            cell,
            place,
            grade.manual_score,
            extra=grade.extra_credit or 0,
            for_earlier_work=reopened and (autograded / RESUBMITTED / grade.id).exists(),
            too_high=_too_high(grade.manual_score, cell, assignment.points),
        )
    said = (api.Comment.manual_comment != "", api.Comment.notebook_id.in_(students))
    for comment in db.scalars(select(api.Comment).where(*said)):
        student, cell = (
            students[comment.notebook_id],
            item(names[comment.notebook_id], comment.name),
        )
        mark = marks[student].get(cell) or HandMark(student, cell, place)
        marks[student][cell] = mark._replace(comment=comment.manual_comment)
    for _, own in sorted(marks.items()):
        entered.marks += [own[cell] for cell in sorted(own)]
    return entered


def _too_high(points: float | None, item: str, maxima: dict[str, float]) -> str:
    if points is None or points <= maxima.get(item, points) + 1e-9:
        return ""
    return f"the formgrader's {points:g} is more than the {maxima[item]:g} of `{item}`"
