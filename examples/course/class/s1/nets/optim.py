def momentum_step(params, grads, velocity, rate, momentum):
    for k in params:
        velocity[k][:] = momentum * velocity[k] - rate * grads[k]
        params[k] += velocity[k]


bowl_rate = 0.006
