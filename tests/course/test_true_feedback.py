"""Wrong answers that fail alike are each told what is true of them."""

import pytest

from tests.course.test_a_slip_counts_once import work_of

SOFTMAX = "p = np.exp(z - {0}); p /= p.sum(1)[:, None]; t = np.eye(z.shape[1])[y]"
ROW, BATCH, NONE = (SOFTMAX.format(shift) for shift in ("z.max(1)[:, None]", "z.max()", "0"))
FROM_SUMS = "z = z - {0}; return np.mean(np.log(np.exp(z).sum(1)) - z[range(len(y)), y])"
FROM_PROBABILITIES = "; return -np.log((p * t).sum(1)).mean()"
DIFFERENCE = "; return (p - t) / len(y)"
CHAIN_RULE = "; g = -t / (p * t).sum(1)[:, None]; return p * (g - (g * p).sum(1)[:, None]) / len(y)"


def part_of(judge, id_, source, is_hidden):
    exercise = judge.course.exercise(id_)
    work = work_of(exercise, f"import numpy as np\n\n{source}\n")
    (result,) = judge.mark([exercise], work, judge.course.seed() if is_hidden else None)
    (part,) = (part for part in result.parts if part.status != "missing")
    return part


@pytest.mark.parametrize("is_hidden", [True, False], ids=["hidden", "public"])
@pytest.mark.parametrize(
    ("function", "body", "diagnosis"),
    [
        ("softmax_cross_entropy", FROM_SUMS.format("0"), "loss_overflows"),
        ("softmax_cross_entropy", FROM_SUMS.format("z.max()"), "loss_with_one_shift"),
        ("softmax_cross_entropy", ROW + FROM_PROBABILITIES, "log_of_zero"),
        ("softmax_cross_entropy", BATCH + FROM_PROBABILITIES, "log_of_softmax_with_one_shift"),
        ("softmax_cross_entropy", NONE + FROM_PROBABILITIES, "log_of_unshifted_softmax"),
        ("cross_entropy_gradient", NONE + DIFFERENCE, "gradient_not_shifted"),
        ("cross_entropy_gradient", BATCH + DIFFERENCE, "gradient_with_one_shift"),
        ("cross_entropy_gradient", ROW + CHAIN_RULE, "divided_by_probability"),
    ],
)
def test_each_cause_of_a_nan_is_told_apart(engine, function, body, diagnosis, is_hidden):
    source = f"def {function}(logits, labels):\n    z, y = logits, labels\n    {body}"
    assert engine.run(["numpy"], part_of, "losses", source, is_hidden).diagnosis == diagnosis


def test_failed_checks_name_their_inputs(engine):
    """A hard threshold does keep a weight at zero, so only the inputs may be listed as failed."""
    source = (
        "def soft_threshold(w_star, h_diag, alpha):\n"
        "    return w_star * (abs(w_star) > alpha / h_diag)"
    )
    titles = engine.run(["numpy"], part_of, "l1", source, True).failed_checks
    assert "When a weight is exactly 0." in titles
    assert all(title.startswith(("When ", "Weights ")) for title in titles)


@pytest.mark.parametrize(
    ("id_", "source"),
    [
        (
            "perceptron",
            "def perceptron_update(row, label, w, b, lr):\n    if label * (row @ w + b) <= 0:\n"
            "        return w + lr * label * row, b + lr * label",
        ),
        (
            "vae",
            "import torch\ndef sample_from_prior(decoder, n_samples, n_code):\n"
            "    return torch.sigmoid(decoder(torch.zeros(n_samples, n_code)))",
        ),
    ],
)
def test_no_mistake_is_named_that_only_an_edit_has_made(engine, id_, source):
    part = engine.run(["numpy", "torch"], part_of, id_, source, True)
    assert "put right" not in part.message and not part.slips


def test_the_word_nearest_to_the_third_solves_no_analogy(engine):
    source = (
        "def solve_analogy(table, a, b, c):\n"
        "    near = table @ table[c] / np.linalg.norm(table, axis=1)\n"
        "    near[[a, b, c]] = -np.inf\n    return near.argmax()"
    )
    assert engine.run(["numpy"], part_of, "embeddings", source, True).score <= 0.75
