semi_supervised_assumption:
  answer: b
  wrong:
    a: Numbers alone do not help. Think of a million inputs whose positions are unrelated to their classes.
    c: Evenly spread inputs look the same wherever the boundary is, so they cannot favour any place for it.
    d: One of them alone says nothing. Together they show how the inputs are spread, which may be related to the classes.
semi_supervised_collapse:
  answer: c
  wrong:
    a: This loss never sees a label, and noise can still carry an input across a correct boundary.
    b: A sure network pays the most when noise carries an input across its boundary.
semi_supervised_real_probability:
  answer: 0.8
  tolerance: 0.001
  wrong:
    0.5: Real against fake is not one logit against another here. How many classes count as real?
    0.2: That is the probability of any single class, such as the fake one.
    0.25: That is the probability of one class, given that the input is real.
  otherwise: Take the softmax of all the logits, and ask which of its entries mean "real".
