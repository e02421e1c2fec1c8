"""A small course, synthetic hand-ins for it, and a runner that does what the worker does."""

import __future__

import io
import json
import sys
import types
import zipfile
from textwrap import dedent

from autograder.course.model import Course
from autograder.submission.files import read_files
from autograder.submission.loader import load_work
from autograder.submission.work import Files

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
    "course.yaml": "title: T\nlimits: {cpu_seconds: 1}\nassignments:\n  core: {title: Core, exercises: [twice, net]}\n",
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


class Run:
    """Scratch code in the tests calls `sys.trace.append`, to show whether it ran."""

    def __init__(self, program):
        self.program = program
        self.modules = {}
        self.errors = []
        self.trace = []

    def __enter__(self):
        sys.trace = self.trace
        for statement in self.program.statements:
            self._module(statement.module)
        assert not self.modules.keys() & sys.modules.keys()
        sys.modules.update(self.modules)
        for statement in self.program.statements:
            source = "\n" * (statement.line - 1) + statement.source
            code = compile(source, statement.file, "exec", __future__.annotations.compiler_flag)
            try:
                exec(code, vars(self.modules[statement.module]))
            except Exception as error:
                self.errors.append((statement, error))
        return self

    def __exit__(self, *_):
        del sys.trace
        for name in self.modules:
            del sys.modules[name]

    def _module(self, name):
        if name not in self.modules:
            self.modules[name] = types.ModuleType(name)
            parent, _, child = name.rpartition(".")
            if parent:
                setattr(self._module(parent), child, self.modules[name])
        return self.modules[name]

    def __getitem__(self, part):
        entry = self.program.entries[part]
        return getattr(self.modules[entry.module], entry.name)


def assert_doubles(work, errors=0):
    """`double` is right, and neither scratch work nor a failing statement was run for it."""
    with Run(work.exercises["twice"].program) as run:
        assert run["double"](21) == 42
        if "quadruple" in run.program.entries:
            assert run["quadruple"](5) == 20
        assert run.trace == []
        assert len(run.errors) == errors, run.errors
