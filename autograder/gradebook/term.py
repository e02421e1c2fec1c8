"""Puts the final marks of several runs together, and totals them."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from autograder.course.errors import UserError
from autograder.course.model import Assignment, Course
from autograder.gradebook import notices
from autograder.gradebook.final import MarkedPerson
from autograder.gradebook.graded_run import GradedRun, course_of, open_run
from autograder.gradebook.member import Member
from autograder.gradebook.notices import Notices
from autograder.gradebook.people import Directory, Person
from autograder.gradebook.policy import by_deadline
from autograder.gradebook.sheets import fold
from autograder.gradebook.slip_days import Ledger
from autograder.gradebook.teach_again import TeachAgain
from autograder.grading.folder import RunFolder

# The term says these in its own way, or they are for whoever exports one assignment.
_NOT_PASSED_ON = (
    notices.NOT_SUBMITTED, notices.LATE, notices.CORRECTED, notices.FLAGGED,
    notices.UNMARKED_LEFT_OUT, notices.UNKNOWN_STUDENT,
)  # fmt: skip


@dataclass(frozen=True)
class Cell:
    """One student's mark for one assignment."""

    mark: float | None = 0  # None: withheld
    missing: bool = True
    viva: float | None = None
    excused: bool = False  # it is then no part of their total

    @classmethod
    def of(cls, marked: MarkedPerson) -> "Cell":
        if marked.person.excused:
            return cls(None, False, marked.viva, excused=True)
        if marked.final.mark is None and not (marked.result or marked.person.doubt):
            return cls(viva=marked.viva)
        return cls(marked.final.mark, False, marked.viva)


@dataclass
class Student:
    id: str
    name: str
    cells: dict[str, Cell]  # by assignment
    slip_days: dict[str, int]
    total: float | None = None  # in per cent; None: withheld
    dropped: list[str] = field(default_factory=list)


@dataclass
class Term:
    course: Course
    assignments: list[Assignment] = field(default_factory=list)  # in order of deadline
    maxima: dict[str, float] = field(default_factory=dict)
    students: list[Student] = field(default_factory=list)
    teach_again: TeachAgain = field(default_factory=TeachAgain)
    notices: Notices = field(default_factory=Notices)

    @property
    def weights(self) -> dict[str, float]:
        """The assignments that are part of the total, with their weights."""
        return {
            a.id: a.spec.weight for a in self.assignments if a.spec.weight and self.maxima[a.id]
        }

    def missing(self, assignment: str) -> int:
        return sum(student.cells[assignment].missing for student in self.students)

    def percent(self, student: Student, assignment: str) -> float | None:
        mark, maximum = student.cells[assignment].mark, self.maxima[assignment]
        return 100 * mark / maximum if mark is not None and maximum else None


def read_term(paths: Sequence[Path], course_dir: Path | None) -> Term:
    """Read the runs one at a time, in order of deadline, and keep only their marks."""
    course, runs = _by_assignment(paths, course_dir)
    term, ledger = Term(course), Ledger()
    cells: dict[Member, dict[str, Cell]] = {}
    outsiders = []
    for id_, path in runs.items():
        with open_run(path, course) as run:
            pairs = ledger.mark(run, run.lists.latest())
            for member, marked in pairs:
                if not marked.person.is_test_student:
                    cells.setdefault(member, {})[id_] = cell = Cell.of(marked)
                    if cell.mark and _may_be_late(marked, course):
                        cells[member][id_] = replace(cell, mark=None)
                        run.notices.add(notices.NEW_WORK_UNTIMED, marked.person.label)
            term.assignments.append(run.assignment)
            term.maxima[id_] = run.maximum
            trials = {m.person.student for _, m in pairs if m.person.is_test_student}
            work = [result for result in run.results.values() if result.student not in trials]
            term.teach_again.add(run.assignment, work)
            term.notices.take(run.notices, f"{id_}: ", _NOT_PASSED_ON)
            outsiders += [(id_, each) for each in _outsiders(run, [m.person for _, m in pairs])]
    _add_outsiders(outsiders, cells, term.notices)
    weights = term.weights
    if not weights:
        raise UserError("None of these assignments has both points and a `weight` above 0.")
    term.notices.add(notices.NOT_IN_TERM, *(a for a in course.spec.assignments if a not in weights))
    for member, id_ in _ids(list(cells)).items():
        own = {assignment: cells[member].get(assignment, Cell()) for assignment in runs}
        student = Student(id_, member.name, own, member.slip_days)
        counted = {a: weight for a, weight in weights.items() if not own[a].excused}
        percents = {a: p for a in counted if (p := term.percent(student, a)) is not None}
        if other := member.may_be():
            term.notices.add(notices.NOT_TOLD_APART, f"{member.label} and {other.label}")
        elif counted and len(percents) == len(counted):
            student.total, student.dropped = best_total(percents, counted, course.spec.drop_lowest)
        if missing := [assignment for assignment, cell in own.items() if cell.missing]:
            term.notices.add(notices.MISSING, f"{id_}: {', '.join(missing)}")
        if excused := [assignment for assignment, cell in own.items() if cell.excused]:
            term.notices.add(notices.EXCUSED, f"{id_}: {', '.join(excused)}")
        term.students.append(student)
    term.students.sort(key=lambda s: re.sub(r"\d+", lambda n: n[0].zfill(20), s.id.casefold()))
    return term


