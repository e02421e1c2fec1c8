"""Proof that a hidden suite is strict: it must fail each mutant that changes behaviour."""

from dataclasses import dataclass, field

from autograder.authoring.mutants import Mutant, mutants_of
from autograder.authoring.verify import hidden_rubric
from autograder.course.errors import GraderFault, UserError
from autograder.course.model import read_source
from autograder.course.schema import Text
from autograder.course.yaml_file import read_yaml
from autograder.grading.judge import Judge
from autograder.grading.rubric import HiddenRubric
from autograder.grading.runner import Runner
from autograder.submission.loader import load_module


@dataclass
class MutationVerdict:
    exercise: str
    faults: list[str] = field(default_factory=list)
    mutants: int = 0
    caught: int = 0
    equivalent: int = 0


def mutate_exercise(judge: Judge, exercise_id: str, seeds: list[str]) -> MutationVerdict:
    """A task for a judge's process. A mutant is caught only if it is caught on every seed."""
    verdict = MutationVerdict(exercise_id)
    runner = Runner(judge.sandbox, holds_secrets=True)
    try:
        exercise = judge.course.exercise(exercise_id)
        path = exercise.secret_dir / "equivalent.yaml"
        reasons = read_yaml(path, dict[str, Text]) if path.exists() else {}
        rubrics = [hidden_rubric(judge, exercise, seed) for seed in seeds]
        for mutant in mutants_of(read_source(exercise.secret_dir / "reference.py")):
            verdict.mutants += 1
            try:
                caught = _caught(mutant, rubrics, runner)
            except GraderFault as fault:
                verdict.faults.append(f'"{mutant.name}" would withhold a grade: {fault}.')
                continue
            if caught:
                verdict.caught += 1
            elif reasons.pop(mutant.name, None):
                verdict.equivalent += 1
            else:
                verdict.faults.append(f'Survived: "{mutant.name}"')
        verdict.faults += (f'{path.name}: "{name}" is no survivor. Remove it.' for name in reasons)
    except (GraderFault, UserError) as fault:
        verdict.faults.append(str(fault))
    finally:
        runner.close()
    return verdict


def _caught(mutant: Mutant, rubrics: list[HiddenRubric], runner: Runner) -> bool:
    """A marked function's own checks must catch its mutants; any may catch a helper's."""
    marked = rubrics[0].exercise.spec.functions
    functions = [mutant.owner] if mutant.owner in marked else list(marked)
    program = load_module({"reference": mutant.source}, {f: f for f in functions}, "reference")
    for rubric in rubrics:
        outcomes = (
            outcome
            for function in functions
            for outcome in rubric.suite.outcomes(function, runner, program)
        )
        failed = next((item for item in outcomes if item.failure or item.changed), None)
        if failed is None:
            return False
        if failed.failure and failed.failure.status == "timeout":
            break  # no need to wait for it on every seed
    return True
