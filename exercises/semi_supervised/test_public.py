import pytest
import torch

from autograder.checks import assert_matches

EXAMPLE = torch.tensor([[0.1, 0.8, 0.1], [0.05, 0.9, 0.05], [0.5, 0.2, 0.3]]).log()
EXAMPLE_Y = torch.tensor([0, -1, -1])
LOGITS = torch.tensor([[2.0, 0.0, -1.0], [0.0, 1.0, 4.0], [3.0, 2.5, 2.0], [-1.0, -5.0, -4.0]])
NO_LABELS = torch.tensor([-1, -1, -1, -1])
EXTREME = torch.tensor([[200.0, 0.0, -100.0], [-200.0, -150.0, 100.0]])


def test_masked_example(student):
    """The statement's example."""
    assert_matches(student.masked_cross_entropy(EXAMPLE, EXAMPLE_Y), 2.302585)


@pytest.mark.situation("no row is labelled")
def test_masked_without_labels(student):
    """A batch with no labels."""
    assert_matches(student.masked_cross_entropy(LOGITS, NO_LABELS), 0.0)


def test_masked_extremes(student):
    """The loss and its gradient for logits up to 200 in size."""
    y = torch.tensor([1, 2])
    assert_matches(student.masked_cross_entropy(EXTREME, y), 100.0)
    found = student.masked_cross_entropy.gradient(EXTREME, y)
    assert_matches(found, [[0.5, -0.5, 0.0], [0.0, 0.0, 0.0]])


def test_labels_example(student):
    """The statement's example."""
    assert_matches(student.pseudo_labels(EXAMPLE, EXAMPLE_Y, 0.7), [0, 1, -1])


def test_labels_by_probability(student):
    """A large logit that is not confident, and a negative one that is."""
    assert_matches(student.pseudo_labels(LOGITS, torch.tensor([1, -1, -1, -1]), 0.9), [1, 2, -1, 0])


@pytest.mark.situation("a row is so sure that its confidence equals `threshold`")
def test_labels_at_the_threshold(student):
    """A threshold of 1, with logits up to 200 in size."""
    assert_matches(student.pseudo_labels(EXTREME, NO_LABELS[:2], 1.0), [0, 2])


def test_pseudo_loss_example(student):
    """The statement's example, and its gradient."""
    assert_matches(student.pseudo_label_loss(EXAMPLE, EXAMPLE_Y, 0.7, 3.0), 2.460626)
    found = student.pseudo_label_loss.gradient(EXAMPLE, EXAMPLE_Y, 0.7, 3.0)
    assert_matches(found, [[-0.9, 0.8, 0.1], [0.075, -0.15, 0.075], [0.0, 0.0, 0.0]])


@pytest.mark.situation("no row is confident")
def test_pseudo_loss_nothing_confident(student):
    """A threshold that no row reaches."""
    assert_matches(student.pseudo_label_loss(EXAMPLE, EXAMPLE_Y, 0.95, 3.0), 2.302585)


@pytest.mark.situation("every row is labelled")
def test_pseudo_loss_all_labelled(student):
    """A batch in which every row has a label."""
    assert_matches(
        student.pseudo_label_loss(LOGITS, torch.tensor([0, 2, 1, 0]), 0.7, 3.0), 0.370471
    )


def test_consistency_example(student):
    """The statement's example."""
    assert_matches(student.consistency_loss(EXAMPLE[2:], EXAMPLE[:1]), 0.56)


def test_consistency_of_a_batch(student):
    """A batch of two rows."""
    assert_matches(student.consistency_loss(LOGITS[:2], LOGITS[2:]), 0.904445)


def test_consistency_gradients(student):
    """The gradients for `logits` and for `target_logits`."""
    found = student.consistency_loss.gradient(EXAMPLE[2:], EXAMPLE[:1], wrt=(0, 1))
    assert_matches(found, ([[0.26, -0.296, 0.036]], [[0.0, 0.0, 0.0]]))


def test_realness_example(student):
    """The statement's example."""
    assert_matches(student.realness_logit(torch.tensor([[2.0, 6.0, 2.0]]).log()), [1.386294])


def test_realness_of_a_batch(student):
    """A batch of four rows."""
    assert_matches(student.realness_logit(LOGITS), [3.12693, -2.68674, 1.47408, 3.01815])


@pytest.mark.situation("a logit is far from 0")
def test_realness_extremes(student):
    """Logits up to 200 in size."""
    logits = torch.tensor([[200.0, 0.0, -100.0], [-60.0, -50.0, 60.0], [50.0, 0.0, -60.0]])
    assert_matches(student.realness_logit(logits), [300.0, -109.999955, 110.0])


def test_k_plus_one_example(student):
    """The statement's example."""
    row = torch.tensor([[2.0, 6.0, 2.0]]).log()
    assert_matches(student.k_plus_one_loss(row, torch.tensor([1]), row, row), 2.120264)


def test_k_plus_one_batches(student):
    """Batches of different sizes: the loss, and its gradient for the fakes."""
    given = LOGITS[:2], torch.tensor([0, 1]), LOGITS[1:], LOGITS[:1]
    assert_matches(student.k_plus_one_loss(*given), 4.39212)
    assert_matches(
        student.k_plus_one_loss.gradient(*given, wrt=3), [[0.843795, 0.114195, -0.95799]]
    )


@pytest.mark.situation("a logit is far from 0")
def test_k_plus_one_extremes(student):
    """Logits up to 200 in size."""
    assert_matches(student.k_plus_one_loss(EXTREME, torch.tensor([0, 0]), EXTREME, EXTREME), 300.0)
