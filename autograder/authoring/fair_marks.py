"""What a course with a `slip_cost` must hold, so that partial marks follow how serious a bug is."""

import re
from collections import Counter
from collections.abc import Iterator

from autograder.course.model import Exercise
from autograder.grading.suite import Suite
from autograder.submission.work import Files

_ZEROS = """
def _zeros(value):
    if isinstance(value, (tuple, list)):
        return type(value)(map(_zeros, value))
    if isinstance(value, dict):
        return {key: _zeros(item) for key, item in value.items()}
    return value * 0 if hasattr(value, "__neg__") else value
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


def placeholders(exercise: Exercise) -> Iterator[tuple[str, Files]]:
    """Make submissions in which each plain function returns a constant, an argument or zeros."""
    names = [name for name in exercise.owners if name not in exercise.classes]
    signatures = {name: exercise.signatures.get(name, ()) for name in names}

    def files(results: dict[str, str]) -> Files:
        texts = (
            f"def {n}({', '.join(signatures[n])}):\n    return {r}\n" for n, r in results.items()
        )
        return Files({"placeholder.py": "".join(texts).encode()}, receipt="")

    for constant in "01" * bool(names):
        yield constant, files(dict.fromkeys(names, constant))
    for at in range(max(map(len, signatures.values()), default=0)):
        yield f"its argument {at + 1}", files({n: s[at] for n, s in signatures.items() if s[at:]})
    if names and not exercise.is_package:
        # The reference gives the shapes. Its functions are renamed, so they are no answers.
        hidden = re.sub(
            rf"(?<![\w.])({'|'.join(names)})\(",
            r"_own_\1(",
            exercise.reference_files["reference.py"],
        )
        texts = (
            f"def {n}(*args, **more):\n    return _zeros(shapes._own_{n}(*args, **more))\n"
            for n in names
        )
        own = "".join(["import shapes\n", _ZEROS, *texts])
        contents = {"placeholder.py": own.encode(), "shapes.py": hidden.encode()}
        yield "zeros of the right shape", Files(contents, receipt="")
