title: Ranges
library: numpy
topics: [preprocessing]
functions:
  above_minimum:
    points: 3
    curve: x
    hints: [One entry must become 0.]
  unit_range: {points: 4}
quiz:
  range_order:
    points: 1
    prompt: Does `unit_range` keep the order of the entries?
    choices: {a: Always, b: Only if all are positive}
