title: Semi-supervised learning
library: torch
topics: [semi-supervised learning, pseudo-labels, consistency, the K + 1-class discriminator]
prerequisites: [losses, gan]

functions:
  masked_cross_entropy:
    points: 2
    hints:
      - As an index, −1 means the last class. Pick out the labelled rows before you index with `y`.
      - Divide by the number of labelled rows, and think about what happens when that is zero.
  pseudo_labels:
    points: 3
    hints:
      - The threshold is a probability. Logits must go through a softmax, row by row, to be compared with it.
      - A row gets a guess only if it is both unlabelled and confident. Do not write into `y`.
  pseudo_label_loss:
    points: 4
    hints:
      - There are three kinds of row, labelled, guessed and unsure. Which are in each sum, and which in each divisor?
      - The guesses are class numbers, so they carry no gradient. The logits that they are compared with must.
  consistency_loss:
    points: 3
    hints:
      - Compare probabilities. Add up along a row, and average down the batch.
      - Only one of the two arguments should receive a gradient.
  realness_logit:
    points: 2
    hints:
      - Write the odds of real against fake as a ratio of softmax terms. What cancels?
      - >-
        What is left is the logarithm of the sum of exp(a) over the real classes, less the fake
        class's logit.
      - Look up `torch.logsumexp`, which does not overflow.
  k_plus_one_loss:
    points: 3
    hints:
      - A labelled example is known to be real, so its softmax leaves out one column.
      - With `realness_logit`, the other two terms are an ordinary GAN discriminator's loss.
      - D is the sigmoid of r, so −log D = softplus(−r) and −log(1 − D) = softplus(r).

quiz:
  semi_supervised_larger_logits:
    points: 1
    prompt: >-
      All of a model's logits are multiplied by 3, and `pseudo_labels` is called again with the same
      threshold of 0.9. What can happen to an unlabelled row?
    choices:
      a: It can gain a guess that it did not have.
      b: Its guess can change from one class to another.
      c: It can lose the guess that it had.
      d: Nothing, since all of its logits change alike.
  semi_supervised_collapse:
    points: 1
    prompt: >-
      A network is trained on `consistency_loss` alone, between noisy copies of each input. Which of
      these is certain to reach the lowest possible loss?
    choices:
      a: A network that classifies every clean input correctly.
      b: A network that is completely sure of each of its predictions.
      c: A network that ignores its input.
  semi_supervised_real_probability:
    points: 1
    prompt: >-
      A discriminator has $K = 4$ real classes and one fake class. For some input, all five logits
      are equal. What probability does it give to the input being real? Give a number from 0 to 1.

written:
  points: 2
  prompt: >-
    In the experiment, every network has the same six labels. Compare where the four boundaries run.
    Why do pseudo-labels fail to repair the first network's errors, and how does consistency carry
    a label along a whole moon? Describe a data set on which consistency would do harm.
