losses_untrained:
  answer: 2.3026
  tolerance: 0.01
  wrong:
    0.1: That is the probability of the true class, not the loss.
    1: Our logarithms are natural, not to base 10.
    3.32: Our logarithms are natural, not to base 2.
    73.68: The loss is a mean over the batch, not a sum.
    -2.3026: A probability is at most 1, so this loss cannot be negative.
    0.45: That is the squared error.
  otherwise: What probability does the true class get when all logits are equal?
losses_stalled:
  answer: c
  wrong:
    a: Under cross-entropy that would follow. Look at which factors this gradient has besides the error.
    b: Try equal logits in your `squared_error_gradient`. The softmax is far from flat there.
    d: An overflow gives NaN, not a small number. This gradient can be tiny in exact arithmetic.
