"""Makes the gradebook give each student the final mark that `autograder export` gives.

nbgrader's mark is the sum of the cells' scores less a late penalty. So a mark from `marks/` for
one cell is stored as that cell's automatic score, and whatever else separates the sum from the
final mark is stored as the penalty. No marker writes to either, and both are worked out afresh
by each command that shows a final mark.
"""

from collections import defaultdict
from collections.abc import Collection
from datetime import UTC
from pathlib import Path
from typing import Any, NamedTuple

from nbgrader import api
from nbgrader.coursedir import CourseDirectory
from nbgrader.preprocessors import AssignLatePenalties
from sqlalchemy import func, select, update
from traitlets.config import Config

from autograder.course.errors import UserError
from autograder.course.model import Assignment, Course
from autograder.course.notebooks.config import running_in
from autograder.feedback.reports.text import one_line
from autograder.gradebook import notices
from autograder.gradebook.entered import FINAL, LATE, TOTAL
from autograder.gradebook.final import Line, MarkedPerson, number
from autograder.gradebook.formgrader import cell_items, read_gradebook
from autograder.gradebook.graded_run import GradedRun
from autograder.gradebook.nbgrader_course import id_in_run
from autograder.gradebook.people import Directory, Person
from autograder.gradebook.policy import due_time, read_extensions
from autograder.gradebook.slip_days import final_marks
from autograder.grading.folder import RunFolder
from autograder.platforms.nbgrader.gradebook import (
    NO_RESPONSE,
    full_name,
    our_notebooks,
    submitted_notebook,
)
from autograder.platforms.nbgrader.settings import run_folder
from autograder.platforms.nbgrader.source import cell_points

_NO_RESULT = "In the gradebook but not in the run, so left as they are"
# The formgrader or the log of `autograde` already shows these.
_ROUTINE = (
    notices.WITHHELD, notices.UNMATCHED, notices.NOT_SUBMITTED, notices.LATE, notices.UNMARKED,
    notices.LEFT_OUT, notices.UNMARKED_LEFT_OUT, notices.UNCONFINED, notices.FLAGGED,
)  # fmt: skip


class Updated(NamedTuple):
    marks: dict[str, MarkedPerson]  # by nbgrader's id, for those who have or should have a result
    warnings: list[str]


def update_final_marks(
    gradebook: api.Gradebook,
    course: Course,
    assignment: Assignment,
    coursedir: CourseDirectory,
    config: Config,
    required: bool,
) -> Updated:
    """Store the due date and the final marks.

    What stops an export, such as a result from an older suite, is an error if the marks are
    `required`. Otherwise it is a warning, so that one student can be graded before the others.
    """
    marks, warnings = {}, _copy_due_date(gradebook, course, assignment)
    notebooks = our_notebooks(gradebook, assignment)
    folder = RunFolder(run_folder(coursedir, assignment.id))
    # An imported assignment that only stock nbgrader has graded keeps the marks that it has.
    is_ours = not assignment.is_imported or bool(folder.students())
    if is_ours and any(notebook.num_submissions for notebook in notebooks):
        try:
            if not folder.students():
                raise UserError(f"{folder.path} has no results. Run `nbgrader autograde` again.")
            with folder.locked(wait=True):
                work = _Update(gradebook, notebooks, course, assignment, folder)
                marks = work.store(config)
            warnings += filter(None, [work.run.notices.text(without=_ROUTINE)])
        except UserError as error:
            if required:
                raise
            warnings.append(str(error))
    return Updated(marks, [f"{assignment.id}: {warning}" for warning in warnings])


def _copy_due_date(gradebook: api.Gradebook, course: Course, assignment: Assignment) -> list[str]:
    row = gradebook.find_assignment(assignment.nbgrader_name)
    before = row.duedate and row.duedate.replace(tzinfo=UTC)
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


def points_by_hand(marked: MarkedPerson, but_from: Collection[str] = ()) -> dict[str, float]:
    """Return the hand marks that count, by item. `but_from` names places to leave out."""
    return {
        item: mark.points
        for item, mark in marked.marks.items()
        if mark.points is not None
        and item not in marked.final.set_aside
        and mark.place not in but_from
    }


