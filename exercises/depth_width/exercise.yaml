title: Depth against width
library: numpy
topics: [shallow networks, depth of a graph, linear regions, the sawtooth, parameter budgets]
prerequisites: [bpn, capacity, perceptron]

functions:
  shallow_in_columns:
    points: 2
    hints:
      - Write each array's shape beside it. The examples run along the last axis all the way through.
      - numpy adds a vector along the last axis. Is that the axis that the biases belong to here?
  graph_depth:
    points: 3
    hints:
      - If you knew the depth of each node that a node reads, what would its own depth be?
      - Inputs are not keys, and the deepest node need not be the last key.
  count_linear_pieces:
    points: 3
    hints:
      - A unit switches where its net input is zero. A unit whose `w` is zero never does.
      - Try a unit with a negative `w`. On which side of its corner is it switched on?
      - >-
        From left to right, a unit changes the slope by v |w| at its corner, whichever the sign of
        w.
      - Add up the changes at each place before you ask whether the function bends there.
  sawtooth:
    points: 3
    curve: x
    hints:
      - Write one tent first, and check it at 0, 1/2 and 1.
      - Each layer reads the layer before it. Both of its units read the same value.
  deep_region_count:
    points: 3
    hints:
      - The last hidden layer has a different formula from all those before it.
      - Round down before you raise to the power. Check both ends of the sum.
  width_for_budget:
    points: 3
    hints:
      - Write the count for a given width first. How many layers join two hidden layers?
      - The count grows with the width, so you can try widths in turn. A count equal to the budget fits.

quiz:
  depth_width_shortest_graph:
    points: 1
    prompt: >-
      A unit multiplies each of 16 inputs by its weight, adds up the products, and applies a
      sigmoid. It has no bias. One operation is a product of two numbers, a sum of two numbers, or
      the sigmoid. What is the least depth of a graph that computes the unit?
  depth_width_low_tent:
    points: 1
    prompt: >-
      Each of five tent layers has its output weights halved, so that it computes $T(x) / 2$. How
      many straight pieces does the whole network have on $[0, 1]$?
  depth_width_units:
    points: 1
    prompt: >-
      Six tent layers make a sawtooth on $[0, 1]$ from 12 units. A network with one hidden ReLU layer,
      and no direct path from input to output, must match it exactly on $[0, 1]$. Counting only the
      units whose corners lie strictly between 0 and 1, at least how many does it need?

written:
  points: 2
  prompt: >-
    It is often claimed that deep networks fit functions with fewer parameters than shallow ones,
    and that they are easier to train. For each claim, say what the experiment shows, and how far
    that result can be generalised.
