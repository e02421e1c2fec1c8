# Synthetic right answers, written by a model from the statements alone.
sigmoid: |
  def sigmoid(z):
      z = np.asarray(z, dtype=float)
      e = np.exp(-np.abs(z))
      return np.where(z >= 0, 1 / (1 + e), e / (1 + e))
bpn_forward: |
  def act(a):
      return 1.0 / (1.0 + np.exp(-a))

  def bpn_forward(x, w, b_hidden, v, b_out):
      net_h = np.dot(x, w) + b_hidden
      z = act(net_h)
      net_o = np.dot(z, v) + b_out
      y = act(net_o)
      return z, y
bpn_backward: |
  def bpn_backward(x, t, z, y, v):
      n = x.shape[0]
      err = y - t
      delta_o = err * y * (1 - y) / n
      delta_h = (delta_o @ v.T) * z * (1 - z)
      dv = z.T @ delta_o
      dw = x.T @ delta_h
      db_out = delta_o.sum(axis=0)
      db_hidden = delta_h.sum(axis=0)
      return dw, db_hidden, dv, db_out
bpn_train: |
  def sig(a):
      return 1 / (1 + np.exp(-a))

  def bpn_train(x, t, w, b_hidden, v, b_out, lr, max_epochs, tol):
      w, v = w.copy(), v.copy()
      bh, bo = b_hidden.copy(), b_out.copy()
      for epoch in range(max_epochs):
          for i in range(len(x)):
              z = sig(x[i] @ w + bh)
              y = sig(z @ v + bo)
              do = (y - t[i]) * y * (1 - y)
              dh = (v @ do) * z * (1 - z)
              v -= lr * np.outer(z, do)
              bo -= lr * do
              w -= lr * np.outer(x[i], dh)
              bh -= lr * dh
          out = sig(sig(x @ w + bh) @ v + bo)
          error = 0.5 * np.sum((out - t) ** 2) / len(x)
          if error < tol:
              break
      return w, bh, v, bo
l2_penalty: |
  def l2_penalty(w, alpha):
      total = 0.0
      for value in w.flatten():
          total += value**2
      return alpha / 2 * total
weight_decay_step: |
  def weight_decay_step(w, b, grad_w, grad_b, lr, alpha):
      new_w = w - lr * (grad_w + alpha * w)
      new_b = b - lr * grad_b
      return new_w, new_b
l2_solution: |
  def l2_solution(h, w_star, alpha):
      d = len(w_star)
      a = h + alpha * np.eye(d)
      return np.linalg.inv(a) @ h @ w_star
l1_gradient: |
  def l1_gradient(w, grad, alpha):
      s = np.zeros_like(w)
      s[w > 0] = 1
      s[w < 0] = -1
      return grad + alpha * s
soft_threshold: |
  def soft_threshold(w_star, h_diag, alpha):
      out = np.zeros(len(w_star))
      for i in range(len(w_star)):
          thr = alpha / h_diag[i]
          if w_star[i] > thr:
              out[i] = w_star[i] - thr
          elif w_star[i] < -thr:
              out[i] = w_star[i] + thr
      return out
batchnorm_forward: |
  def batchnorm_forward(x, gamma, beta, eps):
      mu = np.mean(x, axis=0)
      xc = x - mu
      var = np.mean(xc**2, axis=0)
      std = np.sqrt(var + eps)
      x_hat = xc / std
      out = gamma * x_hat + beta
      return out, mu, var
batchnorm_backward: |
  def batchnorm_backward(dout, x, gamma, eps):
      N, D = x.shape
      mu = x.mean(axis=0)
      var = x.var(axis=0)
      xmu = x - mu
      ivar = 1.0 / np.sqrt(var + eps)
      xhat = xmu * ivar
      dbeta = np.sum(dout, axis=0)
      dgamma = np.sum(dout * xhat, axis=0)
      dxhat = dout * gamma
      dvar = np.sum(dxhat * xmu, axis=0) * -0.5 * (var + eps) ** -1.5
      dmu = -np.sum(dxhat * ivar, axis=0)
      dx = dxhat * ivar + dvar * 2 * xmu / N + dmu / N
      return dx, dgamma, dbeta
update_running: |
  def update_running(running_mean, running_var, x, momentum):
      m = momentum
      mean = (1 - m) * running_mean + m * x.mean(0)
      var = (1 - m) * running_var + m * x.var(0, ddof=1)
      return mean, var
mlp_parameters: |
  def mlp_parameters(sizes):
      count = 0
      for i in range(1, len(sizes)):
          count += sizes[i - 1] * sizes[i]
          count += sizes[i]
      return count
