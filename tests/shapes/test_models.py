"""torch models that are marked by class and by method, and training to a sliding score."""

import numpy as np
import pytest

from tests.shapes.kit import changed, course, marker, scores

REFERENCE = """
    import torch
    from torch import nn

    class Gate(nn.Module):
        ### BEGIN SOLUTION
        ### END SOLUTION
        def __init__(self, width):
            super().__init__()
            self.value = nn.Linear(width, width)
            self.gate = nn.Linear(width, width)

        def forward(self, x):
            return self.value(x) * torch.sigmoid(self.gate(x))

    class Block(nn.Module):
        def __init__(self, width):
            super().__init__()
            self.inner = Gate(width)
            self.norm = nn.LayerNorm(width)

        def forward(self, x):
            ### BEGIN SOLUTION
            return self.norm(x + self.inner(x))
            ### END SOLUTION
"""
STARTER = """
    class Gate:
        def __init__(self, width):
            raise NotImplementedError
        def forward(self, x):
            raise NotImplementedError

    class Block:
        def __init__(self, width):
            pass
        def forward(self, x):
            raise NotImplementedError
"""
HIDDEN = '''
    import torch

    @pytest.fixture
    def compare(student, reference):
        def compare(name):
            ours, theirs = getattr(reference, name)(3), getattr(student, name)(3)
            x = torch.randn(4, 3)
            set_parameters(theirs, parameters_of(ours))
            assert_matches(theirs(x), ours(x))
            for net in (ours, theirs):
                net.kept(x)[:, 0].sum.kept().backward()
            assert_matches(gradients_of(theirs), gradients_of(ours), label="the list of gradients")
        return compare

    def test_gate(compare):
        """The gate."""
        compare("Gate")

    def test_block(compare):
        """The block."""
        compare("Block")
'''


@pytest.fixture(scope="module")
def mark(tmp_path_factory):
    yaml = "library: torch\nfunctions: {Gate: {points: 2}, Block.forward: {points: 3}}"
    root = tmp_path_factory.mktemp("models")
    with marker(course(root, yaml, REFERENCE, HIDDEN, public={"starter.py": STARTER})) as mark:
        yield mark


def test_weights_are_matched_by_name(mark):
    value, gate = "self.value = nn.Linear(width, width)", "self.gate = nn.Linear(width, width)"
    source = changed(REFERENCE, f"{value}\n        {gate}", f"{gate}\n        {value}")
    assert scores(mark(source)) == {"Gate": 2, "Block.forward": 3}


@pytest.mark.parametrize("layer", ["value", "v"])
@pytest.mark.parametrize(("is_trained", "marks"), [(False, [2, 3]), (True, [0, 3])])
def test_a_frozen_parameter_may_hold_a_constant(mark, layer, is_trained, marks):
    constant = f"self.one = nn.Parameter(torch.ones(width), requires_grad={is_trained})"
    source = changed(REFERENCE, "self.value = ", f"{constant}\n        self.value = ")
    source = changed(source, "return self.value(x)", "return self.one * self.value(x)")
    assert [*scores(mark(source.replace("self.value", f"self.{layer}"))).values()] == marks


def test_a_layer_that_should_be_trained_may_not_be_frozen(mark):
    gate = "self.gate = nn.Linear(width, width)"
    assert scores(mark(changed(REFERENCE, gate, f"{gate}.requires_grad_(False)")))["Gate"] == 0


def test_weights_with_other_names_are_matched_in_order(mark):
    assert scores(mark(REFERENCE.replace("self.value", "self.v"))) == {
        "Gate": 2,
        "Block.forward": 3,
    }


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("torch.sigmoid", "torch.tanh"),
        ("self.gate = nn.Linear(width, width)", "self.gate = nn.Linear(width, 1)"),
        ("class Gate", "class Other"),
    ],
)
def test_a_wrong_class_costs_its_users_nothing_gradients_included(mark, old, new):
    parts = mark(changed(REFERENCE, old, new))
    assert scores(parts) == {"Gate": 0, "Block.forward": 3}
    assert parts["Block.forward"].helped_by == ["Gate"]
    assert "raised" not in parts["Gate"].message


