"""Turns the files that a student hands in into the code that each exercise needs."""
