title: Training against an adversary
library: torch
topics: [adversarial training, training steps in torch, detaching, alternating GAN updates]
prerequisites: [fgsm, gan]

functions:
  adversarial_batch:
    points: 2
    hints:
      - "`backward()` writes a gradient on every tensor that asks for one, and the weights all do."
      - Look up `torch.autograd.grad`, which returns the gradients that you name and stores none.
  adversarial_step:
    points: 4
    hints:
      - Make the adversarial images first. From then on they are ordinary data.
      - Build one loss from the two batches, so that there is one `backward()` and one `step()`.
      - If the first step is right and the second is not, ask what `.grad` held when the second began.
  robust_accuracy:
    points: 2
    hints:
      - "`model.training` tells you the mode. Read it before you change it."
      - The attack needs gradients, so it cannot run under `torch.no_grad()`. It does need evaluation mode.
  discriminator_step:
    points: 4
    hints:
      - Follow the graph back from the loss. Where must it stop, so that the generator is not reached?
      - Cut the graph at the fakes, not at their logits. The discriminator has to learn from them.
  generator_step:
    points: 3
    hints:
      - The generator's only link to the loss runs through the discriminator, so nothing may cut it.
      - The optimiser holds the generator's parameters alone, so its step cannot move the discriminator.
  gan_rounds:
    points: 2
    returns: [d_losses, g_losses]
    hints:
      - Get your two steps right first. This function then needs only a loop.
      - If the first round is right and the second is not, ask what the generator's step left on the discriminator.

quiz:
  adversarial_training_margin:
    points: 1
    prompt: >-
      A linear classifier has the score $w \cdot x + b$, with $w = (2, -1, 0.5, -0.5)$. An example of
      the positive class scores 1. What is the lowest score that an attacker can give it by moving
      each input by at most $\epsilon = 0.1$? Nothing is clipped.
  adversarial_training_no_detach:
    points: 1
    prompt: >-
      A discriminator's step forgets to detach the fakes. Each network has its own optimiser, and
      each step clears its own network's gradients just before `backward()`. What is the effect?
    choices:
      a: The generator's weights move during the discriminator's step.
      b: The discriminator gets a different gradient, and so learns more slowly.
      c: The updates are the same, but work is wasted.
      d: The generator's next update mixes in the gradient of the discriminator's loss.
  adversarial_training_guarantee:
    points: 1
    prompt: >-
      After adversarial training, `robust_accuracy` is 80% at $\epsilon = 0.1$. What follows for the
      accuracy on these images under the strongest attack within the same $\epsilon$?
    choices:
      a: It is at most 80%.
      b: It is at least 80%.
      c: It is exactly 80%, since FGSM finds the worst image.

written:
  points: 2
  prompt: >-
    In the experiment, compare the two classifiers at ε = 0, at the ε used in training, and well
    beyond it. What did adversarial training buy, and what did it not? Then look at the GAN: its
    fakes get much better, yet neither loss falls towards zero. Explain why, and say what values the
    two losses would settle at if the fakes were perfect.
