"""Finds which other parts a part's reference or its checks call, by watching it run.

The source would not say: a method reaches another through an operator or a helper, and does not
call all that its class does.
"""

from autograder.course.errors import GraderFault
from autograder.grading.stand_ins import Reference, StandIns
from autograder.grading.suite import Suite
from autograder.sandbox.budget import Budget, unlimited
from autograder.sandbox.channel import WorkerLost

_SLACK = 5  # watched code may take so many times its time limit


def parts_called(part: str, suite: Suite, reference: Reference) -> set[str]:
    """Repeat the calls that a part's checks make, and list the other parts that run."""
    exercise, runner = suite.exercise, reference.runner
    others = [name for name in exercise.spec.functions if name != part]
    watching = StandIns(exercise, (), others, None, 0, part)
    budget = Budget(_SLACK * suite.seconds(part))
    try:
        runner.load(exercise, reference.program, unlimited(), watching, part)
        for check in suite.checks.get(part, ()):
            for request, _ in check.baseline:
                runner.send(request, budget)
    except WorkerLost as lost:
        raise GraderFault(f"the reference of `{part}` {lost.reason}") from None
    return watching.refused
