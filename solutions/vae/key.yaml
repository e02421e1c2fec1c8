vae_huge_beta:
  answer: a
  wrong:
    b: >-
      The codes do match the prior. But if every image has the same distribution of codes, what can
      a code tell the decoder?
    c: >-
      To rebuild one particular image, the decoder needs a code that singles it out. What would such
      a code cost?
    d: >-
      The decoder's weights appear only in the reconstruction term, and β does not change which of
      them are best for given codes.
vae_logvar_gradient:
  answer: -6
  tolerance: 0.01
  wrong:
    -4: That is the gradient for σ. One more step of the chain rule leads to `logvar`.
    -12: That is the gradient for the logarithm of σ, and `logvar` is the logarithm of σ².
    2: That is the gradient for μ.
    -36: That would hold if the noise were scaled by the variance.
    0: The noise is held fixed, so the code is an ordinary function of `logvar`.
    -3: That is the derivative of the code. The chain rule has one more factor.
  otherwise: Write the code in terms of `logvar`, differentiate it, and apply the chain rule.
vae_kl_value:
  answer: 3.40
  tolerance: 0.015
  wrong:
    0.95: You were given standard deviations, and have used them as variances.
    6.80: That is twice the divergence. Look at the factors in the Gaussian's log-density.
    1.13: The dimensions' divergences are added, not averaged.
    3.95: You have taken the logarithm of a standard deviation where that of a variance belongs.
  otherwise: Work out each dimension's divergence, with natural logarithms, and add them up.
