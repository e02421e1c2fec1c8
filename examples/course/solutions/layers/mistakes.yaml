no_bias:
  replace: x @ w + b, (x, w)
  by: x @ w, (x, w)
  message: Your output leaves out the bias.
mean_for_db:
  replace: np.sum(dout, axis=0)
  by: np.mean(dout, axis=0)
  message: Your `db` is a mean over the examples. Each example adds its own share to the gradient.
decay_not_halved:
  replace: self.decay / 2
  by: self.decay
  message: Your penalty is twice as large as the one whose gradient you return.
decay_not_in_gradient:
  replace: grads[name] + self.decay * p[name]
  by: grads[name]
  message: Your loss has the weight decay, but your gradients do not.
new_arrays:
  replace: params[name] += v
  by: params[name] = params[name] + v
  message: The arrays of weights that you are given stay as they were. Change them in place.
