"""Runs the source before anyone is marked. It must earn full marks in the same sandbox."""

import hashlib
import json
import time
from collections.abc import Sequence
from dataclasses import dataclass, field

from autograder.course.errors import CannotConfine, GraderFault, ProcessLost
from autograder.course.notebooks.exercise import NotebookExercise
from autograder.course.notebooks.source import SourceCell, SourceNotebook
from autograder.course.result import PartResult
from autograder.feedback.reports.text import one_line
from autograder.feedback.reports.wording import mark, some_of
from autograder.grading.notebooks.executed import Executed, execute
from autograder.grading.notebooks.repair import Placed
from autograder.grading.notebooks.session import Session
from autograder.grading.notebooks.verdict import verdict
from autograder.sandbox.budget import Budget, unlimited
from autograder.sandbox.files import WorkerFiles
from autograder.sandbox.sandbox import Sandbox

_ADVICE = {
    "missing_module": "Install that package where you grade.",
    "refused": "The sandbox allows no network, no other process and no file outside the folder.",
    "file": "A notebook can open only the files in its own source folder.",
    "memory": "Raise `limits.memory_mb` in course.yaml.",
}


@dataclass
class Reference:
    """What the source of one notebook has shown."""

    cells: list[SourceCell]  # with the tests that AUTOTEST lines stand for
    fault: str | None = None
    noisy: set[str] = field(default_factory=set)  # the tests that write to stderr
    replaced: set[str] = field(default_factory=set)  # the assertion functions that it defines
    values: dict[str, str | None] = field(default_factory=dict)  # each test's last value
    uses_shell: bool = False
    seconds: float = 0


def open_session(
    sandbox: Sandbox,
    exercise: NotebookExercise,
    seed: str,
    own_files: dict[str, bytes] | None = None,
    limit: Budget | None = None,
    solved: bool = False,
) -> Session:
    """Open a session with the source's files over a student's, or else with the source's alone.

    With `solved`, it also has the source's notebooks, since one may `%run` another.
    """
    source = exercise.source
    names = [name for name in source.files if own_files is None or name not in source.students_own]
    provided = tuple((name, source.folder / name) for name in names)
    # A name that is a file on one side and a folder on the other cannot be copied.
    taken: set[str] = {*names}
    folders = {name[:at] for name in names for at, sign in enumerate(name) if sign == "/"}
    collected = [(f"{each.name}.ipynb", _as_file(each)) for each in source.notebooks if solved]
    for name, data in sorted((own_files or {}).items()):
        above = {name[:at] for at, sign in enumerate(name) if sign == "/"}
        is_short = len(name.encode()) < 1000 and all(len(p.encode()) < 240 for p in name.split("/"))
        if is_short and name not in taken and name not in folders and taken.isdisjoint(above):
            collected.append((name, data))
            taken.add(name)
    number = int.from_bytes(hashlib.sha256(f"notebooks {seed}".encode()).digest()[:4])
    files = WorkerFiles(provided, tuple(collected), writable=True)
    return Session(sandbox, exercise, files, number, limit or unlimited())


def _as_file(notebook: SourceNotebook) -> bytes:
    empty: dict[str, object] = {"metadata": {}, "outputs": [], "execution_count": None}
    code = [cell.source for cell in notebook.cells if cell.kind == "code"]
    cells = [empty | {"cell_type": "code", "source": text} for text in code]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}).encode()


def run_source(
    sandbox: Sandbox, exercises: Sequence[NotebookExercise], seed: str
) -> list[Reference]:
    references = [Reference(exercise.notebook.cells) for exercise in exercises]
    if exercises[0].source.autotests:
        _make_autotests(sandbox, exercises, seed, references)
    with open_session(sandbox, exercises[0], seed, solved=True) as session:
        for exercise, reference in zip(exercises, references, strict=True):
            if reference.fault is None:
                cells = [Placed(c.kind, c.source, c, n) for n, c in enumerate(reference.cells, 1)]
                start = time.monotonic()
                run = execute(session, exercise, f"{exercise.notebook.name}.ipynb", cells)
                reference.seconds = time.monotonic() - start
                _learn(run, reference)
            if reference.fault:
                reference.fault = f"The source of `{exercise.notebook.name}`: {reference.fault}"
    return references


def _make_autotests(
    sandbox: Sandbox, exercises: Sequence[NotebookExercise], seed: str, references: list[Reference]
) -> None:
    from autograder.grading.notebooks.autotests import with_autotests  # this imports nbgrader

    with open_session(sandbox, exercises[0], seed, solved=True) as session:
        for exercise, reference in zip(exercises, references, strict=True):
            try:
                reference.cells = with_autotests(exercise.notebook, exercise.source, session)
            except (ProcessLost, CannotConfine):
                raise
            except GraderFault as fault:
                reference.fault = str(fault)


def _learn(run: Executed, reference: Reference) -> None:
    reference.uses_shell = any(outcome.ran.used_shell for outcome in run.outcomes.values())
    failed: dict[int, PartResult] = {}
    for number, cell in run.numbered("test"):
        name, ran = run.item(cell), run.outcomes[number].ran
        reference.noisy |= {name} if ran.complained else set()
        reference.replaced.update(ran.replaced)
        reference.values[name] = ran.value
        try:
            part = verdict(run, number, reference.noisy)
        except GraderFault as fault:
            reference.fault = f"{fault}."
            return
        if part.score < part.max_score:
            failed[number] = part
    if failed:
        names = [f"`{p.function}` ({mark(p.score, p.max_score)})" for p in failed.values()]
        troubles = (_trouble(run, number) for number in run.outcomes if number <= min(failed))
        causes = list(filter(None, troubles))
        reference.fault = " ".join(
            [
                f"it does not earn full marks, at {some_of(names, 5)}.",
                *dict.fromkeys(causes[:2] + causes[-1:]),
            ]
        )


def _trouble(run: Executed, number: int) -> str | None:
    """Tell the instructor what has gone wrong in a cell of the source, if anything has."""
    outcome, cell = run.outcomes[number], run.cells[number - 1]
    label = cell.source.grade_id if cell.source else ""
    where = f"The cell `{label}`" if label else f"The cell `{one_line(cell.text.strip())[:40]}`"
    if outcome.lost:
        return f"{where} {outcome.lost.reason}."
    if raised := outcome.ran.raised:
        error = one_line(f"{raised.type_name}: {raised.text}".strip().removesuffix(":"))
        return f"{where} raises {error[:300].rstrip('.')}. {_ADVICE.get(raised.cause, '')}".strip()
    if outcome.ran.used_shell:
        return f"{where} has a shell command, which the sandbox does not run."
    return None
