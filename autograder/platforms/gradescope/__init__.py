"""Gradescope: the zip that its image is built from, and what then runs for each submission."""
