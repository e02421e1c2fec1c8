"""Reads and writes nbgrader's gradebook, a whole submission at a time.

Each of our own assignments has one notebook, named after it, and an imported one has its source's.
Nothing here changes a manual score, extra credit or a marker's comment.
"""

import contextlib
import json
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

from nbformat import NotebookNode
from nbgrader import api, utils
from nbgrader.coursedir import CourseDirectory
from pydantic import BaseModel, Field
from sqlalchemy import delete, or_, select, update
from sqlalchemy.exc import SQLAlchemyError
from sqlalchemy.orm import Session

from autograder.course.errors import UserError
from autograder.course.model import Assignment
from autograder.disk import write_whole
from autograder.gradebook.formgrader import engine_for
from autograder.gradebook.nbgrader_course import RESUBMITTED
from autograder.platforms.nbgrader.settings import put_alembic_on_path
from autograder.platforms.nbgrader.source import name_of

# A stock `autograde` starts the kernel that the gradebook names, and stops if there is none.
NO_KERNEL = "dl-autograder-is-missing-from-nbgrader_config.py"
NO_RESPONSE = "No response."


@contextlib.contextmanager
def open_gradebook(coursedir: CourseDirectory) -> Iterator[api.Gradebook]:
    put_alembic_on_path()
    engine_for(coursedir.db_url)  # this refuses a faulty URL
    try:
        with contextlib.chdir(coursedir.root):  # as nbgrader does, for a relative `db_url`
            gradebook = api.Gradebook(coursedir.db_url, coursedir.course_id)
        with gradebook:
            yield gradebook
    except (SQLAlchemyError, api.InvalidEntry) as error:
        cause = getattr(error, "orig", None) or error
        advice = "If you have upgraded nbgrader, back it up and run `nbgrader db upgrade`."
        if not (coursedir.course_id or coursedir.db_url.startswith("sqlite")):
            advice = "A database server needs `c.CourseDirectory.course_id` in nbgrader_config.py."
        raise UserError(f"nbgrader's gradebook cannot be used: {cause}. {advice}") from None


def our_notebook(gradebook: api.Gradebook, assignment: str) -> api.Notebook | None:
    """Find an assignment's notebook, which is there once `generate_assignment` has run."""
    try:
        return gradebook.find_notebook(assignment, assignment)
    except api.MissingEntry:
        return None


def notebook_names(assignment: Assignment) -> list[str]:
    return [each.id for each in assignment.exercises] if assignment.is_imported else [assignment.id]


def our_notebooks(gradebook: api.Gradebook, assignment: Assignment) -> list[api.Notebook]:
    """List those of an assignment's notebooks that the gradebook has, in their order."""
    is_ours = api.Assignment.name == assignment.nbgrader_name
    rows = select(api.Notebook).join(api.Assignment).where(is_ours)
    found = {row.name: row for row in gradebook.db.scalars(rows)}
    return [found[name] for name in notebook_names(assignment) if name in found]


def has_submissions(gradebook: api.Gradebook, name: str) -> bool:
    return bool(gradebook.assignment_submissions(name))


def marked_by_hand(gradebook: api.Gradebook, assignment: str) -> set[str]:
    """Name the cells on which anyone has a manual score, extra credit or a comment."""
    if (notebook := our_notebook(gradebook, assignment)) is None:
        return set()
    scored = or_(api.Grade.manual_score.is_not(None), api.Grade.extra_credit != 0)
    used = or_(
        api.BaseCell.id.in_(select(api.Grade.cell_id).where(scored)),
        api.BaseCell.id.in_(select(api.Comment.cell_id).where(api.Comment.manual_comment != "")),
    )
    names = select(api.BaseCell.name).where(api.BaseCell.notebook_id == notebook.id, used)
    return set(gradebook.db.scalars(names))


def align_cells(gradebook: api.Gradebook, assignment: str, new: NotebookNode) -> None:
    """Add and remove cells under existing submissions, which nbgrader itself refuses to do.

    A cell that has been marked by hand stays, so that nbgrader's refusal protects it.
    """
    notebook, db = our_notebook(gradebook, assignment), gradebook.db
    if notebook is None or not notebook.submissions:
        return
    cells = {name_of(cell): cell for cell in new.cells if name_of(cell)}
    known = {cell.name for cell in notebook.source_cells}
    gone = known - cells.keys()
    if gone & marked_by_hand(gradebook, assignment):
        return
    for cell in (*notebook.grade_cells, *notebook.solution_cells, *notebook.source_cells):
        if cell.name in gone:
            for table in (api.Grade, api.Comment):
                db.execute(delete(table).where(table.cell_id == cell.id))
            db.delete(cell)
    for name, cell in cells.items():
        if name in known or not (utils.is_grade(cell) or utils.is_solution(cell)):
            continue
        own = {"name": name, "notebook": notebook}
        db.add(api.SourceCell(cell_type=cell.cell_type, **own))
        if utils.is_grade(cell):
            points = cell.metadata.nbgrader.points
            db.add(graded := api.GradeCell(cell_type=cell.cell_type, max_score=points, **own))
            db.flush()
            db.add_all([api.Grade(cell_id=graded.id, notebook=nb) for nb in notebook.submissions])
        if utils.is_solution(cell):
            db.add(answer := api.SolutionCell(**own))
            db.flush()
            db.add_all([api.Comment(cell_id=answer.id, notebook=nb) for nb in notebook.submissions])
    db.commit()


