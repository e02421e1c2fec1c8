vae_kl_role:
  answer: b
  wrong:
    a: The slides say so, but that is the other term. Does the reconstruction appear in the formula?
    c: The formula looks at one example at a time, and compares no classes.
    d: The term can be computed without running the decoder, so it knows nothing of its images.
vae_why_reparameterise:
  answer: a
  wrong:
    b: That is true of the noise. The code has the mean and variance that the encoder chose.
    c: The noise is drawn anew at each step, so the loss is as random as before.
    d: The decoder comes after the draw, and would get its gradient however the code was made.
vae_kl_value:
  answer: 3.40
  tolerance: 0.015
  wrong:
    0.95: You were given standard deviations, and have used them as variances.
    6.80: Look at the factor before the sum.
    1.13: The dimensions' divergences are added, not averaged.
    3.95: The logarithm in the formula is that of the variance.
  otherwise: Work out each dimension's divergence, with natural logarithms, and add them up.
