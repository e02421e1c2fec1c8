"""Finds the marks that were made from something other than what the course and the run hold now."""

import contextlib
from collections.abc import Collection, Iterable, Iterator
from datetime import datetime
from pathlib import Path

from autograder.course.errors import UserError
from autograder.course.model import Assignment, Course
from autograder.course.result import Result
from autograder.feedback.reports.summary import is_outdated
from autograder.feedback.reports.text import one_line
from autograder.feedback.reports.wording import some_of
from autograder.gradebook.by_person import OwnEntries
from autograder.gradebook.entered import FINAL, TOTAL, VIVA, HandMark
from autograder.gradebook.final import version_of
from autograder.gradebook.marks_reader import read_copies
from autograder.gradebook.people import Directory, grouped
from autograder.grading.folder import RunFolder
from autograder.grading.made_from import seed_digest, suite_digests
from autograder.submission.files import is_litter
from autograder.submission.timestamp import TIMESTAMP

_DEPTH = 3  # how many folders deep a submission is searched for newer files


def require_current(
    course: Course, assignment: Assignment, folder: RunFolder, results: Collection[Result]
) -> bool:
    """Refuse results that a regrade could change because the course has changed.

    Return whether all could be compared. Release 0.1.0 did not record its suites, and a copy of
    the course may lack `solutions/`.
    """
    info = folder.info()
    has_solutions = assignment.is_imported or (course.root / "solutions").is_dir()
    suites = suite_digests(assignment) if has_solutions else {}
    seed = seed_digest(course.seed()) if has_solutions and info.own_seed == "" else info.own_seed
    several_seeds = len({result.seed_fingerprint for result in results}) > 1
    stale: dict[str, list[str]] = {}
    for result in results:
        changed = [
            f"the suite of `{item.id}`"
            for item in result.exercises
            if item.made_from and item.made_from.suite != suites.get(item.id, item.made_from.suite)
        ]
        if (seed and result.seed_fingerprint != seed) or (not seed and several_seeds):
            changed.append("the seed")
        if is_outdated(result, assignment):
            changed = ["the exercises or their points"]
        if changed:
            place = info.elsewhere.get(result.student)
            who = result.student + (f" (graded from {place})" if place else "")
            stale.setdefault(" and ".join(changed), []).append(one_line(who))
    if stale:
        lines = (f"For {some_of(who, 50)}: {what}." for what, who in stale.items())
        raise UserError(
            f"No final mark is given, because the course has changed since grading. "
            f"{' '.join(lines)} Grade again or, for a student who has left, delete their folder "
            f"in {folder.path / 'students'}."
        )
    return has_solutions and all(item.made_from for r in results for item in r.exercises)


def newer_submissions(folder: RunFolder, assignment: Assignment) -> Iterator[Path]:
    """Yield each graded zip, and each entry of a graded folder, that has a file newer than the run.

    No file is read. The time is that of its last change of status, which moving it in also sets.
    """
    graded = (folder.path / "run.json").stat().st_mtime

    def is_newer(path: Path, depth: int) -> bool:
        with contextlib.suppress(OSError):
            if is_litter(path.name):
                return False
            if not path.is_dir():
                return path.stat().st_ctime > graded
            if depth == 1 and path.name != assignment.nbgrader_name and (path / TIMESTAMP).exists():
                return False  # nbgrader has collected it for another assignment
            return depth < _DEPTH and any(is_newer(inner, depth + 1) for inner in path.iterdir())
        return False

    for source in map(Path, folder.info().sources):
        with contextlib.suppress(OSError):
            entries = sorted(source.iterdir()) if source.is_dir() else [source]
            yield from (entry for entry in entries if is_newer(entry, 0))


