"""Lays out results.json.

What a student sees at once is drawn from their own files and the public checks alone. Not even a
fault in the hidden checks shows there: code could cause one on purpose, to learn about its inputs.
"""

from dataclasses import dataclass, field
from typing import Any

from autograder.course.model import Assignment, Exercise
from autograder.course.result import Confinement, ExerciseResult, PartResult, Result
from autograder.feedback.reports.plain import part_text
from autograder.feedback.reports.text import one_line, printable
from autograder.feedback.reports.wording import counted, some_of, status_label
from autograder.gradebook.final import Lateness, final_mark, number
from autograder.gradebook.statement import headline
from autograder.platforms.gradescope.layout import NOT_MARKED, Visibility
from autograder.platforms.gradescope.marking import Shortage
from autograder.submission.work import Work

Test = dict[str, Any]

PART_CHARACTERS = 6_000
PAGE_CHARACTERS = 21_000  # the summary, or a written answer
_LISTED_FILES = 40
_CLOCK = "%Y-%m-%d %H:%M %Z"
_OUR_FAULT = (
    f"A fault in the grader, not in your work, has held back the mark. The score of {NOT_MARKED} "
    "only stands in for it, and is not your mark. Tell the course staff, who can run the grader "
    "again on this submission: it keeps its time."
)
_WHEN: dict[Visibility, str] = {
    "visible": "Your marks follow the public checks below.",
    "after_due_date": "Marks come from further checks, and are shown after the deadline.",
    "after_published": "Marks come from further checks, and are shown when they are published.",
}
# The platform's default for the top-level output renders HTML.
_AS_TEXT = dict.fromkeys(("output_format", "test_output_format", "test_name_format"), "text")


def _test(
    name: str, text: str, shown: Visibility, limit: int = PART_CHARACTERS, **more: Any
) -> Test:
    output = printable(text.replace("\r\n", "\n"))
    if len(output) > limit:
        output = f"{output[:limit]}\n[The rest is left out.]"
    return {"name": one_line(name), "output": output, "visibility": shown, **more}


def _held_back(what: str, shown: Visibility) -> Test:
    return _test(f"NOT MARKED: {what}", _OUR_FAULT, shown, status="failed", tags=["grader-fault"])


FALLBACK = {
    "score": NOT_MARKED,
    "output": _OUR_FAULT,
    **_AS_TEXT,
    "stdout_visibility": "hidden",
    "tests": [_held_back("the grader failed", "visible")],
}


