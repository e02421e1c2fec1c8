needed_for_dw:
  answer: [a, d]
  wrong:
    b: The output is linear in `w`, so its slope does not depend on `w`.
    c: The bias is added, and so drops out of the derivative.
