"""Each known mistake as another student might write it."""

import numpy as np

from autograder.checks import mistake


def logistic(a):
    return 0.5 + 0.5 * np.tanh(0.5 * a)


def slope(activation):
    return activation - activation**2


def by_rows(x, t, z, y, v, out_slope=slope, hidden_slope=slope, back=None, scale=1.0):
    """The gradients as a mean of outer products, with any one part replaced."""
    parts = []
    for n in range(len(x)):
        out = (y[n] - t[n]) * out_slope(y[n])
        hidden = hidden_slope(z[n]) * (back(out, n) if back else v.dot(out))
        parts.append((np.outer(x[n], hidden), hidden, np.outer(z[n], out), out))
    return [scale * np.mean(part, axis=0) for part in zip(*parts, strict=True)]


class Network:
    """Trains in place on its own copies, by corrections of target minus output."""

    def __init__(self, *parameters):
        self.parameters = [item.copy() for item in parameters]
        self.w, self.b_hidden, self.v, self.b_out = self.parameters

    def run(self, x):
        z = logistic(x.dot(self.w) + self.b_hidden)
        return z, logistic(z.dot(self.v) + self.b_out)

    def squares(self, x, t):
        return (t - self.run(x)[1]) ** 2

    def error(self, x, t):
        return 0.5 * self.squares(x, t).sum(axis=1).mean()

    def learn(self, row, target, lr, hasty=False, biases=True):
        z, y = self.run(row)
        out = (target - y) * slope(y)
        old_v = self.v.copy()
        self.v += lr * np.outer(z, out)
        hidden = (self.v if hasty else old_v).dot(out) * slope(z)
        self.w += lr * np.outer(row, hidden)
        if biases:
            self.b_hidden += lr * hidden
            self.b_out += lr * out
        return 0.5 * np.sum((target - y) ** 2)

    def fit(self, x, t, lr, epochs, tol, measure=None, **options):
        for _ in range(epochs):
            met = [self.learn(*pair, lr, **options) for pair in zip(x, t, strict=True)]
            if (measure(self.squares(x, t), met) if measure else self.error(x, t)) < tol:
                break
        return self.parameters


@mistake("sigmoid")
def mirrored(z):
    return 1 / (1 + np.exp(z))


@mistake("sigmoid")
def overflows_above(z):
    grown = np.e**z
    return grown * (grown + 1) ** -1


@mistake("sigmoid")
def overflows_below(z):
    falling = np.e**-z
    return (1 + falling * 0) / (1 + falling)


@mistake("sigmoid")
def sign_ignored(z):
    return 1 / (1 + np.exp(-abs(z)))


@mistake("sigmoid")
def bipolar(z):
    return np.tanh(z / 2)


@mistake("sigmoid")
def brackets_missing(z):
    return 1 / 1 + np.e**-z


@mistake("bpn_forward")
def biases_left_out(x, w, b_hidden, v, b_out):
    z = logistic(x.dot(w))
    return [z, logistic(z.dot(v))]


@mistake("bpn_forward")
def linear_output(x, w, b_hidden, v, b_out):
    z = np.array([logistic(row @ w + b_hidden) for row in x])
    return z, [row @ v + b_out for row in z]


@mistake("bpn_forward")
def bias_after_sigmoid(x, w, b_hidden, v, b_out):
    layers = [x]
    for weights, biases in ((w, b_hidden), (v, b_out)):
        layers.append(biases + logistic(layers[-1] @ weights))
    return layers[1:]


@mistake("bpn_forward")
def net_input_returned(x, w, b_hidden, v, b_out):
    z = np.dot(x, w) + b_hidden
    return z, logistic(np.dot(logistic(z), v) + b_out)


@mistake("bpn_forward")
def weights_transposed(x, w, b_hidden, v, b_out):
    z = np.array([logistic(w @ row + b_hidden) for row in x])
    return z, [logistic(v @ row + b_out) for row in z]


