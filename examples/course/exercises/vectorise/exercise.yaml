title: Without loops
forbid: [scipy, sklearn]

functions:
  distances:
    points: 4
    loops: false
    hints: ["`a[:, None] - b` has a row of differences for each pair."]
  nearest: {points: 2, loops: false, must_call: [distances]}
  moving_mean:
    points: 4
    loops: false
    forbid: [numpy.convolve]
    max_slowdown: 10
    hints: [The sum of a window is the difference of two running totals.]
