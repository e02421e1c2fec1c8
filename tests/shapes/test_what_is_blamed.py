"""Feedback and near misses rest on what the student's own code does."""

import textwrap

import pytest

from tests.shapes.kit import changed, course, marker, scores
from tests.submission.kit import notebook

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
BEYOND_REPAIR = "np.cumsum(np.sin(x[::-1]))"


@pytest.fixture(scope="module")
def mark(tmp_path_factory):
    with marker(course(tmp_path_factory.mktemp("c"), YAML, RIGHT, CHECKS, slip_cost=40)) as mark:
        yield mark


def test_a_form_that_the_check_also_takes_is_no_second_slip(mark):
    part = mark(changed(RIGHT, "np.outer(a, b) + 1", "np.outer(b, a) - 1"))["table"]
    assert (part.score, len(part.slips)) == (6, 1)


def test_a_piece_of_a_result_is_not_called_the_result(mark):
    part = mark(changed(RIGHT, "list(a)", "[]"))["both"]
    assert "item [1] of the result has shape (0,)" in part.message


def test_an_attribute_that_the_stand_in_lacks_is_not_the_students_error(mark):
    work = changed(RIGHT, "np.exp(x)", BEYOND_REPAIR).replace("self.y", "self.out")
    part = mark(work)["Exp.backward"]
    assert (part.status, part.helped_by, part.slips) == ("wrong", [], [])
    assert "Put that right first" in part.notes[0]


def test_an_attribute_that_may_have_another_meaning_is_named(mark):
    work = changed(RIGHT, "np.exp(x)\n        return self.y", f"-x\n        return {BEYOND_REPAIR}")
    part = mark(changed(work, "g * self.y", "g * np.exp(self.y)"))["Exp.backward"]
    assert "other values than yours in `self.y`" in part.notes[0]
    assert "as if" not in mark.page


@pytest.mark.parametrize(
    ("forward", "backward", "score"),
    [
        ("self.out = np.exp(-x)\nreturn self.out", "g * self.out", 10),
        ("self.y = -x\nreturn np.exp(self.y)", "g * np.exp(self.y)", 10),
        ("self.out = np.exp(-x)\nreturn self.out", "g + self.out", 6),
        ("self.out = np.exp(-x)\nreturn self.out", "np.cumsum(np.cos(g[::-1])) + self.out", 0),
    ],
)
def test_a_method_is_marked_beside_its_own_repaired_sibling(mark, forward, backward, score):
    own = forward.replace("\n", "\n        ")
    work = changed(RIGHT, "self.y = np.exp(x)\n        return self.y", own)
    parts = mark(changed(work, "g * self.y", backward))
    part = parts["Exp.backward"]
    assert (parts["Exp.forward"].score, part.score, part.helped_by) == (6, score, ["Exp.forward"])
    assert part.notes[0].startswith("Marked as if your `Exp.forward` were right")
    assert [slip.edited.strip() for slip in part.slips] == ["return g * self.out"] * (score == 6)


def test_a_known_mistake_in_a_helper_does_not_cost_its_caller(tmp_path):
    mistakes = """
        import reference
        from autograder.checks import mistake

        @mistake("Exp.forward", "The sign of the exponent is wrong.")
        class negated(reference.Exp):
            def forward(self, x):
                return super().forward(-x)
    """
    secret = {"mistakes.py": textwrap.dedent(mistakes)}
    with marker(course(tmp_path, YAML, RIGHT, CHECKS, secret=secret)) as mark:
        parts = mark(changed(RIGHT, "np.exp(x)", "np.exp(-x)").replace("self.y", "self.out"))
    assert (parts["Exp.forward"].diagnosis, parts["Exp.forward"].slips) == ("negated", [])
    assert parts["Exp.backward"].score == 10


def test_a_helper_is_not_cut_down_to_stop_its_error_and_then_passed_by(mark):
    helper = "def wave(x):\n    s = np.cos(x)\n    return s / np.ones(size=x.shape)\n\nclass Exp:"
    work = changed(RIGHT, "class Exp:", helper)
    own = "s = wave(g)\n        return g * s"
    slips = mark(changed(work, "return g * self.y", own))["Exp.backward"].slips
    assert "    return s" not in [slip.edited for slip in slips]


