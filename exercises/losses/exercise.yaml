title: Squared error against cross-entropy
library: numpy
topics: [softmax, numerical stability, cross-entropy, squared error, saturation]
prerequisites: [bpn]

functions:
  softmax:
    points: 3
    hints:
      - Each row is a problem of its own. Which axis do the maximum and the sum run along?
      - A reduction drops its axis unless you ask it not to. Check the shapes that you subtract and divide.
  softmax_cross_entropy:
    points: 4
    hints:
      - Only one entry of each row counts, the one at that row's label.
      - Once a probability has been rounded to 0, nothing can bring it back. Can you avoid forming it?
      - Work out all the log-probabilities from the shifted logits, and only then pick and average.
  cross_entropy_gradient:
    points: 3
    hints:
      - The result has the shape of `logits`, and each of its rows adds up to 0.
      - The loss is a mean over the examples. What does that do to each example's gradient?
  softmax_squared_error:
    points: 2
    hints:
      - Labels are class numbers. Turn them into rows that can be compared with probabilities.
      - Take the number of classes from `logits`, since a batch may lack the last class.
  squared_error_gradient:
    points: 4
    hints:
      - First find the gradient with respect to the probabilities, then take it back through the softmax.
      - A logit moves every probability in its row, so the sigmoid's slope p(1 − p) is not enough.
      - The inner sum is one number per row. If you have it right, each row of the result adds up to 0.

quiz:
  losses_untrained:
    points: 1
    prompt: >-
      An untrained network gives all of its 10 classes the same logit. What is its cross-entropy on
      a batch of 32 examples? Give two decimals.
  losses_stalled:
    points: 1
    prompt: >-
      A softmax classifier is trained on squared error. For one example, the gradient with respect
      to the logits is almost zero. What can you conclude about that example?
    choices:
      a: It is classified correctly, and with high confidence.
      b: Its probabilities are close to being equal over all of the classes.
      c: It may be confidently right, or confidently wrong.
      d: Its logits have overflowed, for want of a shift.

written:
  points: 2
  prompt: >-
    From small weights both losses train the classifier well, but from large weights one of them
    stalls. Use the middle picture to explain why. Then suppose that a few training labels are
    wrong. Which loss lets them pull harder on a well-trained model, and why?
