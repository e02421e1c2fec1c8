"input_gradient: x.detach() -> x": >-
  autograd.grad stores nothing on x, so every call gives the same values. The caller's tensor is
  left asking for gradients, which the statement allows.
