title: The perceptron and XOR
library: numpy
topics: [history of deep learning, perceptron rule, margins, linear separability, XOR]

functions:
  perceptron_predict:
    points: 2
    hints:
      - One matrix product gives the scores of all the rows.
      - "What does `np.sign` give for a score of zero, and what should the label be?"
  perceptron_update:
    points: 3
    returns: [w, b]
    hints:
      - Label times score is positive exactly when the example is safely on its own side.
      - Try your rule from all-zero weights, once with each label. It must move both times.
  perceptron_train:
    points: 4
    returns: [w, b, updates]
    hints:
      - Each row meets the weights that the row before it left behind.
      - Count an epoch's updates as you make them, and start again from zero in the next epoch.
      - Record the count before you decide whether to stop.
  perceptron_update_bound:
    points: 3
    hints:
      - >-
        After k updates, how large is the part along (w, b) at least, and how long is the whole
        vector at most? A part cannot be longer than the whole.
      - That gives kηγ ≤ √k ηR. Solve it for k.
      - Append a 1 to each row and `b` to `w`. After that, there is no bias to think about.
      - The radius comes from the longest row, and the margin from the worst-placed one.
      - Doubling both `w` and `b` leaves the boundary where it is. Does your result stay the same?
  xor_relu_network:
    points: 3
    returns: [w, c, v, b]
    hints:
      - Solve it for `low = 0` and `high = 1` first. What should the output be for each sum of the inputs?
      - The output must rise and then fall. A second unit can switch on where the fall begins.
      - For other levels, find the shift and scale that turn them into 0 and 1, and fold those into the first layer.

quiz:
  perceptron_repeats:
    points: 1
    prompt: >-
      A perceptron has $w = (2, 3)$ and $b = 1$. Its rule is applied again and again to the one row
      $(1, 1)$, whose label is $-1$, with $\eta = 0.5$. How many updates does it make before it
      stops changing?
  perceptron_third_feature:
    points: 1
    prompt: >-
      The inputs $x_1$ and $x_2$ are each 0 or 1. You may give a perceptron one more feature, beside
      those two. With which can it learn XOR?
    choices:
      a: $x_1 + x_2$
      b: $x_1 - x_2$
      c: $x_1^2 + x_2^2$
      d: $x_1 x_2$
  perceptron_row_order:
    points: 1
    prompt: >-
      Two perceptrons are trained from zero on the same separable data, with the rows in different
      orders. Each runs until an epoch makes no update. Which of these is certain?
    choices:
      a: They give the same prediction for any new example.
      b: They give the same prediction for every training example.
      c: They have made the same number of updates.
      d: The one that made more updates has the wider margin.

written:
  points: 2
  prompt: >-
    In the experiment, the perceptron's updates never die out on the XOR data, but they do on the
    same points after your hidden layer. Explain both, using the bound on the number of updates.
    Would a smaller learning rate have helped on the raw XOR data? Say why.
