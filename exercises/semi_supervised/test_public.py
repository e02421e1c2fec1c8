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


def test_masked_without_labels(student):
    """A batch with no labels has a loss of 0."""
    assert_matches(student.masked_cross_entropy(LOGITS, NO_LABELS), 0.0)


def test_masked_extremes(student):
    """The loss and its gradient are right for large logits."""
    y = torch.tensor([1, 2])
    assert_matches(student.masked_cross_entropy(EXTREME, y), 100.0)
    found = student.masked_cross_entropy.gradient(EXTREME, y)
    assert_matches(found, [[0.5, -0.5, 0.0], [0.0, 0.0, 0.0]])


def test_labels_example(student):
    """The statement's example."""
    assert_matches(student.pseudo_labels(EXAMPLE, EXAMPLE_Y, 0.7), [0, 1, -1])


def test_labels_by_probability(student):
    """A large logit need not be confident, and a negative one may be."""
    assert_matches(student.pseudo_labels(LOGITS, torch.tensor([1, -1, -1, -1]), 0.9), [1, 2, -1, 0])


def test_labels_at_the_threshold(student):
    """A confidence equal to the threshold is enough."""
    assert_matches(student.pseudo_labels(EXTREME, NO_LABELS[:2], 1.0), [0, 2])


def test_pseudo_loss_example(student):
    """The statement's example, and its gradient."""
    assert_matches(student.pseudo_label_loss(EXAMPLE, EXAMPLE_Y, 0.7, 3.0), 2.460626)
    found = student.pseudo_label_loss.gradient(EXAMPLE, EXAMPLE_Y, 0.7, 3.0)
    assert_matches(found, [[-0.9, 0.8, 0.1], [0.075, -0.15, 0.075], [0.0, 0.0, 0.0]])


def test_pseudo_loss_nothing_confident(student):
    """With no confident row, only the labels count."""
    assert_matches(student.pseudo_label_loss(EXAMPLE, EXAMPLE_Y, 0.95, 3.0), 2.302585)


def test_pseudo_loss_all_labelled(student):
    """With no unlabelled row, only the labels count."""
    assert_matches(
        student.pseudo_label_loss(LOGITS, torch.tensor([0, 2, 1, 0]), 0.7, 3.0), 0.370471
    )


def test_consistency_example(student):
    """The statement's example."""
    assert_matches(student.consistency_loss(EXAMPLE[2:], EXAMPLE[:1]), 0.56)


def test_consistency_of_a_batch(student):
    """The loss is the mean over the rows."""
    assert_matches(student.consistency_loss(LOGITS[:2], LOGITS[2:]), 0.904445)


def test_consistency_gradients(student):
    """The gradient reaches `logits`, and not `target_logits`."""
    found = student.consistency_loss.gradient(EXAMPLE[2:], EXAMPLE[:1], wrt=(0, 1))
    assert_matches(found, ([[0.26, -0.296, 0.036]], [[0.0, 0.0, 0.0]]))


def test_realness_example(student):
    """The statement's example."""
    assert_matches(student.realness_logit(torch.tensor([[2.0, 6.0, 2.0]]).log()), [1.386294])


def test_realness_of_a_batch(student):
    """Each row has its own logit, and the fake class is the last."""
    assert_matches(student.realness_logit(LOGITS), [3.12693, -2.68674, 1.47408, 3.01815])


def test_realness_extremes(student):
    """Large logits do not overflow."""
    logits = torch.tensor([[200.0, 0.0, -100.0], [-60.0, -50.0, 60.0], [50.0, 0.0, -60.0]])
    assert_matches(student.realness_logit(logits), [300.0, -109.999955, 110.0])


def test_k_plus_one_example(student):
    """The statement's example."""
    row = torch.tensor([[2.0, 6.0, 2.0]]).log()
    assert_matches(student.k_plus_one_loss(row, torch.tensor([1]), row, row), 2.120264)


def test_k_plus_one_batches(student):
    """Each batch has its own mean, and receives a gradient."""
    given = LOGITS[:2], torch.tensor([0, 1]), LOGITS[1:], LOGITS[:1]
    assert_matches(student.k_plus_one_loss(*given), 4.39212)
    assert_matches(
        student.k_plus_one_loss.gradient(*given, wrt=3), [[0.843795, 0.114195, -0.95799]]
    )


def test_k_plus_one_extremes(student):
    """Large logits give a finite loss, and the right one."""
    assert_matches(student.k_plus_one_loss(EXTREME, torch.tensor([0, 0]), EXTREME, EXTREME), 300.0)
