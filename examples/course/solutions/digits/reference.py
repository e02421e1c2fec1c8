import numpy as np


def accuracy(predicted, labels):
    """Return the share of the predictions that are right."""
    ### BEGIN SOLUTION
    return np.mean(predicted == labels)
    ### END SOLUTION


def train(images, labels):
    """Fit a model, and return a function from images to digits."""
    ### BEGIN SOLUTION
    x, targets, w = images / 16, np.eye(10)[labels], np.zeros((64, 10))
    for _ in range(150):
        p = np.exp(x @ w)
        w -= x.T @ (p / p.sum(axis=1, keepdims=True) - targets) / len(x)
    return lambda new: np.argmax(new @ w, axis=1)
    ### END SOLUTION


def classify(images):
    """Return a digit for each image, by the model in weights.npz."""
    ### BEGIN SOLUTION
    return np.argmax(images @ np.load("weights.npz")["w"], axis=1)
    ### END SOLUTION
