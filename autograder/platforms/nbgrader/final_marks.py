"""Makes the gradebook give each student the final mark that `autograder export` gives.

nbgrader's mark is the sum of the cells' scores less a late penalty. So a mark from `marks/` for
one cell is stored as that cell's automatic score, and whatever else separates the sum from the
final mark is stored as the penalty. No marker writes to either, and both are worked out afresh
by each command that shows a final mark.
"""

from collections import defaultdict
from collections.abc import Collection
from datetime import UTC
from typing import Any, NamedTuple

from nbgrader import api
from nbgrader.coursedir import CourseDirectory
from nbgrader.preprocessors import AssignLatePenalties
from sqlalchemy import func, select, update
from traitlets.config import Config

from autograder.course.errors import UserError
from autograder.course.model import Assignment, Course
from autograder.feedback.reports.text import one_line
from autograder.gradebook import notices
from autograder.gradebook.entered import FINAL, LATE, TOTAL
from autograder.gradebook.final import Line, MarkedPerson, number
from autograder.gradebook.formgrader import read_gradebook
from autograder.gradebook.graded_run import GradedRun
from autograder.gradebook.nbgrader_course import id_in_run, item_of
from autograder.gradebook.people import Directory, Person
from autograder.gradebook.policy import due_time
from autograder.gradebook.slip_days import final_marks
from autograder.grading.folder import RunFolder
from autograder.platforms.nbgrader.gradebook import (
    NO_RESPONSE,
    full_name,
    our_notebook,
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
    if (notebook := our_notebook(gradebook, assignment.id)) and notebook.num_submissions:
        try:
            folder = RunFolder(run_folder(coursedir, assignment.id))
            if not folder.students():
                raise UserError(f"{folder.path} has no results. Run `nbgrader autograde` again.")
            with folder.locked(wait=True):
                work = _Update(gradebook, notebook, course, assignment, folder)
                marks = work.store(config)
            warnings += filter(None, [work.run.notices.text(without=_ROUTINE)])
        except UserError as error:
            if required:
                raise
            warnings.append(str(error))
    return Updated(marks, [f"{assignment.id}: {warning}" for warning in warnings])


def _copy_due_date(gradebook: api.Gradebook, course: Course, assignment: Assignment) -> list[str]:
    row = gradebook.find_assignment(assignment.id)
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
        notebook: api.Notebook,
        course: Course,
        assignment: Assignment,
        folder: RunFolder,
    ) -> None:
        self._gradebook, self._db, self._notebook = gradebook, gradebook.db, notebook
        parts = {part for exercise in assignment.exercises for part in exercise.points}
        self._points = {item_of(n, parts): p for n, p in cell_points(course, assignment).items()}
        self._written = set(assignment.written)
        self._cells = {
            c.id: item_of(c.name, parts) for c in (*notebook.grade_cells, *notebook.task_cells)
        }
        entered = read_gradebook(self._db, assignment, folder.path)
        from_header = set(self._cells.values()) - self._points.keys()
        entered.marks = [mark for mark in entered.marks if mark.item not in from_header]
        self.run = GradedRun(folder, course.root, entered)
        if (due := notebook.assignment.duedate) and not (course.spec.late or assignment.spec.due):
            self.run.deadlines = self.run.deadlines._replace(due=due.replace(tzinfo=UTC))

    def store(self, config: Config) -> dict[str, MarkedPerson]:
        everyone, results = self._by_student(), self.run.results
        submitted = {each.assignment.student_id: each for each in self._notebook.submissions}
        graded = {s: everyone[s] for s in submitted if id_in_run(s) in results}
        self._store_cells({submitted[student].id: marked for student, marked in graded.items()})
        totals = self._sums(self._cells)
        header = self._sums([id_ for id_, name in self._cells.items() if name not in self._points])
        plugin = AssignLatePenalties(config=config).plugin_class(config=config)
        for student, marked in graded.items():
            _add_header_cells(marked, header.get(submitted[student].id, 0))
            if not self.run.course.spec.late:
                _apply_plugin(marked, student, plugin)
        for student, marked in everyone.items():
            notebook, mark = submitted.get(student), marked.final.mark
            if mark is not None and (notebook or id_in_run(student) not in results):
                # A mark for someone who handed in nothing needs an empty submission to hold it.
                notebook = notebook or submitted_notebook(self._db, self._notebook, student)
                notebook.late_submission_penalty = (
                    round(totals.get(notebook.id, 0) - mark, 6) or None
                )
            elif notebook and notebook.id not in totals:  # such a mark has been removed
                self._db.delete(notebook)
                self._db.delete(notebook.assignment)
            elif notebook and student not in graded:
                self.run.notices.add(_NO_RESULT, one_line(student))
                if all(grade.auto_score is None for grade in notebook.grades):
                    graded[student] = marked  # it was never graded, which is not a zero
        self._db.commit()
        return graded

    def _by_student(self) -> dict[str, MarkedPerson]:
        """Work out the final mark of each student in the gradebook, with or without a result."""
        listed, students = self.run.remembered(), self._gradebook.students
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
        answers = select(comment.notebook_id, api.BaseCell.name).join(comment.cell)
        blank = set(
            map(tuple, self._db.execute(answers.where(comment.auto_comment == NO_RESPONSE)))
        )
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


def _add_header_cells(marked: MarkedPerson, points: float) -> None:
    """Add the points of the instructor's own cells, from a header or a footer."""
    final, given = marked.final, points_by_hand(marked)
    if points and final.mark is not None and not given.keys() & {TOTAL, FINAL}:
        fraction = given[LATE] / 100 if LATE in given else final.lateness.fraction
        final.mark += points * (1 - fraction)
        final.lines.append(Line("Other questions", number(points * (1 - fraction))))


def _apply_plugin(marked: MarkedPerson, student: str, plugin: Any) -> None:
    """Take off what the nbgrader course's own late plugin asks for."""
    final, late = marked.final, marked.final.lateness
    if final.mark and late.due and late.submitted:
        seconds = late.submitted.timestamp() - late.due.timestamp()
        if seconds > 0 and not points_by_hand(marked).keys() & {LATE, FINAL}:
            asked = plugin.late_submission_penalty(student, final.mark, seconds) or 0
            if penalty := min(final.mark, max(0, asked)):
                final.mark -= penalty
                final.lines.append(Line("Late penalty", f"-{number(penalty)}"))
