"""A right caller keeps its mark, whatever type it exchanges with its wrong helper."""

import pytest

from tests.shapes.kit import changed, course, marker

# Each is the reference's body of a helper, which takes `x`, and an expression that relies on it.
CASES = {
    "counter": ("return Counter(x)", "f('aab').most_common(1)[0][1] + f('a')['z']"),
    "counter_in": ("return x['q'] + 1", "f(Counter('ab'))"),
    "default": ("return defaultdict(list, a=[x])", "len(f(1)['b']) + len(f(1)['a'])"),
    "ordered": ("return OrderedDict(a=x, b=2)", "f(1).popitem(last=False)[1]"),
    "named": ("return Pair(x, 2)", "f(1).b + (type(f(1)) is Pair)"),
    "named_in": ("return x.a + x.b", "f(Pair(1, 2))"),
    "scalar": ("return x.sum()", "f(np.ones(2, 'f4')).itemsize + f(np.ones(2, int)).item()"),
    "scalar_in": ("return x.clip(0, 1)", "f(np.ones(2).sum())"),
    "scalars_changed": ("x[0] += 1", "f(counts := list(np.arange(2))) or counts"),
    "truth": ("return x.all()", "bool(~f(np.ones(2)))"),
    "texts": ("return np.array([x, 'b'])", "(f('a') == 'a').sum()"),
    "texts_for_list": ("return x.index('b')", "f(np.array(['a', 'b']) if OWN else ['a', 'b'])"),
    "many": ("return sum(x)", "f(list(np.arange(30_000)))"),
    "to_scalar": ("x['b'] = x['b'] - 1", "f(p := {'b': np.zeros((), 'f4')}) or p['b']"),
    "same_draws": ("return x", "f({'r': (r := np.random.default_rng(0))})['r'] is r"),
    "draws": ("return x.normal()", "[f(r := np.random.default_rng(0)), f(r), r.normal()]"),
    "held_draws": ("return x['r'].normal()", "[f(d := {'r': np.random.default_rng(0)}), f(d)]"),
    "in_object": ("x.n += 1; return Counter('aa'), Pair(1, 2)", "f(Box())[0]['z'] + f(Box())[1].b"),
}
HEAD = """import numpy as np
from collections import Counter, OrderedDict, defaultdict, namedtuple
OWN = False
Pair = namedtuple("Pair", "a b")
class Box:
    def __init__(self):
        self.n = 0
"""
PAIR = """
def {name}(x):
    ### BEGIN SOLUTION
    if x is None:
        return 7
    {body}
    ### END SOLUTION

def uses_{name}():
    ### BEGIN SOLUTION
    return {use}
    ### END SOLUTION
"""
CHECKS = """
def test_{name}(student):
    "Nothing."
    assert_matches(student.{name}(None), 7)

def test_uses_{name}(student, reference):
    "Its result."
    assert_matches(student.uses_{name}(), reference.uses_{name}())
"""


def source(body=None):
    return HEAD + "".join(
        PAIR.format(name=name, body=body or right, use=use.replace("f(", f"{name}("))
        for name, (right, use) in CASES.items()
    )


@pytest.fixture(scope="module")
def parts(tmp_path_factory):
    points = ", ".join(f"{name}: {{points: 1}}, uses_{name}: {{points: 1}}" for name in CASES)
    checks = "".join(CHECKS.format(name=name) for name in CASES)
    root = course(tmp_path_factory.mktemp("types"), f"functions: {{{points}}}", source(), checks)
    with marker(root) as mark:
        return mark(
            source("return -5").replace("return 7", "return 8").replace("= False", "= True")
        )


@pytest.mark.parametrize("name", CASES)
def test_the_type_reaches_the_other_side(parts, name):
    caller = parts[f"uses_{name}"]
    assert (parts[name].score, caller.score, caller.helped_by) == (0, 1, [name])


def test_gradients_flow_through_a_named_tuple(tmp_path):
    right = """
        import torch
        from collections import namedtuple
        Pair = namedtuple("Pair", "a b")

        def split(x):
            ### BEGIN SOLUTION
            return Pair(2 * x, x * x)
            ### END SOLUTION

        def slope(x):
            ### BEGIN SOLUTION
            pair = split(x := torch.tensor(x, requires_grad=True))
            return torch.autograd.grad(pair.a + pair.b, x)[0]
            ### END SOLUTION
    """
    checks = """
        def test_split(student):
            "Three."
            assert_matches(student.split(3.0), (6.0, 9.0))

        def test_slope(student):
            "At three."
            assert_matches(student.slope(3.0), 8.0)
    """
    yaml = "library: torch\nfunctions: {split: {points: 1}, slope: {points: 1}}"
    with marker(course(tmp_path, yaml, right, checks)) as mark:
        parts = mark(changed(right, "2 * x", "5 * x"))
    assert (parts["split"].score, parts["slope"].score) == (0, 1)
