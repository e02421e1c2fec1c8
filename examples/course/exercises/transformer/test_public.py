import torch

from autograder.checks import assert_matches, parameters_of, set_parameters


def test_split(student):
    """Each head gets neighbouring features."""
    expected = [[[[0.0, 1.0], [4.0, 5.0]], [[2.0, 3.0], [6.0, 7.0]]]]
    assert_matches(student.Attention(4, 2).split(torch.arange(8.0).view(1, 2, 4)), expected)


def test_weights(student, reference):
    """The weights of one head over three positions."""
    q = torch.tensor([[[[1.0, 0.0], [0.0, 2.0], [1.0, 1.0]]]])
    assert_matches(student.Attention(2, 1).weights(q, q), reference.Attention(2, 1).weights(q, q))


def compare(theirs, ours, rng):
    weights = parameters_of(ours)
    weights[:] = [rng.normal(0, 0.5, item.shape) for item in weights]
    for model in (theirs, ours):
        set_parameters(model, weights)
    x = torch.tensor(rng.normal(size=(1, 3, 4)), dtype=torch.float32)
    assert_matches(theirs(x), ours(x))


def test_attention(student, reference, rng):
    """Two heads attend over three positions."""
    compare(student.Attention(4, 2), reference.Attention(4, 2), rng)


def test_block(student, reference, rng):
    """A block of width 4."""
    compare(student.Block(4, 2), reference.Block(4, 2), rng)
