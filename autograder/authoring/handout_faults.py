"""Finds what would hand out an answer, or leave a student without a file that they need."""

import ast
from collections.abc import Iterator
from pathlib import PurePosixPath

from autograder.authoring.handout_parts import local_pictures
from autograder.course.markers import marked_answer
from autograder.course.model import Exercise
from autograder.course.source import imports_in, sources_under
from autograder.disk import files_under

_SECRET = (
    "reference",
    "reference.py",
    "test_hidden.py",
    "key.yaml",
    "mistakes.py",
    "mistakes.yaml",
)


def handout_faults(exercise: Exercise) -> Iterator[str]:
    folder, spec = exercise.public_dir, exercise.spec
    for name in _SECRET:
        if (folder / name).exists() and name not in (entry.rstrip("/") for entry in spec.provides):
            yield f"{folder / name} would be handed out. Move it to {exercise.secret_dir}."
    for name, text in sources_under(folder).items():
        if line := marked_answer(text):
            yield (
                f"{folder / name}, line {line}: this solution would be handed out. Markers work "
                f"only in the reference, in {exercise.secret_dir}."
            )
    for path in files_under(folder / "starter"):
        if path.suffix != ".py":
            yield f"{path} is no code. Move it out of starter/, and list it under `provides`."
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


def _imported_but_kept_back(exercise: Exercise) -> list[str]:
    if not exercise.is_package:
        return []
    starters = map(ast.parse, exercise.starter_files.values())
    words = {
        word for tree in starters for name in imports_in(tree) for word in name.split(".")[-2:]
    }
    handed_out = {
        PurePosixPath(name).stem for name in (*exercise.starter_files, *exercise.provided)
    }
    return [n for n in exercise.reference_files if PurePosixPath(n).stem in words - handed_out]
