"""Routes to and from nbgrader, Moodle, Canvas and Gradescope."""