def test_a_right_method_keeps_its_own_cache_beside_a_wrong_layer(tmp_path):
    text = """
        class Twice:
            def forward(self, x):
                return {twice}

        class Chain:
            def forward(self, layer, x):
                self.{kept} = layer.forward(x)
                return self.{kept}

            def backward(self, g):
                return {backward}
    """
    checks = """
        def test_twice(student):
            assert_matches(student.Twice().forward(3), 6)

        @pytest.mark.marks("Chain.forward")
        def test_forward(student):
            assert_matches(student.Chain().forward(student.Twice(), 3), 6)

        @pytest.mark.marks("Chain.backward")
        def test_backward(student):
            chain = student.Chain()
            chain.forward(student.Twice(), 3)
            assert_matches(chain.backward(5), 30)
    """
    names = ("Twice.forward", "Chain.forward", "Chain.backward")
    yaml = "functions:" + "".join(f"\n  {name}: {{points: 1}}" for name in names)
    right = text.format(twice="2 * x", kept="y", backward="g * self.y")
    starter = text.format(twice="None", kept="y", backward="None").replace("layer.forward(x)", "0")
    with marker(course(tmp_path, yaml, right, checks, public={"starter.py": starter})) as mark:
        for backward, score in (("g * self.ys", 1), ("g + self.ys", 0)):
            parts = mark(text.format(twice="3 * x", kept="ys", backward=backward))
            assert [*scores(parts).values()] == [0, 1, score]


def test_an_edit_that_returns_nothing_does_not_hide_the_repair(tmp_path):
    right = """
        def windows(words, size):
            ### BEGIN SOLUTION
            count = len(words) - size
            return [(words[at : at + size], words[at + size]) for at in range(count)]
            ### END SOLUTION
    """
    check = """
        def test_windows(student, reference, rng):
            words = rng.integers(1000, size=9).tolist()
            got, right = (side.windows(words, 3) for side in (student, reference))
            rows = [[*a, b] for a, b in (as_results(pair, 2) for pair in got)]
            assert_matches(np.array(sorted(rows)), np.array(sorted([*a, b] for a, b in right)))
    """
    root = course(tmp_path, "functions: {windows: {points: 5}}", right, check, slip_cost=40)
    with marker(root) as mark:
        assert scores(mark(changed(right, "- size\n", "- size - 2\n"))) == {"windows": 3}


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


def test_a_bare_pip_install_is_no_syntax_error(mark):
    mark({"ex.ipynb": notebook("pip install torch", RIGHT).decode()})
    assert mark.result.score == 40 and "syntax" not in mark.page


def test_nothing_is_said_of_results_that_a_check_has_not_compared(tmp_path):
    text = "def cell(x):\n    return {}\n\ndef step(x):\n    return {}\n"
    right, starter = text.format(*["x, [2 * x, 3 * x]"] * 2), text.format(None, None)
    checks = """
        def test_cell(student, rng):
            x = rng.normal(size=4)
            assert_matches(fetch(student.cell.kept(x)[1])[0], 2 * x)

        def test_step(student, rng):
            x = rng.normal(size=4)
            assert_matches(as_results(student.step(x), 2)[1], [2 * x, 3 * x])
    """
    part = "{points: 1, returns: [out, state]}"
    yaml = f"functions: {{cell: {part}, step: {part}}}"
    with marker(course(tmp_path, yaml, right, checks, public={"starter.py": starter})) as mark:
        parts = mark(text.format("x, (4 * x, 3 * x)", "-x, [4 * x, 3 * x]"))
    assert "twice" in parts["cell"].message and "`out`" not in parts["cell"].message
    assert parts["step"].message == "The result `state[0]` is exactly twice what it should be."


DESCENT = """
    def slope(w):
        ### BEGIN SOLUTION
        return 2 * w
        ### END SOLUTION

    def descend(w, steps):
        ### BEGIN SOLUTION
        for _ in range(steps):
            w = w - 0.1 * slope(w)
        return w, w @ w
        ### END SOLUTION
"""
DESCENT_CHECKS = """
    def test_slope(student, reference, rng):
        w = rng.normal(size=2)
        assert_matches(student.slope(w), reference.slope(w))

    @pytest.mark.parametrize("steps", [0, 3])
    def test_descend(student, reference, rng, steps):
        w = rng.normal(size=2)
        assert_matches(student.descend(w, steps), reference.descend(w, steps))
"""
STALE = """
    import reference
    from autograder.checks import mistake

    @mistake("descend", "The loss is from before the last step.")
    def stale(w, steps):
        losses = [reference.descend(w, step)[1] for step in range(steps)]
        return reference.descend(w, steps)[0], losses[-1]

    @mistake("descend", "The loss is from before the last step, or else 0.")
    def stale_or_zero(w, steps):
        return stale(w, steps) if steps else (w, 0.0)
"""
WITH_PAIR = """
    def slope(w):
        return 2 * w, w @ w

    def descend(w, steps):
        {first}
        for _ in range(steps):
            grad, loss = slope(w)
            w = w - 0.1 * grad
        return w, {loss}
"""


