"""Lists the packages that Gradescope's image needs, in the versions that are installed here."""

from importlib import metadata

from packaging.utils import canonicalize_name

from autograder.authoring.requirements import (
    engine_requirements,
    imported_by,
    installed_version,
    on_linux,
    packages_by_module,
)
from autograder.course.errors import UserError
from autograder.course.model import Assignment
from autograder.course.source import read_source
from autograder.grading.made_from import marking_files

# The image gets these if they are installed here, so that an answer passes in both places.
_OFTEN_IMPORTED = ("scipy", "scikit-learn", "pandas", "matplotlib")


def needed(assignment: Assignment) -> list[str]:
    """Name the packages. torch is among them only if an exercise is marked with it."""
    names = set(engine_requirements()) - {"torch"}
    names |= set(filter(installed_version, _OFTEN_IMPORTED))
    for exercise in assignment.exercises:
        library = exercise.spec.library
        if installed_version(library) is None:
            raise UserError(
                f"`{exercise.id}` needs {library}, which is not installed. Install it, so that "
                "Gradescope gets the version that you have."
            )
        names.add(library)
    files = (path for exercise in assignment.exercises for path in marking_files(exercise))
    # Marking never runs an experiment.
    code = [path for path in files if path.suffix == ".py" and path.name != "experiment.py"]
    texts, root = {path: read_source(path) for path in code}, assignment.exercises[0].course_root
    for module in imported_by(texts, root, ()).keys() - names:
        names.update(map(canonicalize_name, packages_by_module().get(module, ())))
    return sorted(names)


def pins(names: list[str]) -> list[str]:
    """Pin these packages and all that they need. A build's label, as in 2.3.0+cu121, is dropped."""
    found: dict[str, str | None] = {}
    waiting = list(names)
    while waiting:
        if (name := waiting.pop()) not in found:
            found[name] = installed_version(name)
            waiting += on_linux(metadata.requires(name) or []) if found[name] else []
    return sorted(f"{name}=={seen.partition('+')[0]}" for name, seen in found.items() if seen)
