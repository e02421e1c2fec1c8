"""Reads what people entered in nbgrader's formgrader."""

from collections.abc import Sequence
from datetime import UTC
from pathlib import Path

from autograder.course.errors import UserError
from autograder.course.model import Assignment, Course
from autograder.gradebook.entered import Entered, HandMark


def _find_gradebook(course: Course, near: Sequence[Path]) -> Path | None:
    if course.spec.gradebook:
        path = course.root / Path(course.spec.gradebook).expanduser()
        path = path / "gradebook.db" if path.is_dir() else path
        if not path.is_file():
            raise UserError(f"{path} is missing. Correct `gradebook` in course.yaml.")
        return path
    around = [folder for path in near for folder in (path.resolve(), *path.resolve().parents)]
    courses = [folder for folder in around if (folder / "nbgrader_config.py").is_file()]
    paths = [folder / "gradebook.db" for folder in (*courses, course.root)]
    return next((path for path in paths if path.is_file()), None)


def read_formgrader(course: Course, assignment: Assignment, near: Sequence[Path]) -> Entered:
    """Read the gradebook that course.yaml names, or that of the nbgrader course around `near`."""
    if (path := _find_gradebook(course, near)) is None:
        return Entered()
    try:
        from nbgrader.api import Comment, Grade, Gradebook, MissingEntry
        from sqlalchemy import or_
        from sqlalchemy.exc import SQLAlchemyError
    except ImportError:
        raise UserError(
            f"{path} may hold marks, and reading it needs nbgrader. In your clone of "
            "dl-autograder, run: pip install '.[nbgrader]'"
        ) from None

    entered = Entered(sources=[path])
    try:
        # Without a course id, opening the gradebook adds nothing to it.
        with Gradebook(f"sqlite:///{path}", course_id="") as book:
            submissions = book.find_assignment(assignment.id).submissions
            for submission in submissions:
                known = (submission.student.email, submission.student.lms_user_id)
                entered.addresses[submission.student_id] = [key for key in known if key]
                if submission.timestamp:
                    moment = submission.timestamp.replace(tzinfo=UTC)
                    entered.times.append((submission.student_id, moment, str(path)))
                if submission.extension:
                    entered.extensions[submission.student_id] = submission.extension
            students = {nb.id: each.student_id for each in submissions for nb in each.notebooks}
            by_hand = or_(Grade.manual_score.is_not(None), Grade.extra_credit != 0)
            grades = {
                (students[grade.notebook_id], grade.name): grade
                for grade in book.db.query(Grade).filter(by_hand)
                if grade.notebook_id in students
            }
            comments = {
                (students[comment.notebook_id], comment.name): comment.manual_comment
                for comment in book.db.query(Comment).filter(Comment.manual_comment != "")
                if comment.notebook_id in students
            }
            for student, cell in sorted(grades.keys() | comments.keys()):
                grade = grades.get((student, cell))
                points, extra = (grade.manual_score, grade.extra_credit) if grade else (None, 0)
                comment = comments.get((student, cell), "")
                mark = HandMark(student, cell, str(path), points, extra=extra or 0, comment=comment)
                entered.marks.append(mark)
    except MissingEntry:
        return Entered()
    except SQLAlchemyError as error:
        cause = getattr(error, "orig", None) or type(error).__name__
        raise UserError(f"{path} cannot be read as nbgrader's gradebook: {cause}.") from None
    return entered