@pytest.fixture(scope="module")
def descent(tmp_path_factory):
    yaml, root = (
        "functions: {slope: {points: 5}, descend: {points: 5}}",
        tmp_path_factory.mktemp("d"),
    )
    secret = {"mistakes.py": textwrap.dedent(STALE)}
    with marker(course(root, yaml, DESCENT, DESCENT_CHECKS, 40, secret=secret)) as mark:
        yield mark


@pytest.mark.parametrize(("first", "mistake"), [("pass", "stale"), ("loss = 0.0", "stale_or_zero")])
def test_a_caller_that_unpacks_its_own_helpers_pair_gets_its_diagnosis(descent, first, mistake):
    part = descent(WITH_PAIR.format(first=first, loss="loss"))["descend"]
    assert (part.diagnosis, part.score, part.helped_by) == (mistake, 3, [])


def test_no_right_result_is_called_wrong_because_a_stand_in_has_another_form(descent):
    part = descent(WITH_PAIR.format(first="pass", loss="max(abs(w)) ** 7 + steps"))["descend"]
    assert "item [1]" in part.message and "Put that right first" in part.notes[0]


def test_a_student_is_told_of_a_name_that_was_taken_from_another_file(descent):
    slope, descend = textwrap.dedent(DESCENT).split("\n\n")
    part = descent({"one.py": slope, "two.py": descend})["descend"]
    told = "`two.py` does not define or import `slope`, so the one in `one.py` was used."
    assert (part.score, part.notes) == (5, [told])


def test_a_callers_slip_is_still_found_beside_a_helper_of_another_shape(descent):
    work = changed(changed(DESCENT, "2 * w", "sum(w)"), "w, w @ w", "w, w * w")
    assert descent(work)["descend"].score == 3


def test_the_repair_that_clears_a_caller_is_the_one_that_is_shown(mark):
    work = changed(changed(RIGHT, "return self.y", "return -self.y"), "g * self.y", "-g * self.y")
    assert (scores(parts := mark(work))["Exp.forward"], parts["Exp.backward"].score) == (6, 6)


def test_a_slip_in_what_a_right_method_stores_is_found_there(mark):
    stores = "self.kept = np.sign(np.exp(x)) * x.max() + np.exp(x)\n        return np.exp(x)"
    work = changed(RIGHT, "self.y = np.exp(x)\n        return self.y", stores)
    parts = mark(changed(work, "g * self.y", "g * self.kept"))
    assert (parts["Exp.forward"].score, parts["Exp.backward"].score) == (10, 6)
    assert "self.kept =" in parts["Exp.backward"].slips[0].edited


def test_a_value_that_is_never_stored_costs_one_slip_and_a_second_bug_gains_nothing(mark):
    work = changed(RIGHT, "self.y = np.exp(x)\n        return self.y", "return np.exp(x)")
    parts = mark(work)
    assert "`Exp.forward`, but not beside yours" in parts["Exp.backward"].notes[0]
    assert (parts["Exp.forward"].score, parts["Exp.backward"].score) == (10, 6)
    worse = mark(changed(work, "return np.exp(x)", "return -np.exp(x)"))
    assert sum(scores(worse).values()) <= sum(scores(parts).values())


def test_a_wrong_method_gains_nothing_from_a_value_that_is_never_stored(mark):
    work = changed(RIGHT, "self.y = np.exp(x)\n        return self.y", "return np.exp(x)")
    part = mark(changed(work, "g * self.y", "np.cumsum(g) * self.y"))["Exp.backward"]
    assert (part.score, part.notes) == (0, [])


