"""Turns AUTOTEST lines into tests with nbgrader's own code, but in a worker and not a kernel."""

import logging
import tempfile
from pathlib import Path
from typing import Any

from nbformat import from_dict
from nbgrader.preprocessors import InstantiateTests

from autograder.course.errors import GraderFault
from autograder.course.notebooks.source import SourceCell, SourceFolder, SourceNotebook
from autograder.grading.notebooks.session import Session
from autograder.worker.notebooks.messages import RunCell


class _InWorker(InstantiateTests):  # type: ignore[misc]
    session: Session

    def _execute_code_snippet(self, code: str) -> str | None:
        outcome = self.session.run(RunCell(number=0, text=code, own=False))
        if outcome.lost:
            raise GraderFault(f"the code {outcome.lost.reason}")
        if raised := outcome.ran.raised:
            raise GraderFault(f"{raised.type_name}: {raised.text}")
        shown = [item.text for item in outcome.ran.outputs if item.kind in ("result", "display")]
        return str(self.sanitizers["python3"](shown[-1])) if shown else None


def with_autotests(
    notebook: SourceNotebook, source: SourceFolder, session: Session
) -> list[SourceCell]:
    """Give the notebook's cells with the tests that `nbgrader generate_assignment` makes."""
    step = _InWorker(log=logging.Logger("quiet", logging.CRITICAL), **source.autotest_settings)
    if not any(c.kind == "code" and step.autotest_delimiter in c.source for c in notebook.cells):
        return notebook.cells
    kernel = notebook.kernel.get("name", "python3")
    step.session, step.comment_strs, step.global_tests_loaded = session, {kernel: "#"}, True
    session.next_notebook()
    # `generate_assignment` does not set this variable, and a cell may ask for it.
    step._execute_code_snippet("del __import__('os').environ['NBGRADER_EXECUTION']")
    cells, where = [], "autotests.yml"
    try:
        with tempfile.TemporaryDirectory(prefix="autograder-") as folder:
            Path(folder, step.autotest_filename).write_text(source.autotests, encoding="utf-8")
            resources: dict[str, Any] = {"kernel_name": kernel, "metadata": {"path": folder}}
            step._load_test_template_file(resources)
        for index, cell in enumerate(notebook.cells):
            where = f"the cell `{cell.grade_id}`" if cell.grade_id else "a cell with no id"
            labels = {"nbgrader": cell.labels}
            node = {"cell_type": cell.kind, "source": cell.source, "metadata": labels}
            text = step.preprocess_cell(from_dict(node), resources, index)[0].source  # type: ignore[no-untyped-call]
            cells.append(cell if text == cell.source else _with_text(cell, text, source))
    except Exception as error:  # nbgrader raises all kinds, also a bare Exception
        if isinstance(error, GraderFault) and type(error) is not GraderFault:
            raise
        cause = str(error) or "AUTOTEST may stand only in a test cell"
        raise GraderFault(
            f"its AUTOTEST lines cannot be made into tests, at {where}: {cause}"
        ) from None
    return cells


def _with_text(cell: SourceCell, text: str, source: SourceFolder) -> SourceCell:
    if not cell.is_fixed:  # its text is a solution, which a student's cell must never become
        return cell.model_copy(update={"source": text})
    hidden = source.hidden_lines(text)
    shown = (line for number, line in enumerate(text.split("\n"), 1) if number not in hidden)
    return cell.model_copy(update={"source": text, "graded": text, "released": "\n".join(shown)})
