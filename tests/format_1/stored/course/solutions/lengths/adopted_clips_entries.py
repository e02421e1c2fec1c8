"""A student's wrong answer, adopted from a class. It runs only in the sandbox."""

from autograder.checks import mistake

import numpy as np


def clip_length(v, limit):
    return np.clip(v, -limit, limit)


# The message says what happened and what to think about, without giving the answer.
@mistake("clip_length", "You clip each entry, which changes the direction.")
def clips_entries(*args, **kwargs):
    return clip_length(*args, **kwargs)
