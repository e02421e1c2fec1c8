"""Gathers the topics on which a class lost most, and its commonest known mistakes."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from autograder.course.model import Assignment
from autograder.course.result import Result
from autograder.gradebook.people import grouped
from autograder.gradebook.sheets import fold


@dataclass
class Topic:
    name: str
    exercises: dict[str, None] = field(default_factory=dict)
    earned: float = 0
    possible: float = 0

    @property
    def percent(self) -> float:
        return 100 * self.earned / self.possible


@dataclass
class Mistake:
    part: str
    message: str
    assignments: dict[str, int] = field(default_factory=dict)  # with their numbers of submissions
    count: int = 0


class TeachAgain:
    def __init__(self) -> None:
        self._topics: dict[str, Topic] = {}
        self._mistakes: dict[tuple[str, ...], Mistake] = {}

    def add(self, assignment: Assignment, results: Iterable[Result]) -> None:
        """Count the automatic marks of the work that was handed in."""
        results, topics = list(results), {}
        for exercise in assignment.exercises:
            names = {fold(name): name for name in exercise.spec.topics or [exercise.spec.title]}
            topics[exercise.id] = [self._topics.setdefault(k, Topic(n)) for k, n in names.items()]
        for marked in (each for result in results for each in result.exercises):
            if marked.score is None:
                continue
            for topic in topics[marked.id]:
                topic.exercises[marked.id] = None
                topic.earned += marked.score
                topic.possible += marked.max_score
            for part in marked.parts:
                if part.diagnosis:
                    name = f"{marked.id}.{part.function}"
                    new = Mistake(name, part.message)
                    mistake = self._mistakes.setdefault((name, part.diagnosis), new)
                    mistake.assignments[assignment.id] = len(results)
                    mistake.count += 1

    @property
    def topics(self) -> list[Topic]:
        """The weakest come first. Topics of the same exercises are one, as their marks are."""
        marked = (topic for topic in self._topics.values() if topic.possible)
        groups = grouped((" ".join(topic.exercises), topic) for topic in marked).values()
        joined = [replace(alike[0], name=", ".join(t.name for t in alike)) for alike in groups]
        return sorted(joined, key=lambda topic: topic.percent)

    @property
    def mistakes(self) -> list[Mistake]:
        """The commonest come first."""
        return sorted(self._mistakes.values(), key=lambda mistake: -mistake.count)
