import reference

from autograder.checks import mistake


@mistake("above_minimum", "You subtract the mean, so some entries end up negative.")
def subtracts_mean(x):
    return x - x.mean()


@mistake("unit_range", "You divide by the largest entry as it was before the shift.")
def old_maximum(x):
    return reference.above_minimum(x) / x.max()