def test_a_cache_that_a_right_function_does_not_return_costs_one_slip(tmp_path):
    right = """
        import numpy as np

        def forward(x):
            ### BEGIN SOLUTION
            return x**3, x
            ### END SOLUTION

        def backward(g, cache):
            ### BEGIN SOLUTION
            return 3 * g * cache**2
            ### END SOLUTION
    """
    checks = """
        def test_forward(student, rng):
            x = rng.normal(size=3)
            assert_matches(as_results(student.forward(x), 2)[0], x**3)

        @pytest.mark.marks("backward")
        def test_backward(student, rng):
            x, g = rng.normal(size=(2, 3))
            assert_matches(student.backward(g, as_results(student.forward(x), 2)[1]), 3 * g * x**2)
    """
    yaml = "functions: {forward: {points: 10}, backward: {points: 10}}"
    with marker(course(tmp_path, yaml, right, checks, 40)) as mark:
        parts = mark(changed(right, "x**3, x", "x**3, None"))
        assert mark(changed(right, "x**3, x", "x**3, np.cumsum(x[::-1])"))["backward"].score == 0
    assert scores(parts) == {"forward": 10, "backward": 6}
    assert "`forward`, but not beside yours" in parts["backward"].notes[0]


def test_an_error_on_a_stand_ins_cache_is_not_shown(mark):
    stores = f"self.y = x, 1\n        return {BEYOND_REPAIR} + nothing"
    work = changed(RIGHT, "self.y = np.exp(x)\n        return self.y", stores)
    part = mark(
        changed(work, "return g * self.y", "x, n = self.y\n        return g * np.exp(n * x)")
    )
    assert "NameError" in part["Exp.backward"].message
    assert "Put that right first" in part["Exp.backward"].notes[0]


def test_a_misspelt_name_is_found_in_long_and_slow_code(mark):
    steps = "".join(f"c{n} = (a + {n}) * b - {n} * b + a * (b - b)\n    " for n in range(12))
    slow = f"for _ in range(1500):\n        pass\n    {steps}whole = np.outer(a, b)"
    slow += "\n    return whoel + 1"
    part = mark(changed(RIGHT, "return np.outer(a, b) + 1", slow))["table"]
    assert [slip.edited for slip in part.slips] == ["    return whole + 1"]


def test_no_edit_is_shown_that_breaks_another_right_method(tmp_path):
    right = """
        class Cube:
            def forward(self, x):
                ### BEGIN SOLUTION
                y = x**3 + x.max()
                self.x, self.y = x, y
                return y
                ### END SOLUTION

            def first(self):
                ### BEGIN SOLUTION
                return 2 * self.x
                ### END SOLUTION

            def last(self):
                ### BEGIN SOLUTION
                return 2 * self.y
                ### END SOLUTION
    """
    check = """
        @pytest.mark.marks("Cube.{0}")
        def test_{0}(student, reference, rng):
            x, own, theirs = rng.normal(size=3), student.Cube(), reference.Cube()
            assert_matches(own.forward(x), theirs.forward(x))
            {1}assert_matches(own.{0}(), theirs.{0}())
    """
    names = ("forward", "first", "last")
    checks = "".join(check.format(name, "# " * (name == "forward")) for name in names)
    yaml = "functions:" + "".join(f"\n  Cube.{name}: {{points: 1}}" for name in names)
    work = changed(changed(right, "self.x, self.y = x, y", "self.x = x"), "* self.y", "* self.x")
    with marker(course(tmp_path, yaml, textwrap.dedent(right), checks, 40)) as mark:
        parts = mark(work)
    assert [*scores(parts).values()] == [1, 1, 0] and parts["Cube.last"].slips == []


@pytest.mark.parametrize(
    ("helper", "use"),
    [("def twice(w):\n    return w + w + 1\n", "twice(w)"), ("TWO = 3\n", "TWO * w")],
)
def test_a_repair_of_a_shared_helper_clears_no_part_that_uses_it_itself(descent, helper, use):
    work = changed(changed(DESCENT, "2 * w", use), "return w, ", f"return {use} / 2, ")
    assert scores(descent(helper + work))["descend"] == 3


def test_no_edit_is_shown_that_takes_a_demanded_call_from_a_right_method(tmp_path):
    text = "import numpy as np\n\ndef waves(x):\n    return np.cos(x) * x.max()\n\nclass Exp:"
    right = changed(RIGHT, "import numpy as np\n\nclass Exp:", text)
    stores = "self.y = waves(np.exp(x))\n        return np.exp(x)"
    work = changed(right, "self.y = np.exp(x)\n        return self.y", stores)
    right = changed(right, "self.y = np.exp(x)", "self.y = np.exp(x) + 0 * waves(x)")
    yaml = changed(YAML, "forward: {points: 10}", "forward: {points: 10, must_call: [waves]}")
    with marker(course(tmp_path, yaml, right, CHECKS, slip_cost=40)) as mark:
        parts = mark(work)
    assert parts["Exp.forward"].score == 10
    assert all("waves(" in slip.edited for slip in parts["Exp.backward"].slips)


