"""Names the failures that may not be the student's fault, so that the instructor looks at them."""

import platform
from collections.abc import Iterable

from autograder.course.result import Cause, ExerciseResult

_PYTHON = ".".join(platform.python_version_tuple()[:2])
_FLAGS: dict[Cause, str] = {
    "refused": "The sandbox refused something that {} tried.",
    "missing_module": (
        "A module is missing for {}. If it is a package that students may use, install it and "
        "grade again."
    ),
    "syntax_error": f"Python {_PYTHON} finds a syntax error in {{}}. A newer one may accept it.",
}


def flags_of(exercises: Iterable[ExerciseResult]) -> list[str]:
    functions: dict[Cause, list[str]] = {}
    for part in (part for exercise in exercises for part in exercise.parts):
        if part.cause in _FLAGS:
            functions.setdefault(part.cause, []).append(f"`{part.function}`")
    return [_FLAGS[cause].format(", ".join(names)) for cause, names in functions.items()]
