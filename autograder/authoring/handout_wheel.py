"""The one file of a handout that holds the student's part of the engine and the public checks.

pip can install it, and Python can import from it as it lies. autograder/student/packed.py finds it
and reads the course from `.dist-info/course/`.
"""

import ast
import base64
import hashlib
import io
import json
import re
import sys
import zipfile
from functools import cache
from importlib import metadata
from pathlib import Path

import yaml

import autograder
from autograder.course.errors import UserError
from autograder.course.model import Assignment, Course, parse_source

_DISTRIBUTION = "dl-autograder"
_STEM = f"dl_autograder-{autograder.__version__}"
_LAYERS = ("student", "grading", "checks", "sandbox", "submission", "feedback", "worker", "course")
_COMMAND_FILES = ("__init__.py", "common.py", "check.py", "submit.py")
# What `check` and `submit` import, and the distribution that each comes from.
_ENGINE_PACKAGES = {"yaml": "pyyaml"} | {
    name: name
    for name in (
        *("jinja2", "numpy", "psutil", "pydantic", "pytest"),
        *("rich", "typer", "tzdata", "watchfiles"),
    )
}
_USUAL_PACKAGES = {"torch": "torch", "matplotlib": "matplotlib", "sklearn": "scikit-learn"}


def wheel_name(assignment: Assignment) -> str:
    """The assignment is in the build tag, which must start with a digit and hold no hyphen."""
    return f"{_STEM}-0_{assignment.id.replace('-', '_')}-py3-none-any.whl"


def exercise_packages(assignment: Assignment) -> dict[str, str]:
    """Each module that the exercises import and the engine does not, with its requirement."""
    importers: dict[str, Path] = {}
    for exercise in assignment.exercises:
        importers.setdefault(exercise.spec.library, exercise.public_dir)
        for path in sorted(exercise.public_dir.glob("*.py")):
            for module in _imported(path):
                if not (path.parent / f"{module}.py").exists():
                    importers.setdefault(module, path)
    wanted = importers.keys() - {"autograder", *_ENGINE_PACKAGES, *sys.stdlib_module_names}
    return {name: _requirement(_distribution(name, importers[name])) for name in sorted(wanted)}


def _imported(path: Path) -> set[str]:
    names = []
    for node in ast.walk(parse_source(path)):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            names.append(node.module)
    return {name.partition(".")[0] for name in names}


def _distribution(module: str, importer: Path) -> str:
    if module in _USUAL_PACKAGES:
        return _USUAL_PACKAGES[module]
    if found := metadata.packages_distributions().get(module):
        return min(found)
    raise UserError(
        f"{importer} imports `{module}`, which is not installed. Install it, so that the "
        "handout's requirements can name the right package."
    )


@cache
def _requirement(distribution: str) -> str:
    """With the range of versions that the engine itself states, if it states one."""
    for installed in metadata.distributions(name=_DISTRIBUTION):
        for line in installed.requires or []:
            if found := re.match(rf"{re.escape(distribution)}(?![\w.-])[^;]*", line, re.IGNORECASE):
                return found[0].strip()
    return distribution


def build_wheel(course: Course, assignment: Assignment) -> bytes:
    info = f"{_STEM}.dist-info"
    engine = {module: _requirement(name) for module, name in _ENGINE_PACKAGES.items()}
    described = [
        *("Metadata-Version: 2.1", f"Name: {_DISTRIBUTION}", f"Version: {autograder.__version__}"),
        "Summary: The student's commands, check and submit",
        "Requires-Python: >=3.11",
        *(f"Requires-Dist: {requirement}" for requirement in engine.values()),
    ]
    texts = {
        "METADATA": "\n".join(described),
        "WHEEL": "Wheel-Version: 1.0\nGenerator: autograder release\nRoot-Is-Purelib: true\n"
        f"Build: {wheel_name(assignment).split('-')[2]}\nTag: py3-none-any",
        "entry_points.txt": "[console_scripts]\nautograder = autograder.cli:main",
        "course/course.yaml": _course_yaml(course, assignment),
        "course/packages.json": json.dumps(engine | exercise_packages(assignment)),
    }
    files = _engine_files()
    files |= {f"{info}/course/{name}": data for name, data in _public(course, assignment).items()}
    files |= {f"{info}/{name}": f"{text}\n".encode() for name, text in texts.items()}
    record = [f'"{name}",sha256={_hash(data)},{len(data)}\n' for name, data in files.items()]
    files[f"{info}/RECORD"] = "".join([*record, f"{info}/RECORD,,\n"]).encode()

    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as wheel:
        for name, data in files.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system, entry.external_attr = 3, 0o100644 << 16
            wheel.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def _hash(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")


def _course_yaml(course: Course, assignment: Assignment) -> str:
    """Written anew, so that neither comments nor other assignments go out."""
    spec = course.spec.model_copy(update={"assignments": {assignment.id: assignment.spec}})
    return yaml.safe_dump(spec.model_dump(mode="json", exclude_none=True), sort_keys=False)


def _engine_files() -> dict[str, bytes]:
    package = Path(autograder.__file__).parent
    paths = [*package.glob("*.py"), *(package / "cli" / name for name in _COMMAND_FILES)]
    paths += [path for layer in _LAYERS for path in _files_under(package / layer)]
    return _read(package.parent, paths)


def _public(course: Course, assignment: Assignment) -> dict[str, bytes]:
    paths = list((course.root / "exercises").glob("conftest.py"))
    paths += [path for item in assignment.exercises for path in _files_under(item.public_dir)]
    secret = (course.root / "solutions").resolve()
    for path in paths:
        if path.resolve().is_relative_to(secret):
            raise UserError(f"{path} is a link into solutions/, which no student may see.")
    return _read(course.root, paths)


def _files_under(folder: Path) -> list[Path]:
    """Without what editors and Python leave about."""
    return [
        path
        for path in folder.rglob("*")
        if path.is_file()
        and not any(
            re.search(r"^[.#]|^__pycache__$|(~|\.bak|\.orig)$", part)
            for part in path.relative_to(folder).parts
        )
    ]


def _read(root: Path, paths: list[Path]) -> dict[str, bytes]:
    return dict(sorted((path.relative_to(root).as_posix(), path.read_bytes()) for path in paths))
