"""A small course, and ways to use its handout as a student does."""

import os
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

from autograder.authoring.handout_folder import release
from autograder.course.model import Course

ROOT = Path(__file__).parents[2]
REPOSITORY = Course(ROOT)

HARD_THRESHOLD = """\
def soft_threshold(w_star, h_diag, alpha):
    return np.where(np.abs(w_star) > alpha / h_diag, w_star, 0.0)
"""
DIAGNOSIS = "You zero the small weights but leave the large ones as they were."
DOUBLE = "def double(x):\n    return 2 * x\n"
QUADRUPLE = "def quadruple(x):\n    return double(double(x))\n"
HALVE = "def halve(x):\n    return x / 2\n"

_CHECKS = """
    import {library}

    from autograder.checks import assert_matches
"""
_CHECK = '''

    def test_{name}(student):
        """It works on {name}'s example."""
        assert_matches(student.{name}({argument}), {expected})
'''
_DOUBLE_SUITE = (
    _CHECKS.format(library="numpy as np")
    + _CHECK.format(name="double", argument="np.array([1.0, 3.0])", expected=[2.0, 6.0])
    + _CHECK.format(name="quadruple", argument="np.array([1.0, 3.0])", expected=[4.0, 12.0])
)
_HALVE_SUITE = _CHECKS.format(library="torch") + _CHECK.format(
    name="halve", argument="torch.tensor([1.0, 3.0])", expected=[0.5, 1.5]
)
_FILES = {
    "course.yaml": """
        title: A small course  # a remark for staff only
        assignments:
          week-1: {title: Sparse & <b>bold</b>, exercises: [l1, double], due: 2031-03-01 12:00}
          tensors: {title: Tensors, exercises: [halving]}
    """,
    "exercises/double/exercise.yaml": """
        title: Doubling
        library: numpy
        functions:
          double: {points: 1, hints: [Add it to itself., Or multiply by α = 2.]}
          quadruple: {points: 1}
        quiz:
          double_sign: {points: 1, prompt: $x$ keeps its sign, choices: {a: Never, b: Always}}
          double_three: {points: 1, prompt: Give twice three.}
    """,
    "exercises/double/statement.md": "Return $2x$ and $4x$, for $x < 9$.\n",
    "exercises/double/starter.py": """
        import numpy as np


        def double(x):
            raise NotImplementedError


        def quadruple(x):
            raise NotImplementedError
    """,
    "exercises/double/experiment.py": '''
        text = """two
        lines"""
        print(repr(text), quadruple(1) + 0)
    ''',
    "exercises/double/test_public.py": _DOUBLE_SUITE,
    "solutions/double/test_hidden.py": _DOUBLE_SUITE,
    "solutions/double/reference.py": f"{DOUBLE}\n\n{QUADRUPLE}",
    "solutions/double/key.yaml": """
        double_sign: {answer: b, wrong: {a: Try a negative number.}}
        double_three: {answer: 6}
    """,
    "exercises/halving/exercise.yaml": """
        title: Halving
        library: torch
        functions: {halve: {points: 1}}
    """,
    "exercises/halving/statement.md": "Return $x / 2$.\n",
    "exercises/halving/starter.py": "def halve(x):\n    raise NotImplementedError\n",
    "exercises/halving/test_public.py": _HALVE_SUITE,
    "solutions/halving/reference.py": HALVE,
    "solutions/seed.txt": "a-seed-for-the-small-course\n",
}


def small_course(root):
    for name, text in _FILES.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
    for folder in ("exercises", "solutions"):
        shutil.copytree(ROOT / folder / "l1", root / folder / "l1")
    return Course(root)


def released(course, out, assignment="week-1"):
    release(course, course.assignment(assignment), out)
    return out


def environment(**more):
    return os.environ | {"COLUMNS": "200", "PYTHONPATH": str(ROOT), "MPLBACKEND": "Agg"} | more


def python(*arguments, cwd, **more):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(
        command, cwd=cwd, env=environment(**more), capture_output=True, text=True, errors="replace"
    )


def autograder(*arguments, cwd, **more):
    return python("-P", "-m", "autograder", *arguments, cwd=cwd, **more)


def run_notebook(notebook, folder, allow_errors=False, **variables):
    """Top to bottom in a real kernel, as Run All does."""
    from nbclient import NotebookClient

    client = NotebookClient(notebook, timeout=300, allow_errors=allow_errors)
    inherited = {name: value for name, value in os.environ.items() if name != "MPLBACKEND"}
    client.execute(cwd=str(folder), env=inherited | {"OMP_NUM_THREADS": "1"} | variables)
    return {cell.id: cell for cell in notebook.cells}


def text_of(cell):
    return "\n".join(
        output.get("text") or output.get("evalue") or output.get("data", {}).get("text/plain", "")
        for output in cell.outputs
    )
