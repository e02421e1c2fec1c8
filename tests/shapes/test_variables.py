"""A variable is marked with the value that its student saw."""

import numpy as np
import pytest
import torch

from tests.shapes.kit import course, marker, scores

DATA = "import numpy as np\nnp.random.seed(42)\nnoise = np.random.rand(5)\nX = np.random.rand(9)\n"
REFERENCE = DATA + "### BEGIN SOLUTION\ntop = X.max()\n### END SOLUTION\n"
HIDDEN = "def test_top(student, reference):\n    assert_matches(student.top, reference.top)"
SEEN = np.random.RandomState(42).rand(14)[5:].max()
SEARCH = "def search():\n    global top\n    top = X.max()\n"


@pytest.fixture(scope="module")
def mark(tmp_path_factory):
    root = course(
        tmp_path_factory.mktemp("top"), "variables: {top: {points: 1}}", REFERENCE, HIDDEN
    )
    with marker(root) as mark:
        yield lambda work: mark(work)["top"]


@pytest.mark.parametrize(
    "work",
    [
        "top = max(X)",
        f"top = {SEEN}",
        "top = None\nfor top in sorted(X):\n    print(top)",
        "top = X.max()\nfor top in X:\n    print(top)",
        "top = 0\nfor top in X:\n    if (top >= X).all():\n        break",
        "up = iter(np.sort(X))\nfor _ in [0] * 8:\n    for x in up:\n        break\ntop, = up",
        f"top = None\n{SEARCH}search()",
        "top = np.max(X)\ntop = None\nprint(top)",
    ],
)
def test_a_right_value_passes(mark, work):
    assert mark(DATA + work).score == 1


def test_another_seed_gives_another_value(mark):
    assert mark(DATA.replace("42", "43") + "top = X.max()").status == "wrong"


@pytest.mark.parametrize(
    "work", [SEARCH, "if __name__ == '__main__':\n    for top in sorted(X):\n        pass"]
)
def test_what_sets_no_answer_leaves_it_missing(mark, work):
    assert mark(f"{DATA}top = None\n{work}").status == "missing"


WITH_FUNCTION = """
    import torch

    def note(x):
        ### BEGIN SOLUTION
        return 2 * x
        ### END SOLUTION

    ### BEGIN SOLUTION
    total = 7
    ### END SOLUTION
"""
ITS_CHECKS = """
    import torch

    def test_note(student):
        assert_matches(student.note.gradient(torch.ones(1)), [2])

    def test_total(student):
        assert_matches(student.total, 7)
"""
NOTE = "def note(x):\n    {}\n    return 2 * x\n"
LOADER = "torch.manual_seed(1)\nbatches = torch.utils.data.DataLoader([1, 2], shuffle=True)\n"


@pytest.fixture(scope="module")
def mark_both(tmp_path_factory):
    yaml = "library: torch\nfunctions: {note: {points: 1}}\nvariables: {total: {points: 1}}"
    with marker(course(tmp_path_factory.mktemp("both"), yaml, WITH_FUNCTION, ITS_CHECKS)) as mark:
        yield lambda work: scores(mark("import torch\n" + work))


@pytest.mark.parametrize(
    "work",
    [
        "seen = []\n" + NOTE.format("seen.append(x)") + "note(3), note(4)\ntotal = sum(seen)",
        "total = 0\n" + NOTE.format("global total; total += x") + "note(7)",
        "total = None\n" + NOTE.format("global total; total = x") + "note(7)",
        NOTE.format("pass") + "torch.set_grad_enabled(False)\nw = torch.nn.Parameter(torch.ones(7))"
        "\ntotal = w.sum().numpy()",
    ],
    ids=["a list", "a count", "a blank", "gradients off"],
)
def test_a_variable_has_what_its_file_did_without_naming_it(mark_both, work):
    assert mark_both(work) == {"note": 1, "total": 1}


def test_a_draw_follows_the_shuffling_of_batches(mark_both):
    work = LOADER + "for batch in batches:\n    print(batch)\ndrawn = torch.rand(1).item()\n"
    exec(work, scope := {"torch": torch})
    assert mark_both(f"{work}total = 7 * (drawn == {scope['drawn']})")["total"] == 1


@pytest.mark.parametrize("body", ["return 3 * X[0]", "raise ValueError(X)", "while X: pass"])
def test_a_wrong_function_that_reads_its_data_costs_a_variable_nothing(mark_both, body):
    work = f"X = [3, 4]\ndef note(x):\n    {body}\nnote(1)\ntotal = sum(X)"
    assert mark_both(work) == {"note": 0, "total": 1}