@dataclass
class Report:
    """An exercise that `marked` does not have yet is held back, so this is true at any moment."""

    assignment: Assignment
    marks_visible: Visibility
    confinement: Confinement
    lateness: Lateness
    work: Work
    files: list[str]
    receipt: str
    public: dict[str, ExerciseResult] = field(default_factory=dict)
    marked: dict[str, ExerciseResult] = field(default_factory=dict)
    shortages: dict[str, Shortage | None] = field(default_factory=dict)  # of the public checks

    def result(self) -> Result:
        exercises = [
            self.marked.get(exercise.id) or ExerciseResult.withheld(exercise, "not reached")
            for exercise in self.assignment.exercises
        ]
        complete = all(exercise.score is not None for exercise in exercises)
        return Result(
            student="",
            assignment=self.assignment.id,
            score=round(sum(e.score or 0 for e in exercises), 6) if complete else None,
            max_score=self.assignment.max_score,
            exercises=exercises,
            confinement=self.confinement,
        )

    def content(self) -> dict[str, Any]:
        result = self.result()
        score, total = self._total(result)
        tests = [self._summary()]
        for exercise in self.assignment.exercises:
            tests += [self._public_checks(exercise), *self._written(exercise)]
        tests.append(total)
        for marked in result.exercises:
            tests += self._marks(marked)
        return {
            "score": score,
            "output": _WHEN[self.marks_visible],
            **_AS_TEXT,
            "stdout_visibility": "hidden",
            "extra_data": {
                "time_unknown": self.lateness.unknown,
                "confinement": self.confinement,
                "receipt": self.receipt,
            },
            "tests": tests,
            **({"leaderboard": entries} if (entries := _leaderboard(result)) else {}),
        }

    def _summary(self) -> Test:
        own = self.work.exercises.values()
        missing = [n for w in own for n, cause in w.unusable.items() if cause.status == "missing"]
        broken = [n for w in own for n in w.unusable if n not in missing]
        answers = {item: a.text for work in own for item, a in work.written.items()}
        unwritten = [q.name for item, q in self.assignment.written.items() if not answers[item]]
        rows = {
            "Receipt": self.receipt,
            "Files read": some_of([one_line(name)[-200:] for name in self.files], _LISTED_FILES),
            "Found": ", ".join(name for work in own for name in work.readings),
            "Missing": ", ".join(missing),
            "Found, but cannot be run": ", ".join(broken),
            "Written answers missing": ", ".join(unwritten),
            "Time": self._time(),
        }
        lines = [f"{label}: {text}" for label, text in rows.items() if text]
        lines += [f"Note: {note}" for note in self.work.notes]
        status = "failed" if missing or broken or unwritten or self.lateness.unknown else "passed"
        text = "\n".join(lines)
        return _test("What was received", text, "visible", PAGE_CHARACTERS, status=status)

    def _time(self) -> str:
        late = self.lateness
        if late.unknown:
            return "UNKNOWN whether this was on time. Nothing is taken off until staff have looked."
        if not (late.due and late.submitted):
            return ""
        verdict = f"{counted(late.days, 'day')} late" if late.days else "on time"
        if late.fraction:
            verdict += f", which costs {number(100 * late.fraction)}% of the mark"
        handed_in = late.submitted.astimezone(late.due.tzinfo)
        text = f"{verdict} (due {late.due:{_CLOCK}}, handed in {handed_in:{_CLOCK}})."
        if late.slip_days:
            text += (
                f" This uses {counted(late.slip_days, 'slip day')}, if it earns any points. Your "
                "other assignments cannot be seen from here: if you have fewer left, staff will "
                "take off the difference."
            )
        return text

    def _public_checks(self, exercise: Exercise) -> Test:
        name, result = f"Public checks: {exercise.spec.title}", self.public.get(exercise.id)
        if result is None or result.fault:
            shortage = self.shortages.get(exercise.id)
            why = shortage.value[0] if shortage else "of a fault in the grader, not in your work"
            text = f"These could not be run, because {why}. Tell the course staff."
            return _test(name, text, "visible", status="failed")
        failed = [part for part in result.parts if part.status != "passed"]
        states = []
        for part in result.parts:
            answered = part.status == "passed" and not part.checks
            state = "answered, to be marked" if answered else status_label(part).lower()
            states.append(f"{part.function}: {state}")
        details = [
            f"--- {part.function} ---\n{text[:PART_CHARACTERS]}"
            for part in result.parts
            if (text := _feedback(part)) and (part in failed or part.notes or part.figures)
        ]
        text = "\n\n".join(["\n".join(states), *details, *result.notes])
        status = "failed" if failed else "passed"
        return _test(name, text, "visible", PAGE_CHARACTERS, status=status)

    def _written(self, exercise: Exercise) -> list[Test]:
        """Quote the written answers, so that a marker need not search a notebook for them."""
        answers = self.work.exercises[exercise.id].written
        return [
            _test(
                f"Written answer, for a person to mark: {q.title}", text, "visible", PAGE_CHARACTERS
            )
            for item, q in exercise.written.items()
            if (text := answers[item].text)
        ]

    def _total(self, result: Result) -> tuple[float, Test]:
        final = final_mark(self.assignment, result, {}, {}, self.lateness)
        if final.mark is None:
            return NOT_MARKED, _held_back("the total", self.marks_visible)
        lines = [f"{line.what}: {line.points}. {line.comment}".strip() for line in final.lines]
        lines.append(f"{headline(final, None)}, without written answers.")
        lines += [note for exercise in result.exercises for note in exercise.notes]
        # With the penalty here, the tests' scores add up to the total.
        mark = round(final.mark + 1e-9, 2)  # as every export rounds it
        lost = round(mark - final.mark - final.penalty, 6)
        penalty = {"score": lost, "max_score": 0} if final.penalty else {}
        return mark, _test("Total", "\n".join(lines), self.marks_visible) | penalty

    def _marks(self, exercise: ExerciseResult) -> list[Test]:
        if exercise.score is None:
            return [_held_back(exercise.title, self.marks_visible)]
        return [
            _test(
                f"{exercise.id}: {part.function}",
                _feedback(part) or status_label(part),
                self.marks_visible,
                score=part.score,
                max_score=part.max_score,
                status="passed" if part.status == "passed" else "failed",
            )
            for part in exercise.parts
        ]


def _leaderboard(result: Result) -> list[Test]:
    """List the figures of the checks with a sliding score. Gradescope ranks the highest first."""
    return [
        {"name": f"{part.function}: {figure.check.rstrip('.')}", "value": figure.value}
        | ({"order": "asc"} if figure.lower_is_better else {})
        for exercise in result.exercises
        for part in exercise.parts
        for figure in part.figures
        if figure.value is not None
    ]


def _feedback(part: PartResult) -> str:
    """Give a part's feedback without its heading, which would show the mark."""
    return part_text(part).partition("\n\n")[2]
