"""The gate on a course: right answers pass, wrong ones fail, and each mistake is named."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, field

from autograder.authoring.lint import static_faults
from autograder.course.errors import GraderFault, UserError
from autograder.course.model import Assignment, Exercise, read_source
from autograder.course.result import PartResult
from autograder.course.schema import AssignmentSpec
from autograder.grading import public_diagnoses
from autograder.feedback.diagnose import KnownMistake, diagnose, matching
from autograder.grading.judge import Judge
from autograder.grading.mistakes import read_mistakes
from autograder.grading.rubric import HiddenRubric
from autograder.grading.runner import Runner
from autograder.submission.loader import load_module, load_work
from autograder.submission.work import Files


@dataclass
class Verdict:
    exercise: str
    faults: list[str] = field(default_factory=list)
    hidden_checks: int = 0
    public_checks: int = 0
    right_answers: int = 0
    mistakes: int = 0
    named_in_public: int = 0


def seeds_from(seed: str, count: int) -> list[str]:
    others = (hashlib.sha256(f"verify {at}\0{seed}".encode()).hexdigest() for at in range(1, count))
    return [seed, *others]


def hidden_rubric(judge: Judge, exercise: Exercise, seed: str) -> HiddenRubric:
    rubric = judge.rubric(exercise, seed)
    assert isinstance(rubric, HiddenRubric)
    return rubric


def verify_exercise(judge: Judge, exercise_id: str, seeds: list[str], update: bool) -> Verdict:
    """A task for a judge's process. `update` rewrites the exercise's diagnoses.json."""
    verdict = Verdict(exercise_id)
    try:
        exercise = judge.course.exercise(exercise_id)
        verdict.faults += static_faults(exercise)
        rubric = hidden_rubric(judge, exercise, seeds[0])
        verdict.hidden_checks = sum(map(len, rubric.suite.checks.values()))
        verdict.public_checks = sum(map(len, rubric.public.checks.values()))
        verdict.right_answers = len(_right_answers(exercise)) - 1
        verdict.mistakes = len(rubric.mistakes)
        verdict.faults += _suite_faults(judge, rubric)
        verdict.faults += _public_diagnosis_faults(rubric, verdict, update)
        verdict.faults += _answer_faults(judge, rubric, None)
        for number, seed in enumerate(seeds, 1):
            rubric = hidden_rubric(judge, exercise, seed)
            faults = [*_answer_faults(judge, rubric, seed), *_mistake_faults(rubric)]
            seen = " ".join(verdict.faults)
            verdict.faults += (f"{fault} (seed {number})" for fault in faults if fault not in seen)
    except (GraderFault, UserError) as fault:
        verdict.faults.append(str(fault))
    return verdict


def _right_answers(exercise: Exercise) -> dict[str, str]:
    paths = [exercise.secret_dir / "reference.py", *sorted(exercise.secret_dir.glob("right*.py"))]
    return {path.name: read_source(path) for path in paths}


def _marked(judge: Judge, exercise: Exercise, source: str, seed: str | None) -> list[PartResult]:
    """By the very route that a student's file takes."""
    spec = AssignmentSpec(title=exercise.spec.title, exercises=[exercise.id])
    files = Files({f"{exercise.id}.py": source.encode()}, receipt="")
    work = load_work(files, Assignment(exercise.id, spec, (exercise,)))
    (result,) = judge.mark([exercise], work, seed)
    if result.fault:
        raise GraderFault(result.fault)
    return result.parts


def _answer_faults(judge: Judge, rubric: HiddenRubric, seed: str | None) -> Iterator[str]:
    exercise = rubric.exercise
    suite = "public" if seed is None else "hidden"
    answers = "".join(f"\n{name} = {key.answer!r}" for name, key in rubric.key.items())
    for name, source in _right_answers(exercise).items():
        for part in _marked(judge, exercise, source + answers, seed):
            if part.status != "passed":
                said = part.detail or part.message
                yield f"{name} fails the {suite} checks {part.failed_checks}: {said}"


def _suite_faults(judge: Judge, rubric: HiddenRubric) -> Iterator[str]:
    exercise = rubric.exercise
    functions = exercise.spec.functions
    idle = "def nothing(*args, **kwargs):\n    pass"
    nothing = load_module({"idle": idle}, dict.fromkeys(functions, "nothing"), "idle")
    # Intake would not run an untouched starter, but it does run one with a comment added.
    starter = load_module({"starter": exercise.starter}, {f: f for f in functions}, "starter")
    runner = Runner(judge.sandbox)
    try:
        for kind, suite in (("hidden", rubric.suite), ("public", rubric.public)):
            for function in exercise.spec.functions:
                if function not in suite.checks:
                    yield f"No {kind} check calls `{function}`."
                for replayed in suite.checks.get(function, []):
                    if not replayed.check.title:
                        yield f"`{replayed.check.name}` needs a docstring: it is the check's title."
                for name, outcome in suite.run(function, runner, nothing).items():
                    if not outcome.failure:
                        yield f"The {kind} check `{name}` passes a function that does nothing."
                if not all(item.failure for item in suite.run(function, runner, starter).values()):
                    yield f"The starter earns points for `{function}` on the {kind} checks."
    finally:
        runner.close()


def _mistake_faults(rubric: HiddenRubric) -> Iterator[str]:
    for function in rubric.exercise.spec.functions:
        known = rubric.known(function)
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
    for restyled in read_mistakes(rubric.exercise, restyled=True):
        found = diagnose(rubric.behaviour(restyled, rubric.suite), rubric.known(restyled.function))
        if found is None or found.id != restyled.id:
            given = f"as `{found.id}`" if found else "as nothing"
            yield f"restyled.py: `{restyled.id}` is diagnosed {given}."


def _public_diagnosis_faults(rubric: HiddenRubric, verdict: Verdict, update: bool) -> Iterator[str]:
    exercise = rubric.exercise
    current: dict[str, list[KnownMistake]] = {}
    for mistake in rubric.mistakes:
        behaviour = rubric.behaviour(mistake, rubric.public)
        if behaviour.recognisable and mistake.message:
            known = KnownMistake(mistake.id, mistake.message, behaviour)
            current.setdefault(mistake.function, []).append(known)
    if update:
        public_diagnoses.write(exercise, current)
    published = public_diagnoses.read(exercise)
    if not _agree(published, current):
        yield f"diagnoses.json is out of date. Run `autograder verify --update {exercise.id}`."
    verdict.named_in_public = sum(
        diagnose(mistake.behaviour, known) is mistake
        for known in current.values()
        for mistake in known
    )
    for restyled in read_mistakes(exercise, restyled=True):
        behaviour = rubric.behaviour(restyled, rubric.public)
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
