"""Runs the cells of an imported nbgrader notebook. No handout holds this package."""
