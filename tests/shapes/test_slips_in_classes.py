"""What a student is told whose class keeps its values in attributes, or wraps its result."""

import pytest

from tests.shapes.kit import changed, course, marker, scores

RIGHT = """
    import numpy as np

    class Loss:
        def __init__(self):
            self.params = {"w": np.ones(3)}
            self.layers = [None, None]

        def see(self, a, y):
            self.a, self.y = a, y

        def backward(self):
            ### BEGIN SOLUTION
            return self.params["w"] * (self.a - self.y) / len(self.a)
            ### END SOLUTION

    def squares(a, y):
        ### BEGIN SOLUTION
        n, c = a.shape
        return 2 * (a - y) / (n * c)
        ### END SOLUTION

    def largest(a, y):
        ### BEGIN SOLUTION
        return squares(a, y).max()
        ### END SOLUTION

    def stepped(layers):
        ### BEGIN SOLUTION
        return layers[0].w - layers[0].dw, layers[0].b - layers[0].db + 0 * layers[0].db
        ### END SOLUTION
"""
YAML = """
    functions:
      Loss.backward: {points: 10}
      squares: {points: 10}
      largest: {points: 10}
      stepped: {points: 10}
"""
CHECKS = """
    def test_backward(student, rng):
        "The gradient."
        loss, w, (a, y) = student.Loss(), rng.normal(size=3), rng.normal(size=(2, 5, 3))
        fetch(loss.layers[1]), fetch(loss.params["w"])
        loss.params["w"] = w
        loss.see(a, y)
        assert_matches(loss.backward(), w * (a - y) / 5)

    def test_squares(student, rng):
        "Half of 4 × 3 is 3 × 2."
        a, y = rng.normal(size=(2, 4, 3))
        assert_matches(student.squares(a, y), (a - y) / 6)

    def test_largest(student, rng):
        "The largest."
        a, y = rng.normal(size=(2, 4, 3))
        assert_matches(student.largest(a, y), (a - y).max() / 6)

    def test_stepped(student, rng):
        "One step."
        w, dw, b, db = rng.normal(size=(4, 3))
        layer = build(student, "types.SimpleNamespace", w=w, dw=dw, b=b, db=db)
        assert_matches(student.stepped([layer]), (w - dw, b - db))
"""
FULL = dict.fromkeys(("Loss.backward", "squares", "largest", "stepped"), 10)


@pytest.fixture(scope="module")
def mark(tmp_path_factory):
    root = course(tmp_path_factory.mktemp("classes"), YAML, RIGHT, CHECKS, slip_cost=40)
    with marker(root) as mark:
        yield mark


@pytest.mark.parametrize(
    ("part", "old", "new", "edited"),
    [
        ("squares", "2 * (a - y)", "(a - y)", "((a - y) / (n * c)) * 2"),
        ("squares", "(n * c)", "(n * c),", "return 2 * (a - y) / (n * c)"),
        ("Loss.backward", " / len(self.a)", "", "/ len(self."),
        ("stepped", "b - layers[0].db", "b - layers[0].dw", "b - layers[0].db"),
    ],
)
def test_one_slip_gets_the_edit_that_is_right_for_any_size(mark, part, old, new, edited):
    parts = mark(changed(RIGHT, old, new))
    assert scores(parts) == FULL | {part: 6}
    assert [edited in slip.edited for slip in parts[part].slips] == [True]


def test_a_wrapped_result_is_called_a_tuple(mark):
    part = mark(changed(RIGHT, "(n * c)", "(n * c),"))["squares"]
    assert part.message.endswith("is a tuple of 1 item, but should be an array of shape (4, 3).")


@pytest.mark.parametrize(
    ("old", "new", "sought"),
    [
        (
            "self.layers = [None, None]",
            "self.layers = [None]",
            "what it needs from `<Loss>.layers`",
        ),
        ("self.layers =", "self.steps =", "what it needs from `<Loss>.layers`"),
        ('{"w":', '{"v":', "what it needs from `<Loss>.params`"),
        ("def see", "def look", "`<Loss>.see`"),
    ],
)
def test_what_the_check_cannot_get_is_named_and_no_call_is_blamed(mark, old, new, sought):
    part = mark(changed(RIGHT, old, new))["Loss.backward"]
    assert part.message == f"The check could not get {sought}."
    assert (part.status, part.cause) == ("raised", "lookup")
    assert "code raised" not in mark.page


def test_a_property_that_raises_is_the_students_own_error(mark):
    own = "pass\n\n    @property\n    def layers(self):\n        return [][0]"
    part = mark(changed(RIGHT, "self.layers = [None, None]", own))["Loss.backward"]
    assert part.cause == "exception" and part.message.endswith("`return [][0]`")


def test_a_given_method_with_a_new_docstring_is_not_blamed(mark):
    work = changed(RIGHT, "self.a, self.y = a, y", '"Mine."\n        self.a, self.y = a, y')
    part = mark(changed(work, "self.a - self.y", "self.y - self.a"))["Loss.backward"]
    assert ["return" in slip.edited for slip in part.slips] == [True]


def test_comments_do_not_keep_a_class_from_being_searched(mark):
    work = changed(RIGHT, " / len(self.a)", "\n" + f"        # {'word ' * 15}\n" * 400)
    assert mark(work)["Loss.backward"].score == 6


def test_a_function_too_many_is_taken_out_and_not_replaced(mark):
    (slip,) = mark(changed(RIGHT, "(n * c)", "np.sqrt(n * c)"))["squares"].slips
    assert slip.kind == "Something here does not belong." and "np." not in slip.edited


def test_no_repair_is_guessed_from_a_few_fixed_small_answers(tmp_path):
    right = "def best(rows):\n    ### BEGIN SOLUTION\n    {}\n    ### END SOLUTION"
    body = "return max(range(len(rows)), key=lambda k: sum(rows[k]))"
    check = "def test(student):\n    assert_matches(student.best([[10, 50], [40, 41]]), 1)"
    root = course(
        tmp_path, "functions: {best: {points: 10}}", right.format(body), check, slip_cost=40
    )
    with marker(root) as mark:
        part = mark(right.format("tops = [*map(max, rows)]; return tops.index(max(tops))"))["best"]
    assert (part.score, part.slips) == (0, [])


@pytest.mark.parametrize("module", ["tools", "lib.tools"])
def test_an_error_names_a_module_as_the_student_does(mark, module):
    work = changed(RIGHT, "n, c = a.shape", f"n, c = {module}.sizes(a)")
    tools = module.replace(".", "/") + ".py"
    part = mark({"ex.py": f"import {module}\n{work}", tools: "size = 1"})["squares"]
    assert f"module '{module}' has no attribute 'sizes'" in part.message
    assert "handin/" not in mark.page
