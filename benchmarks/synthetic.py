"""Writes a synthetic class: handout notebooks, filled in varied styles, about half with mistakes.

    python -m benchmarks.synthetic FOLDER --students 300

Each student takes one of the course's right answers for each exercise. Every other student then
has one to three functions replaced by a known mistake, or by a wrong one that nobody has listed.
Variables are renamed for each student, so no two have the same text for any function.
"""

import argparse
import ast
import json
import random
from dataclasses import dataclass, field
from pathlib import Path

from autograder.authoring.notebook import build_notebook
from autograder.course.model import Assignment, Course, Exercise
from autograder.course.source import read_source
from autograder.grading.mistakes import read_mistakes
from autograder.grading.quiz import read_key

UNLISTED_SHARE = 0.2
RESTYLED = Path(__file__).parents[1] / "tests" / "restyled"  # it covers `core` alone

# Multiplies each float that a function returns. A negative factor also takes in integers, and is
# wrong even where only the result's direction counts.
_SCALED = """
def scaled(value, factor):
    if isinstance(value, (tuple, list)):
        return type(value)(scaled(item, factor) for item in value)
    if factor > 0 and isinstance(value, float) and value.is_integer():
        return value  # a count, which has to be exact
    is_float = isinstance(value, float) or "float" in str(getattr(value, "dtype", ""))
    return value * factor if is_float or factor < 0 else value
"""


@dataclass
class Student:
    id: str
    answers: dict[str, str] = field(default_factory=dict)  # source, by function or quiz question
    mistakes: dict[str, str | None] = field(default_factory=dict)  # None for an unlisted one


class _Rewrite(ast.NodeTransformer):
    def __init__(self, names: dict[str, str]) -> None:
        self._names = names

    def visit_Name(self, node: ast.Name) -> ast.AST:
        return ast.Name(self._names.get(node.id, node.id), node.ctx)

    def visit_FunctionDef(self, node: ast.FunctionDef | ast.ClassDef) -> ast.AST:
        node.name = self._names.get(node.name, node.name)
        return self.generic_visit(node)

    visit_ClassDef = visit_FunctionDef


def _personal(source: str, names: dict[str, str], keep: set[str], suffix: str) -> list[ast.stmt]:
    """The statements, with every variable and helper renamed, but for parameters and `keep`."""
    module = ast.parse(source)
    nodes = list(ast.walk(module))
    bound = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    bound |= {n.name for n in module.body if isinstance(n, (ast.FunctionDef, ast.ClassDef))}
    bound -= keep | {n.arg for n in nodes if isinstance(n, ast.arg)}
    renamed = {name: f"{name}_{suffix}" for name in bound} | names
    return _Rewrite(renamed).visit(module).body


def _scale_results(definition: ast.stmt, factor: float) -> None:
    for statement in getattr(definition, "body", []):
        if isinstance(statement, ast.Return) and statement.value:
            arguments = [statement.value, ast.Constant(factor)]
            statement.value = ast.Call(ast.Name("scaled"), arguments, [])


class Generator:
    """With `unique_outputs`, each student's floats are also off in the seventh digit, so that the
    judge can reuse no verdict on them: the worst case, which real classes do not reach."""

    def __init__(self, course: Course, assignment: Assignment, unique_outputs: bool = False):
        self.assignment = assignment
        self._unique_outputs = unique_outputs
        self._handout = json.dumps(build_notebook(course, assignment))
        self._styles: dict[str, list[str]] = {}
        self._mistakes: dict[str, list[tuple[str, str]]] = {}
        for exercise in assignment.exercises:
            paths = [exercise.secret_dir / "reference.py", *exercise.secret_dir.glob("right*.py")]
            self._styles[exercise.id] = [read_source(path) for path in sorted(paths)]
            for mistake in read_mistakes(exercise, RESTYLED.glob(f"{exercise.id}.py")):
                statements = mistake.program().statements
                if all(statement.file != "reference.py" for statement in statements):
                    source = "\n".join(statement.source for statement in statements)
                    self._mistakes.setdefault(mistake.function, []).append((mistake.id, source))

    def student(self, number: int) -> Student:
        rng, student = random.Random(number), Student(f"synthetic_{number:04}")
        wrong = rng.sample(sorted(self._mistakes), rng.randint(1, 3)) if number % 2 else []
        for exercise in self.assignment.exercises:
            self._answer(exercise, student, wrong, rng)
        return student

    def notebook(self, student: Student) -> str:
        notebook = json.loads(self._handout)
        for cell in notebook["cells"]:
            own = cell["metadata"]["autograder"]
            if own["role"] == "answer":
                cell["source"] = student.answers.get(own["part"], cell["source"])
            elif own["role"] == "written":
                cell["source"] = f"A synthetic answer, by {student.id}."
        return json.dumps(notebook, indent=1)

    def _answer(
        self, exercise: Exercise, student: Student, wrong: list[str], rng: random.Random
    ) -> None:
        functions = set(exercise.spec.functions)
        body = _personal(rng.choice(self._styles[exercise.id]), {}, functions, _suffix(rng))
        shared = [n for n in body if getattr(n, "name", None) not in functions]
        shared = [n for n in shared if not isinstance(n, ast.Expr)]
        for function in exercise.spec.functions:
            statements = [n for n in body if getattr(n, "name", None) == function]
            factor = 1 + rng.uniform(-5e-7, 5e-7) if self._unique_outputs else None
            if function in wrong and rng.random() < UNLISTED_SHARE:
                student.mistakes[function], factor = None, -round(rng.uniform(1.2, 1.9), 1)
            elif function in wrong:
                id_, source = rng.choice(self._mistakes[function])
                student.mistakes[function] = id_
                statements = _personal(source, {id_: function}, set(), _suffix(rng))
            if factor:
                _scale_results(statements[-1], factor)
                statements = [*ast.parse(_SCALED).body, *statements]
            # A docstring of the student's own, for a function that has no variable to rename.
            statements[-1].body.insert(0, ast.Expr(ast.Constant(f"Try {_suffix(rng)}.")))  # type: ignore[attr-defined]
            student.answers[function] = "\n\n\n".join(map(ast.unparse, shared + statements))
            shared = []
        for name, key in read_key(exercise).items():
            student.answers[name] = f"{name} = {key.answer!r}"


def _suffix(rng: random.Random) -> str:
    return "".join(rng.choices("abcdefghijklmnopqrstuvwxyz", k=4))


def write_class(generator: Generator, folder: Path, size: int) -> list[Student]:
    students = [generator.student(number) for number in range(size)]
    for student in students:
        path = folder / student.id / f"{generator.assignment.id}.ipynb"
        path.parent.mkdir(parents=True)
        path.write_text(generator.notebook(student), encoding="utf-8")
    return students


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--students", type=int, default=300)
    parser.add_argument("--unique-outputs", action="store_true")
    options = parser.parse_args()
    course = Course.find()
    generator = Generator(course, course.assignment("core"), options.unique_outputs)
    write_class(generator, options.folder, options.students)


if __name__ == "__main__":
    main()
