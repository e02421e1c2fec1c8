"""Says which packages the engine needs, which a course's code imports, and which are installed."""

import pkgutil
import site
import sys
import tomllib
from collections.abc import Collection, Iterable, Mapping
from functools import cache
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import autograder
from autograder.course.errors import UserError
from autograder.course.source import imports_in, parse_source, read_source

ENGINE = "dl-autograder"
_LINUX = {"sys_platform": "linux", "platform_system": "Linux", "os_name": "posix", "extra": ""}


def on_linux(requirements: Iterable[str]) -> dict[str, str]:
    """Map each package that these requirements ask for on Linux to its range of versions."""
    return {
        canonicalize_name(requirement.name): str(requirement.specifier)
        for requirement in map(Requirement, requirements)
        if not requirement.marker or requirement.marker.evaluate(_LINUX)
    }


@cache
def engine_requirements() -> dict[str, str]:
    """Map each package that the engine needs to its range of versions.

    A checkout's pyproject.toml comes first, because an editable install's copy can be out of date.
    """
    checkout = Path(autograder.__file__).parents[1] / "pyproject.toml"
    if checkout.is_file():
        project = tomllib.loads(read_source(checkout)).get("project", {})
        if project.get("name") == ENGINE:
            return on_linux(project["dependencies"])
    if installed_version(ENGINE) is None:
        raise UserError(f"{ENGINE} is not installed. Install it, so that its needs are known.")
    return on_linux(metadata.requires(ENGINE) or [])


def imported_by(
    texts: Mapping[Path, str], root: Path, provided: Collection[Path]
) -> dict[str, Path]:
    """Map each third-party module that a course's files import to the first file that does.

    A `provided` file may be somebody else's, with imports that no exercise reaches. Of those, only
    the installed ones count.
    """
    importers: dict[str, Path] = {}
    for path in sorted(texts, key=lambda path: path in provided):
        for name in imports_in(parse_source(path, texts[path])):
            importers.setdefault(name.partition(".")[0], path)
    own = {word for path in texts for word in (path.stem, *path.relative_to(root).parts[2:-1])}
    own |= {"", "autograder", *sys.stdlib_module_names}
    return {
        module: path
        for module, path in importers.items()
        if module not in own and (path not in provided or module in packages_by_module())
    }


@cache
def installed_version(package: str) -> str | None:
    return next((found.version for found in metadata.distributions(name=package)), None)


@cache
def packages_by_module() -> Mapping[str, list[str]]:
    """Map each installed module to its packages. It is cached because it reads every file list."""
    return metadata.packages_distributions()


def importable_modules() -> list[str]:
    """List the top-level modules that this Python can import, whatever the current folder is."""
    standard = filter(find_spec, sys.stdlib_module_names)
    # Some installers, such as apt, leave no list of a package's files.
    unlisted = (module.name for module in pkgutil.iter_modules(site.getsitepackages()))
    return sorted(filter(str.isidentifier, {*standard, *unlisted, *packages_by_module()}))
