"""Turns a group of unrecognised wrong answers into a known mistake."""

import ast
import json
import keyword
import re
from pathlib import Path

from autograder.course.errors import UserError
from autograder.course.model import Course, Exercise
from autograder.course.source import read_source
from autograder.grading.folder import RunFolder
from autograder.grading.mistakes import ADOPTED_PREFIX, read_mistakes
from autograder.submission.course_code import CourseCode

_FILE = '''"""A student's wrong answer, adopted from a class. It runs only in the sandbox."""

from autograder.checks import mistake

{code}


# The message says what happened and what to think about, without giving the answer.
@mistake("{function}", {message})
{stand_in}
'''


def adopt_group(
    course: Course, folder: RunFolder, group: str, name: str, message: str
) -> tuple[Exercise, Path]:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", name) or keyword.iskeyword(name):
        raise UserError(f"`{name}` cannot name a mistake. Use letters, digits and underscores.")
    exercise_id, function = _owner(folder, group)
    exercise = course.exercise(exercise_id)
    if not folder.sample_path(group).is_file():
        raise UserError(
            f"Each answer in group {group} spans several files, sets a name twice or calls "
            f"another wrong function, so none can stand alone. Write the mistake in "
            f"{exercise.secret_dir / 'mistakes.py'}."
        )
    sources = {"sample.py": read_source(folder.sample_path(group))}
    needed = CourseCode(sources, exercise.provided_code).program({function: function}).statements
    code = "\n\n\n".join(
        statement.source.strip() for statement in needed if statement.file in sources
    )
    used = {node.id for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Name)}
    if "mistake" in used:
        raise UserError("This answer uses the name `mistake` itself, so it must be copied by hand.")
    if name in used | {function, *(mistake.id for mistake in read_mistakes(exercise))}:
        raise UserError(f"The name `{name}` is taken in `{exercise.id}`. Choose another.")

    if function in exercise.classes:
        stand_in = f"class {name}({function}):\n    pass"
    else:
        stand_in = f"def {name}(*args, **kwargs):\n    return {function}(*args, **kwargs)"
    quoted = json.dumps(message, ensure_ascii=False)
    path = exercise.secret_dir / f"{ADOPTED_PREFIX}{name}.py"
    with path.open("x", encoding="utf-8") as file:
        file.write(_FILE.format(code=code, function=function, message=quoted, stand_in=stand_in))
    return exercise, path


def _owner(folder: RunFolder, group: str) -> tuple[str, str]:
    for result in folder.results():
        for exercise in result.exercises:
            for part in exercise.parts:
                if part.group == group:
                    return exercise.id, part.function
    raise UserError(f"There is no group {group}. {folder.path / 'report.html'} lists the groups.")
