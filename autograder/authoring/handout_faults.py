"""Finds what would hand out an answer, or leave a student without a file that they need."""

import ast
import re
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath

from autograder.authoring.handout_parts import local_pictures
from autograder.course.markers import marked_answer
from autograder.course.model import Assignment, Exercise
from autograder.course.source import imports_in, owner, sources_under
from autograder.disk import files_under
from autograder.submission.documents import read_documents
from autograder.submission.statements import Parsed, statements_of

_SECRET = re.compile(
    r"reference(\.py)?|(test_hidden|mistakes|restyled|right_.*)\.py|marking\.md"
    r"|(key|mistakes|equivalent)\.ya?ml"
)


def handout_faults(exercise: Exercise) -> Iterator[str]:
    folder, spec = exercise.public_dir, exercise.spec
    for name in sorted(path.name for path in folder.iterdir() if _SECRET.fullmatch(path.name)):
        if name not in (entry.rstrip("/") for entry in spec.provides):
            yield f"{folder / name} would be handed out. Move it to {exercise.secret_dir}."
    for name, text in _texts_under(folder):
        if line := marked_answer(text):
            yield (
                f"{folder / name}, line {line}: this solution would be handed out. Markers work "
                f"only in the reference, in {exercise.secret_dir}."
            )
    for path in files_under(folder / "starter"):
        if path.suffix != ".py":
            yield f"{path} is no code. Move it out of starter/, and list it under `provides`."
    for entry in spec.provides:
        if (folder / entry).is_dir() and not files_under(folder / entry):
            yield f"`provides` lists `{entry}`, which holds no file. Code can make its own folders."
    handed_out = {*exercise.starter_files, *exercise.provided}
    if any(n.startswith(f"{exercise.id}/") and n.endswith(".py") for n in handed_out) and (
        f"{exercise.id}/__init__.py" not in handed_out
    ):
        yield f"The handout's {exercise.id}.py would hide the package `{exercise.id}`. Rename one."
    for name in _used_but_kept_back(exercise):
        yield (
            f"The starter uses `{name}`, which only the reference has. Hand it out or, if students "
            "are to write it, give the starter a placeholder."
        )
    for name in sorted(exercise.provided.keys() & {*spec.collects}):
        yield f"`{name}` is provided, so a student's own would be ignored. Collect another name."
    for name in _imported_but_kept_back(exercise):
        yield (
            f"The starter imports `{name}`, which only the reference has. Move it to {folder} and "
            "list it under `provides`, or put the import between solution markers."
        )
    prompts = [q.prompt for q in spec.quiz.values()] + [q.prompt for q in spec.written.values()]
    for picture in local_pictures("\n".join(prompts)):
        yield f"A question's prompt cannot show {picture}. Show it in statement.md."


def clashes(exercise: Exercise, assignment: Assignment) -> Iterator[str]:
    """Find the parts that another exercise's given code would replace in the notebook."""
    for other in assignment.exercises:
        if other.id == exercise.id or other.is_package:
            continue
        given = _defined(statements_of(other.starter))
        for name in sorted(given & {*map(owner, exercise.points)}):
            yield (
                f"The starter of `{other.id}` defines `{name}`, which `{exercise.id}` marks. "
                f"In the notebook of `{assignment.id}`, one would replace the other. Rename one."
            )


def _texts_under(folder: Path) -> Iterator[tuple[str, str]]:
    """Yield the code and the prose that students get, by file."""
    yield from sources_under(folder).items()
    for path in files_under(folder):
        name = path.relative_to(folder).as_posix()
        if path.suffix == ".md":
            yield name, path.read_text(encoding="utf-8", errors="replace")
        elif path.suffix == ".ipynb":
            for document in read_documents({name: path.read_bytes()})[0]:
                yield from ((f"{name}, cell {cell.number}", cell.text) for cell in document.cells)


def _used_but_kept_back(exercise: Exercise) -> list[str]:
    """List what the starter's given code needs, and only the reference defines."""
    if not (exercise.spec.checked and exercise.has_secrets):
        return []
    starter = statements_of(exercise.starter)
    given = "\n".join((exercise.starter, *exercise.provided_code.values()))
    used = {name for s in starter for name in (*s.names.reads, *s.names.reads_later)}
    used -= {name for s in starter if s.kind == "import" for name in s.names.binds}
    reference = statements_of("\n".join(exercise.reference_files.values()))
    kept_back = _defined(s for s in reference if not s.aside) - _defined(statements_of(given))
    return sorted(used & kept_back)


def _defined(statements: Iterable[Parsed]) -> set[str]:
    """Name what these statements bind, other than by importing it."""
    return {name for s in statements if s.kind != "import" for name in s.names.binds}


def _taken_from(package: str, exercise: Exercise) -> set[str | None]:
    """List what the starter imports from a package itself, and not from one of its files."""
    imports = (one for statement in statements_of(exercise.starter) for one in statement.imports)
    files = {PurePosixPath(name).stem for name in (*exercise.starter_files, *exercise.provided)}
    return {one.name for one in imports if one.module.strip(".") in ("", package)} - files


def _imported_but_kept_back(exercise: Exercise) -> list[str]:
    if not exercise.is_package:
        return []
    starters = map(ast.parse, exercise.starter_files.values())
    words = {
        word for tree in starters for name in imports_in(tree) for word in name.split(".")[-2:]
    }
    for path, text in exercise.reference_files.items():
        is_kept_back = path not in (*exercise.starter_files, *exercise.provided)
        names = {name for statement in statements_of(text) for name in statement.names.binds}
        package = str(PurePosixPath(path).parent).replace("/", ".")
        if is_kept_back and path.endswith("__init__.py") and names & _taken_from(package, exercise):
            return [path]
    handed_out = {
        PurePosixPath(name).stem for name in (*exercise.starter_files, *exercise.provided)
    }
    return [n for n in exercise.reference_files if PurePosixPath(n).stem in words - handed_out]
