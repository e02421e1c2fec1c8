"""Proves that a hidden suite is strict: it must fail each mutant that changes behaviour."""

from dataclasses import dataclass, field

from autograder.authoring.mutants import Mutant, mutants_of
from autograder.authoring.verify import hidden_scheme
from autograder.course.errors import CannotConfine, GraderFault, ProcessLost, UserError
from autograder.course.schema import Text
from autograder.course.source import owner
from autograder.course.yaml_file import read_yaml
from autograder.grading.judge import Judge
from autograder.grading.runner import Runner
from autograder.grading.scheme import HiddenScheme
from autograder.submission.course_code import whole_program


@dataclass
class MutationVerdict:
    exercise: str
    faults: list[str] = field(default_factory=list)
    mutants: int = 0
    caught: int = 0
    equivalent: int = 0


def mutate_exercise(judge: Judge, exercise_id: str, seeds: list[str]) -> MutationVerdict:
    """Try each mutant, in a judge's process. One counts as caught only if it is on every seed."""
    verdict = MutationVerdict(exercise_id)
    runner = Runner(judge.sandbox, holds_secrets=True)
    try:
        exercise = judge.course.exercise(exercise_id)
        path = exercise.secret_dir / "equivalent.yaml"
        reasons = read_yaml(path, dict[str, Text]) if path.exists() else {}
        schemes = [hidden_scheme(judge, exercise, seed) for seed in seeds]
        files = exercise.reference_files.items() if exercise.spec.checked else ()
        for file, mutant in ((name, each) for name, text in files for each in mutants_of(text)):
            verdict.mutants += 1
            try:
                caught = _caught(file, mutant, schemes, runner)
            except ProcessLost:
                raise
            except GraderFault as fault:
                verdict.faults.append(f'"{mutant.name}" would withhold a grade: {fault}.')
                continue
            if caught:
                verdict.caught += 1
            elif reasons.pop(mutant.name, None):
                verdict.equivalent += 1
            elif not _is_excused(mutant, schemes[0]):
                verdict.faults.append(f'Survived: "{mutant.name}"')
        verdict.faults += (f'{path.name}: "{name}" is no survivor. Remove it.' for name in reasons)
    except (ProcessLost, CannotConfine):
        raise
    except (GraderFault, UserError) as fault:
        verdict.faults.append(str(fault))
    finally:
        runner.close()
    return verdict


def _is_excused(mutant: Mutant, scheme: HiddenScheme) -> bool:
    """Say whether a voided check may be the one that caught this mutant."""
    return bool(scheme.weakened) and (
        mutant.owner not in scheme.exercise.owners
        or any(mutant.owner in {owner(name), *scheme.may_reach(name)} for name in scheme.weakened)
    )


def _caught(file: str, mutant: Mutant, schemes: list[HiddenScheme], runner: Runner) -> bool:
    """Run a mutant's checks: its own function's or, if it changes a helper, all."""
    exercise = schemes[0].exercise
    marked = list(exercise.spec.checked)
    functions = [name for name in marked if owner(name) == mutant.owner] or marked
    program = whole_program(exercise, exercise.reference_files | {file: mutant.source})
    for scheme in schemes:
        outcomes = (
            outcome
            for function in functions
            for _, outcome in scheme.suite.run(function, runner, program)
        )
        failed = next((item for item in outcomes if item.share < 1 or item.changed), None)
        if failed is None:
            return False
        if failed.failure and failed.failure.status == "timeout":
            break  # no need to wait for it on every seed
    return True
