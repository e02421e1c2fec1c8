title: A transformer block
library: torch
forbid: [torch.nn.functional.scaled_dot_product_attention, torch.nn.MultiheadAttention]

functions:
  Attention.split: {points: 2}
  Attention.weights:
    points: 4
    hints: [A score of minus infinity becomes a weight of 0.]
  Attention.forward: {points: 3}
  Block: {points: 3}

written:
  scaling:
    points: 2
    prompt: What would happen to the weights of a wide head without the division by $\sqrt{d}$?
  generate:
    points: 2
    prompt: Write a loop that extends a sequence by ten tokens, given a model that returns logits.
    answer: code
