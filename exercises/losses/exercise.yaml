title: Squared error against cross-entropy
library: numpy
topics: [softmax, numerical stability, cross-entropy, squared error, saturation]
prerequisites: [bpn]

functions:
  softmax:
    points: 3
    forbid: [scipy.special, sklearn]
    hints:
      - >-
        Adding one number to every logit of a row multiplies the top and the bottom alike. Shift
        each row so that its largest logit is 0.
      - Each row is a problem of its own. Which axis do the maximum and the sum run along?
      - A reduction drops its axis unless you ask it not to. Check the shapes that you subtract and divide.
  softmax_cross_entropy:
    points: 4
    forbid: [scipy.special, sklearn]
    hints:
      - Only one entry of each row counts, the one at that row's label.
      - Once a probability has been rounded to 0, nothing can bring it back. Can you avoid forming it?
      - >-
        With m the row's largest logit, ln p = (z − m) − ln Σ exp(z − m). That sum is at least 1, so
        its logarithm is safe.
  cross_entropy_gradient:
    points: 3
    hints:
      - >-
        Write one example's loss as ln Σ exp(z), less the logit of its true class. Differentiate the
        two terms separately.
      - >-
        The first term's derivative is a probability that you can already compute. The second's is 1
        at the label, and 0 elsewhere.
      - The loss is a mean over the examples. What does that do to each example's gradient?
      - The result has the shape of `logits`, and each of its rows adds up to 0.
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
      - >-
        By the quotient rule, the derivative of probability j for logit k is p[j] (1 − p[k]) if j =
        k, and −p[j] p[k] otherwise. The chain rule adds over all j.
      - >-
        With e = p − t, one row's sum comes to p[k] (e[k] − Σ e[j] p[j]), before the mean over the
        examples. Each row of the result adds up to 0.

quiz:
  losses_untrained:
    points: 1
    prompt: >-
      An untrained network gives all of its 10 classes the same logit. What is its cross-entropy on
      a batch of 32 examples? Give two decimals.
  losses_hardest_push:
    points: 1
    prompt: >-
      Take one example and two classes. At which probability of the true class is the gradient of
      the squared error, with respect to the logits, largest in size? Give two decimals, or a
      fraction.

written:
  points: 2
  prompt: >-
    From small weights both losses train the classifier well, but from large weights one of them
    stalls. Use the middle picture to explain why. Then suppose that a few training labels are
    wrong. Which loss lets them pull harder on a well-trained model, and why?
