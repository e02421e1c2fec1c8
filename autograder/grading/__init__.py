"""Judges one submission, diagnoses it, and runs a class."""
