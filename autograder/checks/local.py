"""Runs a course's own reference in this process. Student code never comes here."""

from collections.abc import Callable

from autograder.course.model import Exercise, read_source
from autograder.submission.loader import load_module
from autograder.worker.executor import Executor
from autograder.worker.program import Program, loading_requests


def reference_program(exercise: Exercise) -> Program:
    source = read_source(exercise.secret_dir / "reference.py")
    names = {name: name for name in exercise.spec.functions}
    return load_module({"reference": source}, names, "reference")


def run_here(program: Program) -> Callable[[bytes], bytes]:
    """Answers requests as a worker would, so both fixtures behave alike."""
    executor = Executor()
    for request in loading_requests(program):
        executor.answer(request)
    return executor.answer
