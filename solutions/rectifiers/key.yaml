rectifiers_shrinkage:
  answer: 0.03125
  tolerance: 0.0003
  wrong:
    0.0009765625: That counts the slopes alone. The gradient also passes through each weight.
    32: That counts the weights alone, as it would be for ReLUs that are on.
    0.5: That is the factor for one layer.
    2.5: The layers' factors multiply. They do not add.
    1: The sigmoid's value at 0 is one half. What is its slope there?
  otherwise: Each layer multiplies the gradient by its weight and by its unit's slope.
rectifiers_dead_unit:
  answer: a
  wrong:
    b: Descent sees only the slope where the unit is now. It cannot tell what turning on would gain.
    c: A sigmoid is never quite flat. Look at the ReLU's graph to the left of 0.
    d: A step subtracts a multiple of the gradient. The unit's output is zero, but why would its weights be?
