"""Loads a reference, to be tested against something that shares no code with it."""

import runpy
from pathlib import Path
from types import SimpleNamespace

SOLUTIONS = Path(__file__).parents[2] / "solutions"


def reference_of(exercise):
    return SimpleNamespace(**runpy.run_path(str(SOLUTIONS / exercise / "reference.py")))
