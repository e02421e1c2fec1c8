title: L1 regularisation and sparsity
library: numpy
topics: [L1 penalty, subgradients, soft thresholding, feature selection]
prerequisites: [weight_decay]

functions:
  l1_penalty:
    points: 3
    hints:
      - A negative weight must add to the penalty, just as a positive one does.
      - The result is one number, whatever the shape of `w`. Check what your sum runs over.
  l1_gradient:
    points: 3
    hints:
      - Differentiate |w| for w > 0 and for w < 0. Does the slope depend on the size of w?
      - The result has two terms, one from the loss and one from the penalty. Only one holds `alpha`.
  soft_threshold:
    points: 4
    curve: w_star
    hints:
      - >-
        Take one weight with w* > 0, and suppose that its minimum is positive too. There |w| is just
        w, so you can set the derivative to zero.
      - >-
        That gives w* − α/H. If this is negative, the supposition was wrong, and the penalised loss
        rises on both sides of zero. Where is the minimum then?
      - >-
        A negative w* is the mirror image. So shrink the size, stop it at zero, then give it back
        its sign.

written:
  points: 2
  prompt: >-
    In the experiment, the L1 paths reach zero one after another and the L2 paths never do.
    Explain why, from the slope of each penalty near zero. Then say why the weight that starts
    largest is not the last one to survive.
