# Synthetic, model-labelled wrong answers. benchmarks/slip_answers.py describes the format.
sigmoid-1:
  kind: one slip
  bug: branches the wrong way round
  slips:
  - {replace: z >= 0, by: z < 0}
sigmoid-2:
  kind: one slip
  bug: brackets missing in the negative branch
  slips:
  - {replace: e / (1 + e)), by: e / 1 + e)}
bpn_forward-1:
  kind: one slip
  bug: the output layer reads the net input, not the activation
  slips:
  - {replace: 'np.dot(z, v)', by: 'np.dot(net_h, v)'}
bpn_backward-2:
  kind: one slip
  bug: hidden delta from the raw error
  slips:
  - {replace: (delta_o @ v.T), by: (err @ v.T)}
bpn_backward-3:
  kind: one slip
  bug: hidden bias averaged a second time
  slips:
  - {replace: delta_h.sum, by: delta_h.mean}
bpn_backward-5:
  kind: two slips
  bug: no 1/N, and the hidden slope lacks z
  slips:
  - replace: (1 - y) / n
    by: (1 - y)
    also: [n = x.shape]
  - {replace: '* z * (1 - z)', by: '* (1 - z)'}
bpn_train-3:
  kind: one slip
  bug: the stopping error is not halved
  slips:
  - {replace: 0.5 * np.sum, by: np.sum}
l2_penalty-1:
  kind: one slip
  bug: = for +=
  slips:
  - {replace: total +=, by: total =}
l2_penalty-2:
  kind: one slip
  bug: value * 2 for the square
  slips:
  - {replace: value**2, by: value * 2}
weight_decay_step-1:
  kind: one slip
  bug: the decay is not scaled by the rate
  slips:
  - {replace: (grad_w + alpha * w), by: grad_w - alpha * w}
weight_decay_step-2:
  kind: one slip
  bug: brackets missing
  slips:
  - {replace: (grad_w + alpha * w), by: grad_w + alpha * w}
weight_decay_step-3:
  kind: one slip
  bug: returns the old bias
  slips:
  - {replace: 'return new_w, new_b', by: 'return new_w, b'}
weight_decay_step-4:
  kind: two slips
  bug: keeps the half, and decays the bias
  slips:
  - {replace: alpha * w, by: alpha / 2 * w}
  - {replace: lr * grad_b, by: lr * (grad_b + alpha * b)}
l2_solution-2:
  kind: one slip
  bug: elementwise product with h
  slips:
  - {replace: (a) @ h, by: (a) * h}
l2_solution-4:
  kind: two slips
  bug: minus alpha, and h left out
  slips:
  - {replace: h + alpha, by: h - alpha}
  - {replace: '@ h @ w_star', by: '@ w_star'}
l1_gradient-1:
  kind: situation
  bug: slope 1 at exactly zero
  slips:
  - {replace: w > 0, by: w >= 0}
l1_gradient-4:
  kind: situation
  bug: starts from ones, so slope 1 at exactly zero
  slips:
  - replace: zeros_like
    by: ones_like
    also: ['s[w > 0]']
soft_threshold-2:
  kind: one slip
  bug: the negative test lacks its minus
  slips:
  - {replace: < -thr, by: < thr}
soft_threshold-3:
  kind: one slip
  bug: negative weights pushed outwards
  slips:
  - {replace: '] + thr', by: '] - thr'}
batchnorm_forward-2:
  kind: one slip
  bug: returns the standard deviation
  slips:
  - {replace: 'out, mu, var', by: 'out, mu, std'}
batchnorm_forward-4:
  kind: one slip
  bug: mean over all entries
  slips:
  - {replace: 'np.mean(x, axis=0)', by: np.mean(x)}
batchnorm_forward-5:
  kind: two slips
  bug: divides by the variance, and beta is scaled too
  slips:
  - {replace: xc / std, by: xc / var}
  - {replace: gamma * x_hat + beta, by: gamma * (x_hat + beta)}
batchnorm_backward-2:
  kind: one slip
  bug: dgamma from x
  slips:
  - {replace: dout * xhat, by: dout * x}