class EarlierWork:
    """Tells which rows in `marks/` were given for work that a student has since replaced.

    A run that meets a new submission, or changes a mark, keeps a copy of those files. A row that
    is in that copy was there before that run.
    """

    def __init__(
        self, course: Course, assignment: Assignment, folder: RunFolder, results: Iterable[Result]
    ) -> None:
        self._by_name = {result.origin.get("name"): result.student for result in results}
        self._assignment = assignment
        self._written = set(assignment.written)
        self._folder = folder
        files = folder.copied_marks()
        self._copies = {n: read_copies(course, assignment, each) for n, each in files.items()}

    def index(self, directory: Directory) -> None:
        """Sort the copied rows by whom they are for, since a file may now call them otherwise."""
        self._whom, copies = directory.whom, self._copies.items()
        # By regrade and then by `_key`, each `when` that such a row had.
        self._copied = {n: grouped((self._key(m), m.when) for m in c.marks) for n, c in copies}
        self._times = {n: {(self._whom(t[0]), t[1]) for t in each.times} for n, each in copies}

    def _key(self, mark: HandMark) -> object:
        return self._whom(mark.student), mark.item, mark.points, mark.percent, mark.version

    def is_old_time(self, student: str, moment: datetime, result: Result) -> bool:
        """Whether a row's time of submission was there before this work was handed in."""
        numbers = (n for n, times in self._times.items() if (self._whom(student), moment) in times)
        earlier = (self._folder.before(number, result.student) for number in numbers)
        return any(then and then.receipt != result.receipt for then in earlier)

    def given_before(self, mark: HandMark, result: Result) -> int | None:
        """Give the number of the regrade that replaced a mark's work, or None if none has."""
        if mark.item == VIVA or not (mark.version or self._copied):
            return None
        if mark.version == (now := self.version(mark.item, result)):
            return None
        # An override that was typed into a copy of a written answer's row has that one's version.
        if mark.version and (mark.item in self._written or mark.when):
            earlier = ((n, self._folder.before(n, result.student)) for n in reversed(self._copied))
            fitting = (
                n for n, then in earlier if then and self.version(mark.item, then) == mark.version
            )
            return next(fitting, 0)
        for number in (n for n, rows in self._copied.items() if self._key(mark) in rows):
            if then := self._folder.before(number, result.student):
                old = self.version(mark.item, then)
                if old != self.version(mark.item, self._next(number, result)):
                    return number if old != now else None
            elif mark.item in (TOTAL, FINAL) and self._folder.was_newcomer(number, result.student):
                return number  # it was given for handing in nothing
        return None

    def after_regrades(self, own: OwnEntries, result: Result) -> dict[str, HandMark]:
        """Note in each override what regrades of the same work have done to the mark beneath it.

        None is overtaken that may be a deduction from something else than the automatic mark.
        """
        given = {item for item, mark in own.marks.items() if mark.points is not None}
        settled = {TOTAL, FINAL} | {step.mark.item for step in own.trail if not step.mark.entry}
        for exercise in result.exercises:
            if given.intersection(p.function for p in exercise.parts if p.function != exercise.id):
                settled.add(exercise.id)
        marks, automatic = dict(own.marks), _automatic(result)
        for item, mark in own.marks.items():
            if other := self._moved_to(mark, result):
                marks[item] = mark._replace(moved_to=other)
            now = automatic.get(item)
            if now is None or mark.points is None or mark.for_earlier_work:
                continue
            scores = [_automatic(then).get(item) for then in self._regraded_since(mark, result)]
            first = scores[0] if scores and item not in settled else None
            marks[item] = mark._replace(
                regraded=any(score != now for score in scores),
                overtaken=first is not None and first <= mark.points < now,
            )
        return marks

    def _moved_to(self, mark: HandMark, result: Result) -> str:
        """Find the id that Canvas has since given to the group for whose work a mark was."""
        if result.origin.get("platform") != "canvas" or not mark.for_earlier_work:
            return ""
        then = self._folder.before(self.given_before(mark, result) or 0, result.student)
        name = then.origin.get("name", "") if then else ""
        return self._by_name.get(name, "") if name and name != result.origin["name"] else ""

    def _regraded_since(self, mark: HandMark, result: Result) -> list[Result]:
        """List the results for the same work that were replaced after a mark had been given."""
        key = self._key(mark)
        numbers = (n for n, rows in self._copied.items() if mark.when in rows.get(key, ()))
        replaced = filter(None, (self._folder.before(n, result.student) for n in numbers))
        # The formgrader does not say when a mark was given, so it may be older than any regrade.
        earlier = replaced if mark.entry else self._folder.superseded(result.student)
        return [then for then in earlier if then.receipt == result.receipt]

    def _next(self, regrade: int, result: Result) -> Result:
        """Give the result that a regrade stored."""
        later = (self._folder.before(n, result.student) for n in self._copied if n > regrade)
        return next(filter(None, later), result)

    def version(self, item: str, result: Result) -> str:
        """Name what a mark for this item is given for: a written answer, or else all the work."""
        if item in self._written:
            answers = (exercise.written_answers.get(item) for exercise in result.exercises)
            return version_of(*next((answer.marked_for for answer in answers if answer), ()))
        return version_of(result.receipt)


def _automatic(result: Result) -> dict[str, float | None]:
    """Give the automatic points that an override of each item replaces."""
    scores = {exercise.id: exercise.score for exercise in result.exercises}
    scores |= {part.function: part.score for each in result.exercises for part in each.parts}
    return scores | dict.fromkeys((TOTAL, FINAL), result.score)
