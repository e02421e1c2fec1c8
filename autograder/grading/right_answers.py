"""Packs an exercise's right answers as a student would hand them in."""

from autograder.course.model import Exercise
from autograder.course.source import read_source, sources_under
from autograder.grading.quiz import read_key
from autograder.submission.work import Files


def right_answers(exercise: Exercise) -> dict[str, Files]:
    """Give the reference and then each `right*.py`, with the quiz's key.

    Where the starter is a package, a folder `right*/` holds the files that differ from the
    reference's.
    """
    reference = exercise.reference_files if exercise.spec.checked else {}
    own = f"{exercise.id}.py"
    if exercise.is_package:
        answers = {"reference/": reference}
    else:
        answers = {"reference.py": {own: "".join(reference.values())}}
    for path in sorted(exercise.secret_dir.glob("right*")):
        if path.is_dir() and exercise.is_package:
            answers[f"{path.name}/"] = reference | sources_under(path)
        elif path.suffix == ".py":
            answers[path.name] = {own: read_source(path)}
    key = "".join(f"\n{name} = {entry.answer!r}" for name, entry in read_key(exercise).items())
    return {
        name: Files(
            {
                path: text.encode()
                for path, text in (files | {own: files.get(own, "") + key}).items()
            },
            receipt="",
            collected=exercise.reference_collected,
        )
        for name, files in answers.items()
    }