def bar_kernels(gradebook: api.Gradebook, assignment: str) -> None:
    """Name a kernel that does not exist, so that nbgrader runs no code without our settings."""
    if notebook := our_notebook(gradebook, assignment):
        kernel = {"name": NO_KERNEL, "display_name": NO_KERNEL, "language": "python"}
        notebook.kernelspec = json.dumps(kernel)
        gradebook.db.commit()


def submitted_notebook(db: Session, notebook: api.Notebook, student: str) -> api.SubmittedNotebook:
    """Find a student's row for this notebook. What is missing is added, but no grades."""

    def row(table: type[api.Base], **key: str) -> api.Base:
        if (found := db.scalar(select(table).filter_by(**key))) is None:
            db.add(found := table(**key))
            db.flush()
        return found

    row(api.Student, id=student)
    whole = row(api.SubmittedAssignment, assignment_id=notebook.assignment_id, student_id=student)
    return row(api.SubmittedNotebook, assignment_id=whole.id, notebook_id=notebook.id)


def full_name(student: api.Student) -> str:
    return " ".join(filter(None, (student.first_name, student.last_name)))


class AutomaticScores(BaseModel):
    """What `autograde` found for one submission. Its notebook's metadata keeps a copy."""

    stamp: str = ""  # a hash of everything that the notebook was made from
    receipt: str = ""  # of the work; empty in a notebook of release 0.1.0
    scores: dict[str, float | None] = {}  # by cell; None: withheld, or to be marked by hand
    unanswered: list[str] = []
    answer_hashes: dict[str, str] = Field(default={}, alias="versions")  # by cell
    code_hashes: dict[str, str] = {}  # these tell better, but release 0.1.0 stored none
    flags: str | None = None  # a hash of the result's flags, if it has any


class Recorder:
    """Stores a submission's scores at once. nbgrader's preprocessors commit for every cell."""

    def __init__(self, gradebook: api.Gradebook, notebook: api.Notebook, run: Path) -> None:
        self._db, self._notebook, self._resubmitted = gradebook.db, notebook, run / RESUBMITTED
        self._graded = {c.id: c.name for c in (*notebook.grade_cells, *notebook.task_cells)}
        self._answers = {c.id: c.name for c in (*notebook.solution_cells, *notebook.task_cells)}

    def record(
        self, student: str, timestamp: datetime | None, now: AutomaticScores, old: AutomaticScores
    ) -> None:
        """Store `now` in one transaction. A marker's work is reopened only where `old` differs."""
        submitted = submitted_notebook(self._db, self._notebook, student)
        other_work = timestamp != submitted.assignment.timestamp
        if now.receipt and old.receipt:
            other_work = now.receipt != old.receipt
        submitted.assignment.timestamp = timestamp
        if now.flags != old.flags:
            submitted.flagged = bool(now.flags)
        self._db.flush()
        self._grades(submitted.id, now, old, other_work)
        self._comments(submitted.id, now.unanswered)
        self._db.commit()

    def _grades(
        self, submitted: str, now: AutomaticScores, old: AutomaticScores, other_work: bool
    ) -> None:
        grade = api.Grade
        columns = select(
            grade.cell_id, grade.id, grade.auto_score, grade.manual_score, grade.needs_manual_grade
        )
        # Naming the cells lets the database use its only index on grades.
        own = columns.where(grade.cell_id.in_(self._graded), grade.notebook_id == submitted)
        rows = {row.cell_id: row for row in self._db.execute(own)}
        new, changes = [], []
        for cell, name in self._graded.items():
            score, row = now.scores.get(name), rows.get(cell)
            same_answer = now.answer_hashes.get(name) in (None, old.answer_hashes.get(name))
            if name in now.code_hashes and name in old.code_hashes:
                same_answer = now.code_hashes[name] == old.code_hashes[name]
            # The row's own score may be one from marks/, so it does not tell what has changed.
            changed = not same_answer or score != old.scores.get(name)
            if row and not changed and score == row.auto_score:
                continue
            to_mark = score is None
            if row and row.manual_score is not None:
                to_mark = changed or row.needs_manual_grade
                if changed and other_work:
                    write_whole(self._resubmitted / row.id, "")
                elif not row.needs_manual_grade:  # a marker has seen this work
                    (self._resubmitted / row.id).unlink(missing_ok=True)
            values = {"auto_score": score, "needs_manual_grade": to_mark}
            if row:
                changes.append({"id": row.id} | values)
            else:
                new.append({"cell_id": cell, "notebook_id": submitted} | values)
        self._save(grade, new, changes)

    def _comments(self, submitted: str, unanswered: list[str]) -> None:
        comment = api.Comment
        own = select(comment.cell_id, comment.id, comment.auto_comment).where(
            comment.cell_id.in_(self._answers), comment.notebook_id == submitted
        )
        rows = {row.cell_id: row for row in self._db.execute(own)}
        new, changes = [], []
        for cell, name in self._answers.items():
            text = NO_RESPONSE if name in unanswered else None
            if cell not in rows:
                new.append({"cell_id": cell, "notebook_id": submitted, "auto_comment": text})
            elif rows[cell].auto_comment != text:
                changes.append({"id": rows[cell].id, "auto_comment": text})
        self._save(comment, new, changes)

    def _save(
        self, table: type[api.Base], new: list[dict[str, Any]], changes: list[dict[str, Any]]
    ) -> None:
        if new:
            self._db.execute(table.__table__.insert(), new)
        if changes:
            self._db.execute(update(table), changes)
