def momentum_step(params, grads, velocity, rate, momentum):
    """Change the arrays in `velocity` and in `params` by one step."""
    ### BEGIN SOLUTION
    for name, v in velocity.items():
        v *= momentum
        v -= rate * grads[name]
        params[name] += v
    ### END SOLUTION


### BEGIN SOLUTION
bowl_rate = 0.008
### END SOLUTION
