import matplotlib.pyplot as plt
import numpy as np


def likelihood_experiment() -> None:
    """Fit a coin, resist an outlier, explain away a cause, and track a hidden state."""
    rng = np.random.default_rng(4)
    _, ((coin, outlier), (causes, tracking)) = plt.subplots(
        2, 2, figsize=(11, 7), layout="constrained"
    )

    chances = np.linspace(0.02, 0.98, 97)
    for tosses in (4, 16, 64):
        labels = np.resize([1, 1, 1, 0], tosses)
        models = [np.tile([1 - chance, chance], (tosses, 1)) for chance in chances]
        nll = np.ravel([categorical_nll(probs, labels) for probs in models])
        coin.plot(chances, np.exp(nll.min() - nll), label=f"{tosses} tosses")
    coin.set(title="A coin that shows heads 3 times in 4", xlabel="the model's chance of heads")
    coin.set(ylabel="likelihood, as a share of its peak")

    # The model is a single number. Where there is no formula for the best one, search a grid.
    grid, positions = np.linspace(0, 8, 321), np.arange(2.0, 51, 4)
    l1_penalties = np.ravel([negative_log_prior(np.array([w]), "laplace", 0.25) for w in grid])
    with_l2, with_l1, absolute = [], [], []
    for position in positions:
        y = np.array([1.2, 1.5, 1.7, 1.9, 2.0, 2.1, 2.4, 2.7, position])
        with_l2.append(map_weights(np.ones((9, 1)), y, 1.0, 1.0))
        squares = np.ravel([gaussian_nll(y, np.full(9, w), 1.0) for w in grid])
        with_l1.append(grid[np.argmin(squares + l1_penalties)])
        absolute.append(grid[np.argmin([negative_log_prior(y - w, "laplace", 1.0) for w in grid])])
    outlier.plot(positions, np.ravel(with_l2), label="squared error, L2 penalty")
    outlier.plot(positions, with_l1, label="squared error, L1 penalty")
    outlier.plot(positions, absolute, label="absolute error, no penalty")
    outlier.set(title="Eight points near 2, and one outlier", xlabel="position of the outlier")
    outlier.set(ylabel="the fitted number")

    rain, sprinkler = np.array([0.8, 0.2]), np.array([0.7, 0.3])
    wet = np.array([[0.1, 0.8], [0.9, 1.0]])
    table = np.stack([1 - wet, wet], axis=-1)
    seen = {"wet grass": None, "wet grass,\nsprinkler on": 1, "wet grass,\nsprinkler off": 0}
    beliefs = [np.ravel(cause_posterior(rain, sprinkler, table, 1, b))[1] for b in seen.values()]
    causes.bar_label(causes.bar(["nothing", *seen], [rain[1], *beliefs]), fmt="%.2f")
    causes.set(title="Explaining away", xlabel="what you see", ylabel="chance of rain", ylim=(0, 1))

    states = np.repeat([0, 1, 0, 1], [20, 25, 20, 15])
    symbols = np.where(rng.random(80) < 0.8, states, 1 - states)
    sticky, noisy = np.array([[0.95, 0.05], [0.05, 0.95]]), np.array([[0.8, 0.2], [0.2, 0.8]])
    filtered, _ = hmm_forward(np.array([0.5, 0.5]), sticky, noisy, symbols)
    tracking.fill_between(range(80), states, step="mid", color="0.88", label="the state is 1")
    tracking.plot(symbols, "k.", label="symbol")
    tracking.plot(np.reshape(filtered, (80, 2))[:, 1], label="belief")
    tracking.set(title="A hidden state, seen through noise", xlabel="step", ylim=(-0.05, 1.25))
    tracking.set(ylabel="chance of state 1", yticks=[0, 0.5, 1])

    coin.legend()
    outlier.legend()
    tracking.legend(loc="upper center", ncols=3)
    plt.show()


likelihood_experiment()
