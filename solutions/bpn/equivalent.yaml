"bpn_train: np.sum((y - t) ** 2) / (2 * len(x)) < tol -> np.sum((y - t) ** 2) / (2 * len(x)) <= tol": >-
  They differ only if E equals tol to the last bit. For a positive tol that depends on rounding, in
  which right answers differ; at E = 0 the gradients are zero, so further epochs change nothing.
