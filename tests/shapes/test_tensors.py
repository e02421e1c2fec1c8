"""A tensor reaches the code as the check made it, or `verify` says that it does not."""

from textwrap import dedent, indent

import pytest

from tests.shapes.kit import changed, course, marker, scores
from tests.toy import autograder

TANH = """
    import torch

    def forward(x):
        ### BEGIN SOLUTION
        return torch.tanh(x)
        ### END SOLUTION

    def slope(y, scale=1):
        ### BEGIN SOLUTION
        return (1 - y * y) * float(scale)
        ### END SOLUTION
"""
TANH_YAML = "library: torch\nfunctions: {forward: {points: 1}, slope: {points: 1}}"


def tanh_course(root, reference, check, mark=""):
    hidden = "import torch\ndef test_forward(student):\n"
    hidden += "    assert_matches(student.forward(x := torch.randn(3)), x.tanh())\n"
    hidden += f"{mark}\ndef test_slope(student, reference):\n    x = torch.randn(2, 3)\n"
    return marker(course(root, TANH_YAML, reference, hidden + indent(dedent(check), "    ")))


@pytest.mark.parametrize("side", ["student", "reference"])
@pytest.mark.parametrize("then", ["", " * 0.5", ".reshape(3, 2).T.copy()", ".mean(0)"])
def test_a_result_is_a_tensor_for_the_next_part(tmp_path, side, then):
    check = f"y = {side}.forward(x){then}\nassert_matches(student.slope(y), reference.slope(y))"
    with tanh_course(tmp_path, TANH, check, "@pytest.mark.marks('slope')") as mark:
        assert mark(changed(TANH, "y * y", "y.pow(2)"))["slope"].score == 1
        assert mark(changed(TANH, "y * y", "y.pow(3)"))["slope"].score == 0


def test_the_references_result_is_a_tensor_beside_another(tmp_path):
    check = """
        y = reference.forward(x)
        assert_matches(student.slope(y, torch.tensor(2)), 2 - 2 * y * y)
    """
    with tanh_course(tmp_path, TANH, check) as mark:
        assert scores(mark(changed(TANH, "y * y", "y.pow(2)"))) == {"forward": 1, "slope": 1}


def test_a_part_that_is_given_no_tensor_gets_an_array_on_both_sides(tmp_path):
    for_arrays = changed(TANH, "y * y", "y.astype(float) ** 2")
    check = "y = reference.forward(x)\nassert_matches(student.slope(y), reference.slope(y))"
    with tanh_course(tmp_path, for_arrays, check) as mark:
        assert scores(mark(changed(TANH, "y * y", "y * y.copy()"))) == {"forward": 1, "slope": 1}


def test_a_check_computes_with_a_result_as_with_any_array(tmp_path):
    check = """
        y = student.slope(x)
        assert round(y.sum() - y.mean(1).sum() * 3) == 0 and repr(y).startswith("array([[")
        assert_matches(y, 1 - x * x)
    """
    with tanh_course(tmp_path, TANH, check) as mark:
        assert mark(changed(TANH, "y * y", "y**2"))["slope"].score == 1


HEAD = "import torch\nfrom torch import nn\n"


def one_function(root, source, check, options=""):
    """Write a course whose one function, `f`, is all the student's work."""
    first, _, body = dedent(source).strip().partition("\n")
    reference = f"{HEAD}{first}\n    ### BEGIN SOLUTION\n{body}\n    ### END SOLUTION"
    hidden = f"{HEAD}def test_f(student, reference):\n    'It is right.'\n"
    yaml = f"library: torch\nfunctions: {{f: {{points: 1, {options}}}}}"
    return course(root, yaml, reference, hidden + indent(dedent(check), "    "))


def marks_of(root, source, *edits):
    with marker(root) as mark:
        return [mark(HEAD + changed(source, *edit))["f"].score for edit in edits]


CLIP = """
    def f(params, most):
        grads = [p.grad for p in params if p.grad is not None]
        scale = min(1, most / sum((g**2).sum() for g in grads) ** 0.5) if grads else 1
        for g in grads: g.mul_(scale)
"""
CLIP_CHECK = """
    def after(side):
        p, frozen = nn.Parameter(torch.ones(3)), nn.Parameter(torch.ones(2), requires_grad=False)
        p.grad = g.clone()
        side.f([p, frozen], 0.01)
        assert frozen.grad is None and not frozen.requires_grad
        return p.grad

    g = torch.randn(3)
    assert_matches(after(student), after(reference), label="the gradient")
"""


def test_a_step_in_place_may_change_gradients(tmp_path):
    root = one_function(tmp_path, CLIP, CLIP_CHECK, "in_place: true")
    loop = "for g in grads: g.mul_(scale)"
    right = [
        (loop, "nn.utils.clip_grad_norm_(params, most)"),
        (loop, "params[0].grad = grads[0] * scale"),
    ]
    wrong = [
        ("** 0.5", ""),
        (loop, "for g in grads: g = g * scale"),
        (loop, "params[0].grad = None"),
        (loop, f"{loop}; params[1].requires_grad_()"),
    ]
    assert marks_of(root, CLIP, *right, *wrong) == [1, 1, 0, 0, 0, 0]


