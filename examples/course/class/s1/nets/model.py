import numpy as np

from nets.given import *
from nets.layers import *


class Net:
    def __init__(self, inputs, hidden, classes, decay=0.0):
        self.decay = decay
        self.params = {
            "w1": np.random.randn(inputs, hidden) / 10,
            "b1": np.zeros(hidden),
            "w2": np.random.randn(hidden, classes) / 10,
            "b2": np.zeros(classes),
        }

    def scores(self, x):
        a, self.first = affine_forward(x, self.params["w1"], self.params["b1"])
        h, self.middle = relu_forward(a)
        scores, self.last = affine_forward(h, self.params["w2"], self.params["b2"])
        return scores

    def loss(self, x, y):
        w1, w2 = self.params["w1"], self.params["w2"]
        loss, dscores = softmax_loss(self.scores(x), y)
        dh, dw2, db2 = affine_backward(dscores, self.last)
        _, dw1, db1 = affine_backward(relu_backward(dh, self.middle), self.first)
        loss += 0.5 * self.decay * ((w1 * w1).sum() + (w2 * w2).sum())
        return loss, dict(w1=dw1 + self.decay * w1, b1=db1, w2=dw2 + self.decay * w2, b2=db2)
