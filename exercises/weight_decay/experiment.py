import matplotlib.pyplot as plt
import numpy as np


def weight_decay_experiment() -> None:
    """Follow the minimum of a narrow, tilted valley as the penalty grows."""
    h = np.array([[2.2, 2.4], [2.4, 3.2]])
    w_star = np.array([3.0, 0.2])
    alphas, chosen = np.geomspace(0.003, 300, 120), 1.0
    path = np.array([np.ravel(l2_solution(h, w_star, alpha)) for alpha in alphas])
    factors = np.array([np.ravel(eigen_shrinkage(h, alpha)) for alpha in alphas])
    balance = np.ravel(l2_solution(h, w_star, chosen))

    steps = [np.array([0.3, 2.2])]
    for _ in range(40):
        slope = h @ (steps[-1] - w_star)
        w, _ = weight_decay_step(steps[-1], np.zeros(1), slope, np.zeros(1), 0.1, chosen)
        steps.append(np.ravel(w))

    figure, (left, middle, right) = plt.subplots(
        1, 3, figsize=(13, 4), width_ratios=[1.3, 1, 1], layout="constrained"
    )
    grid = np.stack(np.meshgrid(np.linspace(-0.5, 4, 70), np.linspace(-1, 2.5, 70)), axis=-1)
    loss = np.sum((grid - w_star) @ h * (grid - w_star), axis=-1) / 2
    penalty = np.squeeze([[l2_penalty(w, chosen) for w in row] for row in grid])
    # Through the balance point, the two contours touch.
    loss_there = (balance - w_star) @ h @ (balance - w_star) / 2
    penalty_there = np.ravel(l2_penalty(balance, chosen))[0]
    left.contour(*grid.T, loss.T, loss_there * np.array([0.1, 0.4, 1, 3, 8]), colors="silver")
    left.contour(*grid.T, penalty.T, [penalty_there], colors="grey", linestyles="dotted")
    left.plot(*path.T, color="black", label=r"minimum, as $\alpha$ grows")
    left.plot(*np.transpose(steps), ".-", color="C3", label=r"descent with $\alpha$ = 1")
    left.plot([w_star[0], 0], [w_star[1], 0], "ko")
    left.annotate("$w^*$", w_star, xytext=(6, 4), textcoords="offset points")
    left.set(title="Loss (solid) and penalty (dotted)", xlabel="$w_1$", ylabel="$w_2$", aspect=1)

    middle.semilogx(alphas, path, label=["$w_1$", "$w_2$"])
    middle.set(title="Single weights", xlabel=r"$\alpha$", ylabel="weight at the minimum")
    for column, name, colour in zip(factors.T, ("flat", "steep"), ("C2", "C4"), strict=True):
        # A factor is one half where alpha equals its eigenvalue.
        eigenvalue = np.interp(-0.5, -column, alphas)
        right.semilogx(alphas, column, colour, label=rf"{name}, $\lambda$ = {eigenvalue:.2g}")
    right.set(title="Parts along the eigenvectors", xlabel=r"$\alpha$", ylabel="share kept")
    for axes in figure.axes:
        axes.legend(loc="upper right")
    plt.show()


weight_decay_experiment()
