from pathlib import Path

import numpy as np

from autograder.checks import as_array, assert_matches

DATA = np.load(Path(__file__).with_name("train.npz"))
IMAGES, LABELS = DATA["images"].astype(float), DATA["labels"].astype(int)


def test_accuracy(student):
    """Three of four are right."""
    assert_matches(student.accuracy(np.array([3, 1, 4, 1]), np.array([3, 1, 4, 7])), 0.75)


def test_train(student, score):
    """It trains on 600 of your images, and is tried on the other 200."""
    predict = student.train(IMAGES[:600], LABELS[:600])
    right = np.mean(as_array(predict(IMAGES[600:]), (200,)) == LABELS[600:])
    score((right - 0.5) / 0.4, f"Accuracy {right:.1%}")


def test_classify(student, score):
    """Your weights are tried on your own images, which flatters them."""
    right = np.mean(as_array(student.classify(IMAGES), (800,)) == LABELS)
    score((right - 0.5) / 0.4, f"Accuracy {right:.1%}")