batchnorm_backward-5:
  kind: two slips
  bug: dmu lacks its minus, and dvar lacks eps
  slips:
  - replace: -np.sum(dxhat * ivar
    by: np.sum(dxhat * ivar
    also: [dx = dxhat]
  - {replace: (var + eps) **, by: var **}
update_running-4:
  kind: two slips
  bug: momentum reversed in both lines
  slips:
  - replace: (1 - m) * running_mean + m *
    by: m * running_mean + (1 - m) *
    also: [m = momentum]
  - replace: (1 - m) * running_var + m *
    by: m * running_var + (1 - m) *
    also: [m = momentum]
mlp_parameters-2:
  kind: one slip
  bug: starts at 0, so wraps round
  slips:
  - {replace: 'range(1, len', by: range(len}
vgg_parameters-2:
  kind: one slip
  bug: the channels are never updated
  slips:
  - replace: "* width\n            channels = width"
    by: '* width'
    also: [n = channels]
growth_bound-1:
  kind: one slip
  bug: the last term is left out
  slips:
  - {replace: vc + 1, by: vc}
growth_bound-3:
  kind: situation
  bug: 'float division of factorials: inexact when large, raises when vc > n'
  slips:
  - {replace: 'math.comb(n, i)', by: int(math.factorial(n) / math.factorial(i) / math.factorial(n - i))}
input_gradient-1:
  kind: one slip
  bug: softmax before cross_entropy
  slips:
  - replace: model(inp)
    by: model(inp).softmax(dim=1)
    also: [loss =]
targeted_fgsm-1:
  kind: one slip
  bug: raises the loss
  slips:
  - {replace: x - eps, by: x + eps}
targeted_fgsm-3:
  kind: one slip
  bug: clips to -1..1
  slips:
  - {replace: 'adv, 0, 1', by: 'adv, -1, 1'}
discriminator_loss-2:
  kind: situation
  bug: 'fake labels sized by the real batch: raises when the sizes differ'
  slips:
  - replace: zeros_like(fake_logits)
    by: zeros_like(real_logits)
    also: [fake = F]
discriminator_loss-3:
  kind: one slip
  bug: fakes labelled 1
  slips:
  - replace: torch.zeros_like
    by: torch.ones_like
    also: [fake = F]
discriminator_loss-4:
  kind: two slips
  bug: sigmoid applied twice, on both batches
  slips:
  - {replace: '(real_logits, ones)', by: '(real_logits.sigmoid(), ones)'}
  - {replace: '(fake_logits, zeros)', by: '(fake_logits.sigmoid(), zeros)'}
minimax_generator_loss-1:
  kind: one slip
  bug: minus inside the softplus
  slips:
  - {replace: -F.softplus(fake, by: F.softplus(-fake}
minimax_generator_loss-2:
  kind: one slip
  bug: sum for mean
  slips:
  - {replace: .mean(), by: .sum()}
minimax_generator_loss-3:
  kind: situation
  bug: 'softplus typed out: overflows at large logits'
  slips:
  - {replace: F.softplus(fake_logits), by: torch.log(1 + torch.exp(fake_logits))}
perceptron_train-3:
  kind: one slip
  bug: the count is not reset between epochs
  slips:
  - replace: "    for _ in range(max_epochs):\n        mistakes = 0"
    by: "    mistakes = 0\n    for _ in range(max_epochs):"
perceptron_train-5:
  kind: two slips
  bug: brackets missing in the test, and one epoch too many
  slips:
  - {replace: (xi @ w + b), by: (xi @ w) + b}
  - {replace: range(max_epochs), by: range(max_epochs + 1)}
perceptron_update_bound-1:
  kind: one slip
  bug: the radius lacks the constant input
  slips:
  - {replace: axis=1) + 1), by: axis=1))}
perceptron_update_bound-3:
  kind: one slip
  bug: max for min
  slips:
  - {replace: np.min, by: np.max}
softmax-2:
  kind: situation
  bug: 'computes the shift and does not use it: overflows at large logits'
  slips:
  - {replace: np.exp(shifted), by: np.exp(logits)}
softmax_cross_entropy-4:
  kind: situation
  bug: 'log of the probability: infinite when the true class is far behind'
  slips:
  - {replace: 'log_z - row[labels[i]]', by: '-np.log(np.exp(row[labels[i]]) / np.exp(log_z))'}
cross_entropy_gradient-2:
  kind: one slip
  bug: sets to -1
  slips:
  - {replace: -= 1, by: = -1}
cross_entropy_gradient-3:
  kind: one slip
  bug: not averaged
  slips:
  - {replace: p / N, by: p}
cross_entropy_gradient-4:
  kind: two slips
  bug: adds 1, and normalises by the whole sum
  slips:
  - {replace: -= 1, by: += 1}
  - {replace: 'p.sum(1)[:, None]', by: p.sum()}
gaussian_nll-1:
  kind: one slip
  bug: the constant is counted once
  slips:
  - replace: n * const
    by: const
    also: [const =]
gaussian_nll-2:
  kind: one slip
  bug: brackets missing in the divisor
  slips:
  - replace: "(2 * std**2)\n"
    by: "2 * std**2\n"
gaussian_nll-4:
  kind: two slips
  bug: squares the sum, and the constant is not halved
  slips:
  - {replace: np.sum((y - mean) ** 2), by: np.sum(y - mean) ** 2}
  - {replace: 0.5 * np.log, by: np.log}
map_weights-1:
  kind: one slip
  bug: ratio upside down
  slips:
  - {replace: noise_std**2 / prior_std**2, by: prior_std**2 / noise_std**2}
map_weights-2:
  kind: one slip
  bug: neither is squared
  slips:
  - {replace: noise_std**2 / prior_std**2, by: noise_std / prior_std}
map_weights-3:
  kind: one slip
  bug: identity of the examples' size
  slips:
  - {replace: 'shape[1]', by: 'shape[0]'}
cause_posterior-2:
  kind: situation
  bug: 'the hidden cause''s prior is ignored: wrong when b is None'
  slips:
  - {replace: '] @ prior_b', by: '].sum(axis=1)'}
cause_posterior-4:
  kind: two slips
  bug: indices swapped, and not normalised
  slips:
  - {replace: '[:, b, effect]', by: '[:, effect, b]'}
  - {replace: joint / joint.sum(), by: joint}
hmm_forward-2:
  kind: one slip
  bug: adds c, not its logarithm
  slips:
  - {replace: np.log(c), by: c}
hmm_forward-3:
  kind: one slip
  bug: predicts from the old q
  slips:
  - {replace: 'f[t - 1] @', by: q @}
relu_backward-2:
  kind: one slip
  bug: masks by dout
  slips:
  - {replace: '[z <= 0]', by: '[dout <= 0]'}
relu_backward-3:
  kind: one slip
  bug: overwrites dout
  slips:
  - replace: dout.copy()
    by: dout
    also: ['dz[z']
relu_backward-4:
  kind: two slips
  bug: overwrites dout, and passes the gradient at zero
  slips:
  - {replace: dout.copy(), by: dout}
  - {replace: z <= 0, by: z < 0}
deep_forward-2:
  kind: situation
  bug: 'np.max for np.maximum: wrong for relu only'
  slips:
  - {replace: np.maximum, by: np.max}
numerical_gradient-1:
  kind: one slip
  bug: brackets missing in the divisor
  slips:
  - {replace: (2 * step), by: 2 * step}
numerical_gradient-2:
  kind: one slip
  bug: both names share one copy
  slips:
  - {replace: down = w.copy(), by: down = up}
shallow_in_columns-3:
  kind: two slips
  bug: neither bias is a column
  slips:
  - {replace: 'b1.reshape(-1, 1)', by: b1}
  - {replace: 'b2.reshape(-1, 1)', by: b2}
sawtooth-2:
  kind: one slip
  bug: 2 for 4
  slips:
  - {replace: '- 4 *', by: '- 2 *'}
deep_region_count-1:
  kind: one slip
  bug: true division
  slips:
  - {replace: n // d, by: n / d}
deep_region_count-3:
  kind: one slip
  bug: ^ for a power
  slips:
  - {replace: '** d', by: ^ d}
deep_region_count-4:
  kind: two slips
  bug: the sum stops early, and uses the first width
  slips:
  - {replace: d + 1, by: d}
  - {replace: 'comb(widths[-1]', by: 'comb(widths[0]'}
conv_forward-1:
  kind: situation
  bug: 'H for W in the width: wrong for non-square images'
  slips:
  - {replace: (W + 2, by: (H + 2}
conv_forward-3:
  kind: situation
  bug: 'padding counted once in the height: wrong when there is padding'
  slips:
  - {replace: H + 2 * padding, by: H + padding}
conv_forward-4:
  kind: one slip
  bug: sums over the batch too
  slips:
  - {replace: 'sum(dim=(1, 2, 3))', by: sum()}
conv_forward-5:
  kind: two slips
  bug: no bias, and the last row is skipped
  slips:
  - replace: " + bias[o]\n"
    by: "\n"
  - {replace: range(h_out), by: range(h_out - 1)}
conv_backward-3:
  kind: one slip
  bug: db is not summed over the batch
  slips:
  - {replace: '(0, 2, 3)', by: '(2, 3)'}
conv_backward-5:
  kind: two slips
  bug: dw overwritten, and db averaged
  slips:
  - {replace: dw +=, by: dw =}
  - {replace: dout.sum, by: dout.mean}
max_pool_backward-1:
  kind: situation
  bug: '= for +=: wrong when windows overlap'
  slips:
  - {replace: += dout, by: = dout}
size_and_field-1:
  kind: one slip
  bug: the jump is updated first
  slips:
  - replace: "        r += (k - 1) * jump\n        jump *= s"
    by: "        jump *= s\n        r += (k - 1) * jump"
size_and_field-3:
  kind: one slip
  bug: stride and padding unpacked the wrong way
  slips:
  - {replace: 'k, s, p in', by: 'k, p, s in'}
size_and_field-4:
  kind: two slips
  bug: no + 1, and k for k - 1
  slips:
  - {replace: // s + 1, by: // s}
  - {replace: (k - 1) *, by: k *}
Autoencoder-1:
  kind: one slip
  bug: a ReLU on the code
  slips:
  - {replace: self.fc2(F.relu(self.fc1(x))), by: F.relu(self.fc2(F.relu(self.fc1(x))))}
Autoencoder-3:
  kind: two slips
  bug: the decoder lacks both activations
  slips:
  - {replace: F.relu(self.fc3(z)), by: self.fc3(z)}
  - {replace: torch.sigmoid(self.fc4(h)), by: self.fc4(h)}
autoencoder_step-1:
  kind: one slip
  bug: the gradients are never cleared
  slips:
  - replace: "    optimiser.zero_grad()\n    recon = model(x)"
    by: '    recon = model(x)'
    also: [def autoencoder_step, loss.backward, optimiser.step]
autoencoder_step-4:
  kind: two slips
  bug: zero_grad is not called, and the loss is a mean over all entries
  slips:
  - {replace: zero_grad(), by: zero_grad}
  - {replace: .sum(dim=1).mean(), by: .mean()}
pca_reconstruction-3:
  kind: one slip
  bug: covariance of uncentred data
  slips:
  - {replace: xc.T @ xc, by: x.T @ x}
pca_reconstruction-4:
  kind: two slips
  bug: rows for eigenvectors, and projects the uncentred data
  slips:
  - {replace: 'vecs[:, -n_code:]', by: 'vecs[-n_code:].T'}
  - {replace: return xc, by: return x}
reparameterise-1:
  kind: one slip
  bug: the variance for the standard deviation
  slips:
  - {replace: 0.5 * logvar, by: logvar}
reparameterise-2:
  kind: one slip
  bug: the half is outside exp
  slips:
  - {replace: torch.exp(0.5 * logvar), by: 0.5 * torch.exp(logvar)}
negative_elbo-1:
  kind: one slip
  bug: the default reduction
  slips:
  - {replace: 'x, reduction="sum")', by: x)}
negative_elbo-2:
  kind: one slip
  bug: only the KL is averaged
  slips:
  - {replace: (bce + beta * kld), by: bce + beta * kld}
negative_elbo-4:
  kind: situation
  bug: 'cross-entropy of probabilities: clamps at large logits'
  slips:
  - {replace: '_with_logits(logits,', by: '(torch.sigmoid(logits),'}
skipgram_pairs-1:
  kind: one slip
  bug: the right side is one short
  slips:
  - replace: window + 1
    by: window
    also: [for j in]
skipgram_pairs-2:
  kind: situation
  bug: 'compares words, not positions: wrong when a word repeats'
  slips:
  - {replace: j != i, by: 'sentence[j] != sentence[i]'}
skipgram_pairs-4:
  kind: two slips
  bug: the last word is never a context, and pairs hold positions
  slips:
  - replace: min(n,
    by: min(n - 1,
    also: [for j in]
  - {replace: '(sentence[i], sentence[j])', by: '(i, j)'}
negative_sampling_loss-2:
  kind: one slip
  bug: the context comes from v_in
  slips:
  - {replace: 'v_out[o]', by: 'v_in[o]'}
nearest_words-2:
  kind: one slip
  bug: one norm for the whole table
  slips:
  - {replace: 'table, axis=1', by: table}
gram_matrices-2:
  kind: one slip
  bug: brackets missing
  slips:
  - {replace: / (h * w), by: / h * w}
gram_matrices-3:
  kind: one slip
  bug: reshape for transpose
  slips:
  - {replace: 'flat.transpose(1, 2)', by: 'flat.reshape(n, h * w, c)'}
gram_matrices-4:
  kind: two slips
  bug: factors in the wrong order, and not divided
  slips:
  - {replace: 'flat, flat.transpose(1, 2)', by: 'flat.transpose(1, 2), flat'}
  - {replace: gram / (h * w), by: gram}
transfer_loss-2:
  kind: one slip
  bug: the content term overwrites the sum
  slips:
  - {replace: loss + content_weight, by: content_weight}
pseudo_labels-2:
  kind: one slip
  bug: softmax down the columns
  slips:
  - {replace: 'logits, dim=1', by: 'logits, dim=0'}
pseudo_labels-4:
  kind: two slips
  bug: confidence from logits, and overwrites y
  slips:
  - {replace: probs.max, by: logits.max}
  - replace: y.clone()
    by: y
    also: ['out[take]']
masked_cross_entropy-4:
  kind: one slip
  bug: softmax for log_softmax
  slips:
  - replace: F.log_softmax
    by: F.softmax
    also: [return -picked, picked =]
adversarial_step-1:
  kind: one slip
  bug: the adversarial loss is on clean images
  slips:
  - {replace: model(x_adv), by: model(x)}
adversarial_step-2:
  kind: one slip
  bug: the adversarial loss has weight 1
  slips:
  - {replace: (1 - clean_weight) * adv, by: adv}
adversarial_step-3:
  kind: one slip
  bug: clears the gradients after backward
  slips:
  - replace: "    optimiser.zero_grad()\n    loss.backward()"
    by: "    loss.backward()\n    optimiser.zero_grad()"
adversarial_step-4:
  kind: two slips
  bug: the attack descends, and returns the clean loss
  slips:
  - {replace: x + eps, by: x - eps}
  - {replace: loss.item(), by: clean.item()}
discriminator_step-1:
  kind: one slip
  bug: the fakes are not detached
  slips:
  - replace: (noise).detach()
    by: (noise)
    also: [fake_loss = F]
discriminator_step-2:
  kind: one slip
  bug: only the fake loss is backpropagated
  slips:
  - {replace: '    loss.backward()', by: '    fake_loss.backward()'}
discriminator_step-3:
  kind: two slips
  bug: signs swapped between real and fake
  slips:
  - {replace: (-discriminator(real)), by: (discriminator(real))}
  - {replace: (discriminator(fake)), by: (-discriminator(fake))}
