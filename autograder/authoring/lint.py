"""The faults of an exercise that can be seen without running anything."""

import ast
from collections.abc import Iterator

from autograder.course.model import Exercise, parse_source, signatures_in
from autograder.grading.mistakes import read_mistakes
from autograder.grading.quiz import read_key


def static_faults(exercise: Exercise) -> Iterator[str]:
    spec = exercise.spec
    reference = signatures_in(parse_source(exercise.secret_dir / "reference.py"))
    for name, function in spec.functions.items():
        parameters = exercise.signatures.get(name)
        if parameters is None:
            yield f"`{name}` is in exercise.yaml, but starter.py does not define it."
        elif reference.get(name) != parameters:
            yield f"`{name}` must have the same parameters in reference.py as in starter.py."
        elif function.curve and function.curve not in parameters:
            yield f"`functions.{name}.curve` must be one of: {', '.join(parameters)}."
        if name not in exercise.statement:
            yield f"statement.md never mentions `{name}`."
    for name in _unfinished(exercise) - spec.functions.keys():
        yield f"starter.py leaves `{name}` to the student, but exercise.yaml gives it no points."
    for id_ in spec.prerequisites:
        if not (exercise.public_dir.parent / id_ / "exercise.yaml").is_file():
            yield f"`prerequisites` lists `{id_}`, which is not an exercise."
    if spec.written and not (exercise.secret_dir / "marking.md").is_file():
        yield "The written question needs a marking guide: add marking.md beside reference.py."
    if exercise.experiment:
        parse_source(exercise.public_dir / "experiment.py")

    for name, key in read_key(exercise).items():
        for letter in sorted(spec.quiz[name].choices.keys() - {key.answer, *key.wrong}):
            yield f"key.yaml: `{name}.wrong` needs an explanation of choice `{letter}`."
    for mistake in read_mistakes(exercise):
        if not mistake.message:
            yield f"{mistake.path.name}: `{mistake.id}` has no message yet. Word it."


def _unfinished(exercise: Exercise) -> set[str]:
    return {
        node.name
        for node in parse_source(exercise.public_dir / "starter.py").body
        if isinstance(node, (ast.FunctionDef, ast.ClassDef))
        and "raise NotImplementedError" in ast.unparse(node)
    }
