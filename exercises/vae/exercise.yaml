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
    forbid: [torch.distributions]
    hints:
      - >-
        The dimensions are independent, so their divergences add up. Take one, and subtract the
        prior's log-density, which has mean 0 and variance 1, from that of q.
      - Two averages are left. Under q, the mean of (z − μ)² is σ², and the mean of z² is μ² + σ².
      - >-
        One dimension gives (μ² + σ² − 1 − log σ²) / 2. Try mu = 0 and logvar = 0, where the result
        must be 0.
      - Each example gets a number of its own. Which axis does that leave to sum over?
  negative_elbo:
    points: 4
    hints:
      - Work out each example's two terms first, as vectors of length N. Average last.
      - >-
        A sigmoid rounds to exactly 1 for a large logit. `F.logsigmoid` takes the logit itself, and
        1 − s(a) = s(−a).
      - The pixels are summed, and only the examples are averaged.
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
  vae_huge_beta:
    points: 1
    prompt: >-
      A plain VAE is trained on digits with an enormous $\beta$, until its loss is as low as it can
      be. What does `sample_from_prior` then give?
    choices:
      a: Nearly the same blurred image, whatever the code
      b: Sharp and varied digits, since the codes now match the prior
      c: Near copies of single training images
      d: Random pixels, since the decoder has nothing to gain by learning
  vae_logvar_gradient:
    points: 1
    prompt: >-
      One entry of a code is made by `reparameterise` from $\mu = 1$, $\sigma^2 = 9$ and $\epsilon =
      -2$. The gradient of the reconstruction term with respect to that entry is 2. What is the
      reconstruction term's gradient with respect to that entry's `logvar`?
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
