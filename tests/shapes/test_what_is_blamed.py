"""Feedback and near misses rest on what the student's own code does."""

import pytest

from tests.shapes.kit import changed, course, marker, scores

RIGHT = """
    import numpy as np

    class Exp:
        def forward(self, x):
            ### BEGIN SOLUTION
            self.y = np.exp(x)
            return self.y
            ### END SOLUTION

        def backward(self, g):
            ### BEGIN SOLUTION
            return g * self.y
            ### END SOLUTION

    def table(a, b):
        ### BEGIN SOLUTION
        return np.outer(a, b) + 1
        ### END SOLUTION

    def both(a):
        ### BEGIN SOLUTION
        return a.sum(), list(a)
        ### END SOLUTION
"""
YAML = """
    functions:
      Exp.forward: {points: 10}
      Exp.backward: {points: 10}
      table: {points: 10}
      both: {points: 10}
"""
CHECKS = """
    def test_forward(student, rng):
        x = rng.normal(size=3)
        assert_matches(student.Exp().forward(x), np.exp(x))

    @pytest.mark.marks("Exp.backward")
    def test_backward(student, rng):
        layer, (x, g) = student.Exp(), rng.normal(size=(2, 3))
        layer.forward(x)
        assert_matches(layer.backward(g), g * np.exp(x))

    def test_table(student, rng):
        a, b = rng.normal(size=(2, 4))
        got, right = as_array(student.table(a, b), (4, 4)), np.outer(a, b) + 1
        assert_matches(got, right.T if np.allclose(got, right.T) else right)

    def test_both(student, rng):
        as_array(as_results(student.both(rng.normal(size=3)), 2)[1], (3,))
"""


@pytest.fixture(scope="module")
def mark(tmp_path_factory):
    with marker(course(tmp_path_factory.mktemp("c"), YAML, RIGHT, CHECKS, slip_cost=40)) as mark:
        yield mark


def test_a_form_that_the_check_also_takes_is_no_second_slip(mark):
    part = mark(changed(RIGHT, "np.outer(a, b) + 1", "np.outer(b, a) - 1"))["table"]
    assert (part.score, len(part.slips)) == (6, 1)


def test_a_piece_of_a_result_is_not_called_the_result(mark):
    part = mark(changed(RIGHT, "list(a)", "[]"))["both"]
    assert "item 1 of the result has shape (0,)" in part.message


def test_an_attribute_that_the_stand_in_lacks_is_not_the_students_error(mark):
    work = changed(RIGHT, "np.exp(x)", "np.exp(-x)").replace("self.y", "self.out")
    part = mark(work)["Exp.backward"]
    assert (part.status, part.helped_by, part.slips) == ("wrong", [], [])
    assert "Put that right first" in part.notes[0]


def test_a_misspelt_attribute_is_still_the_students_error(mark):
    work = changed(changed(RIGHT, "np.exp(x)", "np.exp(-x)"), "g * self.y", "g * self.yy")
    part = mark(work)["Exp.backward"]
    assert (part.status, part.helped_by) == ("raised", ["Exp.forward"])


def test_an_import_of_what_has_been_moved_away_is_no_answer(mark):
    files = {
        "ex.py": "from work import Exp, table, both",
        "work.py": RIGHT.partition("    def table")[0],
        "tools.py": "import numpy as np\ndef table(a, b):\n    return np.outer(a, b) + 1",
    }
    assert [*scores(mark(files)).values()] == [10, 10, 10, 0]
