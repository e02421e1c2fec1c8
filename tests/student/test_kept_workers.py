"""`check --watch` keeps its worker, since a new one with torch takes seconds."""

from autograder.course.model import Course
from autograder.grading.runner import Runner
from autograder.sandbox.budget import Budget
from autograder.student.workers import OwnSandbox
from autograder.worker.program import Program
from tests.toy import REPOSITORY


def test_a_function_with_a_rule_does_not_cost_the_worker():
    exercise, sandbox = Course(REPOSITORY).exercise("bpn"), OwnSandbox()
    assert exercise.spec.functions["sigmoid"].forbid
    program = Program.of("def sigmoid(z):\n    return z", {"sigmoid": "sigmoid"})
    try:
        first = sandbox.spawn("numpy", 512)
        first.close()
        runner = Runner(sandbox)
        runner.load(exercise, program, Budget(30), part="sigmoid")
        runner.close()
        assert first.alive
    finally:
        sandbox.close()
