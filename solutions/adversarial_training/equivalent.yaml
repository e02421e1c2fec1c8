"adversarial_batch: x.detach() -> x": >-
  autograd.grad stores nothing, so every call gives the same values. The caller's tensor is left
  asking for gradients, which the statement allows.
"descend: loss.item() -> loss": The statement accepts the loss as a tensor.
