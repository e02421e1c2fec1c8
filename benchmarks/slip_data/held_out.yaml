# Synthetic, model-labelled wrong answers. benchmarks/slip_answers.py describes the format.
sigmoid-3:
  kind: one slip
  bug: exp(-z) in both branches
  slips:
  - replace: -np.abs(z)
    by: -z
    also: [np.where]
bpn_forward-2:
  kind: one slip
  bug: output bias left out
  slips:
  - {replace: v) + b_out, by: v)}
bpn_forward-3:
  kind: one slip
  bug: the helper has exp(a)
  slips:
  - {replace: np.exp(-a), by: np.exp(a)}
bpn_forward-4:
  kind: two slips
  bug: results swapped, and hidden bias subtracted
  slips:
  - {replace: 'return z, y', by: 'return y, z'}
  - {replace: w) + b_hidden, by: w) - b_hidden}
bpn_backward-1:
  kind: one slip
  bug: t - y
  slips:
  - {replace: y - t, by: t - y}
bpn_backward-4:
  kind: one slip
  bug: n is the number of features
  slips:
  - {replace: 'x.shape[0]', by: 'x.shape[1]'}
bpn_train-1:
  kind: one slip
  bug: one epoch too few
  slips:
  - {replace: range(max_epochs), by: 'range(1, max_epochs)'}
bpn_train-2:
  kind: one slip
  bug: hidden bias moved without the rate
  slips:
  - {replace: bh -= lr * dh, by: bh -= dh}
bpn_train-4:
  kind: one slip
  bug: the biases are not copied, so the arguments change
  slips:
  - replace: b_hidden.copy(), b_out.copy()
    by: b_hidden, b_out
    also: [bo -=, bh -=]
bpn_train-5:
  kind: two slips
  bug: output bias ascends, and stops when the error is above tol
  slips:
  - {replace: bo -=, by: bo +=}
  - {replace: error < tol, by: error > tol}
l2_penalty-3:
  kind: situation
  bug: loops over rows, so right only for vectors
  slips:
  - replace: w.flatten()
    by: w
    also: [total +=]
l2_solution-1:
  kind: one slip
  bug: alpha added to every entry
  slips:
  - {replace: alpha * np.eye(d), by: alpha}
l2_solution-3:
  kind: one slip
  bug: 1 / a for the inverse
  slips:
  - {replace: np.linalg.inv(a), by: (1 / a)}
l1_gradient-2:
  kind: one slip
  bug: negative weights get slope 1
  slips:
  - {replace: = -1, by: = 1}
l1_gradient-3:
  kind: one slip
  bug: uses w, as for L2
  slips:
  - {replace: alpha * s, by: alpha * w}
soft_threshold-1:
  kind: one slip
  bug: threshold multiplied by the curvature
  slips:
  - {replace: alpha / h, by: alpha * h}
soft_threshold-4:
  kind: two slips
  bug: the last weight is skipped, and shrinks positive weights by alpha
  slips:
  - {replace: range(len(w_star)), by: range(len(w_star) - 1)}
  - {replace: '] - thr', by: '] - alpha'}
batchnorm_forward-1:
  kind: one slip
  bug: eps outside the root
  slips:
  - {replace: sqrt(var + eps), by: sqrt(var) + eps}
batchnorm_forward-3:
  kind: one slip
  bug: variance of the uncentred data
  slips:
  - {replace: xc**2, by: x**2}
batchnorm_backward-1:
  kind: one slip
  bug: exponent -0.5 in dvar
  slips:
  - {replace: '** -1.5', by: '** -0.5'}
batchnorm_backward-3:
  kind: one slip
  bug: the factor 2 is lost
  slips:
  - replace: dvar * 2 * xmu
    by: dvar * xmu
    also: [dvar =]
batchnorm_backward-4:
  kind: one slip
  bug: dmu divided by D
  slips:
  - {replace: dmu / N, by: dmu / D}
batchnorm_backward-6:
  kind: situation
  bug: recovers dgamma by dividing by gamma, so NaN where gamma is 0
  slips:
  - {replace: 'dout * xhat, axis=0)', by: 'dout * gamma * xhat, axis=0) / gamma'}
update_running-1:
  kind: one slip
  bug: biased variance
  slips:
  - {replace: '0, ddof=1', by: '0'}
