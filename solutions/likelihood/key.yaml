likelihood_outliers:
  answer: b
  wrong:
    a: >-
      The lecture notes suggest this, but a penalty sees only the weights. It cannot tell a wild
      target from a good one.
    c: That shrinks every fit alike. A target that is twice as wrong still pulls twice as hard.
    d: That rescales all the pulls together, so the wild targets keep their share.
likelihood_l1_or_l2:
  answer: d
  wrong:
    a: Swap two hidden units of a trained network. What happens to its loss, and to its penalty?
    b: >-
      The lecture notes say so, without grounds. How much either penalty limits the fit depends on
      its strength.
    c: The lecture notes say so, yet give one themselves. Think of a diagonal Hessian.
likelihood_l1_strength:
  answer: 18
  tolerance: 0.01
  wrong:
    36: That is the strength for a Gaussian prior. Look at the power of the scale in the Laplace density.
    6: The squared error is divided by the noise's variance, not by its standard deviation.
    2: That would hold if the squared error were still divided by σ². Here it has been multiplied through.
    4.5: A narrower prior should give a stronger penalty.
  otherwise: Write down the NLL plus the negative log-prior, then rescale it to match the first term.
