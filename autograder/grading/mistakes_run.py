"""Runs an exercise's known mistakes through a suite, to learn what each one returns."""

from autograder.feedback.diagnose import Behaviour, KnownMistake
from autograder.feedback.diagnoses_file import Known
from autograder.grading.mistakes import Mistake, read_mistakes
from autograder.grading.runner import Runner
from autograder.grading.suite import Suite
from autograder.sandbox.budget import unlimited
from autograder.sandbox.sandbox import Sandbox
from autograder.submission.course_code import reference_program


def behaviour_of(mistake: Mistake, suite: Suite, sandbox: Sandbox, runner: Runner) -> Behaviour:
    """Run a mistake. One that a student wrote gets a worker of its own, and not `runner`'s."""
    exercise = suite.exercise
    program = mistake.program()._replace(collected=tuple(exercise.reference_collected.items()))
    if mistake.adopted:
        runner = Runner(sandbox, holds_secrets=True)
    elif suite.companions(mistake.function):
        program = program.after(reference_program(exercise))
    try:
        outcomes = dict(suite.run(mistake.function, runner, program))
        passing = suite.passing_alone(mistake.function, runner, program, outcomes, unlimited())
        return Behaviour.of(outcomes, keeps_state=bool(passing))
    finally:
        if mistake.adopted:
            runner.close()


def public_diagnoses(suite: Suite, sandbox: Sandbox, runner: Runner) -> Known:
    """List the mistakes that the public checks can recognise."""
    found: Known = {}
    for mistake in read_mistakes(suite.exercise):
        if mistake.function in suite.exercise.spec.variables:
            continue  # a value that is nearly right would give the answer away
        behaviour = behaviour_of(mistake, suite, sandbox, runner)
        if behaviour.recognisable and mistake.message:
            known = KnownMistake(mistake.id, mistake.message, behaviour)
            found.setdefault(mistake.function, []).append(known)
    return found
