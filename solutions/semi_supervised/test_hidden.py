import numpy as np
import pytest
import torch

from autograder.checks import assert_matches


def tensor(values):
    return torch.tensor(values, dtype=torch.float32)


def compare(student, reference, name, *arguments, wrt=None):
    """The value, and then the gradients for the arguments at `wrt`."""
    theirs, ours = getattr(student, name), getattr(reference, name)
    assert_matches(theirs(*arguments), ours(*arguments))
    if wrt is not None:
        assert_matches(theirs.gradient(*arguments, wrt=wrt), ours.gradient(*arguments, wrt=wrt))


def predicting(rng, guesses, confidences, classes):
    """Logits with these most probable classes and confidences, which must exceed 1/2. Each row
    is shifted against its confidence, so that the size of a logit is no guide to it."""
    rows, confidences = np.arange(len(guesses)), np.array(confidences)
    p = rng.uniform(0.5, 1.0, (len(rows), classes))
    p[rows, guesses] = 0
    p *= ((1 - confidences) / p.sum(axis=1))[:, None]
    p[rows, guesses] = confidences
    shifts = np.where(confidences > np.median(confidences), -1, 1) * rng.uniform(2, 3, len(rows))
    return tensor(np.log(p) + shifts[:, None])


def mixed_batch(rng, classes, threshold):
    """Four labelled rows, of which the model disputes two, then four confident and three unsure
    ones, some close to the threshold. The first and the last class occur in each role."""
    last, close = classes - 1, rng.uniform(0.01, 0.03)
    guesses = np.array([0, last, 1, 0, 0, last, 1, 0, 1, 0, last])
    y = np.array([0, last, 0, 1, *[-1] * 7])
    margins = np.array([0.12, -0.1, 0.1, -0.12, close, 0.15, 0.05, 0.08, -close, -0.15, -0.08])
    order = rng.permutation(len(y))
    return predicting(rng, guesses, threshold + margins, classes)[order], torch.tensor(y[order])


def spread_logits(rng, rows, columns):
    return tensor(rng.normal(0, 1.5, (rows, columns)))


def extreme_logits(rng):
    """Each of the three columns leads by far in one row, and trails by far in another."""
    row = np.array([rng.uniform(170, 200), rng.uniform(-20, 20), -rng.uniform(170, 200)])
    return tensor(np.array([row, np.roll(row, 1), np.roll(row, 2)]))


@pytest.mark.weight(2)
def test_masked(student, reference, rng):
    """The loss and its gradient for a batch of labelled and unlabelled rows."""
    compare(student, reference, "masked_cross_entropy", *mixed_batch(rng, 4, 0.7), wrt=0)


@pytest.mark.parametrize(
    "y",
    [
        pytest.param(
            [-1, -1, 1, -1], id="one", marks=pytest.mark.situation("just one row is labelled")
        ),
        pytest.param(
            [-1, -1, -1, -1],
            id="none",
            marks=[pytest.mark.situation("no row is labelled"), pytest.mark.weight(0.5)],
        ),
    ],
)
def test_masked_few_labels(student, reference, rng, y):
    """A batch with one label, or with none."""
    compare(student, reference, "masked_cross_entropy", spread_logits(rng, 4, 3), torch.tensor(y))


@pytest.mark.situation("every row is labelled")
def test_masked_all_labelled(student, reference, rng):
    """A batch in which every row has a label."""
    y = torch.tensor(rng.permutation(5)[:3])
    compare(student, reference, "masked_cross_entropy", spread_logits(rng, 3, 5), y)


@pytest.mark.situation("a logit is far from 0")
def test_masked_extremes(student, reference, rng):
    """The loss and its gradient for logits up to 200 in size."""
    logits = torch.cat([extreme_logits(rng), spread_logits(rng, 1, 3)])
    compare(student, reference, "masked_cross_entropy", logits, torch.tensor([2, 0, 0, -1]), wrt=0)


@pytest.mark.parametrize("classes", [2, 5])
def test_labels(student, reference, rng, classes):
    """Labelled rows, confident ones and unsure ones, some close to the threshold."""
    threshold = rng.uniform(0.68, 0.8)
    compare(student, reference, "pseudo_labels", *mixed_batch(rng, classes, threshold), threshold)


@pytest.mark.situation("several classes pass the threshold")
def test_labels_low_threshold(student, reference, rng):
    """A threshold so low that several classes of a row pass it."""
    logits, y = mixed_batch(rng, 3, 0.7)
    compare(student, reference, "pseudo_labels", logits, y, rng.uniform(0.02, 0.05))


@pytest.mark.situation("a row is so sure that its confidence equals `threshold`")
def test_labels_at_the_threshold(student, reference, rng):
    """A threshold of 1, with rows whose logits are up to 200 in size."""
    logits = torch.cat([extreme_logits(rng), predicting(rng, [1], [0.99], 3)])
    logits = logits[rng.permutation(4)]
    compare(student, reference, "pseudo_labels", logits, torch.full((4,), -1), 1.0)