vgg_parameters: |
  def vgg_parameters(layers, image_size, dense):
      channels, side, total = 3, image_size, 0
      for name in layers:
          if name == "maxpool":
              side //= 2
          else:
              k, width = name[4:].split("-")
              k, width = int(k), int(width)
              total += (k * k * channels + 1) * width
              channels = width
      n = channels * side * side
      for units in dense:
          total += n * units + units
          n = units
      return total
growth_bound: |
  def growth_bound(n, vc):
      return sum(math.comb(n, i) for i in range(vc + 1))
input_gradient: |
  def input_gradient(model, x, y):
      inp = x.clone().detach().requires_grad_(True)
      logits = model(inp)
      loss = F.cross_entropy(logits, y)
      loss.backward()
      return inp.grad
targeted_fgsm: |
  def targeted_fgsm(model, x, target, eps):
      x = x.detach().clone()
      x.requires_grad = True
      loss = nn.CrossEntropyLoss()(model(x), target)
      (g,) = torch.autograd.grad(loss, x)
      adv = x - eps * g.sign()
      return torch.clamp(adv, 0, 1)
discriminator_loss: |
  def discriminator_loss(real_logits, fake_logits):
      ones = torch.ones_like(real_logits)
      zeros = torch.zeros_like(fake_logits)
      real = F.binary_cross_entropy_with_logits(real_logits, ones)
      fake = F.binary_cross_entropy_with_logits(fake_logits, zeros)
      return real + fake
minimax_generator_loss: |
  def minimax_generator_loss(fake_logits):
      return -F.softplus(fake_logits).mean()
perceptron_predict: |
  def perceptron_predict(x, w, b):
      preds = []
      for row in x:
          s = np.dot(w, row) + b
          preds.append(1 if s > 0 else -1)
      return np.array(preds)
perceptron_train: |
  def perceptron_train(x, y, w, b, lr, max_epochs):
      w = np.array(w, dtype=float)
      history = []
      for _ in range(max_epochs):
          mistakes = 0
          for xi, yi in zip(x, y):
              if yi * (xi @ w + b) <= 0:
                  w = w + lr * yi * xi
                  b = b + lr * yi
                  mistakes += 1
          history.append(mistakes)
          if mistakes == 0:
              break
      return w, b, history
perceptron_update_bound: |
  def perceptron_update_bound(x, y, w, b):
      radius = np.sqrt((x**2).sum(axis=1) + 1).max()
      norm = np.sqrt(w @ w + b**2)
      margin = np.min(y * (x @ w + b)) / norm
      if margin <= 0:
          return np.inf
      return (radius / margin) ** 2
softmax: |
  def softmax(logits):
      shifted = logits - np.max(logits, axis=1, keepdims=True)
      e = np.exp(shifted)
      return e / np.sum(e, axis=1, keepdims=True)
softmax_cross_entropy: |
  def softmax_cross_entropy(logits, labels):
      n, k = logits.shape
      loss = 0.0
      for i in range(n):
          row = logits[i] - logits[i].max()
          log_z = np.log(np.exp(row).sum())
          loss += log_z - row[labels[i]]
      return loss / n
cross_entropy_gradient: |
  def cross_entropy_gradient(logits, labels):
      N = len(labels)
      p = np.exp(logits - logits.max(1)[:, None])
      p /= p.sum(1)[:, None]
      p[np.arange(N), labels] -= 1
      return p / N
gaussian_nll: |
  def gaussian_nll(y, mean, std):
      n = len(y)
      const = 0.5 * np.log(2 * np.pi * std**2)
      sq = np.sum((y - mean) ** 2)
      return n * const + sq / (2 * std**2)
map_weights: |
  def map_weights(x, y, noise_std, prior_std):
      alpha = noise_std**2 / prior_std**2
      lhs = x.T @ x + alpha * np.identity(x.shape[1])
      return np.linalg.solve(lhs, x.T @ y)
cause_posterior: |
  def cause_posterior(prior_a, prior_b, table, effect, b):
      if b is None:
          like = table[:, :, effect] @ prior_b
      else:
          like = table[:, b, effect]
      joint = prior_a * like
      return joint / joint.sum()
hmm_forward: |
  def hmm_forward(initial, transition, emission, observations):
      T = len(observations)
      f = np.zeros((T, len(initial)))
      ll = 0.0
      for t in range(T):
          if t == 0:
              q = initial
          else:
              q = f[t - 1] @ transition
          joint = q * emission[:, observations[t]]
          c = joint.sum()
          f[t] = joint / c
          ll += np.log(c)
      return f, ll
relu_backward: |
  def relu_backward(dout, z):
      dz = dout.copy()
      dz[z <= 0] = 0
      return dz