def automatic_points(marked: MarkedPerson) -> dict[str, float]:
    exercises = marked.result.exercises if marked.result else []
    return {part.function: part.score for exercise in exercises for part in exercise.parts}


class _Update:
    """One pass over an assignment's submissions."""

    def __init__(
        self,
        gradebook: api.Gradebook,
        notebooks: list[api.Notebook],
        course: Course,
        assignment: Assignment,
        folder: RunFolder,
    ) -> None:
        self._gradebook, self._db, self._notebooks = gradebook, gradebook.db, notebooks
        item = cell_items(assignment)
        self._written = set(assignment.written)
        self._cells = {
            c.id: item(nb.name, c.name)
            for nb in notebooks
            for c in (*nb.grade_cells, *nb.task_cells)
        }
        self._answers = {
            c.id: item(nb.name, c.name)
            for nb in notebooks
            for c in (*nb.solution_cells, *nb.task_cells)
        }
        self._points = {item("", name): p for name, p in cell_points(course, assignment).items()}
        if assignment.is_imported:
            self._points = assignment.points
        entered = read_gradebook(self._db, assignment, folder.path)
        from_header = set(self._cells.values()) - self._points.keys()
        entered.marks = [mark for mark in entered.marks if mark.item not in from_header]
        self.run = GradedRun(folder, course.root, entered)
        if (due := notebooks[0].assignment.duedate) and not (
            course.spec.late or assignment.spec.due
        ):
            self.run.deadlines = read_extensions(course, assignment, due.replace(tzinfo=UTC))

    def store(self, config: Config) -> dict[str, MarkedPerson]:
        everyone, results = self._by_student(), self.run.results
        submitted: dict[str, list[api.SubmittedNotebook]] = defaultdict(list)
        for row in (row for notebook in self._notebooks for row in notebook.submissions):
            submitted[row.assignment.student_id].append(row)
        graded = {s: everyone[s] for s in submitted if id_in_run(s) in results}
        self._store_cells({row.id: marked for s, marked in graded.items() for row in submitted[s]})
        totals = self._sums(self._cells)
        header = self._sums([id_ for id_, name in self._cells.items() if name not in self._points])
        with running_in(Path.cwd()):
            plugin = AssignLatePenalties(config=config).plugin_class(config=config)
        for student, marked in graded.items():
            _add_header_cells(marked, sum(header.get(row.id, 0) for row in submitted[student]))
            if not self.run.course.spec.late:
                _apply_plugin(
                    marked, student, plugin, [totals.get(r.id, 0) for r in submitted[student]]
                )
        for student, marked in everyone.items():
            rows, mark = submitted[student], marked.final.mark
            if mark is not None and (rows or id_in_run(student) not in results):
                # A mark for someone who handed in nothing needs an empty submission to hold it.
                rows = rows or [submitted_notebook(self._db, self._notebooks[0], student)]
                _store_penalty({row: totals.get(row.id, 0) for row in rows}, mark)
            elif rows and not any(row.id in totals for row in rows):  # such a mark has been removed
                for row in (*rows, rows[0].assignment):
                    self._db.delete(row)
            elif rows and student not in graded:
                self.run.notices.add(_NO_RESULT, one_line(student))
                if all(grade.auto_score is None for row in rows for grade in row.grades):
                    graded[student] = marked  # it was never graded, which is not a zero
        self._db.commit()
        return graded

    def _by_student(self) -> dict[str, MarkedPerson]:
        """Work out the final mark of each student in the gradebook, with or without a result."""
        listed, students = self.run.lists.remembered(), self._gradebook.students
        directory, absent = Directory(listed), {}
        for student in students:
            if id_in_run(student.id) not in self.run.results:
                keys = [key for key in (student.email, student.lms_user_id) if key]
                known = [at for key in (student.id, *keys) for at in directory.candidates(key)]
                absent[student.id] = known[0] if known else len(listed)
                if not known:
                    listed.append(Person(id=student.id, name=full_name(student), keys=keys))
        everyone = final_marks(self.run, listed)
        by_result = {marked.person.student: marked for marked in reversed(everyone)}
        return {
            s.id: everyone[absent[s.id]] if s.id in absent else by_result[id_in_run(s.id)]
            for s in students
        }

    def _store_cells(self, graded: dict[str, MarkedPerson]) -> None:
        """Give each of our cells its mark from `marks/`, or else its automatic score again."""
        grade, comment = api.Grade, api.Comment
        answers = select(comment.notebook_id, comment.cell_id).where(
            comment.auto_comment == NO_RESPONSE, comment.cell_id.in_(self._answers)
        )
        blank = {(row.notebook_id, self._answers[row.cell_id]) for row in self._db.execute(answers)}
        formgrader = {mark.place for mark in self.run.formgrader.marks}
        scores: dict[str, dict[str, float | None]] = defaultdict(dict)  # by notebook, then by cell
        for id_, marked in graded.items():
            from_files = points_by_hand(marked, but_from=formgrader)
            for name, score in automatic_points(marked).items():
                scores[id_][name] = from_files.get(name, score)
            for name in self._written & self._points.keys():
                unmarked = 0 if (id_, name) in blank else None
                scores[id_][name] = from_files.get(name, unmarked) if self._points[name] else 0
        changes = []
        rows = select(
            grade.id, grade.notebook_id, grade.cell_id, grade.auto_score, grade.manual_score
        )
        for row in self._db.execute(rows.where(grade.cell_id.in_(self._cells))):
            new = scores[row.notebook_id].get(self._cells[row.cell_id], row.auto_score)
            if new != row.auto_score:
                waiting = {"needs_manual_grade": new is None} if row.manual_score is None else {}
                changes.append({"id": row.id, "auto_score": new} | waiting)
        if changes:
            self._db.execute(update(grade), changes)

    def _sums(self, cells: Collection[str]) -> dict[str, float]:
        """Add up these cells' scores as nbgrader does, for each submitted notebook."""
        sums = select(api.Grade.notebook_id, func.sum(api.Grade.score))
        query = sums.where(api.Grade.cell_id.in_(cells)).group_by(api.Grade.notebook_id)
        return dict(self._db.execute(query).all())


