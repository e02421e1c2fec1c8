import pytest
import torch

from autograder.checks import assert_matches, gradients_of, parameters_of, set_parameters

HEADS = pytest.mark.parametrize("heads", [2, 3], ids=["two heads", "three heads"])


@HEADS
def test_split(student, reference, heads):
    """Each head gets its own features."""
    theirs, ours, x = (
        student.Attention(6, heads),
        reference.Attention(6, heads),
        torch.randn(2, 4, 6),
    )
    assert_matches(theirs.split(x), ours.split(x))


@HEADS
def test_weights(student, reference, heads):
    """The weights are scaled, masked and normalised."""
    theirs, ours = student.Attention(6, heads), reference.Attention(6, heads)
    q, k = torch.randn(2, 2, heads, 4, 6 // heads)
    assert_matches(theirs.weights(q, k), ours.weights(q, k))


def give_equal_weights(theirs, ours):
    """Draw all weights anew, since two layer norms start alike and could be swapped unnoticed."""
    weights = parameters_of(ours)
    weights[:] = [0.5 * torch.randn(item.shape) for item in weights]
    set_parameters(theirs, weights)
    set_parameters(ours, weights)


@HEADS
def test_attention(student, reference, heads):
    """The output of the attention layer, on one input after another."""
    theirs, ours, x = (
        student.Attention(6, heads),
        reference.Attention(6, heads),
        torch.randn(2, 4, 6),
    )
    give_equal_weights(theirs, ours)
    assert_matches(theirs(x), ours(x))
    assert_matches(theirs(-x), ours(-x))


@pytest.mark.weight(2)
def test_block(student, reference):
    """The output of the block, on one input after another."""
    theirs, ours, x = student.Block(6, 2), reference.Block(6, 2), torch.randn(2, 4, 6)
    give_equal_weights(theirs, ours)
    assert_matches(theirs(x), ours(x))
    assert_matches(theirs(-x), ours(-x))


def test_block_gradients(student, reference):
    """The gradient reaches every weight of the block."""
    theirs, ours, x = student.Block(6, 2), reference.Block(6, 2), torch.randn(2, 4, 6)
    give_equal_weights(theirs, ours)
    for block in (theirs, ours):
        block.kept(x).mean.kept().backward()
    assert_matches(gradients_of(theirs), gradients_of(ours), label="the list of gradients")
