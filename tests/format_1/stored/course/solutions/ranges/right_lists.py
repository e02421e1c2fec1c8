def above_minimum(x):
    return [entry - min(x) for entry in x]


def unit_range(x):
    return [(entry - min(x)) / (max(x) - min(x) or 1) for entry in x]
