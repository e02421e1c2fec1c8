"""Runs on a student's own machine: `check`, `submit`, and the notebook's `check(...)`."""
