"""Turns a group of unrecognised wrong answers into a known mistake."""

import ast
import json
import keyword
import re
from pathlib import Path

from autograder.course.errors import UserError
from autograder.course.model import Course, Exercise
from autograder.course.result import PartResult
from autograder.course.source import read_source
from autograder.feedback.reports.text import one_line
from autograder.feedback.reports.wording import slip_texts
from autograder.grading.folder import RunFolder
from autograder.grading.mistakes import ADOPTED_PREFIX, read_mistakes
from autograder.submission.course_code import CourseCode

_FILE = '''"""A student's wrong answer, adopted from a class. It runs only in the sandbox."""

from autograder.checks import mistake

{code}


{repair}# The message says what happened and what to think about, without giving the answer.
@mistake("{function}", {message}{credit})
{stand_in}
'''


def adopt_group(
    course: Course, folder: RunFolder, group: str, name: str, message: str
) -> tuple[Exercise, Path]:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", name) or keyword.iskeyword(name):
        raise UserError(f"`{name}` cannot name a mistake. Use letters, digits and underscores.")
    exercise_id, members = _members(folder, group)
    function = members[0].function
    exercise = course.exercise(exercise_id)
    if not folder.sample_path(group).is_file():
        raise UserError(
            f"Each answer in group {group} spans several files, sets a name twice, only raises, "
            "is a method or a variable, or depends on another part or on a collected file. So none "
            "can stand alone. Write the mistake in "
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
        file.write(
            _FILE.format(
                code=code,
                repair=_repair(members),
                function=function,
                message=quoted,
                credit=_credit(members),
                stand_in=stand_in,
            )
        )
    return exercise, path


def _members(folder: RunFolder, group: str) -> tuple[str, list[PartResult]]:
    exercises = (exercise for result in folder.results() for exercise in result.exercises)
    found = [(item.id, part) for item in exercises for part in item.parts if part.group == group]
    if not found:
        raise UserError(
            f"There is no group {group}. {folder.path / 'report.html'} lists the groups."
        )
    return found[0][0], [part for _, part in found]


def _credit(members: list[PartResult]) -> str:
    """Write the credit that the group has now. Without one, any known mistake counts as a slip."""
    if any(len(part.slips) == 1 for part in members):
        return ""
    percent = max(100 * part.score / (part.max_score or 1) for part in members)
    return f", credit={min(99, round(percent, 2)):g}"


def _repair(members: list[PartResult]) -> str:
    """Write a member's repair as a comment, from which the message can be worded."""
    texts = next(filter(None, map(slip_texts, members)), [])
    lines = (line for t in texts for line in (t.heading, f"  {''.join(t.line)}", f"  {t.edited}"))
    comments = [f"# {one_line(line)}\n" for line in lines if line.strip()]
    return "".join(["# One member of the group was repaired like this.\n", *comments]) * bool(texts)
