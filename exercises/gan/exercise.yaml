title: Generative adversarial networks
library: torch
topics: [GAN losses, stable log-sigmoid, saturation, the optimal discriminator]
prerequisites: [bpn]

functions:
  discriminator_loss:
    points: 4
    hints:
      - Average each batch by itself, and only then add. They may differ in size.
      - >-
        Never form the probability. Put σ(a) = 1 / (1 + exp(−a)) into −log σ(a), and simplify. For
        the fakes, note that 1 − σ(a) = σ(−a).
      - −log σ(a) is softplus(−a), and −log(1 − σ(a)) is softplus(a).
  generator_loss:
    points: 3
    hints:
      - The generator wants its fakes to be called real. The loss should fall as a logit rises.
      - Return the tensor itself. `.item()` and `.detach()` leave the generator with no gradient.
  minimax_generator_loss:
    points: 3
    hints:
      - This is the mean logarithm of a probability, so it can never be positive.
      - Compare it with the fakes' term of the discriminator's loss.
  optimal_discriminator:
    points: 2
    hints:
      - >-
        At one point the two densities are constants. Differentiate with respect to D, set the
        result to zero, and solve.
      - >-
        Check your answer against common sense. Of all the samples that land at this point, real or
        fake, what share is real?
      - Work entry by entry. Nothing is summed, and the result is a probability.

written:
  points: 2
  prompt: >-
    In the experiment, describe how the discriminator's curve changes from the first snapshot to the
    last, and explain why a discriminator near one half is good news. Then use the last panel to say
    which generator loss you would train with while the fakes are still easy to spot, and why.
