"""A small course, synthetic hand-ins for it, and a way to run their readings here."""

import io
import json
import sys
import zipfile
from textwrap import dedent

from autograder.course.model import Course
from autograder.submission.files import read_files
from autograder.submission.loader import load_work
from autograder.submission.work import Files
from autograder.worker import protocol, wire
from autograder.worker.arguments import as_argument
from autograder.worker.executor import Executor

STARTER = '''import math


def double(x):
    """Twice x."""
    raise NotImplementedError


def quadruple(x):
    """Four times x."""
    raise NotImplementedError
'''
NET_STARTER = '''class Scaler:
    """Scales."""

    def __init__(self, factor):
        super().__init__()
        raise NotImplementedError

    def forward(self, x):
        raise NotImplementedError
'''
EXPERIMENT = """import sys

K = 50
values = [double(x) for x in range(K)]


def helper(points):
    sys.trace.append("experiment")
    return len(points)


print(helper(values))
"""
DOUBLE = "def double(x):\n    return 2 * x\n"
QUADRUPLE = "def quadruple(x):\n    return double(double(x))\n"
RIGHT = f"{DOUBLE}\n\n{QUADRUPLE}"
WRONG = "def double(x):\n    return 3 * x\n"

COURSE = {
    "course.yaml": """
        title: T
        limits: {cpu_seconds: 1}
        assignments: {core: {title: Core, exercises: [twice, net]}}
    """,
    "exercises/twice/exercise.yaml": """
        title: Doubling
        library: numpy
        functions: {double: {points: 1}, quadruple: {points: 1}}
        quiz: {q_ratio: {points: 1, prompt: Which}}
        written: {points: 2, prompt: Why}
    """,
    "exercises/twice/starter.py": STARTER,
    "exercises/twice/experiment.py": EXPERIMENT,
    "exercises/net/exercise.yaml": "title: Net\nlibrary: torch\nfunctions: {Scaler: {points: 1}}\n",
    "exercises/net/starter.py": NET_STARTER,
    "exercises/twice/test_public.py": "",
    "solutions/seed.txt": "synthetic",
    "solutions/twice/reference.py": RIGHT,
    "solutions/twice/key.yaml": "q_ratio: {answer: 0.75}",
    "solutions/twice/test_hidden.py": """
        from autograder.checks import assert_matches

        def test_double(student):
            assert_matches(student.double(21), 42)

        def test_quadruple(student):
            assert_matches(student.quadruple(5), 20)
    """,
}


def encoded(content):
    return content if isinstance(content, bytes) else dedent(content).encode()


def write(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(encoded(content))
    return root


def make_assignment(root):
    return Course(write(root, COURSE)).assignment("core")


def zipped(files, method=zipfile.ZIP_DEFLATED):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, encoded(content))
    return stream.getvalue()


def markdown(text, **fields):
    return {"cell_type": "markdown", "source": text, **fields}


def notebook(*cells, **fields):
    made = [
        {"cell_type": "code", "source": dedent(cell).splitlines(keepends=True)}
        if isinstance(cell, str)
        else cell
        for cell in cells
    ]
    return json.dumps({"cells": made, "nbformat": 4, **fields}).encode()


def as_files(files):
    """Bytes stand for a notebook, and text for a script."""
    if not isinstance(files, dict):
        files = {"core.ipynb" if isinstance(files, bytes) else "s1.py": files}
    return {name: encoded(content) for name, content in files.items()}


def load(files, assignment):
    return load_work(Files(as_files(files), ""), assignment)


def load_folder(root, files, assignment):
    return load_work(read_files([write(root, files)]), assignment)


def call(program, part, *arguments):
    """Give an answer's result or its Error, and whether scratch work ran for it.

    With no arguments, the result is the answer's own value. Scratch work in the tests calls
    `sys.trace.append`.
    """
    sys.trace, executor = [], Executor()
    try:
        executor.answer(protocol.load_all(program))
        made = (
            protocol.Call(part, arguments)
            if arguments
            else protocol.Call(part, wants=(protocol.READ,))
        )
        reply = executor.answer(protocol.FIRST_CALL + wire.encode(made, as_argument))
        content = wire.decode(reply[1:])
        result = content[0] if reply[:1] == protocol.VALUE else protocol.Error(*content)
        return result, bool(sys.trace)
    finally:
        del sys.trace


def passing_reading(work, part, argument, expected):
    """Give the first reading that is right. No scratch work may run for it, or before it."""
    results = []
    for reading in work.exercises["twice"].readings[part]:
        result, scratch_ran = call(reading.program, part, argument)
        assert not scratch_ran
        if result == expected:
            return reading
        results.append(result)
    raise AssertionError(f"`{part}` gave {results}")


def assert_doubles(work):
    passing_reading(work, "double", 21, 42)
    if "quadruple" in work.exercises["twice"].readings:
        passing_reading(work, "quadruple", 5, 20)
