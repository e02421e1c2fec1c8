"""Keeps each student's slip days across the term, and gives a run its final marks with them."""

import contextlib
from collections.abc import Sequence
from pathlib import Path

from autograder.course.errors import UserError
from autograder.feedback.reports.wording import some_of
from autograder.gradebook import notices
from autograder.gradebook.final import Line, MarkedPerson
from autograder.gradebook.graded_run import GradedRun, course_of, open_run
from autograder.gradebook.member import Member
from autograder.gradebook.nbgrader_course import RUNS, find_gradebook
from autograder.gradebook.people import Person
from autograder.gradebook.policy import budget_of, by_deadline
from autograder.gradebook.term_people import TermPeople
from autograder.grading.folder import RunFolder


def final_marks(run: GradedRun, listed: Sequence[Person]) -> list[MarkedPerson]:
    """Mark the `listed` people, in order, and then the submissions that none of them has."""
    if not (budget_of(run.course) and run.assignment.spec.due):
        return run.marked(listed, run.lists.with_others(listed))
    return [marked for _, marked in Ledger().mark(run, listed)]


class Ledger:
    """Who has spent which slip days. Runs must be given to `mark` in order of deadline."""

    def __init__(self) -> None:
        self.people = TermPeople()
        self._done: set[str] = set()
        self._gaps: list[str] = []  # why earlier assignments could not be read

    def mark(self, run: GradedRun, listed: Sequence[Person]) -> list[tuple[Member, MarkedPerson]]:
        """Give a run's final marks. Refuse if one depends on slip days that are not known."""
        budget = budget_of(run.course) if run.assignment.spec.due else 0
        if budget:
            self._read_earlier(run)
        pairs = self._spend(run, listed, budget)
        unsure = []
        for member, marked in pairs if budget else ():
            final, who = marked.final, marked.person.label
            if why := self._why_unsure(member, run.assignment.id):
                run.notices.add(notices.SLIP_DAYS_UNKNOWN, why)
                unsure += [(who, why)] * bool(final.slip_days)
            elif final.mark is not None:
                left = budget - sum(member.slip_days.values())
                used = f"{final.slip_days or 'none'} used here, {left} of {budget} left"
                final.lines.append(Line("Slip days", used, private=True))
            if final.slip_days and (untimed := ", ".join(member.untimed)):
                run.notices.add(notices.SLIP_DAYS_UNTIMED, f"{who}: {untimed}")
        if unsure:
            raise UserError(
                f"No final mark is given for `{run.assignment.id}`, because it is not known how "
                f"many slip days are left to {some_of([who for who, _ in unsure], 10)}. "
                + " ".join(list(dict.fromkeys(why for _, why in unsure))[:10])
            )
        return pairs

    def _spend(
        self, run: GradedRun, listed: Sequence[Person], budget: int
    ) -> list[tuple[Member, MarkedPerson]]:
        people, id_ = run.lists.with_others(listed), run.assignment.id
        members = self.people.add(run, people, len(listed))
        left = [max(0, budget - sum(member.slip_days.values())) for member in members]
        pairs = list(zip(members, run.marked(listed, people, left), strict=True))
        for member, marked in pairs:
            final = marked.final
            if final.slip_days:
                member.slip_days[id_] = final.slip_days
            if marked.result and final.is_untimed:
                origin = marked.result.origin
                if origin.get("platform") == "moodle":
                    member.unsettled[id_] = (
                        f"The times of `{id_}` are missing: run `export moodle` on it with a "
                        f"fresh worksheet, or give them in marks/{id_}/."
                    )
                elif origin.get("platform") != "canvas" or origin.get("late"):
                    member.untimed.append(id_)
            elif marked.person.reopened and final.mark is None:
                member.untimed.append(id_)  # the new attempt may never come
            elif marked.person.doubt and final.mark is None:
                member.unsettled[id_] = (
                    f"In `{id_}`, {marked.person.label}: {marked.person.doubt}. Settle that, or "
                    f"give them a `final` for `{id_}`."
                )
        self._done.add(id_)
        return pairs

    def _read_earlier(self, run: GradedRun) -> None:
        order = by_deadline(run.course)
        for id_ in (
            id_ for id_ in order[: order.index(run.assignment.id)] if id_ not in self._done
        ):
            try:
                # A suite that has changed since moves no time of submission.
                with open_run(_find_run(run, id_), run.course, wait=True, current=False) as earlier:
                    self._spend(earlier, earlier.lists.latest(), budget_of(run.course))
            except UserError as error:
                self._gaps.append(f"`{id_}` was due earlier. {error}")
                self._done.add(id_)

    def _why_unsure(self, member: Member, assignment: str) -> str:
        if self._gaps:
            return " ".join(self._gaps)
        if earlier := [why for id_, why in member.unsettled.items() if id_ != assignment]:
            return earlier[0]
        if other := member.may_be(lambda other: other.slip_days):
            return f"{member.label} may be {other.label}: say who is who in aliases.csv."
        return ""


def _find_run(run: GradedRun, assignment: str) -> Path:
    """Find another assignment's run: in the course's runs/, beside `run`, or in nbgrader's."""
    here, course = run.folder.path.resolve(), run.course
    usual = [course.root / "runs" / assignment]
    if run.formgrader.sources and (database := find_gradebook(course, run.near)):
        usual.append(database.root / RUNS / assignment)
    ours, found = {str(course.root), run.folder.info().course}, set()
    for path in (*usual, *here.parent.glob("*/")):
        with contextlib.suppress(UserError):
            if (info := (folder := RunFolder(path)).info()).assignment != assignment:
                continue
            # A run beside this one may be of another course that has the same assignments.
            foreign = info.course not in ours and Path(info.course, "course.yaml").exists()
            if path in usual or not foreign or course_of(folder, None).root == course.root:
                found.add(path.resolve())
    if len(found) > 1:
        paths = " and ".join(map(str, sorted(found)))
        raise UserError(f"It has several runs, {paths}. Move away all but the one that counts.")
    if not found:
        raise UserError(
            f"Its run is neither {usual[0]} nor in {here.parent}. Grade it, move its run there, "
            "or remove its `due` if nobody could be late for it."
        )
    return found.pop()
