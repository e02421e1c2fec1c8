clip_factor:
  answer: 2/5
  tolerance: 0.001
  wrong: {2.5: That makes it longer.}
  otherwise: Work out its length first.
