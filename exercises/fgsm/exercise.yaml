title: Adversarial examples
library: torch
topics: [adversarial examples, gradients for the input, the fast gradient sign method]
prerequisites: [bpn]

functions:
  input_gradient:
    points: 4
    hints:
      - torch tracks gradients only for tensors that ask for them. Make a copy of `x` that does.
      - torch's cross-entropy takes logits. It applies the softmax itself, and averages by default.
      - "`backward()` adds to a tensor's `.grad`. If that tensor is the caller's, what does a second call return?"
  fgsm:
    points: 4
    hints:
      - >-
        Each term of the sum holds the change of one pixel alone. Which change, from −ε to ε, makes
        that term largest?
      - Every pixel that matters moves by the same amount. The gradient gives only the direction.
      - Clip last, and clip the image, not the change.
  targeted_fgsm:
    points: 4
    hints:
      - Pretend that `target` is the true label. Do you want that loss to rise or to fall?
      - The model's own prediction plays no part. Neither does the true label.

written:
  points: 2
  prompt: >-
    In the experiment, random signs and FGSM change the pixels by the same amount, but only one of
    them ruins the accuracy. Explain why, by treating a logit as a linear function of the 64 pixels.
    What does your argument predict for an image with a million pixels?
