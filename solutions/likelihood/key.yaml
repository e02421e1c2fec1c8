likelihood_laplace_noise:
  answer: 4
  tolerance: 0.01
  wrong:
    10: That is the best fit under Gaussian noise. Which loss does the Laplace density give?
    17.5: >-
      That makes the largest error as small as it can be. The NLL adds up a cost for every target.
    0: A Laplace prior would pull μ towards zero. Here the Laplace density describes the errors.
    9: Move μ down a little from there. How many errors shrink, and how many grow?
  otherwise: >-
    Write down the NLL. As μ rises a little, which of its terms grow, which shrink, and how fast?
likelihood_data_twice:
  answer: d
  wrong:
    a: >-
      That would hold if the errors were averaged. The NLL adds them up, while the prior counts
      once.
    b: A narrower prior has more say. Do repeated data give it more, or less?
    c: The direction is right. With which power of `prior_std` does α change?
likelihood_l1_strength:
  answer: 18
  tolerance: 0.01
  wrong:
    36: That is the strength for a Gaussian prior. Look at the power of the scale in the Laplace density.
    6: The squared error is divided by the noise's variance, not by its standard deviation.
    2: That would hold if the squared error were still divided by σ². Here it has been multiplied through.
    4.5: A narrower prior should give a stronger penalty.
  otherwise: Write down the NLL plus the negative log-prior, then rescale it to match the first term.
