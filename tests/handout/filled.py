"""A handout as a student with every answer right would leave it."""

import ast
import copy
import re

from autograder.grading.quiz import read_key
from autograder.submission.written import PLACEHOLDER

WRITTEN = "The picture shows it."


def right_answers(exercise):
    """Source for each part. The reference's imports and helpers go with its first function."""
    text = (exercise.secret_dir / "reference.py").read_text(encoding="utf-8")
    lines, answers, shared = text.split("\n"), {}, []
    for node in ast.parse(text).body:
        first = min([node, *getattr(node, "decorator_list", [])], key=lambda n: n.lineno)
        source = "\n".join(lines[first.lineno - 1 : node.end_lineno])
        if getattr(node, "name", None) in exercise.spec.functions:
            answers[node.name] = source
        else:
            shared.append(source)
    first = next(iter(exercise.spec.functions))
    answers[first] = "\n\n\n".join([*shared, answers[first]])
    for name, key in read_key(exercise).items():
        value = repr(key.answer) if exercise.spec.quiz[name].choices else key.answer
        answers[name] = f"{name} = {value}"
    return answers


def with_answers(notebook, answers):
    """A copy in which the answer cells of these parts hold these sources."""
    notebook = copy.deepcopy(notebook)
    for cell in notebook.cells:
        own = cell.metadata.get("autograder", {})
        if own.get("role") == "answer":
            cell.source = answers.get(own["part"], cell.source)
    return notebook


def filled_notebook(notebook, assignment, changes=None):
    """`changes` gives other source for some parts."""
    answers = {}
    for exercise in assignment.exercises:
        answers |= right_answers(exercise)
    notebook = with_answers(notebook, answers | (changes or {}))
    for cell in notebook.cells:
        if cell.metadata.get("autograder", {}).get("role") == "written":
            cell.source = WRITTEN
    return notebook


def filled_file(text, exercise, changes=None):
    """The same for the text of the handout's `<exercise>.py`."""
    answers = right_answers(exercise) | (changes or {})
    lines = text.split("\n")
    for node in reversed(ast.parse(text).body):
        name = getattr(node, "name", None) or re.match(r"\w*", lines[node.lineno - 1])[0]
        if name in exercise.points:
            lines[node.lineno - 1 : node.end_lineno] = [answers[name]]
    return "\n".join(lines).replace(PLACEHOLDER, WRITTEN)
