title: Batch normalisation
library: numpy
topics: [batch normalisation, backpropagation through statistics, running averages, test mode]
prerequisites: [bpn]

functions:
  standardize:
    points: 3
    hints:
      - Each column has its own mean and standard deviation. Which axis do you reduce?
      - In this function alone, `eps` is added after the square root. It still belongs in the divisor.
  batchnorm_forward:
    points: 4
    returns: [out, mean, var]
    hints:
      - This is not `standardize` with a scale and a shift. Compare where the two formulas put `eps`.
      - Normalise, then scale, then shift. The variance that you return holds no `eps`.
  batchnorm_backward:
    points: 5
    returns: [dx, dgamma, dbeta]
    hints:
      - >-
        Work out x̂ again, exactly as the forward pass does. Every row shares γ and β, so each of
        their gradients is a sum over the rows.
      - >-
        An entry of `x` reaches the outputs directly, through the mean and through the variance. So
        `dx` has three terms. Write r for √(σ² + ε). The direct term is γg/r.
      - >-
        Moving one entry xₙ moves μ at the rate 1/N, and σ² at the rate 2(xₙ − μ)/N. Now find the
        gradients of L for μ and for σ². Each is a sum over the column.
      - >-
        The gradient for μ is −γ Σg / r, and the one for σ² is −γ Σ(g x̂) / (2r²). Multiply each by
        its rate, and add both to the direct term.
      - Each column of `dx` must add up to zero. Test with an uneven `dout`, since all ones makes `dx` vanish.
  update_running:
    points: 3
    returns: [mean, var]
    hints:
      - With `momentum` 0 nothing should change, and with 1 the old values should be forgotten.
      - This is the one place where the variance divides by N − 1. Look up numpy's `ddof`.
  batchnorm_inference:
    points: 3
    hints:
      - A row's output must not depend on the other rows, so take no statistic of `x`.
      - Only the statistics differ from the forward pass. `eps`, `gamma` and `beta` act as they did there.

written:
  points: 2
  prompt: >-
    In the experiment, describe what happens to the activations with depth when the weights are
    small and when they are large, and why each case is bad for learning. Then explain, from the
    formula, why the two curves with batch normalisation lie on top of each other.
