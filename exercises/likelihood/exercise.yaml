title: The probabilistic view
library: numpy
topics:
  [maximum likelihood, priors and penalties, L1 against L2, graphical models, hidden Markov models]
prerequisites: [weight_decay, l1, losses]

functions:
  gaussian_nll:
    points: 2
    hints:
      - "`std` is σ, not σ². It appears in both terms."
      - The constant is inside the sum. How many times does it count?
  categorical_nll:
    points: 2
    hints:
      - Only one entry of each row counts, and the rows are probabilities already.
      - A product of many small numbers is rounded to 0. A sum of their logarithms is not.
  negative_log_prior:
    points: 3
    hints:
      - Work out the negative logarithm for each entry, then add them all up.
      - "`len(w)` counts the rows of a matrix, not its entries."
  map_weights:
    points: 3
    hints:
      - Find α first. Should it rise or fall when the noise grows?
      - α is added along the diagonal alone, and that diagonal has one entry per feature.
      - "`np.linalg.solve` solves a linear system, with no need for an inverse."
  cause_posterior:
    points: 3
    hints:
      - Fix the effect first. What is left of `table` is a matrix, with one row per value of A.
      - Reduce that matrix to one likelihood per value of A. Then bring in the prior, and normalise.
      - In Python, 0 and `None` are both false. Here they mean different things.
  hmm_forward:
    points: 4
    returns: [filtered, log_likelihood]
    hints:
      - The first observation comes before any transition.
      - The prediction adds over the state that you come from. Is that a row or a column of `transition`?
      - Normalise at every step, and keep the logarithm of what you divided by.

quiz:
  likelihood_outliers:
    points: 1
    prompt: >-
      A few targets in your training set are wildly wrong. Which change limits how far they can drag
      the fit, however wrong they are?
    choices:
      a: Replace the L2 penalty on the weights with an L1 penalty.
      b: Replace the squared error with the absolute error.
      c: Keep the Gaussian prior on the weights, but halve its scale.
      d: Average the squared errors instead of adding them up.
  likelihood_l1_or_l2:
    points: 1
    prompt: Which of these claims about the two penalties is true?
    choices:
      a: With an L2 penalty, the training objective of a neural network has only one minimum.
      b: A network that is trained with an L1 penalty cannot learn complex patterns.
      c: The minimum under an L1 penalty never has a closed form, whatever the loss.
      d: An L1 penalty can hold a weight at exactly zero while the loss pulls on it.
  likelihood_l1_strength:
    points: 1
    prompt: >-
      A linear model has Gaussian noise with $\sigma = 3$, and a Laplace prior with $s = 0.5$. Its
      MAP weights minimise $\tfrac12 \lVert y - Xw \rVert^2 + \alpha \sum_i \lvert w_i \rvert$.
      What is $\alpha$?

written:
  points: 2
  prompt: >-
    The lecture notes say that L1 regularisation estimates the median and is robust to outliers.
    What does the picture of the outlier say about that? Explain its three curves, from the slope
    of each loss at a far-off point and the slope of each penalty.
