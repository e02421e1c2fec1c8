"""Words an exercise's rules and files for the handout, so that no statement has to repeat them."""

from collections.abc import Iterator
from pathlib import PurePosixPath

from autograder.course.model import Exercise
from autograder.course.schema import FunctionSpec
from autograder.feedback.reports.wording import code_names


def rules_of(exercise: Exercise) -> list[str]:
    """List the sentences, in Markdown."""
    spec, sentences = exercise.spec, []
    if exercise.is_package:
        sentences.append(f"Write your code in {code_names(exercise.starter_files)}.")
    if any(_provided(exercise)):
        provided = code_names(_provided(exercise))
        sentences.append(f"The grader has its own copy of {provided}, so change nothing there.")
    if spec.collects:
        sentences.append(f"Hand in {code_names(spec.collects)} with your code.")
    if spec.forbid:
        sentences.append(f"Your answers may not call {code_names(spec.forbid, 'or')}.")
    alike: dict[str, list[str]] = {}
    for name, function in spec.checked.items():
        for rule in _own_rules(function):
            alike.setdefault(rule, []).append(name)
    return sentences + [f"{code_names(names)} {rule}." for rule, names in alike.items()]


def _provided(exercise: Exercise) -> Iterator[str]:
    """Name what is provided. A folder that also holds the student's files is named file by file."""
    for entry in exercise.spec.provides:
        inside = f"{PurePosixPath(entry)}/"
        if any(name.startswith(inside) for name in exercise.starter_files):
            files = exercise.provided.items()
            yield from (n for n, path in files if n.startswith(inside) and path.stat().st_size)
        else:
            yield entry


def _own_rules(function: FunctionSpec) -> Iterator[str]:
    if function.forbid:
        yield f"may not call {code_names(function.forbid, 'or')}"
    if function.must_call:
        yield f"must call {code_names(function.must_call)}"
    if not function.loops:
        yield "may run no loop, comprehension, `map` or `np.vectorize`, not even in a helper"
    if function.max_slowdown:
        yield f"may take at most {function.max_slowdown:g} times as long as the course's answer"
    if function.cpu_seconds:
        yield f"may take {function.cpu_seconds:g} seconds on one core"
