"""Sets one student's questions. This runs in a judge's process, and their code in a worker."""

import contextlib
import random
from collections.abc import Iterator
from typing import NamedTuple

from autograder.course.model import Exercise
from autograder.course.result import PartResult, Result
from autograder.grading.judge import Judge
from autograder.grading.runner import Runner
from autograder.grading.trials import Exhausted
from autograder.sandbox.budget import Budget
from autograder.submission.loader import load_work
from autograder.submission.work import ExerciseWork, Files
from autograder.viva.bug import plant_bug
from autograder.viva.by_hand import Drawbacks, calls_by_hand
from autograder.viva.excerpts import excerpt
from autograder.viva.paper import Paper, Question, squeezed
from autograder.viva.passing import Passing, run_again
from autograder.viva.slip import ask_about_slip

_SECONDS = 30  # for the student's code in each of the two searches, which counts end far sooner
_SHORT = 60  # characters of a body, too few to hide a bug among


class _Part(NamedTuple):
    exercise: Exercise
    result: PartResult
    work: ExerciseWork

    @property
    def is_short(self) -> bool:
        name = self.result.function
        code = excerpt(self.work.readings[name].first.program, name, self.exercise.owners)
        ends = (at for at, line in enumerate(code) if line.text.endswith(":"))
        return sum(len(squeezed(line.text)) for line in code[next(ends, -1) + 1 :]) < _SHORT


def set_paper(judge: Judge, result: Result, files: Files, seed: str) -> Paper:
    """Choose the slip first, since it cannot be varied, and then the others to suit it."""
    assignment = judge.course.assignment(result.assignment)
    work = load_work(files, assignment).exercises
    marks = {(e.id, part.function): part for e in result.exercises for part in e.parts}
    parts = [
        _Part(exercise, marks[exercise.id, name], work[exercise.id])
        for exercise in assignment.exercises
        for name in exercise.spec.functions
        if (exercise.id, name) in marks and name in work[exercise.id].readings
    ]
    with contextlib.closing(Runner(judge.sandbox, packages=judge.packages)) as runner:
        setter = _Setter(judge, runner, Paper(result.student, result.name), random.Random(seed))
        setter.set_slip(parts)
        if passed := [part for part in parts if part.result.status == "passed"]:
            setter.set_call(passed, setter.set_bug(passed))
        else:
            setter.paper.gaps.append("No bug and no call: no function has passed.")
    return setter.paper


class _Setter:
    def __init__(self, judge: Judge, runner: Runner, paper: Paper, rng: random.Random) -> None:
        self.paper = paper
        self._judge = judge
        self._runner = runner
        self._rng = rng
        self._passing: dict[str, Passing | None] = {}

    def set_slip(self, parts: list[_Part]) -> None:
        slipped = [p for p in self._shuffled(parts) if p.result.slips or p.result.diagnosis]
        for exercise, result, work in sorted(slipped, key=lambda part: not part.result.slips):
            program = work.readings[result.function].first.program
            if question := ask_about_slip(exercise, result, program):
                self.paper.questions["slip"] = question
                return
        if slipped:
            self.paper.gaps.append("No slip: none can be shown within one short function.")

    def set_bug(self, parts: list[_Part]) -> Passing | None:
        """Set the first question, and return the function that it is about."""
        limit = Budget(_SECONDS)
        for own in self._usable(sorted(self._shuffled(parts), key=lambda p: p.is_short), limit):
            with contextlib.suppress(Exhausted):
                trials = own.trials(self._runner, limit)
                if question := plant_bug(own, self.paper, trials, self._rng):
                    self.paper.questions["bug"] = question
                    return own
        self._lacks("bug", "has a small edit that is proved to change its result")
        return None

    def set_call(self, parts: list[_Part], with_bug: Passing | None) -> None:
        limit = Budget(_SECONDS)
        found: list[tuple[Drawbacks, Question]] = []
        calls = (
            call
            for own in self._usable(self._shuffled(parts), limit)
            for call in calls_by_hand(
                own, own is with_bug, self.paper, self._runner, limit, self._rng
            )
        )
        for drawbacks, question in calls:
            found.append((drawbacks, question))
            if not any(drawbacks):
                break
        if found:
            self.paper.questions["call"] = min(found, key=lambda call: call[0])[1]
        else:
            self._lacks("call", "has a call that is small enough to work out by hand")

    def _usable(self, parts: list[_Part], limit: Budget) -> Iterator[Passing]:
        """Yield the functions that can be run again. One that trains would take too long."""
        for exercise, result, work in parts:
            name = result.function
            if result.helped_by or exercise.spec.functions[name].once or limit.left <= 0:
                continue
            if name not in self._passing:
                suite, self._passing[name] = self._judge.scheme(exercise, None).public, None
                with contextlib.suppress(Exhausted):
                    self._passing[name] = run_again(result, work, suite, self._runner, limit)
            if own := self._passing[name]:
                yield own

    def _lacks(self, question: str, what: str) -> None:
        why = f"no passing function fits on the page and {what}"
        if not any(self._passing.values()):
            why = "no passing function has public checks that it passes unaided, twice alike"
        self.paper.gaps.append(f"No {question}: {why}.")

    def _shuffled(self, parts: list[_Part]) -> list[_Part]:
        return self._rng.sample(parts, len(parts))
