"""Runs a course's own reference in this process. Student code never comes here."""

from collections.abc import Callable

from autograder.course.model import Exercise
from autograder.submission.course_code import CourseCode
from autograder.worker import protocol
from autograder.worker.executor import Executor
from autograder.worker.program import Program

Send = Callable[[bytes], bytes]  # takes a request to a worker, and gives the reply


def reference_program(exercise: Exercise) -> Program:
    code = CourseCode({"reference": exercise.reference})
    return code.program({name: name for name in exercise.spec.functions})


def run_here(program: Program) -> Send:
    """Answer requests as a worker would, so that both fixtures behave alike."""
    executor = Executor()
    executor.answer(protocol.load_all(program))
    return executor.answer
