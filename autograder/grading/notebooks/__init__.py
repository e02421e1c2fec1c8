"""Grades the notebooks of an imported nbgrader assignment. No handout holds this package."""
