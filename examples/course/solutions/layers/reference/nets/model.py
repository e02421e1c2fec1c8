import numpy as np

from .given import relu_backward, relu_forward, softmax_loss
from .layers import affine_backward, affine_forward


class Net:
    def __init__(self, inputs, hidden, classes, decay=0.0):
        rng = np.random.default_rng(0)
        self.decay = decay
        self.params = {
            "w1": rng.normal(0, inputs**-0.5, (inputs, hidden)),
            "b1": np.zeros(hidden),
            "w2": rng.normal(0, hidden**-0.5, (hidden, classes)),
            "b2": np.zeros(classes),
        }

    def scores(self, x):
        """Return a row of class scores for each example."""
        ### BEGIN SOLUTION
        p = self.params
        hidden = relu_forward(affine_forward(x, p["w1"], p["b1"])[0])[0]
        return affine_forward(hidden, p["w2"], p["b2"])[0]
        ### END SOLUTION

    def loss(self, x, y):
        """Return the loss, and a dict of its gradients."""
        ### BEGIN SOLUTION
        p, grads = self.params, {}
        out, first = affine_forward(x, p["w1"], p["b1"])
        out, rectified = relu_forward(out)
        out, second = affine_forward(out, p["w2"], p["b2"])
        loss, dout = softmax_loss(out, y)
        dout, grads["w2"], grads["b2"] = affine_backward(dout, second)
        _, grads["w1"], grads["b1"] = affine_backward(relu_backward(dout, rectified), first)
        for name in ("w1", "w2"):
            loss += self.decay / 2 * np.sum(p[name] ** 2)
            grads[name] = grads[name] + self.decay * p[name]
        return loss, grads
        ### END SOLUTION
