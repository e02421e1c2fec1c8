title: Variational autoencoders
library: torch
topics: [reparameterisation, KL divergence, evidence lower bound, sampling, conditional VAE]
prerequisites: [likelihood, autoencoder]

functions:
  reparameterise:
    points: 3
    hints:
      - If you multiply a random number by c, what happens to its variance?
      - You are given the logarithm of the variance, and need the standard deviation.
  kl_to_prior:
    points: 3
    hints:
      - Try mu = 0 and logvar = 0. The result must be 0 there, and positive anywhere else.
      - Each example gets a number of its own. Which axis does that leave to sum over?
  negative_elbo:
    points: 4
    hints:
      - Work out each example's two terms first, as vectors of length N. Average last.
      - A sigmoid rounds to exactly 1 for a large logit. Use a function that takes the logits.
      - By default, torch's losses average over the pixels as well. Look at `reduction`.
  ConditionalVAE:
    points: 5
    hints:
      - Both halves read the label, so the first layer of each is wider by `n_classes`.
      - A batch need not hold every class. Tell `one_hot` how many there are.
      - In `forward`, the decoder reads a sampled code. Which of your functions makes one?
  sample_from_prior:
    points: 2
    hints:
      - The encoder has no part in this. Where should the codes come from?
      - "`torch.rand` and `torch.randn` draw from different distributions."

quiz:
  vae_kl_role:
    points: 1
    prompt: What does the KL term of a VAE's loss measure?
    choices:
      a: How far the reconstruction is from the image that was encoded
      b: How far one image's distribution of codes is from the prior
      c: How far apart the codes of images from different classes lie
      d: How far the generated images are from the training images
  vae_why_reparameterise:
    points: 1
    prompt: Why is the code written as $\mu + \sigma \epsilon$, with the noise $\epsilon$ as an input?
    choices:
      a: So that the gradient of the loss can reach the encoder
      b: So that every image's code has mean 0 and variance 1
      c: So that the loss no longer depends on chance in any way
      d: So that the decoder can be trained by backpropagation
  vae_kl_value:
    points: 1
    prompt: >-
      An encoder gives an image the means $(1, 0, 0)$ and the standard deviations $(1, 1, 3)$.
      What is the KL term for that image, to two decimal places?

written:
  points: 2
  prompt: >-
    In the experiment, the model with β = 0 reconstructs better than the one with β = 1, yet its
    samples show only a few kinds of digit. Explain this from the plots of the codes. Then say why
    the digits' colours are mixed together in the codes of the conditional model.
