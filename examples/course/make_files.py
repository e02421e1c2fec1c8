"""Makes the course's data, and the weights and the picture that its answers hand in."""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from sklearn.datasets import load_digits

HERE = Path(__file__).parent

digits = load_digits()
order = np.random.default_rng(0).permutation(len(digits.target))
images, labels = digits.data[order].astype(np.uint8), digits.target[order].astype(np.uint8)
for name, rows in {
    "exercises/digits/train.npz": slice(800),
    "solutions/digits/held_out.npz": slice(800, 1200),
}.items():
    np.savez_compressed(HERE / name, images=images[rows], labels=labels[rows])

# Each of these linear models is fitted by least squares, to this many of the training images.
for name, count in {"solutions/digits": 800, "class/s1": 700, "class/s2": 100}.items():
    x, targets = images[:count].astype(float), np.eye(10)[labels[:count]]
    w = np.linalg.solve(x.T @ x + 10 * np.eye(64), x.T @ targets)
    np.savez_compressed(HERE / name / "weights.npz", w=w.astype(np.float16))

plt.figure(figsize=(4, 2.4), dpi=70, layout="constrained")
for rate in (0.006, 0.021):
    plt.semilogy(abs(1 - 100 * rate) ** np.arange(11), label=f"rate {rate}")
plt.gca().set(xlabel="step", ylabel="|w|")
plt.legend()
plt.savefig(HERE / "class/s1/descent.png", metadata={"Software": None})
