title: The backpropagation network
library: numpy
topics: [sigmoid units, forward pass, backpropagation, online gradient descent]

functions:
  sigmoid:
    points: 3
    forbid: [scipy.special, scipy.stats]
    curve: z
    hints:
      - Try z = 1000 and z = −1000 by hand. Which exponential becomes too large in each case?
      - The statement's two forms are equal, and each is safe for one sign of z.
  bpn_forward:
    points: 4
    returns: [z, y]
    hints:
      - Write each array's shape beside it. With examples in rows, nothing needs transposing.
      - Each layer does three things in turn. It weights its inputs, adds its bias, then squashes.
  bpn_backward:
    points: 6
    returns: [dw, db_hidden, dv, db_out]
    hints:
      - >-
        Differentiate the sigmoid, and write its slope in terms of its own output. You should find
        σ(1 − σ), so `z` and `y` give the slopes with no exponential.
      - >-
        An output unit's input reaches E only through its own y. So its delta is the derivative of E
        for that y, which holds a 1/N, times the unit's slope.
      - >-
        A hidden unit reaches E through every output. Add up the output deltas, each times the
        weight that joins the two units, then multiply by the hidden unit's own slope.
      - >-
        A weight's gradient is the activation that enters it times the delta of the unit that it
        feeds, added over the examples. A bias is a weight whose input is always 1.
      - Each gradient has the shape of its parameter. Which axis must a product or a sum remove?
  bpn_train:
    points: 5
    returns: [w, b_hidden, v, b_out]
    hints:
      - "`x[n:n + 1]` is a batch of one row, which your forward and backward passes can take."
      - Have all four gradients in hand before any weight changes. `-=` changes the caller's array.
      - The stopping test needs a forward pass of its own, over all rows, once the epoch is over.

written:
  points: 2
  prompt: >-
    Weights are usually started near zero. In the experiment, the network that starts at exactly
    zero never learns XOR, and the one that starts very near zero learns far later than the third.
    Explain both from your formula for the hidden deltas.
