title: Rectifiers and deep backpropagation
library: numpy
topics: [ReLU, backpropagation at any depth, vanishing gradients, gradient checking, random features]
prerequisites: [bpn, weight_decay]

functions:
  relu:
    points: 1
    curve: z
    hints:
      - Each entry is compared with 0 by itself, and the result has the shape of `z`.
      - "`np.max` reduces an array. Its relative compares two arrays entry by entry."
  relu_backward:
    points: 2
    hints:
      - >-
        By the chain rule, multiply `dout` by the unit's slope. What is that slope on each side of
        0?
      - One argument decides where the gate is open. The other is what passes through it.
      - Check what you do where `z` is exactly 0, and where `dout` is negative.
  deep_forward:
    points: 3
    hints:
      - Start the list with `x`. Each layer reads the list's last array, and adds one more.
      - The last layer differs from the rest. With a single layer, there is no activation at all.
  deep_backward:
    points: 5
    returns: [dweights, dbiases]
    hints:
      - The last layer is linear, so its δ is `dout` itself.
      - >-
        A layer's weight gradient is its input, transposed, times its δ. Its bias gradient is δ,
        added over the rows.
      - >-
        To go down a layer, multiply δ by the transposed weights, then entry by entry by the slopes
        of the units below. For an output a, a sigmoid's slope is a(1 − a), and a ReLU's is 1 where
        a > 0.
      - "`activations[l]` is the input of layer l. It gives both that layer's weight gradient and the slope on the way down."
      - You meet the layers from last to first, but must return them from first to last.
  numerical_gradient:
    points: 3
    forbid: [scipy.optimize]
    hints:
      - "`np.ndindex(w.shape)` visits every entry of an array of any shape."
      - "`moved = w` makes no copy. Is every other entry back in its place when you call `f`?"
  random_feature_scores:
    points: 3
    forbid: [sklearn]
    hints:
      - The training and test inputs go through exactly the same hidden layer.
      - The objective's gradient is Hᵀ(HV − T) + αV. Set it to zero, and collect the terms in V.
      - The system has one equation per feature, and `np.linalg.solve` takes all K columns at once.

quiz:
  rectifiers_shrinkage:
    points: 1
    prompt: >-
      Each layer of a chain is one sigmoid unit, with a weight of 2 and a bias that may be anything.
      At most, by what factor is a gradient multiplied on its way back from the fifth layer's output
      to the first layer's input? Give four decimals, or a fraction.
  rectifiers_dead_unit:
    points: 1
    prompt: >-
      A hidden ReLU's net input is negative for every training example. With no penalty, what does
      the next step of plain gradient descent do to the weights that lead into it?
    choices:
      a: It leaves them exactly as they are.
      b: It raises them, so that the unit turns on again.
      c: It moves them a little, as it would for a saturated sigmoid.
      d: It sets them to zero.

written:
  points: 2
  prompt: >-
    Explain the two training curves from the picture of the gradients, and say where that
    picture's slope comes from. Then judge the claim that, with little data, the rectifier
    matters more than learning the hidden weights. Which gaps between curves do you compare?
