"""Gradients cross a stand-in, and results of unusual kinds are marked for what they hold."""

import textwrap

import pytest

from tests.shapes.kit import HEAD, changed, course, marker, scores

RIGHT = """
    import torch

    def clip(model, log):
        ### BEGIN SOLUTION
        if log is not None:
            log.append(1)
        for p in model.parameters():
            if p.grad is not None:
                p.grad.clamp_(-0.1, 0.1)
        ### END SOLUTION

    def clipped(model, x):
        ### BEGIN SOLUTION
        model(x).sum().backward()
        held = model.weight.grad
        clip(model, log := [])
        return held * len(log)
        ### END SOLUTION

    def penalty(weights):
        ### BEGIN SOLUTION
        return sum((w**2).sum() for w in weights)
        ### END SOLUTION

    def total(w, v):
        ### BEGIN SOLUTION
        return (w @ v) + penalty([w, v])
        ### END SOLUTION

    def doubled(x):
        ### BEGIN SOLUTION
        return 2 * x
        ### END SOLUTION
"""
YAML = """
    library: torch
    functions:
      clip: {points: 1}
      clipped: {points: 1}
      penalty: {points: 1}
      total: {points: 1}
      doubled: {points: 1, forbid: [torch.nn.functional.unfold]}
"""
CLIPPED = """
import torch

def test_clipped(student, reference):
    model, x = torch.nn.Linear(3, 2), torch.tensor([[1.0, -2.0, 3.0]])
    assert_matches(student.clipped(model, x), reference.clipped(model, x))
"""
CHECKS = """
def test_clip(student):
    model = keep(student, torch.nn.Linear(1, 1))
    model.kept(-torch.ones(1)).backward()
    student.clip(model, keep(student, []))
    assert_matches(gradients_of(model)[0], -0.1, label="the gradient")

def test_penalty(student):
    assert_matches(student.penalty([torch.ones(2), torch.ones(3)]), 5.0)

def test_total(student):
    w, v = torch.randn(2, 3)
    assert_matches(student.total.gradient(w, v), v + 2 * w)

def test_doubled(student):
    x = torch.randn(210_000)
    assert_matches(student.doubled(x), 2 * x)
"""


@pytest.fixture(scope="module")
def mark_source(tmp_path_factory):
    more = {"public": {"test_public.py": HEAD + CLIPPED}}
    root = course(tmp_path_factory.mktemp("torch"), YAML, RIGHT, CLIPPED + CHECKS, **more)
    with marker(root) as mark:
        yield mark


@pytest.fixture
def mark(mark_source):
    return lambda old, new: mark_source(changed(RIGHT, old, new))


@pytest.mark.parametrize(
    ("old", "new", "wrong"),
    [
        ("(-0.1, 0.1)", "(max=0.1)", ["clip"]),
        ("(w**2)", "(w * 2)", ["penalty"]),
        ("len(log)", "2", ["clipped"]),
        ("2 * x", "(2 * x.unfold(0, 1, 1)[:, 0]).tolist()", []),
    ],
)
def test_only_what_is_wrong_loses_marks(mark, old, new, wrong):
    assert [name for name, score in scores(mark(old, new)).items() if not score] == wrong


CLIPPED_ANOTHER_WAY = {
    "a backward hook": """
        def clipped(model, x):
            calls = []
            model.register_full_backward_hook(lambda *_: calls.append(1))
            clip(model, [])
            model(x.requires_grad_()).sum().backward()
            return (model.weight.grad * len(calls)).clamp(-0.1, 0.1)
    """,
    "a model of 3 MB": """
        def clipped(model, x):
            model(x).sum().backward()
            clip(torch.nn.Linear(900, 900), None)
            return model.weight.grad.clamp(-0.1, 0.1)
    """,
}


@pytest.mark.parametrize("style", CLIPPED_ANOTHER_WAY)
def test_a_model_comes_back_whole_from_a_stand_in(mark_source, style):
    broken = changed(RIGHT, "if log is not None:", "if log.lenght:")
    parts = mark_source(broken + textwrap.dedent(CLIPPED_ANOTHER_WAY[style]))
    assert [name for name, score in scores(parts).items() if not score] == ["clip"]
    assert parts["clipped"].helped_by == ["clip"]


def test_torchs_own_not_implemented_error_is_no_unfinished_code(mark):
    assert mark("2 * x", "x.long().softmax(0)")["doubled"].cause == "exception"
    assert mark("2 * x", "torch.nn.ModuleList()(x)")["doubled"].cause == "exception"
    assert (
        mark("return 2 * x", "x = x\n    raise NotImplementedError")["doubled"].cause
        == "unfinished"
    )


RECURRENT = """
    import torch

    class Net(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.lstm = torch.nn.LSTM(2, 3)

        def forward(self, x, state):
            ### BEGIN SOLUTION
            return self.lstm(x, state)
            ### END SOLUTION

    def last_cell(net, x):
        ### BEGIN SOLUTION
        state = None
        for step in x.split(1):
            _, state = net(step, state)
        return state[1]
        ### END SOLUTION
"""
RECURRENT_CHECKS = """
    import torch

    def both(student, reference):
        theirs, ours = student.Net(), reference.Net()
        set_parameters(theirs, parameters_of(ours))
        return theirs, ours, torch.randn(3, 2)

    def test_forward(student, reference):
        theirs, ours, x = both(student, reference)
        assert_matches(theirs(x, None), ours(x, None))

    @pytest.mark.marks("last_cell")
    def test_last_cell(student, reference):
        theirs, ours, x = both(student, reference)
        expected = reference.last_cell.gradient(ours, x, wrt=1)
        assert_matches(student.last_cell.gradient(theirs, x, wrt=1), expected)
"""


def test_gradients_pass_through_the_state_of_an_lstm_that_has_a_stand_in(tmp_path):
    yaml = "library: torch\nfunctions: {Net.forward: {points: 1}, last_cell: {points: 2}}"
    wrong = changed(RECURRENT, "lstm(x, state)", "lstm(x.cos(), state)")
    tested = "SIZES = [2, 3]\nprint(Net, last_cell, SIZES)\n"
    with marker(course(tmp_path, yaml, RECURRENT, RECURRENT_CHECKS)) as mark:
        assert scores(mark(wrong)) == {"Net.forward": 0, "last_cell": 2}
        assert scores(mark(changed(wrong, "LSTM(2, 3)", "LSTM(*SIZES)") + tested)) == {
            "Net.forward": 0,
            "last_cell": 2,
        }
        cut = changed(wrong, "    return state[1]", "    return state[1].detach() + 0 * x.sum()")
        assert scores(mark(cut))["last_cell"] == 0
