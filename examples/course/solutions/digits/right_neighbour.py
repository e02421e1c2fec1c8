from pathlib import Path

import numpy as np

with np.load(Path(__file__).parent / "weights.npz") as saved:
    WEIGHTS = saved["w"]


class NearestNeighbour:
    def __init__(self, images, labels):
        self.images, self.labels = images, labels

    def __call__(self, images):
        return [self.labels[np.square(self.images - row).sum(1).argmin()] for row in images]


def accuracy(predicted, labels):
    return sum(a == b for a, b in zip(predicted, labels, strict=True)) / len(labels)


def train(images, labels):
    return NearestNeighbour(images, labels)


def classify(images):
    return images.dot(WEIGHTS).argmax(1).tolist()
