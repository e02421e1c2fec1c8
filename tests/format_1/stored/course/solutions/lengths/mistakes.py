from autograder.checks import mistake


@mistake("length", "You return the square of the length.")
def no_root(v):
    return (v**2).sum()
