perceptron_repeats:
  answer: 5
  wrong:
    1: An update moves the score by a fixed amount, which need not be enough to cross the boundary.
    4: Work out the score after that many updates. What does the rule do with such a score?
    7: That would hold if the bias stayed where it was.
    6: Check how far one update moves the score. The bias moves as well as the weights.
    3: That would hold for a learning rate of 1.
  otherwise: Find the row's score, and how far one update moves it.
perceptron_third_feature:
  answer: d
  wrong:
    a: A weight on the sum does nothing that the two inputs' own weights cannot do.
    b: >-
      The difference is 0 for equal inputs, but it is −1 and 1 for the others. The score is still
      linear in the inputs.
    c: Work out this feature for the four cases. What does squaring do to 0 and to 1?
perceptron_row_order:
  answer: b
  wrong:
    a: Many boundaries separate the same data, and the rule stops at the first that it reaches.
    c: The same bound holds for both runs, but it is only an upper bound.
    d: >-
      The rule stops as soon as every example is on its own side, however narrowly. It does not seek
      a wide margin.
