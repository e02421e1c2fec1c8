"""Names the failures that may not be the student's fault, so that the instructor looks at them."""

import platform
from collections.abc import Iterable

from autograder.course.result import Cause, ExerciseResult

_PYTHON = ".".join(platform.python_version_tuple()[:2])
_FLAGS: dict[Cause, str] = {
    "refused": "The sandbox refused something that {} tried.",
    "file": "A file is missing, or cannot be written, for {}.",
    "missing_module": (
        "A module is missing for {}. If it is a package that students may use, install it and "
        "grade again."
    ),
    "no_gpu": "A GPU is asked for in {}, and the grader has none.",
    "missing_name": "{} may need a name from a module that is neither handed in nor installed.",
    "removed_name": "{} uses a name that older versions of numpy had, and the grader's has not.",
    "syntax_error": f"Python {_PYTHON} finds a syntax error in {{}}. A newer one may accept it.",
}
_SEARCH_RAN_OUT = "The code of {} is too slow for the search for slips, so it may be a near miss."


def flags_of(exercises: Iterable[ExerciseResult]) -> list[str]:
    functions: dict[str, list[str]] = {}  # by flag
    for part in (part for exercise in exercises for part in exercise.parts):
        if part.cause in _FLAGS:
            functions.setdefault(_FLAGS[part.cause], []).append(f"`{part.function}`")
        if part.search_ran_out:
            functions.setdefault(_SEARCH_RAN_OUT, []).append(f"`{part.function}`")
    return [flag.format(", ".join(names)) for flag, names in functions.items()]
