"""Verifies a course: right answers pass, wrong ones fail, and each mistake is named."""

import ast
import contextlib
import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, field

from autograder.authoring.fair_marks import placeholders, weight_faults
from autograder.authoring.handout_faults import clashes
from autograder.authoring.lint import static_faults
from autograder.checks.local import apart, run_here
from autograder.course.errors import CannotConfine, GraderFault, ProcessLost, UserError
from autograder.course.model import Assignment, Course, Exercise
from autograder.course.result import PartResult
from autograder.course.source import owner
from autograder.feedback import diagnoses_file
from autograder.feedback.diagnose import KnownMistake, diagnose, matching
from autograder.feedback.reports.wording import figure_text
from autograder.grading.judge import Judge
from autograder.grading.mistakes import Mistake, read_mistakes
from autograder.grading.right_answers import right_answers
from autograder.grading.runner import Runner
from autograder.grading.scheme import HiddenScheme
from autograder.submission.course_code import reference_program, whole_program
from autograder.submission.loader import load_work
from autograder.submission.work import Files
from autograder.worker.program import Program

_IDLE = """
def nothing(*args, **kwargs):
    pass

class Nothing:
    __init__ = __call__ = nothing

    def __getattr__(self, name):
        return nothing
"""


@dataclass
class Verdict:
    exercise: str
    faults: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # what voiding a check has cost
    hidden_checks: int = 0
    public_checks: int = 0
    right_answers: int = 0
    mistakes: int = 0
    named_in_public: int = 0


def exercises_to_verify(course: Course, chosen: list[str]) -> list[Exercise]:
    """Load the chosen exercises or, without a choice, all: those in no assignment too."""
    if not chosen:
        for assignment_id in course.spec.assignments:
            course.assignment(assignment_id)
        on_disk = sorted(path.parent.name for path in course.root.glob("exercises/*/exercise.yaml"))
        chosen = course.exercise_ids + on_disk
    return [course.exercise(id_) for id_ in dict.fromkeys(chosen)]


def seeds_from(seed: str, count: int) -> list[str]:
    others = (hashlib.sha256(f"verify {at}\0{seed}".encode()).hexdigest() for at in range(1, count))
    return [seed, *others]


def hidden_scheme(judge: Judge, exercise: Exercise, seed: str) -> HiddenScheme:
    scheme = judge.scheme(exercise, seed)
    assert isinstance(scheme, HiddenScheme)
    return scheme


def verify_exercise(judge: Judge, exercise_id: str, seeds: list[str], update: bool) -> Verdict:
    """Verify one exercise, in a judge's process. `update` rewrites its diagnoses.json."""
    verdict = Verdict(exercise_id)
    try:
        exercise = judge.course.exercise(exercise_id)
        verdict.faults += static_faults(exercise)
        for id_, spec in judge.course.spec.assignments.items():
            if exercise_id in spec.exercises:
                with contextlib.suppress(UserError):  # another exercise's fault is not this one's
                    verdict.faults += clashes(exercise, judge.course.assignment(id_))
        scheme = hidden_scheme(judge, exercise, seeds[0])
        verdict.hidden_checks = sum(map(len, scheme.suite.checks.values()))
        verdict.public_checks = sum(map(len, scheme.public.checks.values()))
        verdict.right_answers = len(right_answers(exercise)) - 1
        verdict.mistakes = len(scheme.mistakes)
        verdict.faults += _suite_faults(judge, scheme)
        verdict.faults += _tensor_faults(scheme)
        verdict.faults += _public_diagnosis_faults(scheme, verdict, update)
        verdict.faults += _answer_faults(judge, scheme, None)
        if exercise.slip_cost is not None:
            verdict.faults += weight_faults(scheme.suite)
            verdict.faults += _placeholder_faults(judge, scheme, seeds[0])
        for number, seed in enumerate(seeds, 1):
            scheme = hidden_scheme(judge, exercise, seed)
            faults = list(_answer_faults(judge, scheme, seed))
            for function in exercise.spec.checked:
                # Voiding a check leaves some mistakes unexposed, and that is the author's choice.
                said = verdict.notes if function in scheme.weakened else faults
                said += _mistake_faults(scheme, function)
            seen = " ".join(verdict.faults)
            verdict.faults += (f"{fault} (seed {number})" for fault in faults if fault not in seen)
    except (ProcessLost, CannotConfine):
        raise
    except (GraderFault, UserError) as fault:
        verdict.faults.append(str(fault))
    return verdict


def _marked(judge: Judge, exercise: Exercise, files: Files, seed: str | None) -> list[PartResult]:
    """Mark an answer by the very route that a student's file takes."""
    work = load_work(files, Assignment.of_one(exercise))
    (result,) = judge.mark([exercise], work, seed)
    if result.fault:
        raise GraderFault(result.fault)
    return result.parts


def _answer_faults(judge: Judge, scheme: HiddenScheme, seed: str | None) -> Iterator[str]:
    exercise = scheme.exercise
    suite = "public" if seed is None else "hidden"
    for name, files in right_answers(exercise).items():
        for part in _marked(judge, exercise, files, seed):
            if part.status != "passed":
                said = part.detail or part.message or " ".join(map(figure_text, part.figures))
                checks = part.failed_checks or f"of `{part.function}`"
                yield f"{name} fails the {suite} checks {checks}: {said}"


def _placeholder_faults(judge: Judge, scheme: HiddenScheme, seed: str) -> Iterator[str]:
    for what, files, names in placeholders(scheme.suite):
        for part in _marked(judge, scheme.exercise, files, seed):
            is_right = part.status == "passed" and _returns_argument(scheme, part.function)
            if part.function in names and not is_right and part.score > part.max_score / 10 + 1e-9:
                yield (
                    f"`{part.function}` earns {part.score:g} of {part.max_score:g} for returning "
                    f"{what}. A placeholder may earn a tenth: add checks, or weight them."
                )


