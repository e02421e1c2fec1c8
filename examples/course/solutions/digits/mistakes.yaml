counts:
  replace: np.mean(predicted == labels)
  by: np.sum(predicted == labels)
  message: You return the number of right predictions, and not their share.
error_rate:
  replace: predicted == labels
  by: predicted != labels
  message: You return the share of wrong predictions.
