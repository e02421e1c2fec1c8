"""Layer and model code in numpy: caches, methods, attributes, changed arguments and variables."""

import re

import pytest

from tests.shapes.kit import changed, course, marker, scores

REFERENCE = """
    import numpy as np

    def forward(x):
        ### BEGIN SOLUTION
        return np.exp(x), x
        ### END SOLUTION

    def backward(dout, cache):
        ### BEGIN SOLUTION
        return dout * np.exp(cache)
        ### END SOLUTION

    def step(params, grads, lr):
        ### BEGIN SOLUTION
        for name in params:
            params[name] -= lr * grads[name]
        ### END SOLUTION

    class Net:
        def __init__(self, reg=0.0):
            self.reg, self.dtype = reg, np.float64
            self.params = {"w": np.ones(3)}

        def scores(self, x):
            ### BEGIN SOLUTION
            self.last = x
            return x @ self.params["w"]
            ### END SOLUTION

        def loss(self, x):
            ### BEGIN SOLUTION
            return self.scores(x).mean() + self.reg
            ### END SOLUTION

    def fit(x):
        ### BEGIN SOLUTION
        net = Net(0.5)
        step(net.params, {"w": x[0]}, 0.1)
        return net.loss(x), net.last
        ### END SOLUTION

    ### BEGIN SOLUTION
    best_rate = 0.25
    ### END SOLUTION
"""
YAML = """
    functions:
      forward: {points: 2}
      backward: {points: 2}
      step: {points: 2, in_place: true}
      Net.scores: {points: 2}
      Net.loss: {points: 4}
      fit: {points: 2}
    variables:
      best_rate: {points: 1}
"""
HIDDEN = '''
    def test_forward(student, rng):
        """Forward."""
        x = rng.normal(size=3)
        assert_matches(as_results(student.forward(x), 2)[0], np.exp(x))

    @pytest.mark.marks("backward")
    def test_backward(student, rng):
        """Backward, on the code's own cache."""
        x, dout = rng.normal(size=(2, 3))
        _, cache = as_results(student.forward(x), 2)
        assert_matches(student.backward(dout, cache), dout * np.exp(x))

    def test_step(student, rng):
        """A step changes the very arrays."""
        w, g = rng.normal(size=(2, 3))
        expected = w - 0.1 * g
        student.step({"w": w}, {"w": g}, 0.1)
        assert_matches(w, expected, label="`w` after the step")

    def test_scores(student, rng):
        """Scores."""
        net, w, x = student.Net(), rng.normal(size=3), rng.normal(size=(4, 3))
        net.params["w"] = w
        net.params["w"][:2] = 0.5
        assert_matches(net.scores(x), x @ [0.5, 0.5, w[2]])

    @pytest.mark.weight(3)
    def test_loss(student, rng):
        """The loss."""
        x = rng.normal(size=(4, 3))
        assert_matches(student.Net().loss(x), x.sum(1).mean())

    def test_penalty(student, reference, rng):
        """The penalty."""
        a, b, x = student.Net(), reference.Net(), rng.normal(size=(4, 3))
        a.reg = b.reg = 0.7
        assert_matches(a.loss(x), b.loss(x))

    def test_fit(student, reference, rng):
        """All together."""
        x = rng.normal(size=(4, 3))
        assert_matches(student.fit(x), reference.fit(x))

    def test_rate(student):
        """The best rate."""
        assert_matches(student.best_rate, 0.25)
'''
FULL = {"forward": 2, "backward": 2, "step": 2, "Net.scores": 2, "Net.loss": 4, "fit": 2}
FULL |= {"best_rate": 1}


@pytest.fixture(scope="module")
def mark(tmp_path_factory):
    with marker(course(tmp_path_factory.mktemp("layers"), YAML, REFERENCE, HIDDEN)) as mark:
        yield mark


def test_the_reference_earns_everything(mark):
    assert scores(mark(REFERENCE)) == FULL


@pytest.mark.parametrize(
    ("kept", "used"),
    [
        ("collections.namedtuple('Cache', 'x')(x)", "cache.x"),
        ("lambda: x", "cache()"),
        ("{'inputs': {3: x}, 'kinds': {np.float64}}", "cache['inputs'][3]"),
        ("(x, np.zeros(2_000_000))", "cache[0]"),
        ("SEEN.append(x)", "SEEN[-1]"),
    ],
)
def test_a_cache_may_hold_anything(mark, kept, used):
    source = changed(REFERENCE, "np.exp(x), x", f"np.exp(x), ({kept})")
    source = "import collections\nSEEN = []\n" + changed(source, "np.exp(cache)", f"np.exp({used})")
    parts = mark(source)
    assert parts["backward"].score == 2
    assert not parts["backward"].helped_by


@pytest.mark.parametrize("body", ["return x, x", "raise NotImplementedError", "return x, {'x': x}"])
def test_a_wrong_forward_costs_backward_nothing(mark, body):
    source = changed(REFERENCE, "return np.exp(x), x", body)
    source = source.replace("exp(cache)", "exp(cache['x'])") if "{" in body else source
    assert scores(mark(source)) == FULL | {"forward": 0}


def test_a_wrong_backward_is_not_saved_by_its_companion(mark):
    parts = mark(changed(REFERENCE, "dout * np.exp(cache)", "dout * cache"))
    assert scores(parts) == FULL | {"backward": 0}
    assert parts["backward"].example.arguments["cache"].startswith("your forward([")


