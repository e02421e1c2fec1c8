"""`forbid`, `must_call`, `loops` and `max_slowdown`."""

import pytest

from tests.shapes.kit import course, marker

YAML = """
    library: torch
    forbid: [scipy, torch.nn.functional.softmax, sklearn]
    functions:
      soft: {points: 1}
      squares: {points: 1, forbid: [numpy.square]}
      total: {points: 1, must_call: [squares], loops: false}
      fast: {points: 1, max_slowdown: 3}
"""
BODIES = {
    "soft": "e = torch.exp(x - x.max())\n    return e / e.sum()",
    "squares": "return x * x",
    "total": "return squares(x).sum()",
    "fast": "return np.cumsum(x)[-1]",
}
IMPORTS = "import functools\nimport numpy as np\nimport torch\nimport torch.nn.functional as F\n"
HIDDEN = '''
    import torch

    def test_soft(student):
        """Softmax."""
        x = torch.randn(4)
        assert_matches(student.soft(x), x.softmax(0))

    def test_squares(student, rng):
        """Squares."""
        x = rng.normal(size=4)
        assert_matches(student.squares(x), x**2)

    def test_total(student, rng):
        """Their sum."""
        x = rng.normal(size=4)
        assert_matches(student.total(x), x @ x)

    def test_fast(student):
        """A long sum."""
        assert_matches(student.fast(np.ones(1000)), 1000.0)
'''


def source(above="", below="", **bodies):
    functions = (f"def {name}(x):\n    {body}\n" for name, body in (BODIES | bodies).items())
    return "\n".join([IMPORTS, above, *functions, below])


@pytest.fixture(scope="module")
def mark(tmp_path_factory):
    starter = source(**dict.fromkeys(BODIES, "raise NotImplementedError"))
    root = tmp_path_factory.mktemp("rules")
    with marker(course(root, YAML, source(), HIDDEN, public={"starter.py": starter})) as mark:
        yield mark


@pytest.mark.parametrize(
    ("above", "line"),
    [
        ("", "return F.softmax(x, 0)"),
        ("", "return x.softmax(0)"),
        ("", "return torch.softmax(x, 0)"),
        ("", "return torch.special.softmax(x, 0)"),
        ("", "return torch.ops.aten.softmax(x, 0)"),
        ("", "return torch.Tensor.softmax(x, 0)"),
        ("", "return getattr(F, 'soft' + 'max')(x, 0)"),
        ("", "return functools.reduce(F.softmax, [x, 0])"),
        ("from torch.nn.functional import softmax as mine", "return mine(x, 0)"),
        ("table = {'f': F.softmax}", "return table['f'](x, 0)"),
        ("from scipy.special import softmax", "return softmax(x.numpy())"),
        ("import scipy.special as s", "return (e := s.exp2(x.numpy() / np.log(2))) / e.sum()"),
        ("from sklearn.utils.extmath import softmax", "return softmax(x[None].numpy())[0]"),
    ],
)
def test_a_forbidden_name_is_caught_however_it_is_reached(mark, above, line):
    part = mark(source(above, soft=line))["soft"]
    assert (part.score, part.cause) == (0, "forbidden")
    assert line in part.message
    listing = part.code[0]
    assert listing.source.split("\n")[listing.error_line - listing.first_line].strip() == line


@pytest.mark.parametrize(
    ("above", "body"),
    [
        ("rows = functools.partial(F.softmax, dim=0)", "return rows(x)"),
        ("def helper(x):\n    return x.softmax(0)", "return helper(x)"),
        ("", "try:\n        return F.softmax(x, 0)\n    except BaseException:\n        pass"),
    ],
)
def test_so_it_is_in_a_helper_or_a_try(mark, above, body):
    part = mark(source(above, soft=body))["soft"]
    assert (part.score, part.cause) == (0, "forbidden")
    assert "softmax" in part.message.partition(": ")[2]


@pytest.mark.parametrize(
    "work",
    [
        source(),
        source(soft="return torch.nn.Softmax(0)(x)"),
        source(soft="return torch.exp(F.log_softmax(x, 0))"),
        source("import scipy.special", "x = torch.ones(3)\nprint(soft(x) - F.softmax(x, 0))"),
        source("def softmax(x):\n    return x.exp() / x.exp().sum()", soft="return softmax(x)"),
        source("TABLE = [n for n in range(3)]", total="return squares(x).sum() + TABLE[0]"),
        source("apply = squares", total="return np.square(x).sum() + 0 * apply(x).sum()"),
    ],
    ids=["plain", "inner call", "another name", "scratch", "own name", "top-level loop", "alias"],
)
def test_honest_code_breaks_no_rule(mark, work):
    assert {part.status for part in mark(work).values()} == {"passed"}


@pytest.mark.parametrize(
    "answer",
    ["soft = F.softmax", "from scipy.special import softmax as soft"],
)
def test_a_forbidden_function_cannot_be_the_answer_itself(mark, answer):
    part = mark(IMPORTS + answer)["soft"]
    assert (part.score, part.cause) == (0, "forbidden")


@pytest.mark.parametrize("decorator", ["torch.jit.script", "torch.no_grad()", "functools.cache"])
def test_an_own_function_may_have_a_forbidden_ones_name(mark, decorator):
    own = f"@{decorator}\ndef softmax(x):\n    {BODIES['soft']}\nsoft = softmax"
    assert mark(IMPORTS + own)["soft"].status == "passed"


def test_a_function_that_breaks_a_rule_costs_its_caller_nothing(mark):
    parts = mark(source(squares="return np.square(x)"))
    assert (parts["squares"].score, parts["total"].score) == (0, 1)


@pytest.mark.parametrize(
    "bodies",
    [
        {"total": "return sum(v for v in squares(x))"},
        {"total": "return sum(map(squares, x))"},
        {"total": "return np.vectorize(squares)(x).sum()"},
        {"total": "while True:\n        return squares(x).sum()"},
        {"squares": "return np.array([v * v for v in x])"},
    ],
)
def test_loops_are_found_in_every_form(mark, bodies):
    parts = mark(source(**bodies))
    assert (parts["total"].score, parts["total"].cause) == (0, "loop")
    assert next(iter(bodies.values())).split("\n")[0] in parts["total"].message
    assert parts["squares"].score == 1


def test_a_demanded_call_must_really_happen(mark):
    part = mark(source(total="return x @ x if len(x) else squares(x)"))["total"]
    assert (part.score, part.message) == (0, "`total` must call `squares`, but does not.")


def test_a_demanded_call_may_be_made_by_another_name(mark):
    work = source("def own(x):\n    return x * x\n", "squares = own", total="return own(x).sum()")
    assert mark(work)["total"].score == 1


def test_a_right_result_may_be_too_slow(mark):
    spin = "from time import process_time as t\n    end = t() + 0.3\n    while t() < end: pass"
    part = mark(source(fast=f"{spin}\n    return x.sum()"))["fast"]
    assert (part.score, part.cause) == (0, "too_slow")


def test_a_call_that_is_made_once_breaks_its_rule_in_every_check(tmp_path):
    hidden = '''
        @pytest.mark.parametrize("again", [False, True])
        def test_fit(student, again):
            """Fits."""
            assert_matches(student.fit(np.arange(3.0)), 1.0)
    '''
    reference = "def fit(x):\n    ### BEGIN SOLUTION\n    return x.sum() / 3\n    ### END SOLUTION"
    yaml = "functions: {fit: {points: 2, once: true, forbid: [numpy.mean]}}"
    with marker(course(tmp_path, yaml, reference, hidden)) as mark:
        assert mark("def fit(x):\n    return x.mean()")["fit"].score == 0