def _returns_argument(scheme: HiddenScheme, part: str) -> bool:
    """Say whether the reference is no more than `return x`, as an identity function is."""
    match getattr(scheme.exercise.reference_definitions.get(part), "body", ()):
        case [ast.Return(ast.Name())] | [ast.Expr(ast.Constant()), ast.Return(ast.Name())]:
            return True
    return False


def _suite_faults(judge: Judge, scheme: HiddenScheme) -> Iterator[str]:
    exercise = scheme.exercise
    parts = exercise.spec.checked
    idle = {top: "Nothing" if top in exercise.classes else "nothing" for top in map(owner, parts)}
    nothing = Program.of(_IDLE, idle)
    # The loader would not run an untouched starter, but it does run one with a comment added.
    starter = whole_program(exercise, exercise.starter_files)._replace(collected=())
    runner = Runner(judge.sandbox)
    try:
        for kind, suite in (("hidden", scheme.suite), ("public", scheme.public)):
            for function, spec in parts.items():
                if not spec.points and function not in scheme.suite.checks:
                    if spec.has_rules and kind == "hidden":
                        yield f"No check calls `{function}`, so give its rules to its callers."
                    continue
                if function not in suite.checks and (exercise.spec.forbid or spec.has_rules):
                    yield f"No public check calls `{function}`, so `check` can enforce no rule."
                elif (
                    function not in suite.checks
                    and suite.checks
                    and not spec.once
                    and function in exercise.spec.functions
                ):
                    yield f"No {kind} check calls `{function}`."
                for seeded in suite.checks.get(function, []):
                    if not seeded.check.title:
                        yield f"`{seeded.check.name}` needs a docstring: it is the check's title."
                for name, outcome in suite.run(function, runner, nothing):
                    if outcome.share:
                        what = "class" if owner(function) in exercise.classes else "function"
                        yield f"The {kind} check `{name}` passes a {what} that does nothing."
                if spec.points and any(o.share for _, o in suite.run(function, runner, starter)):
                    yield f"The starter earns points for `{function}` on the {kind} checks."
    finally:
        runner.close()


def _tensor_faults(scheme: HiddenScheme) -> Iterator[str]:
    """Find the checks whose results depend on what a tensor loses on its way to the worker.

    `reference` loses the same, so such a check passes wrong answers.
    """
    exercise = scheme.exercise
    if exercise.spec.library != "torch":
        return
    send = apart(run_here(reference_program(exercise), exercise))
    for seeded in (seeded for checks in scheme.suite.checks.values() for seeded in checks):
        _, error = seeded.run_body(send, exact=True)
        if isinstance(error, AssertionError) and not seeded.run_body(send)[1]:
            yield (
                f"`{seeded.check.name}` passes a tensor whose `.grad`, `requires_grad` or bfloat16 "
                "changes the reference's result, but does not arrive. Make it in the worker, as "
                "docs/checks.md shows, or take that off it if it is not meant."
            )


def _mistake_faults(scheme: HiddenScheme, function: str) -> Iterator[str]:
    known = scheme.run_mistakes(function)
    for mistake in known:
        behaviour = mistake.behaviour
        if not behaviour.recognisable and not behaviour.no_output:
            yield f"The mistake `{mistake.id}` loses no points. Add a check that exposes it."
        elif not behaviour.recognisable:
            yield (
                f"The mistake `{mistake.id}` only raises or hangs, so it cannot be told from "
                "other slips. Add a check on which it returns a wrong value."
            )
        for other in matching(behaviour, known):
            if other is not mistake:
                yield (
                    f"The mistakes `{mistake.id}` and `{other.id}` cannot be told apart. Add a "
                    "check on which they differ, or merge them."
                )
    for restyled in _restyled(scheme.exercise):
        if restyled.function == function:
            found = diagnose(scheme.behaviour(restyled, scheme.suite), known)
            if found is None or found.id != restyled.id:
                given = f"as `{found.id}`" if found else "as nothing"
                yield f"restyled.py: `{restyled.id}` is diagnosed {given}."


def _restyled(exercise: Exercise) -> list[Mistake]:
    return read_mistakes(exercise, exercise.secret_dir.glob("restyled.py"))


def _public_diagnosis_faults(scheme: HiddenScheme, verdict: Verdict, update: bool) -> Iterator[str]:
    exercise = scheme.exercise
    current = scheme.public_diagnoses()
    if update:
        diagnoses_file.write(exercise, current)
    is_committed = diagnoses_file.path_of(exercise).exists()
    if is_committed and not _agree(diagnoses_file.read(exercise), current):
        yield f"diagnoses.json is out of date. Run `autograder verify --update {exercise.id}`."
    verdict.named_in_public = sum(
        diagnose(mistake.behaviour, known) is mistake
        for known in current.values()
        for mistake in known
    )
    for restyled in _restyled(exercise):
        behaviour = scheme.behaviour(restyled, scheme.public)
        found = diagnose(behaviour, current.get(restyled.function, []))
        if found and found.id != restyled.id:
            yield f"restyled.py: `{restyled.id}` is diagnosed as `{found.id}` on the public checks."


def _agree(first: dict[str, list[KnownMistake]], second: dict[str, list[KnownMistake]]) -> bool:
    ours, theirs = (
        {
            (function, item.id, item.message): item.behaviour
            for function in side
            for item in side[function]
        }
        for side in (first, second)
    )
    return ours.keys() == theirs.keys() and all(
        ours[key].explains(theirs[key]) and theirs[key].explains(ours[key]) for key in ours
    )