def _store_penalty(totals: dict[api.SubmittedNotebook, float], mark: float) -> None:
    """Share what separates a student's scores from their mark among their notebooks, by score."""
    whole = sum(totals.values())
    left = whole - mark
    *others, largest = sorted(totals, key=totals.__getitem__)
    for row in others:
        row.late_submission_penalty = round((whole - mark) * totals[row] / (whole or 1), 6) or None
        left -= row.late_submission_penalty or 0
    largest.late_submission_penalty = round(left, 6) or None


def _add_header_cells(marked: MarkedPerson, points: float) -> None:
    """Add the points of the instructor's own cells, from a header or a footer."""
    final, given = marked.final, points_by_hand(marked)
    if points and final.mark is not None and not given.keys() & {TOTAL, FINAL}:
        fraction = given[LATE] / 100 if LATE in given else final.lateness.fraction
        final.mark += points * (1 - fraction)
        final.lines.append(Line("Other questions", number(points * (1 - fraction))))


def _apply_plugin(marked: MarkedPerson, student: str, plugin: Any, scores: list[float]) -> None:
    """Take off what the nbgrader course's own late plugin asks for each notebook, by its score."""
    final, late = marked.final, marked.final.lateness
    if final.mark and late.due and late.submitted:
        seconds = late.submitted.timestamp() - late.due.timestamp()
        if seconds > 0 and not points_by_hand(marked).keys() & {LATE, FINAL}:
            whole = sum(scores)
            marks = [final.mark * score / whole for score in scores] if whole else [final.mark]
            asked = ((m, plugin.late_submission_penalty(student, m, seconds) or 0) for m in marks)
            if penalty := sum(min(mark, max(0, points)) for mark, points in asked):
                final.mark -= penalty
                final.lines.append(Line("Late penalty", f"-{number(penalty)}"))