deep_forward: |
  def g(z, kind):
      if kind == "relu":
          return np.maximum(z, 0)
      return 1 / (1 + np.exp(-z))

  def deep_forward(x, weights, biases, activation):
      acts = [x]
      L = len(weights)
      for l in range(L):
          z = acts[-1] @ weights[l] + biases[l]
          if l < L - 1:
              z = g(z, activation)
          acts.append(z)
      return acts
deep_backward: |
  def deep_backward(dout, activations, weights, activation):
      dws, dbs = [], []
      delta = dout
      for l in reversed(range(len(weights))):
          a = activations[l]
          dws.append(a.T @ delta)
          dbs.append(delta.sum(axis=0))
          delta = delta @ weights[l].T
          if activation == "relu":
              delta = delta * (a > 0)
          else:
              delta = delta * a * (1 - a)
      return dws[::-1], dbs[::-1]
numerical_gradient: |
  def numerical_gradient(f, w, step):
      grad = np.zeros(w.shape)
      for idx in np.ndindex(*w.shape):
          up = w.copy()
          down = w.copy()
          up[idx] += step
          down[idx] -= step
          grad[idx] = (f(up) - f(down)) / (2 * step)
      return grad
shallow_in_columns: |
  def logistic(z):
      return 1 / (1 + np.exp(-z))

  def shallow_in_columns(x, w1, b1, w2, b2):
      a = logistic(w1.T.dot(x) + b1.reshape(-1, 1))
      return logistic(w2.T.dot(a) + b2.reshape(-1, 1))
sawtooth: |
  def sawtooth(x, k):
      y = np.array(x, dtype=float)
      for _ in range(k):
          y = 2 * np.maximum(y, 0) - 4 * np.maximum(y - 0.5, 0)
      return y
