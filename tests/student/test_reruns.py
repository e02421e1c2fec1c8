"""A live check after cells are edited and run again, in a real kernel."""

import shutil
import textwrap

import pytest
from jupyter_client.manager import start_new_kernel

from autograder.authoring.notebook import build_notebook
from tests.handout.kit import DOUBLE, QUADRUPLE

STARTER = "def double(x):\n    raise NotImplementedError\n"


class Notebook:
    """Runs cells as a front end does, with or without their ids."""

    def __init__(self, client, with_ids):
        self.client, self.with_ids = client, with_ids

    def run(self, cell_id, source):
        """Return what the cell displays, and its execution count."""
        metadata = {"cellId": cell_id} if self.with_ids else {}
        content = {"code": source, "silent": False, "stop_on_error": False}
        request = self.client.session.msg("execute_request", content, metadata=metadata)
        self.client.shell_channel.send(request)
        shown, count = "", None
        while True:
            message = self.client.get_iopub_msg(timeout=300)
            if message["parent_header"].get("msg_id") == request["msg_id"]:
                shown += message["content"].get("data", {}).get("text/plain", "")
                count = message["content"].get("execution_count", count)
                if message["content"].get("execution_state") == "idle":
                    return shown, count

    def passes(self, name):
        shown, _ = self.run("check", f"check({name!r})")
        assert name in shown
        return "passes the public checks" in shown or "is answered" in shown


@pytest.fixture(scope="module", params=[True, False], ids=["ids", "no ids"])
def kernel(request, course, pristine, tmp_path_factory):
    folder = shutil.copytree(pristine, tmp_path_factory.mktemp("kernel") / "handout")
    manager, client = start_new_kernel(cwd=str(folder))
    notebook = Notebook(client, request.param)
    notebook.run("setup", build_notebook(course, course.assignment("week-1")).cells[1].source)
    yield notebook
    client.stop_channels()
    manager.shutdown_kernel()


@pytest.fixture
def notebook(kernel):
    yield kernel
    for cell_id in ("answer", "other", "above"):
        kernel.run(cell_id, STARTER)


@pytest.mark.parametrize(
    "edited",
    [
        STARTER,
        textwrap.indent(DOUBLE, "# "),
        "def double(x)\n    return 2 * x",
        f"'''\n{DOUBLE}'''",
        f"%%script false --no-raise-error\n{DOUBLE}",
    ],
    ids=["reset", "commented out", "broken", "quoted", "switched off"],
)
def test_a_cells_latest_run_counts(notebook, edited):
    notebook.run("answer", DOUBLE)
    assert notebook.passes("double")
    notebook.run("answer", edited)
    assert not notebook.passes("double")
    notebook.run("answer", DOUBLE)
    assert notebook.passes("double")


@pytest.mark.parametrize(
    "edited", ["double_three = None", "# double_three = 6", "double_three = ("]
)
def test_a_quiz_answer_can_be_taken_back(notebook, edited):
    notebook.run("answer", "double_three = 6")
    assert notebook.passes("double_three")
    notebook.run("answer", edited)
    assert not notebook.passes("double_three")


@pytest.mark.parametrize("edited", ["", "print('something else')"])
def test_only_an_id_shows_that_a_cell_no_longer_holds_its_answer(notebook, edited):
    notebook.run("answer", DOUBLE)
    notebook.run("answer", edited)
    assert notebook.passes("double") != notebook.with_ids


def test_a_starter_does_not_hide_the_answer_in_another_cell(notebook):
    for _ in range(2):
        notebook.run("answer", STARTER)
        notebook.run("other", DOUBLE)
        assert notebook.passes("double")
    notebook.run("answer", STARTER)
    assert notebook.passes("double") == notebook.with_ids


def test_a_new_definition_leaves_the_rest_of_another_cell(notebook):
    first = 'TWO = 2\n\n@staticmethod\ndef double(x):\n    """Add.\nNo more."""\n    return x\n\n'
    notebook.run("other", first + QUADRUPLE)
    notebook.run("answer", "def double(x):\n    return TWO * x")
    assert notebook.passes("quadruple")


def test_an_answer_keeps_the_import_of_a_cell_that_is_run_again(notebook):
    notebook.run("above", "%time pass\nfrom functools import partial\nfrom operator import mul")
    notebook.run("answer", "double = partial(mul, 2)")
    notebook.run("above", "from functools import partial\nfrom operator import mul\nimport math")
    assert notebook.passes("double")
    notebook.run("above", "import math")
    assert notebook.passes("double") != notebook.with_ids


def test_cells_are_still_named_by_their_counts(notebook):
    notebook.run("answer", DOUBLE)
    notebook.run("other", "")
    notebook.run("other", "%%capture\nprint('a run inside a run')")
    shown, count = notebook.run("answer", "def double(x):\n    return x / no\n\ncheck(double)")
    assert f"cell [{count}], line 2" in shown