def _may_be_late(marked: MarkedPerson, course: Course) -> bool:
    """Whether work has come since the last worksheet, and its time could cost it something."""
    policy = course.spec.late
    costs = policy is not None and (policy.percent_per_day > 0 or policy.cutoff_days is not None)
    return costs and marked.final.is_untimed and marked.person.has_new_work


def best_total(
    percents: Mapping[str, float], weights: Mapping[str, float], drop: int
) -> tuple[float, list[str]]:
    """Give the highest weighted mean that leaving out `drop` assignments can, and those left out.

    The lowest need not be the best to drop: a heavy one that is a little low may cost more. So
    this drops what pulls the mean down most, until the mean stops rising (Dinkelbach's method).
    """
    total, dropped, drop = -1.0, list[str](), min(drop, len(weights) - 1)
    while True:
        order = sorted(weights, key=lambda id_: weights[id_] * (percents[id_] - total))
        kept = order[drop:]
        mean = sum(weights[id_] * percents[id_] for id_ in kept) / sum(weights[id_] for id_ in kept)
        if mean <= total + 1e-12:
            return total, dropped
        total, dropped = mean, [id_ for id_ in weights if id_ not in kept]


def _by_assignment(
    paths: Sequence[Path], course_dir: Path | None
) -> tuple[Course, dict[str, Path]]:
    runs: dict[str, Path] = {}
    course = course_of(RunFolder(paths[0]), course_dir)
    for path in paths:
        folder = RunFolder(path)
        if (own := course_of(folder, course_dir).root) != course.root:
            raise UserError(
                f"{paths[0]} belongs to the course in {course.root}, and {path} to that in "
                f"{own}. If they are one course, give its folder with --course."
            )
        id_ = course.assignment(folder.info().assignment).id
        if runs.setdefault(id_, path).resolve() != path.resolve():
            raise UserError(f"{runs[id_]} and {path} are both runs of `{id_}`. Give one of them.")
    return course, {id_: runs[id_] for id_ in by_deadline(course) if id_ in runs}


def _outsiders(run: GradedRun, people: Sequence[Person]) -> list[MarkedPerson]:
    """Mark those whom `marks/` or an extension names, and this run does not know.

    Another run may know them: someone who handed in nothing here can have a `final` or a viva.
    """
    directory = Directory(people)
    rows = [(mark.student, mark.place) for mark in run.entered.marks]
    rows += [(extension.student, extension.place) for extension in run.deadlines.granted]
    rows += [(name, place) for name, _, place in run.entered.times]
    names = {fold(name): (name, place) for name, place in rows}
    unknown = [Person(id=name) for name, place in names.values() if not directory.find(name, place)]
    return run.marked([], [*people, *unknown])[len(people) :] if unknown else []


def _add_outsiders(
    outsiders: Sequence[tuple[str, MarkedPerson]],
    cells: dict[Member, dict[str, Cell]],
    report: Notices,
) -> None:
    members = list(cells)
    directory = Directory(
        [Person(id=m.label, name=m.name, keys=list(m.keys.values())) for m in members]
    )
    for assignment, marked in outsiders:
        found, cell = directory.candidates(marked.person.id), Cell.of(marked)
        own = cells[members[found[0]]] if len(found) == 1 else None
        if own is None or not own.get(assignment, Cell()).missing:
            report.add(notices.UNKNOWN_STUDENT, f"{assignment}: `{marked.person.id}`")
        elif cell != Cell():
            own[assignment] = cell


def _ids(members: Sequence[Member]) -> dict[Member, str]:
    """Name each member by their first lasting id, or else by their name if it is theirs alone."""
    ids = {member: next(iter(member.keys.values()), member.name) for member in members}
    counts = Counter(ids.values())
    return {
        member: id_ if id_ and counts[id_] == 1 else member.label for member, id_ in ids.items()
    }