@mistake("bpn_backward")
def sigmoid_applied_twice(x, t, z, y, v):
    def derivative(a):
        return np.exp(-a) / (1 + np.exp(-a)) ** 2

    return by_rows(x, t, z, y, v, derivative, derivative)


@mistake("bpn_backward")
def output_slope_missing(x, t, z, y, v):
    return by_rows(x, t, z, y, v, out_slope=np.ones_like)


@mistake("bpn_backward")
def hidden_slope_missing(x, t, z, y, v):
    return by_rows(x, t, z, y, v, hidden_slope=np.ones_like)


@mistake("bpn_backward")
def raw_error_sent_back(x, t, z, y, v):
    return by_rows(x, t, z, y, v, back=lambda _, n: v @ (y[n] - t[n]))


@mistake("bpn_backward")
def output_weights_skipped(x, t, z, y, v):
    return by_rows(x, t, z, y, v, back=lambda out, _: out)


@mistake("bpn_backward")
def transpose_missing(x, t, z, y, v):
    return by_rows(x, t, z, y, v, back=lambda out, _: out @ v)


@mistake("bpn_backward")
def bias_row_per_example(x, t, z, y, v):
    dw, _, dv, _ = by_rows(x, t, z, y, v)
    out = (y - t) / len(x) * slope(y)
    return dw, slope(z) * np.inner(out, v), dv, out


@mistake("bpn_backward")
def biases_averaged_twice(x, t, z, y, v):
    out = (y - t) / len(x) * slope(y)
    hidden = slope(z) * np.inner(out, v)
    return x.T @ hidden, hidden.mean(axis=0), z.T @ out, out.mean(axis=0)


@mistake("bpn_backward")
def corrections_returned(x, t, z, y, v):
    return by_rows(x, 2 * y - t, z, y, v)


@mistake("bpn_backward")
def summed_over_examples(x, t, z, y, v):
    return by_rows(x, t, z, y, v, scale=x.shape[0])


@mistake("bpn_backward")
def averaged_over_outputs(x, t, z, y, v):
    return by_rows(x, t, z, y, v, scale=len(y) / y.size)


@mistake("bpn_backward")
def half_dropped(x, t, z, y, v):
    return by_rows(x, t, z, y, v, out_slope=lambda a: 2 * a * (1 - a))


@mistake("bpn_backward")
def half_kept(x, t, z, y, v):
    return by_rows(x, (t + y) / 2, z, y, v)


@mistake("bpn_train")
def output_weights_updated_first(x, t, w, b_hidden, v, b_out, lr, max_epochs, tol):
    return Network(w, b_hidden, v, b_out).fit(x, t, lr, max_epochs, tol, hasty=True)


@mistake("bpn_train")
def biases_not_updated(x, t, w, b_hidden, v, b_out, lr, max_epochs, tol):
    return Network(w, b_hidden, v, b_out).fit(x, t, lr, max_epochs, tol, biases=False)


@mistake("bpn_train")
def steps_uphill(x, t, w, b_hidden, v, b_out, lr, max_epochs, tol):
    return Network(w, b_hidden, v, b_out).fit(x, t, -lr, max_epochs, tol)


@mistake("bpn_train")
def full_batch(x, t, w, b_hidden, v, b_out, lr, max_epochs, tol):
    net = Network(w, b_hidden, v, b_out)
    for _ in range(max_epochs):
        found = by_rows(x, t, *net.run(x), net.v, scale=lr)
        for parameter, change in zip(net.parameters, found, strict=True):
            parameter -= change
        if net.error(x, t) < tol:
            break
    return net.parameters


@mistake("bpn_train")
def steps_divided_by_rows(x, t, w, b_hidden, v, b_out, lr, max_epochs, tol):
    return Network(w, b_hidden, v, b_out).fit(x, t, lr / t.shape[0], max_epochs, tol)


@mistake("bpn_train")
def one_epoch_too_many(x, t, w, b_hidden, v, b_out, lr, max_epochs, tol):
    return Network(w, b_hidden, v, b_out).fit(x, t, lr, 1 + max_epochs, tol)


