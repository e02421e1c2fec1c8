"""Writes a course of one exercise, `ex`, in the assignment `hw`."""

import contextlib
import textwrap

from tests.toy import Grader, parts_of, write_files

HEAD = "import numpy as np\nimport pytest\nfrom autograder.checks import *\n"


def course(root, yaml, reference, hidden, slip_cost=None, **more):
    """`more` holds further files, by their names in the exercise's or the solution's folder."""
    cost = f"slip_cost: {slip_cost}\n" if slip_cost else ""
    files = {
        "course.yaml": f"title: T\n{cost}" + "assignments: {hw: {title: Work, exercises: [ex]}}",
        "solutions/seed.txt": "a-seed-4711",
        "exercises/ex/exercise.yaml": "title: Ex\n" + textwrap.dedent(yaml),
        "exercises/ex/statement.md": textwrap.dedent(yaml),
        "solutions/ex/test_hidden.py": HEAD + textwrap.dedent(hidden),
    }
    if reference:
        files["solutions/ex/reference.py"] = reference
    files |= {f"exercises/ex/{name}": text for name, text in more.get("public", {}).items()}
    files |= {f"solutions/ex/{name}": text for name, text in more.get("secret", {}).items()}
    return write_files(root, files)


@contextlib.contextmanager
def marker(root):
    """Give a function from a student's source, or files, to the parts of their result."""

    def mark(work, **more):
        if isinstance(work, dict):
            work = {name: textwrap.dedent(text).encode() for name, text in work.items()}
        work = textwrap.dedent(work) if isinstance(work, str) else work
        graded = grader.graded(work, "hw", **more)
        assert not graded.faults, graded.faults
        mark.result, mark.page = graded.result, graded.page
        return parts_of(graded.result)

    with Grader(root) as grader:
        yield mark


def scores(parts):
    return {name: part.score for name, part in parts.items()}


def changed(source, old, new):
    source = textwrap.dedent(source)
    assert source.count(old) == 1
    return source.replace(old, new)
