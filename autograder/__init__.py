"""Marks deep-learning exercises in a sandbox, and names the student's mistake."""

__version__ = "0.2.0"
