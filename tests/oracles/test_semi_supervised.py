import numpy as np
import pytest
import torch
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss, mean_squared_error
from sklearn.semi_supervised import SelfTrainingClassifier

from tests.oracles.references import reference_of

semi = reference_of("semi_supervised")


def logits_of(rng, p):
    """A shift of a whole row changes no probability."""
    return torch.tensor(np.log(p) + rng.normal(0, 3, (len(p), 1)))


def test_guesses_and_their_loss_agree_with_a_round_of_scikit_learns_self_training():
    rng = np.random.default_rng(0)
    y = np.array([0, 1, 2] * 3 + [-1] * 21)
    x = rng.normal(size=(30, 3)) + 2 * np.eye(3)[np.arange(30) % 3]
    p = LogisticRegression().fit(x[:9], y[:9]).predict_proba(x)
    labels = SelfTrainingClassifier(LogisticRegression(), threshold=0.7, max_iter=1).fit(x, y)
    guessed = labels.labeled_iter_ == 1
    on_labels = log_loss(y[:9], p[:9])
    on_guesses = log_loss(labels.transduction_[guessed], p[guessed], normalize=False) / 21
    batch = logits_of(rng, p), torch.tensor(y)

    assert 0 < guessed.sum() < 21
    np.testing.assert_array_equal(semi.pseudo_labels(*batch, 0.7), labels.transduction_)
    assert semi.masked_cross_entropy(*batch).item() == pytest.approx(on_labels)
    assert semi.pseudo_label_loss(*batch, 0.7, 2).item() == pytest.approx(
        on_labels + 2 * on_guesses
    )


def test_consistency_is_the_squared_error_summed_over_classes():
    rng = np.random.default_rng(1)
    p, q = rng.dirichlet(np.ones(4), (2, 6))
    target = logits_of(rng, q).requires_grad_()

    loss = semi.consistency_loss(logits_of(rng, p), target)

    assert loss.item() == pytest.approx(mean_squared_error(p, q, multioutput="raw_values").sum())
    assert not loss.requires_grad


def test_the_k_plus_one_discriminator_agrees_with_its_probabilities():
    rng = np.random.default_rng(2)
    labelled, unlabelled, fake = (rng.dirichlet(np.ones(4), size) for size in (5, 7, 4))
    y = np.array([0, 2, 1, 1, 0])
    expected = (
        log_loss(y, labelled[:, :3] / (1 - labelled[:, 3:]))
        + log_loss([0] * 7, unlabelled[:, 3], labels=[0, 1])
        + log_loss([1] * 4, fake[:, 3], labels=[0, 1])
    )
    first, second, third = (logits_of(rng, p) for p in (labelled, unlabelled, fake))

    np.testing.assert_allclose(semi.realness_logit(third).sigmoid(), 1 - fake[:, 3])
    assert semi.k_plus_one_loss(first, torch.tensor(y), second, third).item() == pytest.approx(
        expected
    )
