from pathlib import Path

import numpy as np

from autograder.checks import as_array, assert_matches

HERE = Path(__file__).parent
TRAIN = np.load(HERE / "../../exercises/digits/train.npz")
HELD_OUT = np.load(HERE / "held_out.npz")


def give_marks(predict, score):
    """Send the held-out images to the student's code. Their labels stay here."""
    labels = HELD_OUT["labels"]
    right = np.mean(as_array(predict(HELD_OUT["images"].astype(float)), labels.shape) == labels)
    score((right - 0.5) / 0.4, f"Accuracy {right:.1%}")


def test_accuracy(student, rng):
    """The share of right predictions."""
    labels, wrong = rng.integers(10, size=40), rng.permutation(40) < rng.integers(3, 15)
    assert_matches(student.accuracy((labels + wrong) % 10, labels), 1 - wrong.mean())


def test_train(student, score):
    """The model that the grader trains, on held-out images."""
    give_marks(student.train(TRAIN["images"].astype(float), TRAIN["labels"].astype(int)), score)


def test_classify(student, score):
    """The weights that you hand in, on held-out images."""
    give_marks(student.classify, score)
