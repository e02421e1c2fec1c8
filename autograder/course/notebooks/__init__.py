"""An nbgrader source folder as an assignment. No handout holds this package."""