update_running-2:
  kind: one slip
  bug: std for var
  slips:
  - {replace: x.var(, by: x.std(}
update_running-3:
  kind: one slip
  bug: copied line keeps running_mean
  slips:
  - {replace: '* running_var', by: '* running_mean'}
mlp_parameters-1:
  kind: one slip
  bug: biases counted for the layer before
  slips:
  - replace: "count += sizes[i]\n"
    by: "count += sizes[i - 1]\n"
mlp_parameters-3:
  kind: situation
  bug: 'return inside the loop: right only for one layer'
  slips:
  - {replace: '    return count', by: '        return count'}
vgg_parameters-1:
  kind: one slip
  bug: flattens one side only
  slips:
  - {replace: side * side, by: side}
vgg_parameters-3:
  kind: situation
  bug: the kernel is taken to be 3
  slips:
  - {replace: k * k *, by: 3 * 3 *}
vgg_parameters-4:
  kind: two slips
  bug: one bias per layer, in both kinds of layer
  slips:
  - {replace: (k * k * channels + 1) * width, by: k * k * channels * width + 1}
  - {replace: units + units, by: units + 1}
growth_bound-2:
  kind: one slip
  bug: starts at 1
  slips:
  - {replace: range(vc, by: 'range(1, vc'}
input_gradient-2:
  kind: one slip
  bug: summed loss
  slips:
  - {replace: 'logits, y)', by: 'logits, y, reduction="sum")'}
input_gradient-3:
  kind: one slip
  bug: nll_loss on logits
  slips:
  - replace: F.cross_entropy
    by: F.nll_loss
    also: [logits =]
input_gradient-4:
  kind: situation
  bug: no copy, so a second call on the same x accumulates
  slips:
  - {replace: x.clone().detach()., by: x.}
targeted_fgsm-2:
  kind: one slip
  bug: no sign
  slips:
  - {replace: g.sign(), by: g}
targeted_fgsm-4:
  kind: two slips
  bug: raises the loss, and does not clip
  slips:
  - {replace: x - eps, by: x + eps}
  - {replace: 'torch.clamp(adv, 0, 1)', by: adv}
discriminator_loss-1:
  kind: one slip
  bug: halved
  slips:
  - {replace: real + fake, by: (real + fake) / 2}
perceptron_predict-1:
  kind: situation
  bug: a score of exactly zero gives +1
  slips:
  - {replace: s > 0, by: s >= 0}
perceptron_predict-2:
  kind: one slip
  bug: 0 for the negative class
  slips:
  - {replace: else -1, by: else 0}
perceptron_predict-3:
  kind: two slips
  bug: bias left out, and 0 for the negative class
  slips:
  - {replace: row) + b, by: row)}
  - {replace: else -1, by: else 0}
perceptron_train-1:
  kind: situation
  bug: no update at a score of exactly zero
  slips:
  - {replace: <= 0, by: < 0}
perceptron_train-2:
  kind: one slip
  bug: the bias moves without the rate
  slips:
  - {replace: b + lr * yi, by: b + yi}
perceptron_train-4:
  kind: situation
  bug: 'breaks before recording the clean epoch: wrong when it converges'
  slips:
  - replace: "        history.append(mistakes)\n        if mistakes == 0:\n            break"
    by: "        if mistakes == 0:\n            break\n        history.append(mistakes)"
perceptron_update_bound-2:
  kind: one slip
  bug: b is not squared
  slips:
  - {replace: b**2, by: b}
perceptron_update_bound-4:
  kind: two slips
  bug: sums down the columns, and the ratio is not squared
  slips:
  - {replace: axis=1, by: axis=0}
  - {replace: (radius / margin) ** 2, by: radius / margin}
softmax-1:
  kind: one slip
  bug: the sum lacks keepdims
  slips:
  - {replace: 'e, axis=1, keepdims=True', by: 'e, axis=1'}
softmax-3:
  kind: situation
  bug: 'shifts by the whole batch''s maximum: wrong when rows are far apart'
  slips:
  - {replace: 'np.max(logits, axis=1, keepdims=True)', by: np.max(logits)}
softmax-4:
  kind: two slips
  bug: both reductions along axis 0
  slips:
  - {replace: 'logits, axis=1', by: 'logits, axis=0'}
  - {replace: '(e, axis=1', by: '(e, axis=0'}
softmax_cross_entropy-1:
  kind: one slip
  bug: the true score is not shifted
  slips:
  - {replace: '- row[labels[i]]', by: '- logits[i, labels[i]]'}
softmax_cross_entropy-2:
  kind: one slip
  bug: divides by the classes
  slips:
  - {replace: loss / n, by: loss / k}
softmax_cross_entropy-3:
  kind: one slip
  bug: log10
  slips:
  - {replace: np.log(, by: np.log10(}
softmax_cross_entropy-5:
  kind: two slips
  bug: sign reversed, and not averaged
  slips:
  - {replace: loss +=, by: loss -=}
  - {replace: loss / n, by: loss}
cross_entropy_gradient-1:
  kind: one slip
  bug: a slice for the row numbers
  slips:
  - {replace: 'np.arange(N), labels', by: ':, labels'}
gaussian_nll-3:
  kind: one slip
  bug: std for the variance in the constant
  slips:
  - {replace: np.pi * std**2, by: np.pi * std}
cause_posterior-1:
  kind: situation
  bug: '`not b` takes b = 0 for hidden'
  slips:
  - {replace: b is None, by: not b}
cause_posterior-3:
  kind: one slip
  bug: normalises by the likelihood
  slips:
  - {replace: joint.sum(), by: like.sum()}
hmm_forward-1:
  kind: one slip
  bug: transition transposed
  slips:
  - {replace: 'f[t - 1] @ transition', by: 'transition @ f[t - 1]'}
hmm_forward-4:
  kind: two slips
  bug: uses the previous symbol, and negates the result
  slips:
  - {replace: 'observations[t]]', by: 'observations[t - 1]]'}
  - replace: return f, ll
    by: return f, -ll
    also: [ll +=]
relu_backward-1:
  kind: situation
  bug: passes the gradient at exactly zero
  slips:
  - {replace: z <= 0, by: z < 0}
deep_forward-1:
  kind: one slip
  bug: the last layer is activated too
  slips:
  - {replace: l < L - 1, by: l < L}
deep_forward-3:
  kind: situation
  bug: 'always relu: wrong for sigmoid only'
  slips:
  - {replace: 'g(z, activation)', by: 'g(z, "relu")'}
deep_forward-4:
  kind: one slip
  bug: the input is dropped from the list
  slips:
  - {replace: return acts, by: 'return acts[1:]'}
deep_backward-1:
  kind: situation
  bug: 'a >= 0 lets everything through: wrong for relu only'
  slips:
  - {replace: a > 0, by: a >= 0}
deep_backward-2:
  kind: one slip
  bug: the lists stay reversed
  slips:
  - replace: dws[::-1], dbs[::-1]
    by: dws, dbs
    also: [dws.append, dbs.append]
deep_backward-3:
  kind: one slip
  bug: no transpose on the way back
  slips:
  - {replace: 'weights[l].T', by: 'weights[l]'}
deep_backward-4:
  kind: two slips
  bug: bias gradient averaged, and sigmoid slope with a plus
  slips:
  - {replace: delta.sum, by: delta.mean}
  - {replace: (1 - a), by: (1 + a)}
numerical_gradient-3:
  kind: one slip
  bug: one-sided difference over 2h
  slips:
  - {replace: f(down), by: f(w)}
numerical_gradient-4:
  kind: situation
  bug: 'indexes rows: right only for vectors'
  slips:
  - {replace: np.ndindex(*w.shape), by: range(len(w))}
shallow_in_columns-1:
  kind: one slip
  bug: the second bias is not a column
  slips:
  - {replace: 'b2.reshape(-1, 1)', by: b2}
shallow_in_columns-2:
  kind: one slip
  bug: no output sigmoid
  slips:
  - {replace: 'logistic(w2.T.dot(a) + b2.reshape(-1, 1))', by: 'w2.T.dot(a) + b2.reshape(-1, 1)'}
sawtooth-1:
  kind: one slip
  bug: the second unit reads x
  slips:
  - {replace: y - 0.5, by: x - 0.5}
sawtooth-3:
  kind: situation
  bug: 'the tent as a minimum: wrong below 0 only'
  slips:
  - {replace: '2 * np.maximum(y, 0) - 4 * np.maximum(y - 0.5, 0)', by: 'np.minimum(2 * y, 2 - 2 * y)'}
deep_region_count-2:
  kind: one slip
  bug: the last layer folds too
  slips:
  - {replace: 'in widths[:-1]', by: in widths}
conv_forward-2:
  kind: situation
  bug: 'the columns ignore the stride: wrong when it exceeds 1'
  slips:
  - {replace: j * stride, by: j}
conv_backward-1:
  kind: situation
  bug: p:-p is empty at padding 0
  slips:
  - {replace: 'p : p + x.shape[2], p : p + x.shape[3]', by: 'p:-p, p:-p'}
conv_backward-2:
  kind: one slip
  bug: = for += in dx
  slips:
  - {replace: 'cols] +=', by: 'cols] ='}
conv_backward-4:
  kind: situation
  bug: 'windows from the unpadded image: wrong when there is padding'
  slips:
  - {replace: 'g, xp[', by: 'g, x['}
max_pool_backward-2:
  kind: one slip
  bug: row and column swapped
  slips:
  - replace: k // size, k % size
    by: k % size, k // size
    also: ['dx[n, c']
max_pool_backward-3:
  kind: one slip
  bug: the window's offset is lost
  slips:
  - {replace: 'r + u, q + v', by: 'i + u, j + v'}
max_pool_backward-4:
  kind: two slips
  bug: steps by size, and takes argmin
  slips:
  - {replace: 'i * stride, j * stride', by: 'i * size, j * size'}
  - {replace: argmax, by: argmin}
size_and_field-2:
  kind: one slip
  bug: the jump is the last stride
  slips:
  - {replace: jump *= s, by: jump = s}
Autoencoder-2:
  kind: one slip
  bug: tanh on the output
  slips:
  - {replace: torch.sigmoid, by: torch.tanh}
autoencoder_step-2:
  kind: one slip
  bug: step is not called
  slips:
  - {replace: optimiser.step(), by: optimiser.step}
autoencoder_step-3:
  kind: one slip
  bug: sums over the examples
  slips:
  - {replace: dim=1, by: dim=0}
pca_reconstruction-1:
  kind: one slip
  bug: takes the smallest eigenvalues
  slips:
  - replace: -n_code:]
    by: :n_code]
    also: [eigh]
pca_reconstruction-2:
  kind: one slip
  bug: the mean is not added back
  slips:
  - {replace: u.T + m, by: u.T}
reparameterise-3:
  kind: one slip
  bug: draws its own noise
  slips:
  - {replace: '* noise', by: '* torch.randn_like(std)'}
negative_elbo-3:
  kind: one slip
  bug: mu is not squared
  slips:
  - {replace: mu.pow(2), by: mu}
negative_elbo-5:
  kind: two slips
  bug: the KL's sign, and beta is ignored
  slips:
  - replace: '-0.5'
    by: '0.5'
    also: [return (]
  - {replace: beta * kld, by: kld}
skipgram_pairs-3:
  kind: one slip
  bug: wraps round at the start
  slips:
  - {replace: 'max(0, i - window)', by: i - window}
negative_sampling_loss-1:
  kind: one slip
  bug: the negatives' scores are not negated
  slips:
  - {replace: '-v_out[negs]', by: 'v_out[negs]'}
negative_sampling_loss-3:
  kind: situation
  bug: 'log of a sigmoid: infinite at large scores'
  slips:
  - {replace: '-np.logaddexp(0, -s)', by: np.log(1 / (1 + np.exp(-s)))}
negative_sampling_loss-4:
  kind: two slips
  bug: negatives averaged, and the pairs are not
  slips:
  - {replace: np.sum, by: np.mean}
  - {replace: total / len(centres), by: total}
nearest_words-1:
  kind: one slip
  bug: least similar first
  slips:
  - {replace: -sims, by: sims}
nearest_words-3:
  kind: one slip
  bug: skips the best word
  slips:
  - {replace: '[:k]', by: '[1 : k + 1]'}
nearest_words-4:
  kind: situation
  bug: 'cuts to k before excluding: wrong when an excluded word is near'
  slips:
  - {replace: in order if, by: 'in order[:k] if'}
gram_matrices-1:
  kind: one slip
  bug: divides by CHW
  slips:
  - {replace: / (h * w), by: / (c * h * w)}
transfer_loss-1:
  kind: one slip
  bug: style compared with the content image
  slips:
  - {replace: gram(s), by: gram(p)}
transfer_loss-3:
  kind: two slips
  bug: content at every block from c on, and the first style weight throughout
  slips:
  - {replace: b == content, by: b >= content}
  - {replace: 'style_weights[b]', by: 'style_weights[0]'}
pseudo_labels-1:
  kind: situation
  bug: '> for >=: wrong when the confidence equals the threshold'
  slips:
  - {replace: conf >=, by: conf >}
pseudo_labels-3:
  kind: one slip
  bug: '| for &'
  slips:
  - {replace: ) & (, by: ) | (}
masked_cross_entropy-1:
  kind: one slip
  bug: class 0 counts as unlabelled
  slips:
  - {replace: y >= 0, by: y > 0}
masked_cross_entropy-2:
  kind: one slip
  bug: divides by all rows
  slips:
  - {replace: / mask.sum(), by: / len(y)}
masked_cross_entropy-3:
  kind: situation
  bug: 'no guard: NaN when no row is labelled'
  slips:
  - replace: "y >= 0\n    if mask.sum() == 0:\n        return torch.tensor(0.0)"
    by: y >= 0
    also: [return -picked, logp =]
