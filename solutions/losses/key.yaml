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
losses_hardest_push:
  answer: 0.3333
  tolerance: 0.01
  wrong:
    0.5: The softmax is steepest there, but the gradient holds the error as a factor too.
    0: The error is largest there, but what is the slope of the softmax?
    0.6667: That is the probability of the other class.
    0.2963: >-
      That is the size of the gradient's entries at their largest. The question asks where that
      happens.
  otherwise: >-
    Write the gradient for the true class's logit in terms of its probability alone, then find where
    its size peaks.
