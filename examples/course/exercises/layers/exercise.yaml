title: Layers, a model and an optimiser
provides: [nets/]

functions:
  affine_forward: {points: 2, returns: [out, cache]}
  affine_backward:
    points: 3
    returns: [dx, dw, db]
    hints: [Each gradient has the shape of the array that it belongs to.]
  Net.scores: {points: 2}
  Net.loss: {points: 5, returns: [loss, grads]}
  momentum_step:
    points: 3
    in_place: true
    hints: ["`a = a + b` makes a new array. `a += b` changes the old one."]

variables:
  bowl_rate: {points: 1}

quiz:
  needed_for_dw:
    points: 1
    prompt: Which of these does `affine_backward` need to compute `dw`?
    select_all: true
    choices: {a: "`x`", b: "`w`", c: "`b`", d: "`dout`"}

written:
  symmetry:
    points: 2
    prompt: Why does `Net` start from random weights, and not from zeros?
  descent:
    points: 2
    prompt: Plot $|w|$ over the ten steps on the bowl, for your `bowl_rate` and for a larger rate.
    answer: picture