def test_a_stand_in_does_not_hide_the_users_own_slip(mark):
    source = changed(
        changed(REFERENCE, "torch.sigmoid", "torch.tanh"), "x + self.inner", "self.inner"
    )
    assert scores(mark(source)) == {"Gate": 0, "Block.forward": 0}


TRAINS = """
    import numpy as np

    def train(x, y):
        ### BEGIN SOLUTION
        return np.linalg.lstsq(x, y, rcond=None)[0]
        ### END SOLUTION

    def predict(model, x):
        ### BEGIN SOLUTION
        return np.sign(x @ model)
        ### END SOLUTION
"""
TRAINING = '''
    from pathlib import Path

    X = np.load(Path(__file__).with_name("points.npy"))
    Y = np.sign(X[:, 0] + X[:, 1])

    @pytest.mark.marks("train")
    def test_accuracy(student, score):
        """Held-out accuracy."""
        model = student.train(X[:300], Y[:300])
        accuracy = (as_array(student.predict(model, X[300:]), (100,)) == Y[300:]).mean()
        score((accuracy - 0.5) / 0.4, f"Accuracy {accuracy:.1%}")

    @pytest.mark.marks("predict")
    def test_signs(student):
        """Signs."""
        model = student.train(X[:300], Y[:300])
        assert_matches(abs(as_array(student.predict(model, X[300:]), (100,))), np.ones(100))
'''


@pytest.fixture(scope="module")
def training(tmp_path_factory):
    yaml = """
        limits: {cpu_seconds: 0.5}
        functions: {train: {points: 10, once: true, cpu_seconds: 5}, predict: {points: 1}}
    """
    root = course(tmp_path_factory.mktemp("training"), yaml, TRAINS, TRAINING)
    np.save(root / "solutions/ex/points.npy", np.random.default_rng(1).normal(size=(400, 2)))
    with marker(root) as mark:
        yield mark


def test_a_sliding_score_earns_its_share_and_shows_its_text(training):
    part = training(
        changed(TRAINS, "np.linalg.lstsq(x, y, rcond=None)[0]", "np.array([1.0, 0.0])")
    )["train"]
    (figure,) = part.figures
    assert 60 < figure.value < 90 and figure.text == f"Accuracy {figure.value:.1f}%"
    assert part.score == pytest.approx(10 * (figure.value - 50) / 40, abs=0.011)
    assert part.cause == "low_score" and figure.text in training.page
    assert "Wrong result" not in training.page


def test_training_happens_once_under_its_own_limit(training):
    once = """import os, time
    assert not os.path.exists("trained")
    open("trained", "w").close()
    time.sleep(1)
    return np.linalg"""
    assert scores(training(changed(TRAINS, "return np.linalg", once))) == {
        "train": 10,
        "predict": 1,
    }


def test_the_reference_never_trains_for_a_student_and_hidden_data_is_not_shown(training):
    parts = training(
        changed(TRAINS, "return np.linalg.lstsq(x, y, rcond=None)[0]", "return x[9, 9]")
    )
    assert scores(parts) == {"train": 0, "predict": 0}
    assert parts["train"].example is None and parts["predict"].example is None
    assert parts["predict"].notes == ["Its checks run your `train`. Put that right first."]


def test_a_data_set_of_200_mb_is_an_argument(tmp_path):
    reference = "def total(x):\n    ### BEGIN SOLUTION\n    return x.sum()\n    ### END SOLUTION"
    hidden = '''
        def test_total(student):
            """A large sum."""
            assert_matches(student.total(np.ones(25_000_000)), 25_000_000.0)
    '''
    with marker(course(tmp_path, "functions: {total: {points: 1}}", reference, hidden)) as mark:
        assert mark("def total(x):\n    return (2 * x).sum() / 2")["total"].score == 1
        assert "may hold 4 MB" in mark("def total(x):\n    return x")["total"].message
