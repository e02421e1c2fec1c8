"""Checks an imported assignment: its source earns full marks, and its release earns none."""

from dataclasses import dataclass, field

from autograder.course.errors import GraderFault
from autograder.course.notebooks.exercise import as_notebooks
from autograder.grading.judge import Judge
from autograder.grading.notebooks.executed import execute
from autograder.grading.notebooks.marking import references_of
from autograder.grading.notebooks.reference import open_session
from autograder.grading.notebooks.repair import Placed
from autograder.grading.notebooks.verdict import verdict


@dataclass
class NotebookVerdict:
    notebook: str
    tests: int
    by_hand: int
    faults: list[str] = field(default_factory=list)
    free: list[str] = field(default_factory=list)  # the tests that give points for no answer


def verify_notebooks(judge: Judge, assignment_id: str, seed: str) -> list[NotebookVerdict]:
    """Verify one assignment, in a judge's process."""
    assignment = judge.course.assignment(assignment_id)
    exercises, verdicts = as_notebooks(assignment.exercises), []
    references = references_of(judge.sandbox, assignment, seed)
    with open_session(judge.sandbox, exercises[0], seed) as session:
        for exercise, reference in zip(exercises, references, strict=True):
            found = NotebookVerdict(exercise.id, len(exercise.points), len(exercise.written))
            verdicts.append(found)
            if reference.fault:
                found.faults.append(reference.fault)
                continue
            cells = [Placed(cell.kind, cell.unanswered, cell) for cell in reference.cells]
            run = execute(session, exercise, exercise.id, cells)
            for number, _ in run.numbered("test"):
                try:
                    if (part := verdict(run, number, reference.noisy)).score:
                        found.free.append(part.function)
                except GraderFault as fault:
                    found.faults.append(f"With no answer, {fault}.")
    return verdicts
