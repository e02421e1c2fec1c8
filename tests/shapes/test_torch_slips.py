"""Slips that are common with batches and in a training step."""

import pytest

from tests.shapes.kit import changed, course, marker, scores

RIGHT = """
    import torch

    def mix(weights, values):
        ### BEGIN SOLUTION
        return torch.bmm(weights.transpose(1, 2), values)
        ### END SOLUTION

    def errors(x, w, y):
        ### BEGIN SOLUTION
        guess = torch.tanh(x @ w).flatten()
        ### END SOLUTION
        assert guess.shape == y.shape
        return y - guess

    def fit(w, x):
        ### BEGIN SOLUTION
        w = w.clone().requires_grad_()
        optimiser = torch.optim.SGD([w], lr=0.1)
        for _ in range(3):
            loss = (x @ w).tanh().sum()
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
        return w.detach()
        ### END SOLUTION

    def pieces(x):
        ### BEGIN SOLUTION
        return [row.cumsum(0) for row in x]
        ### END SOLUTION

    def shrink(x):
        ### BEGIN SOLUTION
        return x - x.abs().sqrt()
        ### END SOLUTION

    def total(x):
        ### BEGIN SOLUTION
        return shrink(torch.cat(pieces(x)).exp())
        ### END SOLUTION
"""
SHAPES = {
    "mix": [(2, 3, 4), (2, 3, 5)],
    "errors": [(4, 3), (3, 1), (4,)],
    "fit": [(3,), (4, 3)],
    "pieces": [(2, 3)],
    "shrink": [(6,)],
    "total": [(2, 3)],
}
CHECK = """
    def test_{0}(student, reference, rng):
        arguments = [torch.tensor(rng.normal(size=shape)) for shape in {1}]
        assert_matches(student.{0}(*arguments), reference.{0}(*arguments))
"""


@pytest.fixture(scope="module")
def mark(tmp_path_factory):
    yaml = "library: torch\nfunctions:" + "".join(f"\n  {name}: {{points: 10}}" for name in SHAPES)
    checks = "\n    import torch\n" + "".join(CHECK.format(*pair) for pair in SHAPES.items())
    with marker(course(tmp_path_factory.mktemp("c"), yaml, RIGHT, checks, slip_cost=40)) as mark:
        yield mark


@pytest.mark.parametrize(
    ("name", "lost", "shown"),
    [
        ("mix", ".transpose(1, 2)", "weights.transpose(-2, -1)"),
        ("errors", ".flatten()", ".squeeze(-1)"),
        ("fit", "optimiser.zero_grad()", "optimiser.zero_grad()"),
        ("fit", "loss.backward()", "loss.backward()"),
        ("fit", "optimiser.step()", "optimiser.step()"),
    ],
)
def test_what_is_left_out_is_found(mark, name, lost, shown):
    part = mark(changed(RIGHT, lost, ""))[name]
    assert part.score == 6 and [shown in slip.edited for slip in part.slips] == [True]


def test_the_starters_assert_is_never_the_slip(mark):
    work = changed(RIGHT, "torch.tanh(x @ w).flatten()", "torch.tanh(x @ w).reshape(1, 1, 1, -1)")
    assert not any("assert" in slip.kind for slip in mark(work)["errors"].slips)


def test_a_caller_that_relies_on_one_helpers_form_does_not_pay_for_anothers_slip(mark):
    work = changed(RIGHT, "[row.cumsum(0) for row in x]", "torch.cat([row.cumsum(0) for row in x])")
    work = changed(changed(work, "torch.cat(pieces(x))", "pieces(x)"), "x - x.abs", "x + x.abs")
    marks = scores(mark(work))
    assert (marks["pieces"], marks["shrink"], marks["total"]) == (6, 6, 10)


def test_a_helper_is_not_edited_where_that_would_break_its_other_caller(tmp_path):
    right = """
        import torch

        def value(x):
            ### BEGIN SOLUTION
            out = x.tanh() @ torch.ones(3, dtype=x.dtype)
            return out
            ### END SOLUTION

        def loss(x):
            ### BEGIN SOLUTION
            return ((value(x) - x[:, 0]) ** 2).mean()
            ### END SOLUTION

        def gain(x):
            ### BEGIN SOLUTION
            return x[:, 1] - value(x)
            ### END SOLUTION
    """
    names = "value", "loss", "gain"
    yaml = "library: torch\nfunctions:" + "".join(f"\n  {name}: {{points: 10}}" for name in names)
    checks = "\n    import torch\n" + "".join(CHECK.format(name, [(5, 3)]) for name in names)
    work = changed(changed(right, "ones(3,", "ones(3, 1,"), "- value(x)", "- value(x)[:, 0]")
    with marker(course(tmp_path, yaml, right, checks, slip_cost=40)) as mark:
        parts = mark(work)
    assert scores(parts) == {"value": 10, "loss": 6, "gain": 10}
    assert ["value(x).squeeze()" in slip.edited for slip in parts["loss"].slips] == [True]


@pytest.mark.parametrize(
    ("name", "right", "wrong"),
    [
        ("fit", "optimiser.step()", "optimizer.step()"),
        ("errors", "return y - guess", "return torch.ones_like(guess) - guess"),
        ("errors", "return y - guess", "return torch.randn_like(guess) - guess"),
    ],
    ids=["a misspelt name", "one expression for another", "an operand for another"],
)
def test_one_replacement_is_one_slip(mark, name, right, wrong):
    assert mark(changed(RIGHT, right, wrong))[name].score == 6


@pytest.mark.parametrize("form", [".float()", ".tolist()"])
def test_a_caller_that_cannot_use_its_right_helper_s_result_loses_one_slip(tmp_path, form):
    right = """
        import torch

        def labels(x):
            ### BEGIN SOLUTION
            return x.argmax(1)
            ### END SOLUTION

        def loss(x):
            ### BEGIN SOLUTION
            return torch.nn.functional.cross_entropy(x, labels(x))
            ### END SOLUTION
    """
    yaml = "library: torch\nfunctions: {labels: {points: 10}, loss: {points: 10}}"
    checks = "".join(CHECK.format(name, [(5, 3)]) for name in ("labels", "loss"))
    root = course(tmp_path, yaml, right, f"\n    import torch\n{checks}", slip_cost=40)
    with marker(root) as mark:
        parts = mark(changed(right, "argmax(1)", f"argmax(1){form}"))
    assert scores(parts) == {"labels": 10, "loss": 6}
    assert parts["loss"].notes[0].startswith("It passes beside the course's `labels`")
