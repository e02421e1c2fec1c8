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
  perceptron_backlash:
    points: 1
    prompt: >-
      Rosenblatt described the perceptron in 1957. Which limit, stressed in Minsky and Papert's book
      of 1969, helped to turn researchers away from neural networks?
    choices:
      a: Its rule may run for ever even when a line separates the two classes.
      b: Its gradients fade away as they pass back through many layers.
      c: A single layer cannot represent some simple functions of its inputs.
      d: The chain rule, which deeper networks need, had not yet been discovered.
  perceptron_paradigms:
    points: 1
    prompt: >-
      Three systems look for cars in photographs. P applies rules that people wrote. Q trains a
      perceptron on features that people designed, such as the number of wheels. R trains several
      layers on the raw pixels. What makes R, and only R, a case of representation learning?
    choices:
      a: It learns which features to compute.
      b: It improves as it is given more examples.
      c: It has no need of labelled photographs.
      d: It makes its final decision without a linear classifier.
  perceptron_generalisation:
    points: 1
    prompt: >-
      A classifier gets 0% of its training examples wrong, and 20% of new ones. After a change to
      the learning algorithm, the figures are 4% and 9%. Which describes the change best?
    choices:
      a: It does harm, since learning aims at the lowest training error.
      b: It adds capacity, so the model follows its training set more closely.
      c: It lowers the model's bias, at the price of a higher variance.
      d: It regularises, accepting more bias for less variance.

written:
  points: 2
  prompt: >-
    In the experiment, the perceptron's updates never die out on the XOR data, but they do on the
    same points after your hidden layer. Explain both, using the bound on the number of updates.
    Would a smaller learning rate have helped on the raw XOR data? Say why.
