import numpy as np

bowl_rate = 1 / 100


def momentum_step(params, grads, velocity, rate, momentum):
    for key in params:
        velocity[key][...] = momentum * velocity[key] - rate * grads[key]
        np.add(params[key], velocity[key], out=params[key])
    return params
