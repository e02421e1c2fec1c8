perceptron_backlash:
  answer: c
  wrong:
    a: On separable data the number of updates is bounded, as you computed in this exercise.
    b: The perceptron's rule passes no gradients between layers. That difficulty came later.
    d: The chain rule dates from the seventeenth century.
perceptron_paradigms:
  answer: a
  wrong:
    b: So does Q. That is what sets machine learning apart from written rules.
    c: R may well be trained on labels. Whether labels are used is a separate question.
    d: The last layer of a deep network usually is a linear classifier.
perceptron_generalisation:
  answer: d
  wrong:
    a: Training error is only a means. A model is built for examples that it has not seen.
    b: A model that followed its training set more closely would not get more of it wrong.
    c: Higher variance would tend to widen the gap between the two errors, and the gap has narrowed.
