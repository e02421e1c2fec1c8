"""A layer that holds others, and edits that pass its checks without mending anything."""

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

    class Block:
        def __init__(self):
            self.exp = Exp()

        def forward(self, x):
            ### BEGIN SOLUTION
            return self.exp.forward(x) + 1
            ### END SOLUTION

        def backward(self, g):
            ### BEGIN SOLUTION
            return self.exp.backward(g)
            ### END SOLUTION

    def step(w, g, mu):
        ### BEGIN SOLUTION
        if mu == 0:
            return w - g
        else:
            return w - g - mu * w
        ### END SOLUTION

    def sums(a, b):
        ### BEGIN SOLUTION
        return a.T @ b, a.sum(axis=0).T
        ### END SOLUTION
"""
PARTS = "Exp.forward", "Exp.backward", "Block.forward", "Block.backward", "step", "sums"
LAYER_CHECKS = """
    def test_{0}_forward(student, reference, rng):
        x = rng.normal(size=3)
        assert_matches(student.{0}().forward(x), reference.{0}().forward(x))

    @pytest.mark.marks("{0}.backward")
    def test_{0}_backward(student, rng):
        layer, (x, g) = student.{0}(), rng.normal(size=(2, 3))
        layer.forward(x)
        assert_matches(layer.backward(g), g * np.exp(x))
"""
CHECKS = """
    @pytest.mark.parametrize("mu", [0, 0.9])
    def test_step(student, reference, rng, mu):
        w, g = rng.normal(size=(2, 3))
        assert_matches(student.step(w, g, mu), reference.step(w, g, mu))

    def test_sums(student, reference, rng):
        a, b = rng.normal(size=(2, 7, 3))
        assert_matches(student.sums(a, b), reference.sums(a, b))
"""
FULL = dict.fromkeys(PARTS, 10)


@pytest.fixture(scope="module")
def mark(tmp_path_factory):
    yaml = "functions:\n" + "".join(f"  {part}: {{points: 10}}\n" for part in PARTS)
    checks = CHECKS + "".join(map(LAYER_CHECKS.format, ("Exp", "Block")))
    with marker(course(tmp_path_factory.mktemp("c"), yaml, RIGHT, checks, slip_cost=40)) as mark:
        yield mark


def test_a_held_layer_may_store_under_its_own_names(mark):
    source = changed(RIGHT, "self.exp.forward(x) + 1", "np.cumsum(np.sin(x[::-1]))")
    source = source.replace("self.y", "self.out")
    assert scores(mark(source)) == FULL | {"Block.forward": 0}
    wrong = changed(source, "self.exp.backward(g)", "np.cumsum(np.sin(g[::-1]))")
    assert mark(wrong)["Block.backward"].score == 0


def test_a_line_that_another_method_needs_is_not_called_surplus(mark):
    stores = "self.y = np.zeros(3)\n        self.y[:] = np.exp(x).reshape(7, 9).cumprod()"
    source = changed(RIGHT, "self.y = np.exp(x)", stores)
    parts = mark(changed(source, "return self.y", "return np.exp(x)").replace("self.y", "self.out"))
    (slip,) = parts["Exp.forward"].slips
    assert "another method reads" in slip.kind and slip.edited is None
    assert parts["Exp.forward"].score == 6
    assert "Put that right first" in parts["Exp.backward"].notes[0]


def test_a_condition_is_not_blamed_for_the_branch_under_it(mark):
    part = mark(changed(RIGHT, "return w - g\n", "return np.cumsum(np.sin(w))\n"))["step"]
    assert (part.score, part.slips) == (5, [])
    (slip,) = mark(changed(RIGHT, "mu == 0", "mu != 0"))["step"].slips
    assert slip.edited.strip() == "if mu == 0:"


@pytest.mark.parametrize(("second", "score"), [("/ len(a)", 6), ("+ 1", 2)])
def test_the_same_surplus_piece_in_two_formulas_is_one_slip(mark, second, score):
    source = changed(changed(RIGHT, "a.T @ b", "a.T @ b / len(a)"), "=0).T", f"=0).T {second}")
    assert mark(source)["sums"].score == score


def test_an_import_of_a_renamed_class_is_no_answer(mark):
    files = {"layers.py": RIGHT.replace("Exp", "EXP"), "use.py": "from layers import Exp"}
    part = mark(files)["Exp.forward"]
    assert part.status == "missing" and "`EXP`" in part.message and not part.notes
