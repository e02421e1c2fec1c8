"""A variable is marked with the value that its student saw."""

import numpy as np
import pytest

from tests.shapes.kit import course, marker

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
