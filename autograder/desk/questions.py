"""Sorts a run's results by question, with the answers that one mark serves put together."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from autograder.course.model import Assignment, Exercise, WrittenQuestion
from autograder.course.result import PartResult, Result, WrittenAnswer
from autograder.desk.guide import guide_of
from autograder.desk.likeness import like_order
from autograder.gradebook.entered import RubricItem
from autograder.gradebook.people import grouped
from autograder.grading.made_from import digest_of


@dataclass(frozen=True, eq=False)
class Answer:
    """One student's answer to one question."""

    student: str
    handle: str  # stands for the student in pages, so that no name shows
    work: WrittenAnswer | PartResult

    @cached_property
    def pile(self) -> str:
        """Name what the answer has in common with those that are marked with it."""
        work = self.work
        if isinstance(work, PartResult):
            return digest_of(work.group or work.diagnosis or self.handle)[:16]
        return digest_of(" ".join(work.wording), work.output, *work.pictures)[:16]

    @cached_property
    def needs_look(self) -> bool:
        """Whether it is handed to markers. Blank answers, and right or missing code, are not."""
        if isinstance(self.work, PartResult):
            return self.work.status not in ("passed", "missing")
        return bool(self.work.text.strip())


@dataclass
class Question:
    """A written question or a part, with the answers of the class."""

    item: str
    points: float
    exercise: Exercise
    written: WrittenQuestion | None  # None for a part
    answers: dict[str, Answer] = field(default_factory=dict)  # by handle

    @property
    def title(self) -> str:
        return self.written.title if self.written else self.item

    @cached_property
    def guide(self) -> tuple[str, list[RubricItem]]:
        return guide_of(self.exercise, self.written) if self.written else ("", [])

    @cached_property
    def piles(self) -> dict[str, list[Answer]]:
        """The answers that need a look, with the equal ones together."""
        return dict(grouped((a.pile, a) for a in self.answers.values() if a.needs_look))

    @cached_property
    def order(self) -> list[str]:
        """The piles as they are handed out: like texts together, and large groups of code first."""
        names = sorted(self.piles, key=lambda name: (-len(self.piles[name]), name))
        works = [self.piles[name][0].work for name in names]
        texts = [work.text for work in works if isinstance(work, WrittenAnswer)]
        return [names[at] for at in like_order(texts)] if texts else names


def handle_of(result: Result) -> str:
    return digest_of(result.assignment, result.student)[:16]


def questions_of(assignment: Assignment, results: Iterable[Result]) -> dict[str, Question]:
    questions = {}
    for exercise in assignment.exercises:
        for item, asked in exercise.written.items():
            questions[item] = Question(item, asked.points, exercise, asked)
        for item, points in exercise.points.items():
            questions[item] = Question(item, points, exercise, None)
    for result in results:
        handle = handle_of(result)
        for graded in result.exercises:
            works: dict[str, WrittenAnswer | PartResult] = {p.function: p for p in graded.parts}
            for item, work in (works | graded.written_answers).items():
                if item in questions:
                    questions[item].answers[handle] = Answer(result.student, handle, work)
    return questions