@pytest.mark.parametrize("wrt", [None, 0], ids=["value", "gradient"])
def test_pseudo_loss(student, reference, rng, wrt):
    """The loss, or its gradient, for labelled rows, confident ones and unsure ones."""
    threshold, weight = rng.uniform(0.68, 0.8), rng.uniform(2, 4)
    batch = mixed_batch(rng, 3 if wrt is None else 4, threshold)
    compare(student, reference, "pseudo_label_loss", *batch, threshold, weight, wrt=wrt)


@pytest.mark.situation("no row is confident")
def test_pseudo_loss_nothing_confident(student, reference, rng):
    """A threshold that no row reaches."""
    batch = mixed_batch(rng, 3, 0.7)
    compare(student, reference, "pseudo_label_loss", *batch, 0.95, rng.uniform(2, 4))


@pytest.mark.parametrize(
    "batches",
    [
        pytest.param(
            [[1, 2, 0]], id="labelled", marks=pytest.mark.situation("every row is labelled")
        ),
        pytest.param(
            [[-1, -1, -1], [-1]], id="unlabelled", marks=pytest.mark.situation("no row is labelled")
        ),
    ],
)
def test_pseudo_loss_one_kind_of_row(student, reference, rng, batches):
    """A batch that is wholly labelled, or wholly unlabelled."""
    logits, weight = predicting(rng, [0, 2, 1], [0.8, 0.55, 0.9], 3), rng.uniform(0.3, 0.7)
    for y in batches:
        given = logits[: len(y)], torch.tensor(y), 0.7, weight
        compare(student, reference, "pseudo_label_loss", *given)


@pytest.mark.situation("a logit is far from 0")
def test_pseudo_loss_extremes(student, reference, rng):
    """The loss and its gradient for logits up to 200 in size."""
    logits = torch.cat([extreme_logits(rng), predicting(rng, [1, 2], [0.7, 0.55], 3)])
    given = logits, torch.tensor([2, -1, 0, -1, -1]), 0.6, rng.uniform(20, 40)
    compare(student, reference, "pseudo_label_loss", *given, wrt=0)


@pytest.mark.parametrize("shape", [(4, 3), (2, 5)], ids=["tall", "wide"])
def test_consistency(student, reference, rng, shape):
    """The loss for two batches of moderate logits."""
    given = spread_logits(rng, *shape), spread_logits(rng, *shape)
    compare(student, reference, "consistency_loss", *given)


def test_consistency_gradients(student, reference, rng):
    """The gradients for `logits` and for `target_logits`."""
    given = spread_logits(rng, 3, 4), spread_logits(rng, 3, 4)
    compare(student, reference, "consistency_loss", *given, wrt=(0, 1))


@pytest.mark.situation("a logit is far from 0")
def test_consistency_extremes(student, reference, rng):
    """The loss for logits up to 200 in size."""
    logits = torch.cat([extreme_logits(rng), spread_logits(rng, 1, 3)])
    compare(student, reference, "consistency_loss", logits, logits.flip(0))


@pytest.mark.parametrize(("shape", "wrt"), [((4, 3), None), ((2, 5), 0)], ids=["value", "gradient"])
def test_realness(student, reference, rng, shape, wrt):
    """The result, or its gradient, for moderate logits."""
    compare(student, reference, "realness_logit", spread_logits(rng, *shape), wrt=wrt)


@pytest.mark.situation("a logit is far from 0")
def test_realness_extremes(student, reference, rng):
    """The result and its gradient for logits up to 200 in size."""
    compare(student, reference, "realness_logit", extreme_logits(rng), wrt=0)


def three_batches(rng, sizes, classes):
    labelled, unlabelled, fake = (spread_logits(rng, size, classes + 1) for size in sizes)
    return labelled, torch.tensor(rng.permutation(sizes[0]) % classes), unlabelled, fake


@pytest.mark.parametrize(
    ("sizes", "classes"),
    [
        pytest.param((4, 4, 4), 2, id="equal"),
        pytest.param(
            (3, 5, 2), 3, id="unequal", marks=pytest.mark.situation("the batches differ in size")
        ),
    ],
)
def test_k_plus_one(student, reference, rng, sizes, classes):
    """The loss for three batches of moderate logits."""
    compare(student, reference, "k_plus_one_loss", *three_batches(rng, sizes, classes))


def test_k_plus_one_gradients(student, reference, rng):
    """The gradients for all three batches."""
    compare(student, reference, "k_plus_one_loss", *three_batches(rng, (2, 2, 2), 3), wrt=(0, 2, 3))


@pytest.mark.situation("a logit is far from 0")
def test_k_plus_one_extremes(student, reference, rng):
    """The loss and its gradients for logits up to 200 in size."""
    given = extreme_logits(rng), torch.tensor([1, 0, 1]), extreme_logits(rng), extreme_logits(rng)
    compare(student, reference, "k_plus_one_loss", *given, wrt=(0, 2, 3))
