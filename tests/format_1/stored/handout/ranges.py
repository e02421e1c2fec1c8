# Ranges. 8 points. Uses numpy, and may not import torch.
#
# Read the text:       open week1.html in a browser
# Check your work:     autograder check ranges.py
# Run the experiment:  python ranges.py

import numpy as np


def above_minimum(x):
    """How far each entry lies above the smallest."""
    raise NotImplementedError


def unit_range(x):
    """The entries, shifted and scaled to run from 0 to 1."""
    raise NotImplementedError


# Question (1 point). Does `unit_range` keep the order of the entries?
#   (a) Always
#   (b) Only if all are positive
range_order = None  # replace None with one of "a", "b"


# The experiment. It earns no marks.
if __name__ == "__main__":
    try:
        print(unit_range(np.array([10.0, 15.0, 30.0])))
    except NotImplementedError:
        raise SystemExit("Write your functions first. See: autograder check ranges.py") from None
