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
      - Find where each unit switches, and by how much the slope changes there from left to right.
      - Try a unit with a negative `w`. On which side of its corner is it switched on?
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
  depth_width_two_views:
    points: 1
    prompt: >-
      A model infers eyes from edges, and a face from eyes. It then revises its beliefs about the
      eyes and the face in the light of each other, ten times over. How do the slides' two measures
      of its depth compare?
    choices:
      a: The graph of concepts is deeper, since each revision adds a new concept.
      b: The graph of computations is deeper, since each revision adds steps.
      c: They are equal, since both graphs describe one and the same model.
      d: Neither is defined, since only a stack of layers can be said to have a depth.
  depth_width_claims:
    points: 1
    prompt: Which of these statements about deep and shallow ReLU networks is true?
    choices:
      a: Every function can be computed with fewer units by a deep network than by a shallow one.
      b: A deep network's loss has no local minima, so it is the easier one to train.
      c: However wide it is, one hidden layer cannot compute a sawtooth with 64 pieces.
      d: Some functions need exponentially more units in one hidden layer than in many.
  depth_width_units:
    points: 1
    prompt: >-
      Six tent layers make a sawtooth on $[0, 1]$ from 12 units. A network with one hidden ReLU layer,
      and no direct path from input to output, must match it exactly on $[0, 1]$. Counting only the
      units whose corners lie strictly between 0 and 1, at least how many does it need?

written:
  points: 2
  prompt: >-
    The lecture notes claim that deep networks fit functions with fewer parameters than shallow
    ones, and that they are easier to train. For each claim, say what the experiment shows, and
    how far that result can be generalised.
