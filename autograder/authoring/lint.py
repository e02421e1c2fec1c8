"""The faults of an exercise that can be seen without running anything."""

import ast
import builtins
import pkgutil
from collections import Counter
from collections.abc import Iterator

from autograder.authoring.handout_faults import handout_faults
from autograder.authoring.handout_parts import statement_with_pictures
from autograder.course.model import Exercise
from autograder.course.source import definitions_in, owner, parse_source, signatures_in
from autograder.grading.mistakes import read_mistakes
from autograder.grading.quiz import read_key, understood

_UNSEEDED = ("default_rng()", "RandomState()", "Random()")


def static_faults(exercise: Exercise) -> Iterator[str]:
    spec = exercise.spec
    statement_with_pictures(exercise)
    yield from handout_faults(exercise)
    yield from _part_faults(exercise) if spec.checked else ()
    for path in (exercise.secret_dir / "test_hidden.py", exercise.public_dir / "test_public.py"):
        if path.is_file():
            yield from (f"{path.name}: {fault}" for fault in _suite_faults(parse_source(path)))
    for path in exercise.secret_dir.glob("*.yml"):
        if path.stem in ("mistakes", "equivalent"):
            yield f"{path.name} is not read. Name it {path.stem}.yaml."
    for name in spec.collects:
        if name not in exercise.reference_collected:
            yield f"The reference needs its own `{name}`: put one in solutions/{exercise.id}/."
    for id_ in spec.prerequisites:
        if not (exercise.public_dir.parent / id_ / "exercise.yaml").is_file():
            yield f"`prerequisites` lists `{id_}`, which is not an exercise."
    if spec.written and not (exercise.secret_dir / "marking.md").is_file():
        yield f"A written question needs a marking guide: add solutions/{exercise.id}/marking.md."
    if exercise.experiment:
        parse_source(exercise.public_dir / "experiment.py")

    for name, key in read_key(exercise).items():
        right = str(understood(spec.quiz[name], key.answer)).split(", ")
        for letter in sorted(spec.quiz[name].choices.keys() - {*right, *key.wrong}):
            yield f"key.yaml: `{name}.wrong` needs an explanation of choice `{letter}`."
    for mistake in read_mistakes(exercise):
        if not mistake.message:
            yield f"{mistake.path.name}: `{mistake.id}` has no message yet. Word it."


def _suite_faults(suite: ast.Module) -> Iterator[str]:
    """Find the checks that would never run, and inputs that would differ from run to run."""
    for node in ast.walk(suite):
        if isinstance(node, ast.Module | ast.ClassDef):
            names = Counter(getattr(inner, "name", "") for inner in node.body)
            for name in (name for name, count in names.items() if count > 1):
                if name.startswith(("test", "Test")):
                    yield f"`{name}` is defined twice, so the first never runs. Rename one."
        if any(ast.unparse(base).endswith("TestCase") for base in getattr(node, "bases", ())):
            yield f"the `TestCase` in line {node.lineno} is not run. Write plain pytest checks."  # type: ignore[attr-defined]
        if isinstance(node, ast.Call) and ast.unparse(node).endswith(_UNSEEDED):
            yield f"the generator in line {node.lineno} has no seed. Draw from `rng`."


def _part_faults(exercise: Exercise) -> Iterator[str]:
    spec, defined = exercise.spec, exercise.reference_definitions
    reference = signatures_in(defined)
    for name in dict.fromkeys(owner(part) for part in spec.functions if exercise.points[part]):
        if (files := exercise.likely_homes(name))[1:]:
            yield f"`{name}` could mean that of `{'` or `'.join(files)}`. Rename all but one."
    for name, function in spec.checked.items():
        parameters = exercise.signatures.get(name)
        if name not in exercise.definitions:
            home = exercise.homes.get(owner(name))
            where = f"the `{owner(name)}` of `{home}`" if home else "the starter"
            yield f"`{name}` is in exercise.yaml, but {where} does not define it."
        elif (parameters is None) != (name in spec.variables):
            yield f"List `{name}` under `{'variables' if parameters is None else 'functions'}`."
        elif reference.get(name) != parameters:
            yield f"`{name}` must have the same parameters in the reference as in the starter."
        elif function.curve and function.curve not in (parameters or ()):
            yield f"`functions.{name}.curve` must be one of: {', '.join(parameters or ())}."
        if function.once and (name in exercise.classes or name != owner(name)):
            yield f"`functions.{name}.once` works only for a function."
        if name.rpartition(".")[2].replace("__init__", owner(name)) not in exercise.statement:
            yield f"statement.md never mentions `{name}`."
    for name, node in exercise.definitions.items():
        has_points = {name, owner(name)} & spec.checked.keys()
        text = ast.unparse(node) if isinstance(node, ast.FunctionDef) else ""
        is_abstract = name in defined and ast.unparse(defined[name]) == text
        is_left = "raise NotImplementedError" in text and not is_abstract
        # A method such as `__init__` may be marked through the others.
        is_implied = name.endswith("__") and owner(name) in exercise.owners
        if is_left and not (has_points or is_implied):
            yield (
                f"The starter leaves `{name}` to the student, but exercise.yaml gives it no "
                "points. If it is only a helper, give it `points: 0`."
            )
    ruled = (name for item in spec.checked.values() for name in (*item.forbid, *item.must_call))
    for name in dict.fromkeys([*spec.forbid, *ruled]):
        if not _exists(exercise, name):
            yield f"A rule names `{name}`, which is not installed, provided or in the starter."
            if name.partition(".")[0] in ("np", "nn", "F"):
                yield "A rule takes a full name, such as `numpy.sum` or `torch.nn.Linear`."


def _exists(exercise: Exercise, name: str) -> bool:
    """Say whether a rule's name means anything. A misspelt one would forbid nothing."""
    files = {**exercise.provided_code, **exercise.starter_files}
    for path, text in files.items():
        module = path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
        defined = definitions_in(parse_source(exercise.public_dir / path, text))
        if f"{module}.".startswith(f"{name}.") or name.removeprefix(f"{module}.") in defined:
            return True
    try:
        return hasattr(builtins, name) or pkgutil.resolve_name(name) is not None
    except (ImportError, AttributeError, ValueError):
        return False
