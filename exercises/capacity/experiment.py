from itertools import product

import matplotlib.pyplot as plt
import numpy as np


def capacity_experiment() -> None:
    """Shatter a triangle, fail on XOR, and see how few labellings of many points are left."""
    ticks = np.linspace(-0.4, 1.4, 30)
    grid = np.stack(np.meshgrid(ticks, ticks), axis=-1)

    def draw(axes: plt.Axes, points: np.ndarray, labels: np.ndarray, fitted: np.ndarray) -> None:
        w, b = map(np.ravel, shattering_classifier(points[fitted], labels[fitted]))
        scores = grid @ w + b
        reach = 2 * abs(scores).max() + 1
        axes.contourf(ticks, ticks, scores, [-reach, 0, reach], colors=["#cfe0f3", "#f8d5cb"])
        for label, colour, marker in ((1, "#b2182b", "P"), (-1, "#2166ac", "o")):
            axes.scatter(*points[labels == label].T, c=colour, marker=marker, s=60)
        wrong = labels * (points @ w + b) <= 0
        axes.scatter(*points[wrong].T, s=300, facecolors="none", edgecolors="black")
        axes.set(xticks=[], yticks=[], aspect=1)

    figure = plt.figure(figsize=(12, 5.4), layout="constrained")
    left, right = figure.subfigures(1, 2, width_ratios=[1.25, 1])
    top, bottom = left.subfigures(2, 1, height_ratios=[1.85, 1])
    top.suptitle("Three points: all 8 labellings (crosses are +1)")
    triangle = np.array([[0.0, 0.1], [1.0, 0.0], [0.4, 1.0]])
    for axes, labels in zip(top.subplots(2, 4).flat, product((1, -1), repeat=3), strict=True):
        draw(axes, triangle, np.array(labels), np.arange(3))
    bottom.suptitle("XOR: fit any three corners (wrong ones are ringed)")
    square = np.array([[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]])
    for left_out, axes in enumerate(bottom.subplots(1, 4)):
        draw(axes, square, np.array([-1, 1, 1, -1]), np.arange(4) != left_out)

    axes, counts = right.subplots(), range(1, 21)
    axes.semilogy(counts, [2**n for n in counts], "k--", label="all labellings, $2^n$")
    for d in (5, 2, 1):
        vc = int(linear_vc_dimension(d, True))
        bounds = [growth_bound(n, vc) for n in counts]
        axes.semilogy(counts, bounds, ".-", label=f"linear in {d}-D: VC dimension {vc}")
    axes.set(title="Sauer's bound", xlabel="points, $n$", ylabel="labellings, at most")
    axes.set_xticks(counts[1::2])
    axes.legend()
    plt.show()


capacity_experiment()
