"""What a course with a `slip_cost` must hold, so that partial marks follow how serious a bug is."""

import ast
from collections import Counter
from collections.abc import Collection, Iterator

from autograder.course.model import Exercise
from autograder.course.source import definitions_in, owner, signatures_in
from autograder.grading.suite import Suite
from autograder.submission.work import Files
from autograder.worker import wire
from autograder.worker.changes import arrays_in

_OF_ZEROS = "zeros of the right shape"
_ZEROS = """
def _zeros_from(function, *given):
    args, more = __import__("copy").deepcopy(given)  # so that a training step trains nothing
    return _zeros(function(*args, **more))

def _zeros(value):
    if isinstance(value, (tuple, list)):
        return type(value)(map(_zeros, value))
    if isinstance(value, dict):
        return {key: _zeros(item) for key, item in value.items()}
    if callable(value):
        return lambda *args, **more: _zeros(value(*args, **more))
    return value * 0 if hasattr(value, "__neg__") else None
"""


def weight_faults(suite: Suite) -> Iterator[str]:
    """Hold that failing an ordinary check costs at least as much as failing in one situation."""
    for part, checks in suite.checks.items():
        situations: Counter[str] = Counter()
        for check in (seeded.check for seeded in checks if seeded.check.situation):
            situations[check.situation] += check.weight  # type: ignore[assignment]
        ordinary = [seeded.check for seeded in checks if not seeded.check.situation]
        for situation, weight in situations.most_common(1):
            if not ordinary:
                yield f"Every check of `{part}` has a situation. Add an ordinary one."
            for check in (check for check in ordinary if check.weight < weight):
                yield (
                    f"`{check.name}` is an ordinary check, but weighs less than the checks for "
                    f"“{situation}”. Give it a weight of at least {weight:g}."
                )


def placeholders(suite: Suite) -> Iterator[tuple[str, Files, Collection[str]]]:
    """Make submissions of placeholders. Each comes with what it returns, and the parts that do."""
    for what, files in _for_functions(suite.exercise):
        given = definitions_in(ast.parse(files.contents["placeholder.py"]))
        yield what, files, [n for n in given if what != _OF_ZEROS or not _is_zeros(suite, n)]
    yield from _for_methods(suite.exercise)


def _is_zeros(suite: Suite, part: str) -> bool:
    """Say whether zeros are a part's right answer, as they are for an optimiser's first state."""
    replies = (reply for check in suite.checks.get(part, ()) for _, reply in check.baseline)
    arrays = [array for reply in replies for array in arrays_in(wire.decode(reply, start=1))]
    return bool(arrays) and not any(array.any() for array in arrays)


def _for_methods(exercise: Exercise) -> Iterator[tuple[str, Files, Collection[str]]]:
    """Make the methods of the reference's own classes return a constant or an argument."""
    names = [n for n in exercise.spec.functions if n != owner(n) and not n.endswith(".__init__")]
    for at in range(-2, max((len(exercise.signatures.get(n, ())) for n in names), default=-2)):
        contents, replaced = {}, []
        for path, source in exercise.reference_files.items():
            for name, node in definitions_in(tree := ast.parse(source)).items():
                results = ("0", "1", *signatures_in({name: node}).get(name, ()))[at + 2 :]
                if name in names and results and isinstance(node, ast.FunctionDef):
                    node.body = ast.parse(f"return {results[0]}").body
                    replaced.append(name)
            contents[path] = ast.unparse(tree).encode()
        what = f"its argument {at + 1}" if at >= 0 else str(at + 2)
        yield what, Files(contents, receipt=""), replaced


def _for_functions(exercise: Exercise) -> Iterator[tuple[str, Files]]:
    """Make submissions in which each plain function returns a constant, an argument or zeros."""
    names = [name for name in exercise.owners if name not in exercise.classes]
    signatures = {name: exercise.signatures.get(name, ()) for name in names}

    def files(results: dict[str, str]) -> Files:
        texts = (
            f"def {n}({', '.join(signatures[n])}):\n    return {r}\n" for n, r in results.items()
        )
        return Files({"placeholder.py": "".join(texts).encode()}, receipt="")

    for constant in ("0", "1", 'float("inf")') * bool(names):
        yield constant, files(dict.fromkeys(names, constant))
    for at in range(max(map(len, signatures.values()), default=0)):
        yield f"its argument {at + 1}", files({n: s[at] for n, s in signatures.items() if s[at:]})
    if names and not exercise.is_package:
        # The reference gives the shapes. It is in a string, where no repair can uncover it.
        text = exercise.reference_files["reference.py"] + _ZEROS
        own = f"def _run(call, *given):\n    exec({text!r}, scope := {{'given': given}})\n"
        own += "    return eval(call, scope)\n"
        for n in names:
            own += f"def {n}(*args, **more):\n"
            own += f"    return _run('_zeros_from({n}, *given)', args, more)\n"
        yield _OF_ZEROS, Files({"placeholder.py": own.encode()}, receipt="")