deep_region_count: |
  def deep_region_count(widths, d):
      folds = 1
      for n in widths[:-1]:
          folds *= (n // d) ** d
      last = 0
      for j in range(d + 1):
          last += math.comb(widths[-1], j)
      return folds * last
conv_forward: |
  def conv_forward(x, weight, bias, stride, padding):
      N, C, H, W = x.shape
      O, _, kh, kw = weight.shape
      xp = F.pad(x, (padding, padding, padding, padding))
      h_out = (H + 2 * padding - kh) // stride + 1
      w_out = (W + 2 * padding - kw) // stride + 1
      out = torch.zeros(N, O, h_out, w_out)
      for i in range(h_out):
          for j in range(w_out):
              top, left = i * stride, j * stride
              patch = xp[:, :, top : top + kh, left : left + kw]
              for o in range(O):
                  out[:, o, i, j] = (patch * weight[o]).sum(dim=(1, 2, 3)) + bias[o]
      return out
conv_backward: |
  def conv_backward(dout, x, weight, stride, padding):
      p, s = padding, stride
      kh, kw = weight.shape[2:]
      xp = F.pad(x, [p] * 4)
      dxp = torch.zeros_like(xp)
      dw = torch.zeros_like(weight)
      for i in range(dout.shape[2]):
          for j in range(dout.shape[3]):
              rows = slice(i * s, i * s + kh)
              cols = slice(j * s, j * s + kw)
              g = dout[:, :, i, j]
              dw += torch.einsum("no,nchw->ochw", g, xp[:, :, rows, cols])
              dxp[:, :, rows, cols] += torch.einsum("no,ochw->nchw", g, weight)
      db = dout.sum(dim=(0, 2, 3))
      dx = dxp[:, :, p : p + x.shape[2], p : p + x.shape[3]]
      return dx, dw, db
max_pool_backward: |
  def max_pool_backward(dout, x, size, stride):
      dx = torch.zeros_like(x)
      N, C, Ho, Wo = dout.shape
      for n in range(N):
          for c in range(C):
              for i in range(Ho):
                  for j in range(Wo):
                      r, q = i * stride, j * stride
                      window = x[n, c, r : r + size, q : q + size]
                      k = int(torch.argmax(window))
                      u, v = k // size, k % size
                      dx[n, c, r + u, q + v] += dout[n, c, i, j]
      return dx
size_and_field: |
  def size_and_field(size, layers):
      r = jump = 1
      for k, s, p in layers:
          size = (size + 2 * p - k) // s + 1
          r += (k - 1) * jump
          jump *= s
      return size, r
Autoencoder: |
  class Autoencoder(nn.Module):
      def __init__(self, n_inputs, n_hidden, n_code):
          super().__init__()
          self.fc1 = nn.Linear(n_inputs, n_hidden)
          self.fc2 = nn.Linear(n_hidden, n_code)
          self.fc3 = nn.Linear(n_code, n_hidden)
          self.fc4 = nn.Linear(n_hidden, n_inputs)

      def encode(self, x):
          return self.fc2(F.relu(self.fc1(x)))

      def decode(self, z):
          h = F.relu(self.fc3(z))
          return torch.sigmoid(self.fc4(h))

      def forward(self, x):
          return self.decode(self.encode(x))
autoencoder_step: |
  def autoencoder_step(model, optimiser, x):
      optimiser.zero_grad()
      recon = model(x)
      loss = ((recon - x) ** 2).sum(dim=1).mean()
      loss.backward()
      optimiser.step()
      return loss.item()
pca_reconstruction: |
  def pca_reconstruction(x, n_code):
      m = x.mean(dim=0)
      xc = x - m
      cov = xc.T @ xc / x.shape[0]
      vals, vecs = torch.linalg.eigh(cov)
      u = vecs[:, -n_code:]
      return xc @ u @ u.T + m
reparameterise: |
  def reparameterise(mu, logvar, noise):
      std = torch.exp(0.5 * logvar)
      return mu + std * noise
negative_elbo: |
  def negative_elbo(logits, x, mu, logvar, beta):
      bce = F.binary_cross_entropy_with_logits(logits, x, reduction="sum")
      kld = -0.5 * torch.sum(1 + logvar - mu.pow(2) - logvar.exp())
      return (bce + beta * kld) / x.size(0)
skipgram_pairs: |
  def skipgram_pairs(sentence, window):
      pairs = []
      n = len(sentence)
      for i in range(n):
          lo = max(0, i - window)
          hi = min(n, i + window + 1)
          for j in range(lo, hi):
              if j != i:
                  pairs.append((sentence[i], sentence[j]))
      return np.array(pairs)
negative_sampling_loss: |
  def log_sigmoid(s):
      return -np.logaddexp(0, -s)

  def negative_sampling_loss(v_in, v_out, centres, contexts, negatives):
      total = 0.0
      for c, o, negs in zip(centres, contexts, negatives):
          v = v_in[c]
          total -= log_sigmoid(v_out[o] @ v)
          total -= np.sum(log_sigmoid(-v_out[negs] @ v))
      return total / len(centres)
nearest_words: |
  def nearest_words(table, query, k, exclude):
      norms = np.linalg.norm(table, axis=1)
      sims = table @ query / (norms * np.linalg.norm(query))
      order = np.argsort(-sims)
      keep = [int(i) for i in order if i not in exclude]
      return keep[:k]
gram_matrices: |
  def gram_matrices(features):
      n, c, h, w = features.size()
      flat = features.reshape(n, c, h * w)
      gram = torch.bmm(flat, flat.transpose(1, 2))
      return gram / (h * w)
transfer_loss: |
  def gram(f):
      f = f.flatten(2)
      return f @ f.mT / f.shape[-1]

  def transfer_loss(blocks, image, content, style, content_block, content_weight, style_weights):
      loss = 0
      x, p, s = image, content, style
      for b, block in enumerate(blocks):
          x, p, s = block(x), block(p), block(s)
          if b == content_block:
              loss = loss + content_weight * F.mse_loss(x, p)
          loss = loss + style_weights[b] * F.mse_loss(gram(x), gram(s))
      return loss
pseudo_labels: |
  def pseudo_labels(logits, y, threshold):
      probs = F.softmax(logits, dim=1)
      conf, guess = probs.max(dim=1)
      out = y.clone()
      take = (y == -1) & (conf >= threshold)
      out[take] = guess[take]
      return out
masked_cross_entropy: |
  def masked_cross_entropy(logits, y):
      mask = y >= 0
      if mask.sum() == 0:
          return torch.tensor(0.0)
      logp = F.log_softmax(logits[mask], dim=1)
      picked = logp[torch.arange(len(logp)), y[mask]]
      return -picked.sum() / mask.sum()
adversarial_step: |
  def attack(model, x, y, eps):
      x = x.detach().clone().requires_grad_()
      grad = torch.autograd.grad(F.cross_entropy(model(x), y), x)[0]
      return (x + eps * torch.sign(grad)).clamp(0, 1).detach()

  def adversarial_step(model, optimiser, x, y, eps, clean_weight):
      x_adv = attack(model, x, y, eps)
      clean = F.cross_entropy(model(x), y)
      adv = F.cross_entropy(model(x_adv), y)
      loss = clean_weight * clean + (1 - clean_weight) * adv
      optimiser.zero_grad()
      loss.backward()
      optimiser.step()
      return loss.item()
discriminator_step: |
  def discriminator_step(generator, discriminator, optimiser, real, noise):
      optimiser.zero_grad()
      fake = generator(noise).detach()
      real_loss = F.softplus(-discriminator(real)).mean()
      fake_loss = F.softplus(discriminator(fake)).mean()
      loss = real_loss + fake_loss
      loss.backward()
      optimiser.step()
      return float(loss.detach())