def test_parts_still_share_one_training_beside_a_repaired_helper(tmp_path):
    more = """
    def fit():
        ### BEGIN SOLUTION
        np.trainings = getattr(np, "trainings", 0) + 1
        (layer := Exp()).forward(1.0)
        return layer.y
        ### END SOLUTION

    def halved(y):
        ### BEGIN SOLUTION
        return y / 2
        ### END SOLUTION
    """
    checks = """
    def test_fit(student):
        assert_matches(student.fit(), np.e)

    @pytest.mark.marks("halved")
    def test_halved(student):
        assert_matches(student.halved(student.fit()), np.e / 2)
    """
    yaml = f"{YAML}      fit: {{points: 1, once: true}}\n      halved: {{points: 1}}\n"
    work = changed(RIGHT + more, "np.exp(x)", "np.exp(-x)").replace(".y", ".out")
    work = changed(work, "return layer.out", "return layer.out * np.trainings")
    with marker(course(tmp_path, yaml, RIGHT + more, CHECKS + checks)) as mark:
        parts = mark(work)
    assert (parts["fit"].score, parts["halved"].score) == (1, 1)


@pytest.mark.parametrize(("size", "slips"), [(10, 1), (800, 0)])
def test_a_caller_is_not_searched_where_each_trial_would_copy_megabytes(tmp_path, size, slips):
    more = """
    def corner(a):
        ### BEGIN SOLUTION
        return table(a, a)[0, 0] + a[1]
        ### END SOLUTION
    """
    check = f"""
    def test_corner(student, rng):
        a = rng.normal(size={size})
        assert_matches(student.corner(a), a[0] ** 2 + 1 + a[1])
    """
    work = changed(changed(RIGHT + more, "b) + 1", "b) - 1"), "+ a[1]", "- a[1]")
    yaml = f"{YAML}      corner: {{points: 1}}\n"
    with marker(course(tmp_path, yaml, RIGHT + more, CHECKS + check)) as mark:
        part = mark(work)["corner"]
    assert (part.helped_by, len(part.slips), part.search_ran_out) == (["table"], slips, False)


def test_a_message_is_not_about_a_call_that_did_not_fail(tmp_path):
    reference = "def f(x):\n    ### BEGIN SOLUTION\n    return x + 1\n    ### END SOLUTION\n"
    checks = """
        def test_f(student, rng):
            x = rng.normal(size=3)
            first = formula(student, "lambda y: y.copy()")(student.f.kept(x))
            assert_matches((first, student.f(-x)), (x + 1, 1 - x))
    """
    with marker(course(tmp_path, "functions: {f: {points: 1}}", reference, checks)) as mark:
        message = mark("def f(x):\n    return (*x,)")["f"].message
        assert message.startswith("The check raised `AttributeError")
        message = mark("def f(x):\n    return x + x.sum()")["f"].message
        assert "item [0] of what the check has collected" in message


def test_help_is_recorded_where_only_a_wrong_constructor_was_replaced(tmp_path):
    right = """
        class Inner:
            def __init__(self):
                self.k = 2

            def apply(self, x):
                return self.k * x

        def size(x):
            return x + Inner().k
    """
    starter = changed(right, "return self.k * x", "raise NotImplementedError")
    starter = changed(starter, "return x + Inner().k", "raise NotImplementedError")
    checks = """
        def test_apply(student, rng):
            assert_matches(student.Inner().apply(x := rng.normal(size=3)), 2 * x)

        def test_size(student, rng):
            assert_matches(student.size(x := rng.normal(size=3)), x + 2)
    """
    yaml = "functions: {Inner.apply: {points: 1}, size: {points: 1}}"
    root = course(tmp_path, yaml, textwrap.dedent(right), checks, public={"starter.py": starter})
    with marker(root) as mark:
        part = mark(changed(right, "k = 2", "k = 3"))["size"]
        assert (part.score, part.helped_by) == (1, ["Inner.apply"])
        part = mark(changed(right, "k * x", "k + x"))["size"]
        assert (part.score, part.helped_by) == (1, [])
