range_order:
  answer: a
  wrong: {b: Try it on two negative entries.}