@mistake("bpn_train")
def one_epoch_too_few(x, t, w, b_hidden, v, b_out, lr, max_epochs, tol):
    return Network(w, b_hidden, v, b_out).fit(x, t, lr, len(range(1, max_epochs)), tol)


@mistake("bpn_train")
def never_stops_early(x, t, w, b_hidden, v, b_out, lr, max_epochs, tol):
    return Network(w, b_hidden, v, b_out).fit(x, t, lr, max_epochs, -np.inf)


@mistake("bpn_train")
def tested_before_the_epoch(x, t, w, b_hidden, v, b_out, lr, max_epochs, tol):
    net = Network(w, b_hidden, v, b_out)
    while max_epochs and net.error(x, t) >= tol:
        net.fit(x, t, lr, 1, 0)
        max_epochs -= 1
    return net.parameters


@mistake("bpn_train")
def tested_after_each_pair(x, t, w, b_hidden, v, b_out, lr, max_epochs, tol):
    net = Network(w, b_hidden, v, b_out)
    for _ in range(max_epochs):
        for row, target in zip(x, t, strict=True):
            net.learn(row, target, lr)
            if net.error(x, t) < tol:
                return net.parameters
    return net.parameters


@mistake("bpn_train")
def error_collected_on_the_way(x, t, w, b_hidden, v, b_out, lr, max_epochs, tol):
    net = Network(w, b_hidden, v, b_out)
    return net.fit(x, t, lr, max_epochs, tol, lambda squares, met: sum(met) / len(x))


@mistake("bpn_train")
def stopping_error_doubled(x, t, w, b_hidden, v, b_out, lr, max_epochs, tol):
    net = Network(w, b_hidden, v, b_out)
    return net.fit(x, t, lr, max_epochs, tol, lambda squares, met: squares.sum() / len(x))


@mistake("bpn_train")
def stopping_error_summed(x, t, w, b_hidden, v, b_out, lr, max_epochs, tol):
    net = Network(w, b_hidden, v, b_out)
    return net.fit(x, t, lr, max_epochs, tol, lambda squares, met: squares.sum() / 2)


@mistake("bpn_train")
def stopping_error_per_output(x, t, w, b_hidden, v, b_out, lr, max_epochs, tol):
    net = Network(w, b_hidden, v, b_out)
    return net.fit(x, t, lr, max_epochs, tol, lambda squares, met: squares.mean() / 2)


@mistake("bpn_train")
def stops_on_mean_square(x, t, w, b_hidden, v, b_out, lr, max_epochs, tol):
    net = Network(w, b_hidden, v, b_out)
    return net.fit(x, t, lr, max_epochs, tol, lambda squares, met: squares.mean())


@mistake("bpn_train")
def stops_on_last_row(x, t, w, b_hidden, v, b_out, lr, max_epochs, tol):
    net = Network(w, b_hidden, v, b_out)
    return net.fit(x, t, lr, max_epochs, tol, lambda squares, met: met[-1])


@mistake("bpn_train")
def trained_in_place(x, t, w, b_hidden, v, b_out, lr, max_epochs, tol):
    trained = Network(w, b_hidden, v, b_out).fit(x, t, lr, max_epochs, tol)
    for old, new in zip((w, b_hidden, v, b_out), trained, strict=True):
        old += new - old
    return trained


@mistake("bpn_forward")
def hidden_biases_left_out(x, w, b_hidden, v, b_out):
    hidden = logistic(x.dot(w))
    return [hidden, logistic(b_out + hidden.dot(v))]


@mistake("bpn_forward")
def output_biases_left_out(x, w, b_hidden, v, b_out):
    hidden = logistic(b_hidden + x.dot(w))
    return [hidden, logistic(hidden.dot(v))]


@mistake("bpn_backward")
def hidden_sigmoid_twice(x, t, z, y, v):
    return by_rows(x, t, z, y, v, hidden_slope=lambda a: slope(logistic(a)))


@mistake("bpn_backward")
def output_sigmoid_twice(x, t, z, y, v):
    return by_rows(x, t, z, y, v, out_slope=lambda a: slope(logistic(a)))
