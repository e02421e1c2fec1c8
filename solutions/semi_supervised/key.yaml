semi_supervised_larger_logits:
  answer: a
  wrong:
    b: Does multiplying by a positive number change which logit is the largest?
    c: Try it on the logits (3, 0). Does the largest probability rise or fall?
    d: The softmax ignores a number that is added to every logit. Try a factor on the logits (1, 0).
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
