"""The packages that the image needs, in the versions that are installed here."""

import ast
import sys
import tomllib
from functools import cache
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import autograder
from autograder.course.errors import UserError
from autograder.course.model import Assignment, parse_source, read_source
from autograder.grading.made_from import marking_files

_ENGINE = "dl-autograder"
# An answer that uses one of these passes here, so it must pass there.
_OFTEN_IMPORTED = ("scipy", "scikit-learn", "pandas", "matplotlib")
_LINUX = {"sys_platform": "linux", "platform_system": "Linux", "os_name": "posix", "extra": ""}


def needed(assignment: Assignment) -> list[str]:
    """Distributions by name. torch is among them only where an exercise is marked with it."""
    names = set(_on_linux(_engine_requirements())) - {"torch"}
    names |= set(filter(_version, _OFTEN_IMPORTED))
    for exercise in assignment.exercises:
        library = exercise.spec.library
        if _version(library) is None:
            raise UserError(
                f"`{exercise.id}` needs {library}, which is not installed. Install it, so that "
                "Gradescope gets the version that you have."
            )
        names.add(library)
    if others := _imported(assignment) - {"autograder", *names, *sys.stdlib_module_names}:
        owners = metadata.packages_distributions()  # slow: it reads every package's file list
        names |= {canonicalize_name(name) for module in others for name in owners.get(module, ())}
    return sorted(names)


def pins(names: list[str]) -> list[str]:
    """For these and all that they need. A local label, as in 2.3.0+cu121, names a build."""
    found: dict[str, str | None] = {}
    waiting = list(names)
    while waiting:
        if (name := waiting.pop()) not in found:
            found[name] = _version(name)
            waiting += _on_linux(metadata.requires(name) or []) if found[name] else []
    return sorted(f"{name}=={seen.partition('+')[0]}" for name, seen in found.items() if seen)


@cache
def _version(name: str) -> str | None:
    return next((found.version for found in metadata.distributions(name=name)), None)


def _engine_requirements() -> list[str]:
    """A checkout's own list comes first: an editable install's copy of it can be out of date."""
    checkout = Path(autograder.__file__).parents[1] / "pyproject.toml"
    if checkout.is_file():
        project = tomllib.loads(read_source(checkout)).get("project", {})
        if project.get("name") == _ENGINE:
            return list(project["dependencies"])
    if _version(_ENGINE) is None:
        raise UserError(f"{_ENGINE} is not installed. Install it, so that its needs are known.")
    return metadata.requires(_ENGINE) or []


def _on_linux(requirements: list[str]) -> list[str]:
    listed = map(Requirement, requirements)
    return [canonicalize_name(r.name) for r in listed if not r.marker or r.marker.evaluate(_LINUX)]


def _imported(assignment: Assignment) -> set[str]:
    """An experiment is never run in marking."""
    files = {path for exercise in assignment.exercises for path in marking_files(exercise)}
    modules = set()
    for path in files:
        if path.suffix == ".py" and path.name != "experiment.py":
            for node in ast.walk(parse_source(path)):
                if isinstance(node, ast.Import):
                    modules |= {alias.name for alias in node.names}
                elif isinstance(node, ast.ImportFrom) and not node.level:
                    modules.add(node.module or "")
    return {name.partition(".")[0] for name in modules} - {path.stem for path in files}
