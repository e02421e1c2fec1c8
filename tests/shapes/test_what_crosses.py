"""A right caller keeps its mark, whatever it exchanges with its wrong helper."""

import re

import pytest

from tests.shapes.kit import course, marker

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
    "same_array": ("x -= 1; return x", "[f(w := np.ones(2)) is w, *w]"),
    "views_in": ("x[1][:] = 3; return x[0].sum()", "f([w := np.ones(4), w[::-2]])"),
    "view_first": ("x[1][:] = 3; return x[0].sum()", "f([(w := np.ones((2, 2))).T[1], w])"),
    "copy_out": ("return x[1:]", "[w := np.ones(3), f(w if OWN else w.copy()).fill(4)][0]"),
    "matrix": ("return x * x", "(f(m := np.matrix([[1, 2], [3, 4]])) * m).A1"),
    "matrix_view": ("return x[0]", "(f(m := np.matrix([[1, 2], [3, 4]])) * m).A1"),
    "masked": ("return x[0] + x[1]", "f([np.ma.array([1.0, 2.0]), np.ones(2)])[1]"),
    "copies_out": ("return (w := np.ones(x)), w[1:]", "(p := f(3))[0].fill(1 + OWN) or p[1]"),
    "part_of_many": ("x += 1", "f((w := np.ones(10**6))[:2]) or w[:3]"),
    "repeated": ("x[0][:] = 2", "f([w := np.ones(2), v := np.broadcast_to(w, (3, 2))]) or v"),
    "kept_list": ("return Box(x)", "[f(w := [np.ones(2)]).held is w, f(w).held[0] is w[0]]"),
    "twice": ("return [y := [x], y]", "(pair := f(1))[0] is pair[1]"),
    "loop": ("return x.held.held is x", "f(ring())"),
    "deep": ("last(x).n = 4", "f(c := chain(300)) or last(c).n"),
    "span": ("return range(x)", "f(3).stop"),
    "span_for_list": ("return x + [9]", "f(range(2) if OWN else [0, 1])"),
    "queue": ("return deque([x], 2)", "[(q := f(1)).maxlen, q.popleft()]"),
    "held_queue": ("x.held.append(3)", "f(b := Box(deque([[1]]))) or b.held[-1]"),
    "table": ("x['a'] += 1; return x", "f(defaultdict(lambda: 4, a=1))['b']"),
    "new_table": ("return defaultdict(lambda: defaultdict(lambda: [1]))", "f(0)['a']['b']"),
    "ragged": ("return np.array([[x], [x, x]], object)", "[*f(1).shape, *f(1)[1]]"),
    "large": ("return x + 1", "f(np.ones((400, 784))).sum()"),
    "batch": ("return Box(x + 1)", "f(np.ones((1000, 3072))).held.sum()"),
    "kept_function": ("return Box(x)", "f(abs).held(-2)"),
    "member": ("return Side.B if x is Side.A else x", "f(Side.A) is Side.B"),
    "settings": ("return x.rate * Fraction(1, 3)", "f(SimpleNamespace(rate=2)).denominator"),
    "global_draws": (
        "return np.random.rand() + random.random()",
        "seeded(lambda: f(0), np.random.rand)",
    ),
    "older_draws": ("return x.rand()", "[f(r := np.random.RandomState(1)), f(r), r.rand()]"),
}
STEP = "[p.data.sub_(p.grad) for p in x]"
TORCH = {
    "named_slope": ("return Pair(2 * x, x * x)", "slope(lambda w: f(w).b)"),
    "dict_slope": ("return {'a': x * x}", "slope(lambda w: f(w)['a'])"),
    "keyword_slope": ("return x * y", "slope(lambda w: f(3.0, y=w))"),
    "held_slope": ("x.n = x.held ** 3", "slope(lambda w: f(b := Box(w)) or b.n)"),
    "changed_slope": ("x.mul_(x.clone())", "slope(lambda w: f(y := 2 * w) or y)"),
    "later_slope": ("return x[0] ** 2", "slope(lambda w: (f(s := [w]), s.clear())[0])"),
    "drawn_slope": ("return x * torch.rand(2)", "seeded(lambda: slope(lambda w: f(w)))"),
    "leaf": ("return torch.ones(x, requires_grad=True)", "((w := f(2)) @ w).backward() or w.grad"),
    "step": (STEP, "stepped(lambda net: f(net.parameters()))"),
    "adam": ("x.step()", "stepped(lambda n: [f(o := torch.optim.Adam(n.parameters())), f(o)])"),
    "own_optimiser": ("x.step()", "stepped(lambda net: f(Plain(net.parameters(), {})))"),
    "tied": ("return nn.Sequential(a := nn.Linear(x, x), a)", "len([*f(2).parameters()])"),
    "wrapped": ("return nn.Sequential(x)", "f(layer := nn.Linear(1, 1))[0] is layer"),
    "attention": ("return x(*[torch.ones(1, 2)] * 3)[0]", "seeded(lambda: f(ATTENTION(2, 1)))"),
    "torch_draws": ("return torch.rand(2, generator=x)", "[f(g := torch.Generator()), f(g)]"),
    "gaps_in": ("return x[1].view(-1)", "f([w := torch.eye(2), w.T if OWN else w])"),
    "grown": ("x.data = x.data.repeat(2); return x.data[2:]", "f(ones())"),
    "data_in": ("x[1].sub_(1); return x[0] @ x[0]", "slope(lambda w: f([w, w.data]) * 1)"),
    "viewed_slope": ("return x.view(1, 2)", "slope(lambda w: f(y := w.exp()) * y)"),
    "shared_array": ("x[0].add_(1); return x[1].sum()", "f([w := torch.ones(2), w.numpy()])"),
    "no_graph": ("return x * 2", "torch.no_grad()(lambda: f(ones()).requires_grad)()"),
    "own_graph": ("return slope(lambda w: w * x)", "torch.set_grad_enabled(not OWN) and f(3)"),
    "short": ("return x * 3", "f(ones().detach().bfloat16()).element_size()"),
    "hooked_unused": ("return x.bias.shape[0]", "f(nn.utils.spectral_norm(nn.Linear(2, 2)))"),
    "largest": ("return x.max(0)", "f(torch.arange(3.0)).indices"),
}
BEYOND = {
    "hooked": (
        "return x(torch.ones(1))",
        "((m := nn.Identity()).register_forward_hook(lambda *a: 2 * a[2]), f(m))[1]",
    ),
    "counting_table": ("return (d := defaultdict(lambda: len(d)))", "[(d := f(0))[5], d[7]]"),
    "function_in": ("return x(2)", "f(lambda n: 3 * n)"),
    "function_out": ("return lambda n: x * n", "f(2)(3)"),
    "unknown_class": ("return Box(x)", "f(2).twice()"),
    "table_out": ("return defaultdict(lambda: x)", "f(2)['a']"),
    "backward": ("x.backward()", "f(((w := torch.ones(2).requires_grad_()) @ w)) or w.grad"),
    "curved": (
        "return x ** 3",
        "slope(lambda w: torch.autograd.grad(f(w) @ w, w, None, True, True)[0])",
    ),
}
HEAD = """import enum, random
import numpy as np
from collections import Counter, OrderedDict, defaultdict, deque, namedtuple
from fractions import Fraction
from types import SimpleNamespace
OWN = False
Pair = namedtuple("Pair", "a b")
class Box:
    def __init__(self, held=None):
        self.n, self.held = 0, held
    def twice(self):
        return 2 * self.held
class Side(enum.Enum):
    A, B = 1, 2
def ring():
    first = Box(Box())
    first.held.held = first
    return first
def chain(length):
    return Box(chain(length - 1)) if length else None
def last(box):
    return last(box.held) if box.held else box
def seeded(*draws):
    random.seed(1), np.random.seed(2)
    return [draw() for draw in draws * 2]
"""
TORCH_HEAD = """import torch
from torch import nn
ATTENTION = nn.MultiheadAttention
def ones():
    return torch.ones(2, requires_grad=True)
def seeded(draw):
    torch.manual_seed(3)
    return [draw(), draw()]
def slope(function):
    return torch.autograd.grad(function(w := ones()).sum(), w)[0]
def stepped(step):
    torch.manual_seed(3)
    (net := nn.Linear(2, 1))(torch.ones(2)).backward()
    step(net)
    return net.weight
class Plain(torch.optim.Optimizer):
    def step(self):
        for p in self.param_groups[0]["params"]:
            p.data -= p.grad
"""
PAIR = """
def {name}(x, *, y=None):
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


def marked(root, cases, head, more=""):
    """Mark a file in which every helper is wrong, and every caller is right."""

    def source(body=None):
        return head + "".join(
            PAIR.format(name=name, body=body or right, use=re.sub(r"\bf\(", f"{name}(", use))
            for name, (right, use) in cases.items()
        )

    points = ", ".join(f"{name}: {{points: 1}}, uses_{name}: {{points: 1}}" for name in cases)
    checks = "".join(CHECKS.format(name=name) for name in cases)
    with marker(course(root, f"{more}functions: {{{points}}}", source(), checks)) as mark:
        wrong = source("return -5").replace("return 7", "return 8")
        return mark(wrong.replace("OWN = False", "OWN = True"))


@pytest.fixture(scope="module")
def parts(tmp_path_factory):
    plain = {name: case for name, case in (CASES | BEYOND).items() if "torch" not in repr(case)}
    rest = {name: case for name, case in (TORCH | BEYOND).items() if name not in plain}
    return marked(tmp_path_factory.mktemp("numpy"), plain, HEAD) | marked(
        tmp_path_factory.mktemp("torch"), rest, HEAD + TORCH_HEAD, "library: torch\n"
    )


@pytest.mark.parametrize("name", CASES | TORCH)
def test_the_caller_gets_what_a_right_helper_would_give(parts, name):
    caller = parts[f"uses_{name}"]
    assert (parts[name].score, caller.score, caller.helped_by) == (0, 1, [name])


@pytest.mark.parametrize("name", BEYOND)
def test_a_caller_that_cannot_be_helped_is_pointed_at_its_helper(parts, name):
    caller = parts[f"uses_{name}"]
    assert (caller.score, caller.notes) == (0, [f"It calls your `{name}`. Put that right first."])
