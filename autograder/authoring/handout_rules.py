"""Words an exercise's rules and files for the handout, so that no statement has to repeat them."""

from collections.abc import Iterable, Iterator

from autograder.course.model import Exercise
from autograder.course.schema import FunctionSpec


def rules_of(exercise: Exercise) -> list[str]:
    """List the sentences, in Markdown."""
    spec, sentences = exercise.spec, []
    if exercise.is_package:
        sentences.append(f"Write your code in {_listed(exercise.starter_files, 'and')}.")
    if spec.provides:
        provided = _listed(spec.provides, "and")
        sentences.append(f"The grader has its own copy of {provided}, so change nothing there.")
    if spec.collects:
        sentences.append(f"Hand in {_listed(spec.collects, 'and')} with your code.")
    if spec.forbid:
        sentences.append(f"Your answers may not call {_listed(spec.forbid, 'or')}.")
    alike: dict[str, list[str]] = {}
    for name, function in spec.checked.items():
        for rule in _own_rules(function):
            alike.setdefault(rule, []).append(name)
    return sentences + [f"{_listed(names, 'and')} {rule}." for rule, names in alike.items()]


def _own_rules(function: FunctionSpec) -> Iterator[str]:
    if function.forbid:
        yield f"may not call {_listed(function.forbid, 'or')}"
    if function.must_call:
        yield f"must call {_listed(function.must_call, 'and')}"
    if not function.loops:
        yield "may run no loop, comprehension, `map` or `np.vectorize`, not even in a helper"
    if function.max_slowdown:
        yield f"may take at most {function.max_slowdown:g} times as long as the course's answer"
    if function.cpu_seconds:
        yield f"may take {function.cpu_seconds:g} seconds on one core"


def _listed(names: Iterable[str], word: str) -> str:
    *others, last = (f"`{name}`" for name in names)
    return f"{', '.join(others)} {word} {last}" if others else last
