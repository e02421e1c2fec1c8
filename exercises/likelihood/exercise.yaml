title: The probabilistic view
library: numpy
topics:
  [maximum likelihood, priors and penalties, L1 against L2, graphical models, hidden Markov models]
prerequisites: [weight_decay, l1, losses]

functions:
  gaussian_nll:
    points: 2
    forbid: [scipy.stats, sklearn]
    hints:
      - >-
        The logarithm of a product is a sum, and it undoes each exponential. One example costs (y −
        μ)² / (2σ²) + ln(σ √(2π)).
      - "`std` is σ, not σ². It appears in both terms."
      - The constant is inside the sum. How many times does it count?
  categorical_nll:
    points: 2
    forbid: [scipy.stats, sklearn]
    hints:
      - Only one entry of each row counts, and the rows are probabilities already.
      - A product of many small numbers is rounded to 0. A sum of their logarithms is not.
  negative_log_prior:
    points: 3
    forbid: [scipy.stats, sklearn]
    hints:
      - >-
        Take minus the logarithm of each density on paper. One term holds the weight, and the other
        is a constant.
      - Work out the negative logarithm for each entry, then add them all up.
      - "`len(w)` counts the rows of a matrix, not its entries."
  map_weights:
    points: 3
    forbid: [scipy.stats, sklearn]
    hints:
      - >-
        Add the NLL to the negative log-prior, and drop the constants. By what must you multiply for
        the first term to match the statement's?
      - >-
        That makes α = σ²/τ². Now set the gradient, Xᵀ(Xw − y) + αw, to zero and collect the terms
        in w.
      - α is added along the diagonal alone, and that diagonal has one entry per feature.
      - "`np.linalg.solve` solves a linear system, with no need for an inverse."
  cause_posterior:
    points: 3
    hints:
      - >-
        Write down the joint probability of each value of A with what you have seen. Add over any
        variable that is hidden. Then divide by the total.
      - Fix the effect first. What is left of `table` is a matrix, with one row per value of A.
      - Reduce that matrix to one likelihood per value of A. Then bring in the prior, and normalise.
      - In Python, 0 and `None` are both false. Here they mean different things.
  hmm_forward:
    points: 4
    returns: [filtered, log_likelihood]
    hints:
      - The first observation comes before any transition.
      - >-
        To predict, add over the state that you come from: q[j] = Σ f[i] A[i, j], with the f of the
        step before.
      - >-
        To correct, multiply each q[j] by the probability that state j emits the symbol. The total
        is c, and dividing by it gives f.
      - >-
        The sequence's probability is the product of all the c. Add their logarithms, since the
        product can be rounded to 0.

quiz:
  likelihood_laplace_noise:
    points: 1
    prompt: >-
      You model the targets 1, 2, 4, 9 and 34 as one number $\mu$ plus Laplace noise of scale 1,
      with no prior. Which $\mu$ has the greatest likelihood?
  likelihood_data_twice:
    points: 1
    prompt: >-
      By accident, every example is listed twice in the data that you give to `map_weights`. The
      result is what the true data would have given with which `prior_std`?
    choices:
      a: The same one
      b: One that is $\sqrt{2}$ times smaller
      c: One that is 2 times larger
      d: One that is $\sqrt{2}$ times larger
  likelihood_l1_strength:
    points: 1
    prompt: >-
      A linear model has Gaussian noise with $\sigma = 3$, and a Laplace prior with $s = 0.5$. Its
      MAP weights minimise $\tfrac12 \lVert y - Xw \rVert^2 + \alpha \sum_i \lvert w_i \rvert$.
      What is $\alpha$?

written:
  points: 2
  prompt: >-
    It is sometimes said that L1 regularisation estimates the median and is robust to outliers. What
    does the picture of the outlier say about that? Explain its three curves, from the slope of each
    loss at a far-off point and the slope of each penalty.