def test_an_attribute_that_a_check_sets_reaches_the_object(mark):
    parts = mark(changed(REFERENCE, " + self.reg", ""))
    assert scores(parts) == FULL | {"Net.loss": 3}
    assert parts["Net.loss"].failed_checks == ["The penalty."]
    assert parts["Net.loss"].code[0].source.strip().startswith("def loss")
    assert parts["fit"].helped_by == ["Net.loss"]


@pytest.mark.parametrize("body", ["return x.sum()", "raise NotImplementedError"])
def test_a_wrong_method_costs_its_users_nothing(mark, body):
    parts = mark(changed(REFERENCE, 'self.last = x\n        return x @ self.params["w"]', body))
    assert scores(parts) == FULL | {"Net.scores": 0}
    assert parts["Net.scores"].status == ("missing" if "raise" in body else "wrong")
    assert parts["Net.loss"].helped_by == ["Net.scores"]


def test_a_class_that_is_missing_costs_its_users_nothing(mark):
    source = changed(REFERENCE, "class Net:", "class Other:")
    assert scores(mark(source)) == FULL | {"Net.scores": 0, "Net.loss": 0}


def test_wrapping_an_unwritten_method_earns_nothing(mark):
    source = changed(REFERENCE, "return self.scores(x).mean() + self.reg", "pass")
    rows = "return np.array([self.loss(row[None]) - self.reg for row in x])"
    parts = mark(changed(source, 'return x @ self.params["w"]', rows))
    assert (parts["Net.scores"].score, parts["Net.loss"].score) == (0, 0)


def test_a_step_must_change_the_arrays_themselves(mark):
    parts = mark(changed(REFERENCE, "params[name] -= ", "params[name] = params[name] - "))
    assert scores(parts) == FULL | {"step": 0}


def test_a_stand_in_changes_the_callers_arguments(mark):
    parts = mark(changed(REFERENCE, "params[name] -= ", "params[name] += "))
    assert scores(parts) == FULL | {"step": 0}
    assert parts["fit"].helped_by == ["step"]


def test_a_method_may_not_change_its_arguments(mark):
    parts = mark(changed(REFERENCE, "+ self.reg", "+ self.reg + 0 * np.negative(x, out=x).sum()"))
    assert parts["Net.loss"].cause == "changed_argument"


@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("best_rate = 1 / 4", "passed"),
        ("best_rate = 0.5", "wrong"),
        ("best_rate = None", "missing"),
    ],
)
def test_a_variable_is_an_answer_and_its_value_is_not_given_away(mark, line, status):
    part = mark(changed(REFERENCE, "best_rate = 0.25", line))["best_rate"]
    assert part.status == status
    assert "0.25" not in part.model_dump_json()


@pytest.mark.parametrize(("out", "dx"), [("np.exp(x)", "cache['x']"), ("x", "np.exp(cache['x'])")])
def test_a_caller_of_both_halves_is_not_hurt_by_the_form_of_their_cache(tmp_path, out, dx):
    slope = """
    def slope(x):
        ### BEGIN SOLUTION
        return backward(np.ones(3), forward(x)[1]) * forward(x)[0]
        ### END SOLUTION
    """
    check = '''
    def test_slope(student, rng):
        """Forward and back."""
        x = rng.normal(size=3)
        assert_matches(student.slope(x), np.exp(2 * x))
    '''
    yaml = YAML.replace("fit:", "slope: {points: 1}\n      fit:")
    source = changed(REFERENCE + slope, "np.exp(x), x", f"{out}, {{'x': x}}")
    with marker(course(tmp_path, yaml, REFERENCE + slope, HIDDEN + check)) as mark:
        parts = mark(changed(source, "np.exp(cache)", dx))
    wrong = "forward" if out == "x" else "backward"
    assert scores(parts) == FULL | {"slope": 1, wrong: 0}
    assert parts["slope"].helped_by == [wrong]


@pytest.mark.parametrize(
    "kind", ["@staticmethod\n    def act(x)", "@classmethod\n    def act(cls, x)"]
)
def test_the_reference_stands_in_for_a_method_that_takes_no_object(tmp_path, kind):
    right = (
        f"class Layer:\n    {kind}:\n        return 2 * x + 1\n\n"
        "    def run(self, x):\n        return self.act(x) - Layer.act(x=-x)\n"
    )
    starter = re.sub("return .*", "raise NotImplementedError", right)
    suite = '''
        def test_act(student):
            """It doubles and adds one."""
            assert_matches(student.Layer().act(3.0), 7.0)

        def test_run(student):
            """It takes a difference."""
            assert_matches(student.Layer().run(3.0), 12.0)
    '''
    yaml = "functions: {Layer.act: {points: 1}, Layer.run: {points: 2}}"
    with marker(course(tmp_path, yaml, right, suite, public={"starter.py": starter})) as mark:
        parts = mark(right.replace("2 * x", "5 * x"))
    assert scores(parts) == {"Layer.act": 0, "Layer.run": 2}
    assert parts["Layer.run"].helped_by == ["Layer.act"]
    assert ".act(x)`" in parts["Layer.act"].message + parts["Layer.act"].detail
