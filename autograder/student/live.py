"""Runs `check(...)` in a notebook.

The kernel holds the student's code, so the suites run in a judge's process. It is given the cells
that have run, and loads them as the grader loads a file.
"""

import ast
import atexit
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from autograder.course.errors import UserError
from autograder.grading.engine import Engine
from autograder.student.cell_view import LIVE_FILE, cell_output
from autograder.student.checker import Checker
from autograder.student.history import History, current_cells
from autograder.student.own_files import helpers_of
from autograder.student.progress import Progress
from autograder.student.saved_notebook import written_notes
from autograder.student.scope import Scope, Selection, select
from autograder.student.stop import Stop, as_stop
from autograder.submission.files import read_files
from autograder.submission.loader import load_cells
from autograder.submission.work import Files

if TYPE_CHECKING:
    from autograder.grading.judge import Judge

_NOT_CONFIGURED = (
    "This notebook is marked by dl-autograder, but nbgrader is running its cells instead, so no "
    "marks are given. Run nbgrader in the folder that holds the course's nbgrader_config.py."
)


class CheckFailed(Stop):
    """A failed check under nbgrader, which counts any cell that does not raise as a pass."""


class _SkipExperiments(ast.NodeTransformer):
    """Removes an experiment, which earns no marks and may outlast Validate's time limit."""

    def visit_With(self, node: ast.With) -> ast.stmt:
        is_experiment = ast.unparse(node.items[0]).startswith("check.experiment(")
        return ast.Pass() if is_experiment else node


class LiveCheck:
    def __init__(self, scope: Scope) -> None:
        self._assignment = scope.assignment
        self._folder = Path.cwd()
        self._shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
        self._history = History(self._shell) if self._shell else None
        if self._shell and os.environ.get("NBGRADER_EXECUTION") == "validate":
            self._shell.ast_transformers.append(_SkipExperiments())
        self._engine = Engine(scope.course.root, "unconfined", jobs=1)
        atexit.register(self._engine.close)

    def __repr__(self) -> str:
        return 'Call check() for everything, or check("name") for an exercise or a function.'

    def __call__(self, *names: object, hint: int = 0) -> None:
        """Check the named exercises or functions, or all. `hint=True` or `hint=2` adds hints."""
        from IPython.display import display

        validating = os.environ.get("NBGRADER_EXECUTION") == "validate"
        if os.environ.get("NBGRADER_EXECUTION") and not validating:
            raise CheckFailed(_NOT_CONFIGURED)
        with as_stop():
            wanted = [str(getattr(name, "__name__", name)) for name in names]
            progress = self._check(select(self._assignment, wanted, parts_first=True), int(hint))
        call = ", ".join([*(f'"{name}"' for name in wanted), "hint={}"])
        how = (f"check({call.format(True)})", f"check({call})")
        assert self._shell
        closing = (
            [] if names else written_notes(self._assignment, self._folder, self._shell.user_ns)
        )
        output = cell_output(progress, int(hint), how, closing)
        display(output, raw=True)  # type: ignore[no-untyped-call]
        if not progress.passed and (validating or os.environ.get("NBGRADER_VALIDATING")):
            raise CheckFailed(output["text/plain"])

    @contextmanager
    def experiment(self, exercise: str) -> Iterator[None]:
        """Run an experiment. If it fails on unfinished functions, say so, and let Run All go on."""
        try:
            yield
        except Exception as error:
            spec = next(item.spec for item in self._assignment.exercises if item.id == exercise)
            with as_stop():
                focus = self._check({exercise: tuple(spec.checked)}).focus
            if focus is None:
                raise
            if pyplot := sys.modules.get("matplotlib.pyplot"):
                pyplot.close("all")
            name = focus.part.function
            if focus.begun:
                print(f"The experiment stopped with {type(error).__name__}: {error}")
                print(f'Your {name} does not pass yet. See check("{name}").')
            else:
                print(f"The experiment needs {name}. Write it, run its cell, and come back here.")

    def _check(self, selection: Selection, hints: int = 0) -> Progress:
        if self._history is None:
            raise UserError("`check()` works in a notebook. In a terminal, run `autograder check`.")
        cells = current_cells(self._history.runs, self._assignment)
        paths = helpers_of(set(cells), Path.cwd(), self._assignment)
        helpers = read_files(paths, False, paths, self._assignment.collects) if paths else None
        return self._engine.run(
            (), check_cells, self._assignment.id, cells, helpers, selection, hints
        )


def check_cells(
    judge: "Judge",
    assignment_id: str,
    cells: list[str],
    helpers: Files | None,
    selection: Selection,
    hints: int,
) -> Progress:
    """Check the cells. This runs in the judge's process."""
    from autograder.student.workers import OwnSandbox

    if not isinstance(judge.sandbox, OwnSandbox):
        judge.sandbox = OwnSandbox()
    assignment = judge.course.assignment(assignment_id)
    work = load_cells(cells, assignment, LIVE_FILE, helpers)
    # Notes on the whole history would repeat slips that were put right long ago.
    return Checker(judge, assignment).check(replace(work, notes=()), selection, hints)
