# Lengths. 8 points, and 4 for the written question. Uses numpy, and may not import torch.
#
# Read the text:       open week1.html in a browser
# Check your work:     autograder check lengths.py

import numpy as np


def length(v):
    """The Euclidean length."""
    raise NotImplementedError


def clip_length(v, limit):
    """The vector in the same direction, no longer than `limit`."""
    raise NotImplementedError


# Question (2 points). By what is $(3, 4)$ multiplied when its length is clipped to 2?
clip_factor = None  # replace None with a number


# Written question (4 points). Why clip a gradient's length, and not each entry?
lengths_written = r"""
YOUR ANSWER HERE
"""
