from autograder.checks import mistake


@mistake("above_minimum")
def subtracts_mean(x):
    return [entry - sum(x) / len(x) for entry in x]


@mistake("unit_range")
def old_maximum(x):
    return x / max(x) - min(x) / max(x)
