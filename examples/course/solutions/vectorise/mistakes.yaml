squared:
  replace: np.sqrt(np.sum((a[:, None] - b) ** 2, axis=2))
  by: np.sum((a[:, None] - b) ** 2, axis=2)
  message: You return the squares of the distances.
farthest:
  replace: argmin
  by: argmax
  message: You pick the farthest point.
first_window_missing:
  replace: np.concatenate([[0], np.cumsum(x)])
  by: np.cumsum(x)
  message: Your result lacks the mean of the first window.