def test_a_gradient_that_is_replaced_stays_as_it_was_for_its_other_holders(tmp_path):
    source = "def f(p):\n    p.grad = p.grad * 2"
    check = """
        p = nn.Parameter(torch.ones(3))
        p.grad = g = torch.randn(3)
        student.f(p)
        assert_matches(p.grad, 2 * g)
    """
    root = one_function(tmp_path, source, check, "in_place: true")
    assert marks_of(root, source, ("* 2", "+ p.grad"), ("= p.grad * 2", "*= 2")) == [1, 0]


STEP = """
    def f(params, lr):
        with torch.no_grad():
            for p in params:
                if isinstance(p, nn.Parameter) and p.grad is not None: p -= lr * p.grad
"""
STEP_CHECK = """
    p = nn.Parameter(w := torch.randn(3))
    p.grad = {}
    expected = w - 0.5 * p.grad
    student.f([p], 0.5)
    assert_matches(p, expected, label="the parameter")
"""


def test_a_step_in_place_gets_parameters_and_an_example_shows_their_gradients(tmp_path):
    root = one_function(tmp_path, STEP, STEP_CHECK.format("torch.randn(3)"), "in_place: true")
    edits = ("p -= lr * p.grad", "p.sub_(p.grad, alpha=lr)"), ("with torch.no_grad()", "if lr")
    assert marks_of(root, STEP, *edits) == [1, 0]
    with marker(root) as mark:
        part = mark(HEAD + changed(STEP, "-=", "+="))["f"]
    assert part.score == 0 and "] with .grad [" in part.example.arguments["params"]


def test_an_example_shows_no_graded_gradient(tmp_path):
    check = STEP_CHECK.format("g = torch.tensor([0.123, 0.456, 0.789, 1.5, 2.5])")
    check = changed(check, "randn(3)", "zeros(5)").replace("0.5", "lr")
    root = one_function(tmp_path, STEP, "lr = torch.rand(()).item()" + check, "in_place: true")
    with marker(root) as mark:
        assert mark(HEAD + changed(STEP, "-=", "+="))["f"].score == 0
        assert "0.456" not in mark.page


@pytest.mark.parametrize(
    "tie", ["model[2].weight = model[0].weight", "model[2] = model[0]", "model[1][0] = model[2]"]
)
@pytest.mark.parametrize("passed", ["model", "keep(student, model)"])
def test_a_model_keeps_what_it_shares(tmp_path, tie, passed):
    source = "def f(model):\n    return sum(p.numel() for p in model.parameters())"
    check = f"""
        model = nn.Sequential(nn.Linear(3, 3), nn.Sequential(nn.Linear(3, 3)), nn.Linear(3, 3))
        {tie}
        assert_matches(student.f({passed}), sum(p.numel() for p in model.parameters()))
    """
    edits = ("p.numel()", "p.nelement()"), ("parameters()", "state_dict().values()")
    assert marks_of(one_function(tmp_path, source, check), source, *edits) == [1, 0]


@pytest.mark.parametrize(
    ("made", "body"),
    [
        ("x.to_sparse()", "a.values().sum()"),
        ("x.to_sparse_csr()", "a.values()[: a.crow_indices()[-1]].sum()"),
        ("x.to(torch.complex64)", "(a @ torch.ones(3, dtype=torch.complex64)).sum().real"),
    ],
)
def test_a_tensor_keeps_its_kind(tmp_path, made, body):
    source = "def f(a):\n    return a.to_dense().sum().real"
    root = one_function(
        tmp_path, source, f"x = torch.randn(2, 3)\nassert_matches(student.f({made}), x.sum())"
    )
    assert marks_of(root, source, ("a.to_dense().sum().real", body)) == [1]


def test_a_sparse_or_short_tensor_may_be_changed_in_place(tmp_path):
    source = "def f(tensors):\n    for t in tensors: t.mul_(2)"
    check = """
        x = torch.randn(2, 3).bfloat16()
        tensors = [x.clone(), x.float().to_sparse()]
        student.f(tensors)
        assert_matches(tensors, [2 * x, 2 * x])
    """
    root = one_function(tmp_path, source, check, "in_place: true")
    assert marks_of(root, source, ("t.mul_(2)", "t *= 2"), ("(2)", "(3)")) == [1, 0]


NORM = """
    def f(model):
        return 1 + sum(float((p.grad**2).sum()) for p in model.parameters() if p.grad is not None)
"""
OUTPUT = "def f(model):\n    return model(torch.ones(3))"


@pytest.mark.parametrize(
    ("source", "passed", "is_refused"),
    [(NORM, "model", True), (NORM, "keep({}, model)", True), (OUTPUT, "model", False)],
)
def test_verify_refuses_a_check_that_needs_gradients_which_stay_behind(
    tmp_path, source, passed, is_refused
):
    got, expected = (f"{side}.f({passed.format(side)})" for side in ("student", "reference"))
    check = f"""
        model = nn.Linear(3, 2)
        model(torch.randn(3)).sum().backward()
        assert_matches({got}, {expected})
    """
    done = autograder("verify", "--seeds", 1, cwd=one_function(tmp_path, source, check))
    assert ("does not arrive" in " ".join(done.stdout.split())) is is_refused
    assert bool(done.returncode) is is_refused, done.stdout
